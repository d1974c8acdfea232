"""Joining a program's calls into rounds, each of which takes one round trip to all its servers at once."""

from __future__ import annotations

import functools
import operator
from collections import defaultdict
from collections.abc import Hashable, Iterator

from evergraph.distribute.servers.calls import Batch, Call, exchange
from evergraph.distribute.servers.peer import Peer
from evergraph.ops.core import element_count
from evergraph.ops.core.binding import Kernel
from evergraph.ops.core.values import Form
from evergraph.runtime.program import REMOTE, Node, Program
from evergraph.runtime.schedule import Frame, schedule

# Past these, another message costs little beside the data. They keep a batch well inside the limits.
_MAX_BATCH_BYTES = 32 << 20
_MAX_BATCH_CALLS = 256


def _call(node: Node) -> Call:
    return node.attrs["call"]


class _Rounds:
    """Numbers the calls so that whatever needs a call's result, or its end, has a later number."""

    def __init__(self) -> None:
        self.groups: dict[tuple[int, Hashable], list[Node]] = defaultdict(list)
        # The first round that can use each node's result.
        self._known: dict[Node, int] = {}
        # How many conditionals each node is inside.
        self._depth: dict[Node, int] = {}
        # The round of each call that a later one may follow within the same message.
        self._followable: dict[Node, int] = {}
        self._latest = 0

    def add(self, unit: Node | Frame) -> None:
        nodes = list(unit.all_nodes()) if isinstance(unit, Frame) else [unit]
        earlier = [other for node in nodes for other in node.predecessors() if other in self._known]
        ordered = [other for node in nodes for other in node.after if other in self._known]
        known = max((self._known[other] for other in earlier + ordered), default=0)
        depths = [self._depth[other] for other in earlier] or [0]
        op_type = unit.type if isinstance(unit, Node) else None
        depth = max(min(depths) - 1, 0) if op_type == "Merge" else max(depths) + (op_type == "Switch")
        if op_type == REMOTE and not depth:
            known = self._place(nodes[0]) + 1
        else:
            # A call in a branch or a loop does not run when the others do.
            self.groups.update({(known, node): [node] for node in nodes if node.type == REMOTE})
        self._known.update(dict.fromkeys(nodes, known))
        self._depth.update(dict.fromkeys(nodes, depth))

    def _place(self, node: Node) -> int:
        awaited = [*node.controls, *(other for other in node.after if other in self._known)]
        followed = {
            other: self._followable[other]
            for other in awaited
            if other in self._followable and _call(other).peer is _call(node).peer
        }
        needed = [slot.node for slot in node.inputs] + [other for other in awaited if other not in followed]
        number = max([0, *followed.values(), *(self._known[other] for other in needed)])
        if node.writes or node.waits:
            number = max(number, self._latest)  # Writes stay behind reads, as in a local run.
        self._latest = max(self._latest, number)
        key: Hashable = None
        if not node.waits:
            self._followable[node] = number
        elif number not in followed.values():
            # A wait must not hold up calls that do not precede it. A step's accumulators fill together.
            key = "take" if _call(node).type.endswith("TakeGradient") else node
        self.groups[number, key].append(node)
        return number


def _size(node: Node) -> int:
    slots = node.inputs + node.outputs
    return sum((element_count(slot.dims) or 0) * slot.dtype.base_dtype.numpy.itemsize for slot in slots)


def _messages(nodes: list[Node]) -> Iterator[list[Node]]:
    """One server's calls, in order, cut into messages."""
    most = min(_MAX_BATCH_BYTES, _call(nodes[0]).peer.settings.max_message_bytes // 2)
    start = total = 0
    for index, node in enumerate(nodes):
        total += _size(node)
        if index > start and (total > most or index - start == _MAX_BATCH_CALLS):
            yield nodes[start:index]
            start, total = index, _size(node)
    yield nodes[start:]


def _exchanges(nodes: list[Node]) -> list[list[list[Node]]]:
    """The first message for each server, then the second for those that have one, and so on."""
    by_peer: dict[Peer, list[Node]] = defaultdict(list)
    for node in nodes:
        by_peer[_call(node).peer].append(node)
    columns = [list(_messages(calls)) for calls in by_peer.values()]
    return [[column[row] for column in columns if row < len(column)] for row in range(max(map(len, columns)))]


def _joined(messages: list[list[Node]]) -> Node:
    members = [node for message in messages for node in message]
    batches = tuple(Batch([_call(node) for node in message]) for message in messages)
    joined = Node(REMOTE, members[0].op, {"batches": batches})
    joined.effects = functools.reduce(operator.or_, (node.effects for node in members))
    joined.after = [earlier for node in members for earlier in node.after]
    joined.turn = members[0].turn
    joined.inputs = [slot for node in members for slot in node.inputs]
    joined.controls = [control for node in members for control in node.controls]
    joined.outputs = [slot for node in members for slot in node.outputs]
    for index, slot in enumerate(joined.outputs):
        slot.node, slot.index = joined, index
    takes, gives = len(joined.inputs), len(joined.outputs)
    function = functools.partial(exchange, batches)
    joined.kernel = Kernel(function, (Form.ARRAY,) * takes, (Form.ARRAY,) * gives, (takes,), (gives,))
    return joined


def batch_calls(program: Program) -> None:
    """Replace the nodes of calls by nodes that run."""
    nodes, rounds = program.nodes(), _Rounds()
    for unit in schedule(nodes).units:
        rounds.add(unit)
    replaced: dict[Node, Node] = {}
    for group in rounds.groups.values():
        previous: list[Node] = []
        for messages in _exchanges(group):
            joined = _joined(messages)
            joined.controls += previous
            previous = [joined]
            replaced.update((node, joined) for message in messages for node in message)
    for node in {*nodes, *replaced.values()}:
        controls = dict.fromkeys(replaced.get(control, control) for control in node.controls)
        node.controls = [control for control in controls if control is not node]
        after = dict.fromkeys(replaced.get(earlier, earlier) for earlier in node.after)
        node.after = [earlier for earlier in after if earlier is not node]
    program.targets = [replaced.get(target, target) for target in program.targets]

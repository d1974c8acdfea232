"""Keeping a run from waiting for something that it would itself do later.

An op that `posts`, such as an enqueue, is split in two: it hands its request over at once, and a second
node waits for the outcome. The waits then take turns, each after the work that could end it.
"""

from __future__ import annotations

import functools
import threading
from collections import defaultdict
from collections.abc import Hashable
from typing import Any

from evergraph.graph import dtypes
from evergraph.ops.control_flow.contexts import loop_of
from evergraph.ops.core import DEFINITIONS, Effect, KernelContext
from evergraph.ops.core.binding import Kernel, bind
from evergraph.ops.core.context import Store
from evergraph.ops.core.values import Form
from evergraph.runtime.giving_back import Taken, let_give_back
from evergraph.runtime.program import Node, Program

_AWAIT = "_Await"


class Posted(threading.local):
    """The requests that this thread's run has handed over and not yet waited for."""

    def __init__(self, taken: Taken) -> None:
        self._open: set[Any] = set()
        self.taken = taken

    def post(self, kernel: Any, *inputs: Any) -> Any:
        request = kernel(*inputs, wait=False)
        self._open.add(request)
        return request

    def wait(self, request: Any) -> None:
        self._open.remove(request)
        request.wait()

    def withdraw(self) -> None:
        """Take back what a failed run has left."""
        self.taken.undo.clear()
        while self._open:
            self._open.pop().withdraw()


def overlap_waits(program: Program, store: Store) -> Posted | None:
    """Split and order the program's blocking ops. With fewer than two, there is nothing to do."""
    nodes = program.nodes()
    blocking = [node for node in nodes if node.waits]
    if len(blocking) < 2:
        return None
    posted = Posted(Taken())
    for node in blocking:
        if node.kernel is None and node.type in DEFINITIONS and DEFINITIONS[node.type].gives_back:
            let_give_back(node, store, posted.taken)
    posts = [node for node in blocking if node.type in DEFINITIONS and DEFINITIONS[node.type].posts]
    waits = {node: _split(node, store, posted) for node in posts}
    for node in nodes:
        node.controls = [waits.get(control, control) for control in node.controls]
    program.targets = [waits.get(target, target) for target in program.targets]
    _assign_turns(program.nodes(), waits)
    return posted


def _split(node: Node, store: Store, posted: Posted) -> Node:
    whole = bind(node, KernelContext(node.op, store))
    post = functools.partial(posted.post, whole.function)
    node.kernel = whole._replace(function=post, outputs=(Form.OBJECT,), output_groups=(None,))
    node.effects = Effect.WRITES
    request = node.add_output(dtypes.variant, ())
    kernel = Kernel(posted.wait, (Form.OBJECT,), (), (None,), ())
    return Node(_AWAIT, node.op, {}, [request], effects=Effect.WAITS, kernel=kernel)


def _resources(node: Node) -> list[Hashable]:
    """What the node's handles refer to, as far as the graph shows it."""
    if node.type == _AWAIT:
        return _resources(node.inputs[0].node)
    sources = [node] if "shared_name" in node.attrs else []
    for slot in node.inputs:
        if slot.dtype is dtypes.resource or slot.dtype._is_ref_dtype:
            while slot.node.inputs and (slot in slot.node.sharing(0) or slot.node.type == "FakeQueue"):
                slot = slot.node.inputs[0]
            sources.append(slot.node)
    return [source.attrs.get("shared_name") or source for source in sources]


def _assign_turns(nodes: list[Node], awaits: dict[Node, Node]) -> None:
    users: dict[Hashable, list[Node]] = defaultdict(list)
    # The waits that must be over for a node to be done, itself included.
    behind: dict[Node, frozenset[Node]] = {}
    for node in nodes:
        own = frozenset([node] if node.waits else [])
        behind[node] = own.union(*(behind.get(earlier, ()) for earlier in node.predecessors()))
        for resource in () if node.type == _AWAIT else _resources(node):
            users[resource].append(node)

    def needed_first(wait: Node) -> list[Node]:
        # Takers, which block, make room for a put. Any other user may be what a taker waits for.
        helpers = [
            user
            for resource in _resources(wait)
            for user in users[resource]
            if user.waits == (wait.type == _AWAIT)
        ]
        # A loop cannot be left halfway, so one that puts must run whole before a taker waits for it.
        if wait.type == _AWAIT and loop_of(wait.op):
            helpers = [helper for helper in helpers if loop_of(helper.op)]
        helpers += [awaits[helper] for helper in helpers if helper in awaits and loop_of(helper.op)]
        return by_age({earlier for helper in helpers for earlier in behind[helper]})

    def by_age(waits: Any) -> list[Node]:
        return sorted(waits, key=lambda node: -node.op._id)

    pending = by_age(node for node in nodes if node.waits)
    turn, opened = -len(pending), set()
    while pending:
        wait = pending[-1]
        if wait not in opened:
            opened.add(wait)
            pending += [other for other in needed_first(wait) if other not in opened]
        elif pending.pop().turn is None:
            wait.turn, turn = turn, turn + 1

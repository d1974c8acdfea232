"""Settling the order of a variable's reads and writes, where the graph leaves it open.

TensorFlow starts each op as soon as its inputs exist. So a write comes before a read if it is much nearer to
the start of the run, and races with it otherwise. Here the read wins every race.

The outcome is put into the program as edges, before any pass runs. A reader of a written value takes its
input through a fence that follows the write, and each write names the value that it ends.
"""

from __future__ import annotations

import bisect
import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from evergraph.graph import dtypes
from evergraph.graph.signatures import signature_of
from evergraph.ops.core import DEFINITIONS, PURE, Effect, Memory
from evergraph.runtime.program import CONTROL_FLOW, FEED, FENCE, Node, Program, Slot, Version, readers_of
from evergraph.runtime.schedule import Frame, Key, arrange, forward_predecessors

# Times are counted in small ops. A read is taken to be as early as it can be, and a write as late.
_SLOWDOWN = 2
_ELEMENTS_PER_OP = 256
_OPEN_SIZE = 32
_LOOP_TIME = 100
_WAIT_TIME = 1000

Use = tuple[Node, int]


class _Variable(NamedTuple):
    """A variable, a table or other state behind a handle, and all that touches it in a run."""

    holders: list[Node]
    aliases: set[Slot]
    uses: list[Use]
    writes: list[Node]


def _is_handle(slot: Slot) -> bool:
    return slot.dtype._is_ref_dtype or slot.dtype is dtypes.resource


def _changes(node: Node, position: int) -> bool:
    """Whether the node writes to that input. An update may also take a reference just for its value."""
    if not node.writes or not _is_handle(slot := node.inputs[position]):
        return False
    arguments = signature.inputs if (signature := signature_of(node.type)) else ()
    return slot.dtype is dtypes.resource or (position < len(arguments) and arguments[position].is_ref)


def _passed_on(node: Node, position: int) -> list[Slot]:
    if position == 0 and _changes(node, position):
        return [slot for slot in node.outputs if slot.dtype._is_ref_dtype]
    return node.sharing(position)


def _written_variables(nodes: list[Node]) -> list[_Variable]:
    holders: dict[Hashable, list[Node]] = defaultdict(list)
    for node in nodes:
        if (Effect.HOLDS in node.effects or node.type == FEED) and any(map(_is_handle, node.outputs)):
            name = node.attrs.get("container"), node.attrs.get("shared_name") or node.op.name
            holders[name].append(node)
    readers, found = readers_of(nodes), []
    for group in holders.values():
        pending = [slot for node in group for slot in node.outputs]
        aliases, uses = set(pending), list[Use]()
        for slot in pending:
            for node, position in readers.get(slot, ()):
                uses.append((node, position))
                pending += [each for each in _passed_on(node, position) if each not in aliases]
                aliases.update(_passed_on(node, position))
        writes = list(dict.fromkeys(node for node, position in uses if _changes(node, position)))
        # The order on a queue or an iterator is that of `waiting.py`.
        is_waited_on = any(
            node.waits and not position and _is_handle(node.inputs[0]) for node, position in uses
        )
        if writes and not is_waited_on:
            found.append(_Variable(group, aliases, uses, writes))
    return found


def _size(slot: Slot) -> int:
    return _OPEN_SIZE**2 if slot.dims is None else math.prod(size or _OPEN_SIZE for size in slot.dims)


def _start_times(nodes: list[Node]) -> dict[Node, tuple[float, float]]:
    """When each node could start in TensorFlow, at the earliest and at the latest."""
    starts: dict[Node, tuple[float, float]] = {}
    ends: dict[Node, tuple[float, float]] = {}
    constants: set[Node] = set()
    for node in nodes:
        earlier = forward_predecessors(node)
        earliest = latest = 0.0
        for other in earlier:
            soonest, last = ends.get(other, (0, 0))
            earliest, latest = max(earliest, soonest), max(latest, last)
        starts[node] = earliest, latest
        if not node.effects and node.type != FEED and constants.issuperset(earlier):
            constants.add(node)
        elif node.waits or Effect.CALLS in node.effects:
            earliest, latest = earliest + _WAIT_TIME, latest + _SLOWDOWN * _WAIT_TIME
        elif node.type == "Exit":
            latest += _LOOP_TIME
        elif node.inputs:
            work = 0 if node.memory is Memory.SHARED else max(map(_size, node.inputs + node.outputs))
            earliest, latest = earliest + 1, latest + _SLOWDOWN + work / _ELEMENTS_PER_OP
        ends[node] = earliest, latest
        if not earliest:
            starts[node] = -math.inf, -math.inf  # Constants, feeds and variables are there from the start.
    return starts


def _posts(node: Node) -> bool:
    return node.waits and DEFINITIONS[node.type].posts


def _is_update(node: Node) -> bool:
    return node.writes and DEFINITIONS[node.type].optimizes


def _timeline(nodes: list[Node], writes: set[Node]) -> Frame:
    """The order whose outcome the run will have."""
    starts = _start_times(nodes)
    # What a queue is filled from must not be held up by a wait for that queue.
    filling = set(filter(_posts, nodes))
    for node in reversed(nodes) if filling else ():
        if node in filling:
            filling.update(node.predecessors())

    def priority(node: Node) -> Key:
        earliest, latest = starts[node]
        if node.type == "Enter":
            return 0, -math.inf, node.op._id
        if node.type == "MutexLock":
            # A run has one thread, so it must be done with one critical section before it enters the next.
            return 3, 0, node.op._id
        if _is_update(node):
            return 1, 0, node.op._id
        if node in writes:
            # A write that has nothing to wait for is first of all. Otherwise it loses a tie.
            return 0, latest + 0.5 if latest else -1, node.op._id
        if node.waits and not _posts(node):
            return 2 * bool(filling and node not in filling), earliest + _WAIT_TIME, node.op._id
        return 0, earliest, node.op._id

    return arrange(nodes, priority, max)


def _fence(slot: Slot, reader: Node, after: Sequence[Node] = (), **attrs: int) -> Slot:
    node = Node(FENCE, reader.op, attrs, [slot], effects=PURE, memory=Memory.SHARED, after=after)
    return node.add_output(slot.dtype, slot.dims)


def _epoch(node: Node) -> int:
    if node.type == FENCE:
        node.epoch = max(_epoch(earlier) for earlier in (node.inputs[0].node, *node.after))
    return node.epoch


class _Ordering:
    def __init__(self, timeline: Frame) -> None:
        self.nodes = list(timeline.all_nodes())
        self._rank = {node: rank for rank, node in enumerate(self.nodes)}
        loops = timeline.children.values()
        self._outermost_loop = {node: loop for loop in loops for node in loop.all_nodes()}
        # For each node that reads a value which a write will end, the rank of the first such write.
        self._deadlines: dict[Node, float] = {}
        self._fences: dict[tuple[Slot, int, int], Slot] = {}
        # The inputs as the graph has them, before any fence.
        self._inputs = {node: tuple(node.inputs) for node in self.nodes}

    def number_versions(self, number: int, variable: _Variable) -> None:
        """Give each use of a variable the value that it has at that point of the timeline."""
        writes = sorted(variable.writes, key=self._rank.__getitem__)
        ranks = [*map(self._rank.__getitem__, writes), math.inf]
        versions = [Version(number, [*variable.holders]), *(Version(number, [write]) for write in writes)]
        changing_loops = {self._outermost_loop.get(write) for write in writes} - {None}
        # The version that each alias shows. One that has no entry may show any.
        shown: dict[Slot, int] = {}

        def show(slots: Iterable[Slot], version: int | None) -> None:
            for slot in slots:
                slot.expires = min(slot.expires, 0 if version is None else ranks[version])
                if version is not None:
                    shown[slot] = version

        show((slot for holder in variable.holders for slot in holder.outputs), 0)
        for node, position in sorted(variable.uses, key=lambda use: self._rank[use[0]]):
            inputs, outputs = self._inputs[node], _passed_on(node, position)
            if outputs and node.type in CONTROL_FLOW and node.type != "Enter":
                merged = inputs if node.type == "Merge" else inputs[:1]
                found = {shown.get(slot) for slot in merged if slot in variable.aliases}
                show(outputs, found.pop() if len(found) == 1 else None)
                continue
            version = bisect.bisect_left(ranks, self._rank[node])
            # In a loop that writes, the value changes from turn to turn, so no read may be hoisted.
            is_changing = node.type != "Enter" and self._outermost_loop.get(node) in changing_loops
            if is_changing or shown.get(inputs[position]) != version:
                key = node.inputs[position], number, version
                if key not in self._fences:
                    self._fences[key] = _fence(key[0], node, writes[:version][-1:], variable=number)
                    versions[version].sources.append(self._fences[key].node)
                    show([self._fences[key]], version)
                node.inputs[position] = self._fences[key]
            self._deadlines[node] = min(self._deadlines.get(node, math.inf), ranks[version])
            show(outputs, version + _changes(node, position))
        for write, version_before in zip(writes, versions):
            write.overwrites = [*write.overwrites, version_before]

    def place_writes(self, writes: set[Node]) -> None:
        """Keep each write behind the waits that precede it, so that a failed wait leaves it undone."""
        has_posts, last_wait, current = any(map(_posts, self.nodes)), None, 0
        for rank, node in enumerate(self.nodes):
            if node in writes and last_wait:
                node.after = [last_wait]
            if node.waits and not has_posts:
                last_wait = node
            follows_update = any(
                slot.node.epoch >= current for slot in node.inputs if slot.node.type == FENCE
            )
            if node.type != "NoOp" and (follows_update or not _is_update(node)):
                current = rank
            node.round = current

    def fence_results(self, writes: set[Node]) -> None:
        """Cut off what was computed from a value before a write, from what is computed after that write."""
        deadlines = self._deadlines
        for node in self.nodes:
            earlier = max(map(_epoch, node.predecessors()), default=-1)
            node.epoch = self._rank[node] if node in writes else earlier
            if node.effects:
                deadlines.pop(node, None)
                continue
            for position, slot in enumerate(node.inputs):
                deadline = deadlines.get(slot.node, math.inf)
                if deadline <= node.epoch and node.type not in CONTROL_FLOW:
                    if (slot, -1, 0) not in self._fences:
                        self._fences[slot, -1, 0] = _fence(slot, node)
                    node.inputs[position] = self._fences[slot, -1, 0]
                elif deadline < deadlines.get(node, math.inf):
                    deadlines[node] = deadline


def _copy_predicates(variables: list[_Variable]) -> bool:
    """All the Switches of a conditional must agree, so a variable that decides it is read just once."""
    copies: dict[Slot, Slot] = {}
    for node, position in (use for variable in variables for use in variable.uses):
        if node.type == "Switch" and position == 1:
            slot = node.inputs[1]
            if slot not in copies:
                copy = Node.defined("Snapshot", node.op, {"T": dtypes.bool}, [slot])
                copies[slot] = copy.add_output(dtypes.bool, slot.dims)
            node.inputs[1] = copies[slot]
    return bool(copies)


def order_accesses(program: Program) -> None:
    nodes = program.nodes()
    if not any(node.writes for node in nodes):
        return
    variables = _written_variables(nodes)
    if _copy_predicates(variables):
        nodes = program.nodes()
        variables = _written_variables(nodes)
    contested = [variable for variable in variables if len(variable.uses) > 1]
    if not contested and not any(node.waits for node in nodes):
        return
    writes = {write for variable in variables for write in variable.writes}
    ordering = _Ordering(_timeline(nodes, writes))
    for number, variable in enumerate(contested):
        ordering.number_versions(number, variable)
    ordering.fence_results(writes)
    ordering.place_writes(writes)

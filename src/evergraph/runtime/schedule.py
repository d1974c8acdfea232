"""Nesting a program's nodes into loop frames, and ordering each frame."""

from __future__ import annotations

import heapq
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from evergraph import errors
from evergraph.ops.core import Timing
from evergraph.runtime.program import Node


@dataclass(eq=False)
class Frame:
    """A loop, or the top level. `units` are its own nodes and its child frames, in the order of running."""

    parent: Frame | None = None
    depth: int = 0
    units: list[Node | Frame] = field(default_factory=list)
    children: dict[str, Frame] = field(default_factory=dict)

    def child(self, name: str) -> Frame:
        if name not in self.children:
            self.children[name] = Frame(self, self.depth + 1)
            self.units.append(self.children[name])
        return self.children[name]

    def nodes_of(self, op_type: str) -> list[Node]:
        return [unit for unit in self.units if isinstance(unit, Node) and unit.type == op_type]


Unit = Node | Frame


def forward_predecessors(node: Node) -> list[Node]:
    earlier = node.predecessors()
    return [other for other in earlier if other.type != "NextIteration"] if node.type == "Merge" else earlier


def assign_frames(nodes: list[Node], root: Frame) -> dict[Node, Frame]:
    """The frame of each node. Enter and Exit count as part of their loop."""
    owners: dict[Node, Frame] = {}
    for node in nodes:
        frame = root
        for earlier in forward_predecessors(node):
            if earlier not in owners:
                raise errors.InvalidArgumentError(
                    None, node.op, f"The graph has a cycle through '{node.op.name}'"
                )
            outer = owners[earlier].parent or root if earlier.type == "Exit" else owners[earlier]
            if outer.depth > frame.depth:
                frame = outer
        if node.type == "Enter":
            frame = frame.child(node.attrs["frame_name"])
        owners[node] = frame
        frame.units.append(node)
    return owners


def _siblings(first: Unit, first_frame: Frame, second: Unit, second_frame: Frame) -> tuple[Unit, Unit]:
    """The units that stand for two nodes in the innermost frame that holds both."""
    while first_frame is not second_frame:
        if first_frame.depth >= second_frame.depth:
            first, first_frame = first_frame, first_frame.parent or first_frame
        else:
            second, second_frame = second_frame, second_frame.parent or second_frame
    return first, second


def schedule(nodes: list[Node]) -> Frame:
    """Order `nodes`, which come each after its predecessors: by timing first, and then as they were made."""
    root = Frame()
    owners = assign_frames(nodes, root)
    followers: dict[Unit, list[Unit]] = defaultdict(list)
    waiting: Counter[Unit] = Counter()
    for node in nodes:
        for earlier in forward_predecessors(node):
            before, after = _siblings(earlier, owners[earlier], node, owners[node])
            followers[before].append(after)
            waiting[after] += 1

    def priority(node: Node) -> tuple[int, int]:
        # A write that nothing else in the run can observe need not wait, and frees its value sooner.
        private = node.timing is Timing.WRITE and all(
            len(followers[slot.node]) == 1 and not slot.node.inputs for slot in node.inputs[:1]
        )
        is_assignment = node.type in ("Assign", "AssignVariableOp")
        timing = Timing.NORMAL if private and is_assignment else node.timing
        return timing, node.op._id if node.turn is None else node.turn

    def order(frame: Frame) -> tuple[int, int]:
        keys = {
            unit: (*(order(unit) if isinstance(unit, Frame) else priority(unit)), position)
            for position, unit in enumerate(frame.units)
        }
        units, frame.units = frame.units, []
        ready = sorted(key for unit, key in keys.items() if not waiting[unit])
        while ready:
            unit = units[heapq.heappop(ready)[2]]
            frame.units.append(unit)
            for follower in followers[unit]:
                waiting[follower] -= 1
                if not waiting[follower]:
                    heapq.heappush(ready, keys[follower])
        if len(frame.units) != len(units):
            raise errors.InvalidArgumentError.of("A loop in the graph depends on its own result")
        return max((key[0] for key in keys.values()), default=0), min(
            (key[1] for key in keys.values()), default=0
        )

    order(root)
    return root

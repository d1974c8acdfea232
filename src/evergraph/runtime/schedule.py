"""Nesting a program's nodes into loop frames, and ordering each frame."""

from __future__ import annotations

import heapq
import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from evergraph import errors
from evergraph.ops.core import Effect
from evergraph.runtime.program import CONTROL_FLOW, FENCE, PIVOT, Node, Slot, Version, readers_of

ASSIGNMENTS = {"Assign", "AssignVariableOp"}
Key = tuple[float, ...]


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

    def all_nodes(self) -> Iterator[Node]:
        """Its nodes and those of the loops inside it, in order."""
        for unit in self.units:
            yield from unit.all_nodes() if isinstance(unit, Frame) else [unit]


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


def arrange(
    nodes: list[Node],
    priority: Callable[[Node], Key],
    loop_priority: Callable[[list[Key]], Key],
    extra_edges: Iterable[tuple[Node, Node]] = (),
) -> Frame:
    """Order `nodes`, which come each after its predecessors. The least of the ready units goes first."""
    root = Frame()
    owners = assign_frames(nodes, root)
    followers: dict[Unit, list[Unit]] = defaultdict(list)
    waiting: Counter[Unit] = Counter()
    edges = ((earlier, node) for node in nodes for earlier in forward_predecessors(node))
    for earlier, node in itertools.chain(edges, extra_edges):
        before, after = _siblings(earlier, owners[earlier], node, owners[node])
        followers[before].append(after)
        waiting[after] += 1

    def order(frame: Frame) -> list[Key]:
        keys = [
            loop_priority(order(unit)) if isinstance(unit, Frame) else priority(unit) for unit in frame.units
        ]
        entries = {unit: (key, position) for position, (unit, key) in enumerate(zip(frame.units, keys))}
        units, frame.units = frame.units, []
        ready = sorted(entry for unit, entry in entries.items() if not waiting[unit])
        while ready:
            unit = units[heapq.heappop(ready)[1]]
            frame.units.append(unit)
            for follower in followers[unit]:
                waiting[follower] -= 1
                if not waiting[follower]:
                    heapq.heappush(ready, entries[follower])
        if len(frame.units) != len(units):
            raise errors.InvalidArgumentError.of("A loop in the graph depends on its own result")
        return keys

    order(root)
    return root


def readers_of_version(version: Version, readers: Mapping[Slot, list[tuple[Node, int]]]) -> Iterator[Node]:
    """The nodes that see one value of a variable, directly or through ops that share its buffer."""
    pending = [slot for source in version.sources for slot in source.outputs]
    pending = [slot for slot in pending if slot.dtype._is_ref_dtype or not slot.node.writes]
    seen = set(pending)
    for slot in pending:
        for reader, position in readers.get(slot, ()):
            is_new_version = reader.type == FENCE and reader.attrs.get("variable") == version.variable
            if is_new_version or PIVOT in reader.attrs:
                continue
            shared = reader.sharing(position)
            if not shared or (reader.type not in CONTROL_FLOW and reader.type != FENCE):
                yield reader
            pending += [each for each in shared if each not in seen]
            seen.update(shared)


def ordering_edges(nodes: list[Node]) -> list[tuple[Node, Node]]:
    """The pairs that `after` and `overwrites` put in order."""
    ordered = [node for node in nodes if node.after or node.overwrites]
    if not ordered:
        return []
    present, readers = set(nodes), readers_of(nodes)
    edges = [(earlier, node) for node in ordered for earlier in node.after if earlier in present]
    for node in ordered:
        for version in node.overwrites:
            edges += [(reader, node) for reader in readers_of_version(version, readers) if reader is not node]
    return edges


def schedule(nodes: list[Node]) -> Frame:
    """The order of running: computing, then writes, then waits, and otherwise as the ops were made."""
    uses = Counter(slot.node for node in nodes for slot in node.inputs if Effect.HOLDS in slot.node.effects)

    def priority(node: Node) -> Key:
        age = node.op._id if node.turn is None else node.turn
        # An assignment that nothing else in the run can observe need not wait, and frees its value sooner.
        if node.type in ASSIGNMENTS and uses[node.inputs[0].node] == 1:
            return 0, age
        return 2 if node.waits else node.writes, age

    def loop_priority(keys: list[Key]) -> Key:
        return max(key[0] for key in keys), min(key[1] for key in keys)

    return arrange(nodes, priority, loop_priority, ordering_edges(nodes))

"""The part of a graph that one run needs, as a copy that rewrites may change."""

from __future__ import annotations

import copy
import math
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from evergraph import errors
from evergraph.graph import Dims, DType, Operation, Tensor
from evergraph.ops.core import DEFINITIONS, EVERY_EFFECT, PURE, Effect, Memory
from evergraph.ops.core.binding import Kernel

FEED = "_Feed"
# Several ops that run on other tasks. Its errors say which of them failed.
REMOTE = "_Remote"
# Hands its input on at no cost. No pass looks through it, so none moves a read across a write.
FENCE = "_Fence"
# The attribute of an Identity that only stands for one side of a Switch. Nothing takes its value.
PIVOT = "_pivot"
# A loop's stack as a bare list. The second has the first as its attribute "push".
PUSH, POP = "_Push", "_Pop"
# A tensor's sizes as Python integers.
SIZES = "_Sizes"
_REFERENCE_FORMS = {"Ref" + name: name for name in ("Switch", "Merge", "Enter", "Exit", "NextIteration")}
CONTROL_FLOW = {*_REFERENCE_FORMS.values(), "LoopCond", "ControlTrigger"}
_MANY_CONTROLS = 16


@dataclass(eq=False, slots=True)
class Slot:
    """One output of a node."""

    node: Node
    index: int
    dtype: DType
    dims: Dims
    # For a variable's buffer or handle, the rank of the write that ends the value which it has here.
    expires: float = math.inf
    # For a Switch's output, the bit in `Node.past` that stands for its side.
    side: int = 0

    @property
    def constant(self) -> np.ndarray | None:
        return self.node.attrs["value"] if self.node.type == "Const" else None

    @property
    def unfenced(self) -> Slot:
        return self.node.inputs[0].unfenced if self.node.type == FENCE else self

    @property
    def may_be_variable(self) -> bool:
        """Whether the value may be a reference variable's own buffer."""
        pending, seen = [self], {self}
        for slot in pending:
            if slot.dtype._is_ref_dtype:
                return True
            for position, source in enumerate(slot.node.inputs):
                if source not in seen and slot in slot.node.sharing(position):
                    seen.add(source)
                    pending.append(source)
        return False


class Version(NamedTuple):
    """One value of a variable within a run, by the nodes whose outputs first show it."""

    variable: int
    sources: list[Node]


@dataclass(eq=False, slots=True)
class Node:
    """One step. `op` is what errors blame; a node made by a rewrite may bring its own `kernel`."""

    type: str
    op: Operation
    attrs: dict[str, Any]
    inputs: list[Slot] = field(default_factory=list)
    controls: list[Node] = field(default_factory=list)
    outputs: list[Slot] = field(default_factory=list)
    effects: Effect = EVERY_EFFECT
    memory: Memory = Memory.VIEW
    kernel: Kernel | None = None
    # Whether `kernel` keeps state for `op`, and so takes the keyword `context`.
    needs_context: bool = False
    # Among waiting nodes, this goes before the order of creation.
    turn: int | None = None

    # The next four come from `ordering.py`.
    # Nodes that run first. Unlike controls, they are not made to run, and may be in a branch that does not.
    after: Sequence[Node] = ()
    # For a write, the values that it ends. Whatever reads one of them runs first.
    overwrites: Sequence[Version] = ()
    # The rank of the last write that the node depends on.
    epoch: int = -1
    # Optimizer updates with the same number have nothing ordered between them.
    round: int = 0

    # A bit for each effect and branch that the node depends on: see `rewrites/dependencies.py`.
    past: int | None = None

    @classmethod
    def defined(
        cls,
        op_type: str,
        op: Operation,
        attrs: dict[str, Any],
        inputs: Sequence[Slot] = (),
        controls: Sequence[Node] = (),
    ) -> Node:
        """A node of a defined op type, with what that type declares."""
        declared = DEFINITIONS[op_type]
        return cls(op_type, op, attrs, [*inputs], [*controls], [], declared.effects, declared.memory)

    def turn_into(self, op_type: str, inputs: Sequence[Slot], controls: Sequence[Node]) -> None:
        """Become an op without attributes, such as Identity or NoOp, for all that refer to this node."""
        declared = DEFINITIONS[op_type]
        self.type, self.attrs, self.inputs, self.controls = op_type, {}, [*inputs], [*controls]
        self.effects, self.memory, self.kernel = declared.effects, declared.memory, None

    def add_output(self, dtype: DType, dims: Dims) -> Slot:
        self.outputs.append(Slot(self, len(self.outputs), dtype, dims))
        return self.outputs[-1]

    def predecessors(self) -> list[Node]:
        return [slot.node for slot in self.inputs] + self.controls

    def sharing(self, position: int) -> list[Slot]:
        """The outputs that may be the very buffer, or handle, that comes in at `position`."""
        if self.memory not in (Memory.SHARED, Memory.ROWS) or (self.type == "Switch" and position):
            return []
        dtype = self.inputs[position].dtype.base_dtype
        outputs = self.outputs[:1] if self.type == "Merge" else self.outputs
        return [slot for slot in outputs if slot.dtype.base_dtype is dtype]

    @property
    def allocates(self) -> bool:
        return self.memory is Memory.NEW

    @property
    def waits(self) -> bool:
        return Effect.WAITS in self.effects

    @property
    def writes(self) -> bool:
        """Whether it changes something, and does so without waiting."""
        return Effect.WRITES in self.effects and Effect.WAITS not in self.effects

    @property
    def replays(self) -> bool:
        """Whether it gives a reversed loop what a tensor was in the matching turn of the forward one."""
        return self.type == "StackPopV2" and self.op.outputs[0].repeats is not None

    @property
    def is_loop_merge(self) -> bool:
        return self.type == "Merge" and any(slot.node.type == "NextIteration" for slot in self.inputs)


@dataclass
class Program:
    feeds: list[Slot]
    fetches: list[Slot]
    targets: list[Node]

    def nodes(self) -> list[Node]:
        """The nodes that the results need, each after its predecessors apart from a loop's back edges."""
        ordered: list[Node] = []
        seen: set[Node] = set()
        roots = [slot.node for slot in self.fetches] + self.targets
        stack: list[tuple[Node | None, Iterator[Node]]] = [(None, iter(roots))]
        while stack:
            node, pending = stack[-1]
            for earlier in pending:
                if earlier in seen:
                    continue
                if earlier.type == "NextIteration" and node is not None:
                    # The list's iterator sees what is appended, so the back edge is walked later, as a root.
                    roots.append(earlier)
                    continue
                seen.add(earlier)
                stack.append((earlier, iter(earlier.predecessors())))
                break
            else:
                stack.pop()
                if node is not None:
                    ordered.append(node)
        return ordered


def readers_of(nodes: Sequence[Node]) -> dict[Slot, list[tuple[Node, int]]]:
    """For each slot, the nodes that take it, each with the position at which it does."""
    readers: dict[Slot, list[tuple[Node, int]]] = defaultdict(list)
    for node in nodes:
        for position, slot in enumerate(node.inputs):
            readers[slot].append((node, position))
    return readers


def _copy(op: Operation) -> Node:
    op_type = _REFERENCE_FORMS.get(op.type, op.type)
    node = Node.defined(op_type, op, op.attrs) if op_type in DEFINITIONS else Node(op_type, op, op.attrs)
    node.outputs = [Slot(node, tensor.value_index, tensor.dtype, tensor.dims) for tensor in op.outputs]
    return node


def _gate(first_user: Operation, controls: list[Node]) -> Node:
    """Readers of a pruned program take each node for its `op`, so a gate must not have its user's."""
    op = copy.copy(first_user)
    op.type, op.inputs, op.outputs, op.attrs = "NoOp", [], [], {}
    return Node.defined("NoOp", op, {}, controls=controls)


def prune(
    fetches: Sequence[Tensor],
    targets: Sequence[Operation],
    fed: Sequence[Tensor],
    done: Container[Operation] = (),
    allows_unknown: bool = False,
) -> Program:
    """Copy the ops that `fetches` and `targets` need, stopping at fed tensors and at ops already `done`."""
    feeds = {t: Node(FEED, t.op, {}, effects=PURE).add_output(t.dtype.base_dtype, t.dims) for t in fed}
    nodes: dict[Operation, Node] = {}
    pending: list[Node] = []
    gates: dict[tuple[Operation, ...], Node] = {}

    def node_for(op: Operation) -> Node:
        if op not in nodes:
            nodes[op] = _copy(op)
            pending.append(nodes[op])
        return nodes[op]

    def slot_for(tensor: Tensor) -> Slot:
        return feeds.get(tensor) or node_for(tensor.op).outputs[tensor.value_index]

    def nodes_for(ops: Sequence[Operation]) -> list[Node]:
        wanted = (
            op for op in ops if op not in done and not (op.type == "Placeholder" and op.outputs[0] in feeds)
        )
        return [node_for(op) for op in wanted]

    def controls_for(node: Node) -> list[Node]:
        # Under `control_dependencies(update_ops)` thousands of ops each wait for the same hundreds.
        ops = tuple(node.op.control_inputs)
        if len(ops) < _MANY_CONTROLS or node.type in CONTROL_FLOW or node.type == "NoOp":
            return nodes_for(ops)
        if ops not in gates:
            gates[ops] = _gate(node.op, nodes_for(ops))
        return [gates[ops]]

    program = Program(list(feeds.values()), [slot_for(tensor) for tensor in fetches], nodes_for(targets))
    while pending:
        node = pending.pop()
        node.inputs = [slot_for(tensor) for tensor in node.op.inputs]
        node.controls = controls_for(node)
    if not allows_unknown:
        _check_known(list(nodes.values()))
    return program


def _check_known(nodes: list[Node]) -> None:
    unknown = {node.type: node.op for node in nodes if node.type not in DEFINITIONS}
    if unknown:
        listed = ", ".join(f"'{op_type}' (node '{op.name}')" for op_type, op in sorted(unknown.items()))
        message = f"Op type not registered: this run needs ops that evergraph does not have: {listed}."
        raise errors.NotFoundError(None, next(iter(unknown.values())), message)
    by_type: dict[str, list[Operation]] = defaultdict(list)
    for node in nodes:
        by_type[node.type].append(node.op)
    for op_type, operations in by_type.items():
        if check := DEFINITIONS[op_type].check:
            check(operations)

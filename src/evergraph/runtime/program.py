"""The part of a graph that one run needs, as a copy that rewrites may change."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from evergraph import errors
from evergraph.graph import Dims, DType, Operation, Tensor
from evergraph.ops.core import DEFINITIONS, Memory, Timing
from evergraph.ops.core.binding import Kernel

FEED = "_Feed"
# Several ops that run on other tasks. Its errors say which of them failed.
REMOTE = "_Remote"
_REFERENCE_FORMS = {"Ref" + name: name for name in ("Switch", "Merge", "Enter", "Exit", "NextIteration")}
CONTROL_FLOW = {*_REFERENCE_FORMS.values(), "LoopCond", "ControlTrigger"}
_KEEPS_BUFFER = {
    *("Identity", "Reshape", "Squeeze", "ExpandDims", "StopGradient", "Enter", "Switch"),
    *("Slice", "StridedSlice", "Split", "SplitV", "Unpack", "CheckNumerics"),
}


@dataclass(eq=False, slots=True)
class Slot:
    """One output of a node."""

    node: Node
    index: int
    dtype: DType
    dims: Dims

    @property
    def constant(self) -> np.ndarray | None:
        return self.node.attrs["value"] if self.node.type == "Const" else None

    @property
    def may_be_variable(self) -> bool:
        """Whether the value may be a reference variable's own buffer."""
        slot = self
        while slot.node.type in _KEEPS_BUFFER:
            slot = slot.node.inputs[1 if slot.node.type == "Split" else 0]
        return slot.dtype._is_ref_dtype


@dataclass(eq=False, slots=True)
class Node:
    """One step. `op` is what errors blame; a node made by a rewrite may bring its own `kernel`."""

    type: str
    op: Operation
    attrs: dict[str, Any]
    inputs: list[Slot] = field(default_factory=list)
    controls: list[Node] = field(default_factory=list)
    outputs: list[Slot] = field(default_factory=list)
    timing: Timing = Timing.NORMAL
    kernel: Kernel | None = None
    allocates: bool = False
    # Whether `kernel` keeps state for `op`, and so takes the keyword `context`.
    needs_context: bool = False
    # Among blocking nodes, this goes before the order of creation.
    turn: int | None = None

    def add_output(self, dtype: DType, dims: Dims) -> Slot:
        self.outputs.append(Slot(self, len(self.outputs), dtype, dims))
        return self.outputs[-1]

    def predecessors(self) -> list[Node]:
        return [slot.node for slot in self.inputs] + self.controls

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


def _copy(op: Operation) -> Node:
    definition = DEFINITIONS.get(op.type)
    node = Node(
        _REFERENCE_FORMS.get(op.type, op.type),
        op,
        op.attrs,
        allocates=bool(definition and definition.memory is Memory.NEW),
    )
    node.timing = definition.timing if definition else Timing.NORMAL
    node.outputs = [Slot(node, tensor.value_index, tensor.dtype, tensor.dims) for tensor in op.outputs]
    return node


def prune(
    fetches: Sequence[Tensor],
    targets: Sequence[Operation],
    fed: Sequence[Tensor],
    done: Container[Operation] = (),
) -> Program:
    """Copy the ops that `fetches` and `targets` need, stopping at fed tensors and at ops already `done`."""
    feeds = {t: Node(FEED, t.op, {}).add_output(t.dtype.base_dtype, t.dims) for t in fed}
    nodes: dict[Operation, Node] = {}
    pending: list[Node] = []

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

    program = Program(list(feeds.values()), [slot_for(tensor) for tensor in fetches], nodes_for(targets))
    while pending:
        node = pending.pop()
        node.inputs = [slot_for(tensor) for tensor in node.op.inputs]
        node.controls = nodes_for(node.op.control_inputs)
    _check_known(list(nodes.values()))
    return program


def _check_known(nodes: list[Node]) -> None:
    unknown = {
        node.type: node.op for node in nodes if node.type not in DEFINITIONS and node.type not in CONTROL_FLOW
    }
    if unknown:
        listed = ", ".join(f"'{op_type}' (node '{op.name}')" for op_type, op in sorted(unknown.items()))
        message = f"Op type not registered: this run needs ops that evergraph does not have: {listed}."
        raise errors.NotFoundError(None, next(iter(unknown.values())), message)

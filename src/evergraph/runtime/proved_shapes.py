"""Leaving a program only the static shapes that are sure to hold.

Nothing checks `set_shape` or a shape that a file gives, and programs run well with untrue ones. Feeding a
constant can also undo what was inferred from its value. So the shape rules run again downstream of both.
"""

from __future__ import annotations

import contextlib
import copy
import math
from collections.abc import Iterable, Sequence

import numpy as np

from evergraph.graph import Dims, Graph, Operation, Tensor, merge_dims
from evergraph.graph.graph import infer_shapes
from evergraph.ops.core import DEFINITIONS, element_count, known_value
from evergraph.runtime.program import FEED, Node, Program, Slot

# Shape rules evaluate sizes, axes and paddings, and nothing larger.
_MOST_EVALUATED = 64
_MEASURES = {"Shape", "ShapeN", "Size", "Rank"}


def common_dims(shapes: Iterable[Dims]) -> Dims:
    """What all of `shapes` agree on."""
    first, *others = shapes
    if first is None or any(dims is None or len(dims) != len(first) for dims in others):
        return None
    return tuple(sizes[0] if len(set(sizes)) == 1 else None for sizes in zip(first, *others))


def _has_no_sure_shape(maker: Operation) -> bool:
    """Whether the op's rule can be wrong. A variable's is, once a value of another shape is assigned."""
    if maker.type != "VariableV2":
        return not DEFINITIONS[maker.type].sure_shape
    reference = maker.outputs[0]
    return any(
        op.type == "Assign" and not op.attrs["validate_shape"] and op.inputs[1].dims != reference.dims
        for op in reference._consumers
        if op.inputs[0] is reference
    )


def _origin(slot: Slot) -> Node:
    while slot.node.inputs and slot in slot.node.sharing(0) and slot.node.type != "Merge":
        slot = slot.node.inputs[0]
    return slot.node


def _checked_element_dims(read: Node) -> Dims:
    """The shape to which a TensorArray holds all that is written to it."""
    array, writer = _origin(read.inputs[0]), _origin(read.inputs[2])
    if array.type != "TensorArrayV3":
        return None
    is_unstacked = writer.type == "TensorArrayScatterV3" and _origin(writer.inputs[0]) is array
    if is_unstacked and array.attrs["identical_element_shapes"] and (dims := writer.inputs[2].dims):
        with contextlib.suppress(ValueError):
            return merge_dims(array.attrs["element_shape"], dims[1:])
    return array.attrs["element_shape"]


class _Inference:
    """One sweep. Where less is proved of a tensor than the graph says, the rules get a stand-in for it."""

    def __init__(self, assumed: dict[Node, Dims]) -> None:
        # The values that rules work out from stand-ins are cached in this graph, and go with it.
        self._graph, self._assumed = Graph(), assumed
        self._stand_ins: dict[Tensor, Tensor] = {}
        # Those whose value a rule might work out from a doubtful shape, or from a constant that is fed.
        self._doubtful_values: set[Tensor] = set()

    def dims_of(self, tensor: Tensor) -> Dims:
        return self._stand_ins.get(tensor, tensor).dims

    def _copy(self, op: Operation) -> Operation:
        twin = copy.copy(op)
        twin.graph = self._graph
        twin.inputs = [self._stand_ins.get(tensor, tensor) for tensor in op.inputs]
        twin.outputs = [Tensor(twin, tensor.value_index, tensor.dtype) for tensor in op.outputs]
        return twin

    def feed(self, tensor: Tensor, dims: Dims) -> None:
        is_placeholder = tensor.op.type in ("Placeholder", "PlaceholderWithDefault")
        if not is_placeholder or dims != tensor.dims:
            twin = self._copy(tensor.op)
            twin.type, twin.inputs = "Placeholder", []
            self._stand_ins[tensor] = twin.outputs[tensor.value_index]
            self._stand_ins[tensor].dims = dims
            self._doubtful_values.update([] if is_placeholder else [tensor])

    def visit(self, node: Node) -> None:
        op = node.op
        is_doubtful = node in self._assumed or node.type == "PlaceholderWithDefault" or _has_no_sure_shape(op)
        is_doubtful = is_doubtful or any(tensor.has_claimed_shape for tensor in op.outputs)
        if not is_doubtful and self._stand_ins.keys().isdisjoint(op.inputs):
            for slot, tensor in zip(node.outputs, op.outputs):
                slot.dims = tensor.dims
            return
        twin = self._copy(op)
        self._infer(node, twin)
        measures = node.type in _MEASURES
        for slot, tensor, proved in zip(node.outputs, op.outputs, twin.outputs):
            slot.dims = proved.dims
            is_small = (element_count(tensor.dims) or math.inf) <= _MOST_EVALUATED
            if is_small and (measures or not self._doubtful_values.isdisjoint(op.inputs)):
                self._doubtful_values.add(tensor)
            if proved.dims != tensor.dims or tensor in self._doubtful_values:
                self._stand_ins.setdefault(tensor, proved)

    def _infer(self, node: Node, twin: Operation) -> None:
        if not twin.outputs or _has_no_sure_shape(node.op):
            return
        first = twin.outputs[0]
        if node in self._assumed:
            entering = [
                slot.dims for slot in node.inputs if slot.node.type == "Enter" and node.type == "Merge"
            ]
            first.dims = common_dims([self._assumed[node], *entering])
        elif node.type == "Enter":
            first.dims = node.inputs[0].dims
        elif node.type == "PlaceholderWithDefault":
            first.dims = common_dims([node.attrs["shape"], node.inputs[0].dims])
        elif node.type == "TensorArrayReadV3":
            first.dims = _checked_element_dims(node)
        else:
            # A rule that now fails does so on what is fed, and the kernel will report that.
            with contextlib.suppress(ValueError):
                infer_shapes(twin)


def _measured_by(shape: Tensor) -> Tensor | None:
    """The tensor whose shape this is, also if that is in a forward loop and this in the reversed one."""
    shape = shape if shape.repeats is None else shape.repeats
    return shape.op.inputs[0] if shape.op.type == "Shape" else None


def _spread_to(tile: Operation) -> Tensor | None:
    """The shape to which the gradient of a sum tiles: that of its input, with ones put in, to the whole."""
    small, multiples = (tensor.op for tensor in tile.inputs)
    if small.type != "Reshape" or multiples.type != "FloorDiv":
        return None
    kept, (shape, limited) = small.inputs[1], multiples.inputs
    if kept.op.type != "DynamicStitch" or limited.op.type != "Maximum" or limited.op.inputs[0] is not kept:
        return None
    *_, whole, ones = kept.op.inputs
    if len(kept.op.inputs) != 4 or whole is not shape or ones.op.type != "Fill":
        return None
    is_one = (
        np.asarray(known_value(tensor)).tolist() == 1 for tensor in (ones.op.inputs[1], limited.op.inputs[1])
    )
    positions = known_value(kept.op.inputs[0])
    return (
        shape if all(is_one) and positions is not None and [*positions] == [*range(len(positions))] else None
    )


def _model(op: Operation) -> Tensor | None:
    """The tensor whose shape an op of a gradient gives to its result, where the shape rule cannot tell."""
    if op.type == "Tile":
        return None if (shape := _spread_to(op)) is None else _measured_by(shape)
    is_replayed = op.type == "Reshape" and op.inputs[1].repeats is not None
    return _measured_by(op.inputs[1]) if is_replayed else None


def keep_proved_shapes(program: Program, fed: Sequence[Tensor], feeds_are_checked: bool) -> None:
    """Set each slot's `dims` to what follows from the shape rules alone. The nodes must be as pruned."""
    nodes = [node for node in program.nodes() if node.type != FEED]
    # These take their values from ops that come later in that order. The graph's shapes are assumed for them,
    # and are loosened until those ops bear them out.
    sources = {node: node.op.inputs for node in nodes if node.is_loop_merge}
    sources |= {node: [t.repeats] for node in nodes for t in node.op.outputs if t.repeats is not None}
    sources |= {node: [model] for node in nodes if (model := _model(node.op)) is not None}
    assumed = {node: node.op.outputs[0].dims for node in sources}
    while True:
        inference = _Inference(assumed)
        for tensor, slot in zip(fed, program.feeds):
            slot.dims = slot.dims if feeds_are_checked else None
            inference.feed(tensor, slot.dims)
        for node in nodes:
            inference.visit(node)
        used = {node: node.outputs[0].dims for node in sources}
        assumed = {
            node: common_dims([used[node], *map(inference.dims_of, sources[node])]) for node in sources
        }
        if assumed == used:
            return

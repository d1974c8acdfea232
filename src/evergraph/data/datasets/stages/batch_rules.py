"""How to do an op for many elements at once, with the elements along a new first axis.

A rule returns the op's outputs, or None where it does not apply.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from evergraph import ops
from evergraph.data.datasets.stages.calling import is_seeded
from evergraph.graph import Operation, Tensor, apply_op, dtypes, get_default_graph, nest
from evergraph.ops.core import require
from evergraph.ops.image.codecs import decode_jpegs


@dataclass
class Call:
    """An op of the function for one element, and its inputs in the function for many."""

    op: Operation
    inputs: list[Tensor]
    # Which inputs have the new axis. The others are the same for all elements.
    varying: list[bool]
    count: Tensor

    def varies_only(self, position: int) -> bool:
        return self.varying[position] and sum(self.varying) == 1

    def again(self, inputs: Sequence[Tensor], op_type: str | None = None, **changes: Any) -> list[Tensor]:
        """The same op on other inputs."""
        attrs = {name: value for name, value in self.op.attrs.items() if name != "_class"} | changes
        return get_default_graph().make_op(op_type or self.op.type, inputs, attrs=attrs).outputs

    def spread(self, position: int) -> Tensor:
        value = self.inputs[position]
        return value if self.varying[position] else spread(value, self.count)


Rule = Callable[[Call], Sequence[Tensor] | None]
RULES: dict[str, Rule] = {}


def _rule(op_types: str) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        RULES.update(dict.fromkeys(op_types.split(), rule))
        return rule

    return register


def _of_first(op_types: str) -> Callable[[Rule], Rule]:
    """A rule for when only the first input varies."""
    return lambda rule: _rule(op_types)(lambda call: rule(call) if call.varies_only(0) else None)


def _of_any_element(call: Call) -> Sequence[Tensor]:
    return call.again([call.inputs[0][0]])


def _assert_for_all(call: Call) -> Sequence[Tensor]:
    holds = ops.reduce_all(call.inputs[0])
    return call.again([holds, holds], T=[dtypes.bool])


# The results of these are the same for all elements, and so lack the new axis.
SHARED_RULES = {**dict.fromkeys(["Shape", "Size", "Rank"], _of_any_element), "Assert": _assert_for_all}


def _prepend(first: Any, vector: Tensor) -> Tensor:
    return ops.concat([ops.cast(ops.expand_dims(first, 0), vector.dtype), vector], 0)


def spread(value: Tensor, count: Tensor) -> Tensor:
    """`value` once for each element."""
    return ops.broadcast_to(value, _prepend(count, ops.shape(value)))


def _shifted(axis: Any) -> Any:
    return axis + (ops.cast(axis >= 0, axis.dtype) if isinstance(axis, Tensor) else int(axis >= 0))


def with_axes(value: Tensor, count: int) -> Tensor:
    """Add axes of size 1 after the elements' axis."""
    for _ in range(count):
        value = ops.expand_dims(value, 1)
    return value


@_of_first(
    """Identity StopGradient Snapshot Cast Bitcast Abs Neg Sign Square Sqrt Rsqrt Reciprocal Exp Log Log1p
    Floor Ceil Round Rint Sin Cos Tanh Sigmoid Relu Relu6 LogicalNot Invert IsNan IsInf IsFinite
    ZerosLike OnesLike ClipByValue CheckNumerics Bucketize DecodeRaw DecodeCSV StringToNumber
    StringToHashBucketFast StringStrip StringLength StringLower StringUpper AsString
    StaticRegexReplace RGBToHSV HSVToRGB"""
)
def _unchanged(call: Call) -> Sequence[Tensor]:
    return call.again(call.inputs)


@_rule("LookupTableFindV2")
def _lookup(call: Call) -> Sequence[Tensor] | None:
    return call.again(call.inputs) if call.varies_only(1) else None


@_rule(
    """Add AddV2 Sub Mul Div RealDiv FloorDiv FloorMod Mod DivNoNan Pow Maximum Minimum SquaredDifference
    Less LessEqual Greater GreaterEqual Equal NotEqual LogicalAnd LogicalOr BitwiseAnd BitwiseOr
    BitwiseXor SelectV2"""
)
def _broadcasting(call: Call) -> Sequence[Tensor] | None:
    op_type = "SelectV2" if call.op.type == "Select" else None
    ranks: list[Any] = [tensor.rank for tensor in call.op.inputs]
    if None in ranks:
        others_are_scalars = all(rank == 0 for rank, varies in zip(ranks, call.varying) if not varies)
        return call.again(call.inputs, op_type) if others_are_scalars and sum(call.varying) == 1 else None
    operands = zip(call.inputs, ranks, call.varying)
    return call.again(
        [with_axes(x, max(ranks) - rank) if varies else x for x, rank, varies in operands], op_type
    )


@_rule("Select")
def _select(call: Call) -> Sequence[Tensor] | None:
    condition, value, _ = call.op.inputs
    fits = condition.rank in (0, value.rank) and value.shape.is_fully_defined()
    return _broadcasting(call) if fits else None


def _common(values: np.ndarray) -> np.ndarray:
    require((values == values[0]).all(), "The elements differ in shape")
    return values[0]


@_rule("Reshape")
def _reshape(call: Call) -> Sequence[Tensor]:
    shape = call.inputs[1]
    if call.varying[1]:
        shape = ops.py_func(_common, [shape], shape.dtype)
    return call.again([call.spread(0), _prepend(call.count, shape)])


@_rule("Split")
def _split(call: Call) -> Sequence[Tensor] | None:
    return call.again([_shifted(call.inputs[0]), call.inputs[1]]) if call.varies_only(1) else None


@_of_first("SplitV")
def _split_by_sizes(call: Call) -> Sequence[Tensor]:
    return call.again([*call.inputs[:2], _shifted(call.inputs[2])])


def _tokens_by_element(sizes: np.ndarray, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The indices and the dense shape of each element's tokens. Each must have them in the same places."""
    count, rows = sizes
    places = indices.reshape(count, -1, 2) - np.arange(count)[:, None, None] * [rows, 0]
    shape = rows, _common(places)[:, 1].max(initial=-1) + 1
    return places, np.full((count, 2), shape, np.int64)


@_of_first("StringSplit StringSplitV2")
def _string_split(call: Call) -> Sequence[Tensor]:
    lines, separator = call.inputs
    indices, tokens, _ = call.again([ops.reshape(lines, [-1]), separator])
    places, shapes = ops.py_func(_tokens_by_element, [ops.shape(lines), indices], [dtypes.int64] * 2)
    with places.graph.control_dependencies([places]):
        return [places, ops.reshape(tokens, [call.count, -1]), shapes]


@_of_first("ExpandDims ReverseV2 Sum Mean Max Min Prod All Any ArgMax ArgMin")
def _along_axes(call: Call) -> Sequence[Tensor]:
    return call.again([call.inputs[0], _shifted(call.inputs[1])])


@_of_first("Squeeze")
def _squeeze(call: Call) -> Sequence[Tensor] | None:
    axes = call.op.attrs["squeeze_dims"]
    return call.again(call.inputs, squeeze_dims=list(map(_shifted, axes))) if axes else None


@_of_first("Transpose")
def _transpose(call: Call) -> Sequence[Tensor]:
    return call.again([call.inputs[0], _prepend(0, _shifted(call.inputs[1]))])


@_of_first("Tile")
def _tile(call: Call) -> Sequence[Tensor]:
    return call.again([call.inputs[0], _prepend(1, call.inputs[1])])


@_of_first("Pad PadV2 MirrorPad")
def _pad(call: Call) -> Sequence[Tensor]:
    value, paddings, *rest = call.inputs
    return call.again([value, _prepend([0, 0], paddings), *rest])


@_of_first("OneHot")
def _one_hot(call: Call) -> Sequence[Tensor]:
    return call.again(call.inputs, axis=_shifted(call.op.attrs["axis"]))


@_rule("Pack Unpack")
def _pack(call: Call) -> Sequence[Tensor]:
    return call.again([call.spread(i) for i in range(len(call.inputs))], axis=_shifted(call.op.attrs["axis"]))


@_rule("ConcatV2")
def _concat(call: Call) -> Sequence[Tensor] | None:
    if call.varying[-1]:
        return None
    return call.again([*map(call.spread, range(len(call.inputs) - 1)), _shifted(call.inputs[-1])])


@_of_first("StridedSlice")
def _strided_slice(call: Call) -> Sequence[Tensor]:
    value, begin, end, strides = call.inputs
    masks = {name: mask << 1 for name, mask in call.op.attrs.items() if name.endswith("_mask")}
    return call.again([value, _prepend(0, begin), _prepend(call.count, end), _prepend(1, strides)], **masks)


def _windows(values: np.ndarray, begins: np.ndarray, size: np.ndarray) -> np.ndarray:
    """A window of one size from each value, each at its own place."""
    fits = begins.shape[1:] == size.shape == (values.ndim - 1,) and (size >= 0).all() and (begins >= 0).all()
    require(fits and (begins + size <= values.shape[1:]).all(), "A window does not lie in its element")
    corners = zip(values, begins.tolist(), (begins + size).tolist())
    return np.array([value[(*map(slice, begin, end), ...)] for value, begin, end in corners], values.dtype)


@_rule("Slice")
def _slice(call: Call) -> Sequence[Tensor] | None:
    value, begin, size = call.inputs
    if call.varying[2]:
        return None
    if call.varying[1]:
        # A size of -1 depends on the place.
        if not call.op.outputs[0].shape.is_fully_defined():
            return None
        return ops.py_func(_windows, [call.spread(0), begin, size], [value.dtype])
    return call.again([value, _prepend(0, begin), _prepend(-1, size)])


@_rule("GatherV2")
def _gather(call: Call) -> Sequence[Tensor] | None:
    params, indices, axis = call.inputs
    if call.op.attrs.get("batch_dims"):
        return None
    if call.varies_only(0):
        return call.again([params, indices, _shifted(axis)])
    is_first_axis = axis.op.type == "Const" and axis.op.attrs["value"] == 0
    return call.again(call.inputs) if call.varies_only(1) and is_first_axis else None


@_of_first("ResizeBilinear ResizeNearestNeighbor ResizeBicubic ResizeArea")
def _resize(call: Call) -> Sequence[Tensor]:
    images, size = call.inputs
    (resized,) = call.again([ops.reshape(images, _prepend(-1, ops.shape(images)[2:])), size])
    return [ops.reshape(resized, ops.concat([ops.shape(images)[:2], ops.shape(resized)[1:]], 0))]


@_rule("DecodeJpeg")
def _decode_jpeg(call: Call) -> Sequence[Tensor] | None:
    if call.op.inputs[0].rank != 0:
        return None
    attrs = {name: value for name, value in call.op.attrs.items() if not name.startswith("_")}
    return ops.py_func(lambda files: decode_jpegs(files, **attrs), call.inputs, [dtypes.uint8])


@_rule("AdjustContrastv2")
def _contrast(call: Call) -> Sequence[Tensor] | None:
    images, factor = call.op.inputs
    if images.rank is None or images.rank < 3 or factor.rank != 0 or images.dtype is not dtypes.float32:
        return None
    values, factors = call.spread(0), with_axes(call.spread(1), images.rank)
    mean = ops.reduce_mean(values, [-3, -2], True)
    return [(values - mean) * factors + mean]


@_of_first("ParseSingleExample")
def _parse(call: Call) -> Sequence[Tensor] | None:
    attrs, (serialized, *defaults) = call.op.attrs, call.inputs
    if attrs["num_sparse"] or any(dims is None or None in dims for dims in attrs["dense_shapes"]):
        return None
    if call.op.inputs[0].rank != 0:
        serialized = ops.ensure_shape(serialized, [None])
    no_names = ops.constant(np.empty(0, object), dtypes.string)
    inputs = [serialized, no_names, [], attrs["dense_keys"], defaults]
    parsed = apply_op("ParseExample", inputs, sparse_types=[], dense_shapes=attrs["dense_shapes"])
    return nest.flatten(parsed.dense_values)


@_rule("RandomUniform RandomUniformInt RandomStandardNormal TruncatedNormal")
def _random(call: Call) -> Sequence[Tensor] | None:
    # One large seeded draw gives other numbers than many small ones.
    if any(call.varying) or is_seeded(call.op):
        return None
    return call.again([_prepend(call.count, call.inputs[0]), *call.inputs[1:]])

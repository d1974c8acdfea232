"""What an ordinary op does when it is given a ragged tensor."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, apply_op, dtypes, name_scope, static_value
from evergraph.ops.ragged import array_ops
from evergraph.ops.ragged.array_ops import Rows, static_axis
from evergraph.ops.ragged.partitions import largest, splits_of_lengths
from evergraph.ops.ragged.tensor import RaggedTensor, run_offsets

# Each element of the result depends on the operands' elements at that place alone.
_ELEMENTWISE = """
    Abs Acos Acosh Add AddN AddV2 Angle AsString Asin Asinh Atan Atan2 Atanh Ceil CheckNumerics Complex Conj
    Cos Cosh DecodeBase64 Digamma Div DivNoNan EncodeBase64 Equal Erf Erfc Exp Expm1 Floor FloorDiv FloorMod
    Greater GreaterEqual Identity Imag IsFinite IsInf IsNan Less LessEqual Lgamma Log Log1p LogicalAnd
    LogicalNot LogicalOr Maximum Minimum Mul Neg NotEqual Pow Real RealDiv Reciprocal RegexFullMatch
    RegexReplace Rint Round Rsqrt Sigmoid Sign Sin Sinh Sqrt Square SquaredDifference StaticRegexFullMatch
    StaticRegexReplace StringJoin StringLength StringLower StringStrip StringToHashBucket
    StringToHashBucketFast StringToHashBucketStrong StringToNumber StringUpper Sub Substr Tan Tanh
    TruncateDiv TruncateMod
"""
_SEGMENT_OPS = {name: f"UnsortedSegment{name}" for name in ("Sum", "Prod", "Min", "Max")}


def _elementwise(op_type: str, inputs: Sequence[TensorLike], attrs: dict[str, Any]) -> RaggedTensor:
    is_list = op_type in ("AddN", "StringJoin")
    operands = inputs[0] if is_list else inputs
    rows = next(each for each in operands if isinstance(each, RaggedTensor))
    flat = [each.flat_values if each is rows else rows._flat_operand(each) for each in operands]
    return rows.with_flat_values(apply_op(op_type, [flat] if is_list else flat, **attrs))


def _by_segment(op_type: str, data: Rows, ids: Tensor, count: Tensor) -> Rows:
    """Combine the rows that have the same id. A combined row is as long as the longest of them."""
    if not isinstance(data, RaggedTensor):
        return apply_op(op_type, [data, ids, count])
    splits = splits_of_lengths(ops.maximum(ops.unsorted_segment_max(data.row_lengths(), ids, count), 0))
    rows, offsets = run_offsets(data.row_splits)
    places = ops.gather(splits, ops.gather(ids, rows)) + offsets
    return RaggedTensor(_by_segment(op_type, data.values, places, splits[-1]), splits)


def _reduce_axis(op_type: str, data: Rows, axis: int) -> Rows:
    if not isinstance(data, RaggedTensor):
        return apply_op(op_type, [data, axis])
    if axis > 1:
        return data.with_values(_reduce_axis(op_type, data.values, axis - 1))
    rows, offsets = run_offsets(data.row_splits)
    ids, count = (rows, data.nrows()) if axis else (offsets, largest(data.row_lengths()))
    return _by_segment(_SEGMENT_OPS[op_type], data.values, ids, count)


def _reduce(op_type: str, data: Rows, axes: TensorLike) -> Any:
    if op_type == "Mean":
        return _reduce("Sum", data, axes) / _reduce("Sum", ops.ones_like(data), axes)
    if op_type in ("All", "Any"):
        return ops.cast(_reduce("Prod" if op_type == "All" else "Sum", ops.cast(data, "int32"), axes), "bool")
    known = static_value(axes) if isinstance(axes, Tensor) else axes
    if known is None:
        raise ValueError("axis must be known at graph construction time.")
    result = data
    for axis in sorted({static_axis(each, data.shape.ndims) for each in np.ravel(known)}, reverse=True):
        result = _reduce_axis(op_type, result, axis)
    return result


_RULES: dict[str, Callable[..., Rows]] = {
    "ConcatV2": array_ops.concat,
    "ExpandDims": array_ops.expand_dims,
    "GatherV2": array_ops.gather,
    "Tile": array_ops.tile,
}


def apply_ragged(op_type: str, inputs: Sequence[TensorLike], name: str | None, attrs: dict[str, Any]) -> Rows:
    """As `apply_op`, where one of the inputs is ragged."""
    with name_scope(name, f"Ragged{op_type}"):
        is_select = op_type == "Select" and all(isinstance(each, RaggedTensor) for each in inputs)
        if op_type in _ELEMENTWISE.split() or is_select:
            return _elementwise(op_type, inputs, attrs)
        if op_type in (*_SEGMENT_OPS, "Mean", "All", "Any"):
            if attrs.get("keep_dims"):
                raise ValueError("keepdims=True is not supported for RaggedTensors.")
            return _reduce(op_type, *inputs)
        if op_type in _SEGMENT_OPS.values() and not isinstance(inputs[1], RaggedTensor):
            return _by_segment(op_type, inputs[0], *(ops.cast(each, dtypes.int64) for each in inputs[1:]))
        if op_type == "Pack":
            return array_ops.stack(inputs[0], attrs.get("axis") or 0)
        if op_type in _RULES and not attrs.get("batch_dims"):
            return _RULES[op_type](*inputs)
    raise TypeError(
        f"The op {op_type} does not take a RaggedTensor in this way. Use its to_tensor(), or "
        "tf.ragged.map_flat_values."
    )

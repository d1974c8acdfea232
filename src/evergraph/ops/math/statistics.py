"""Reductions that are built from other ops."""

from __future__ import annotations

from typing import Any

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, convert_to_tensor, dtypes, name_scope, renamed
from evergraph.ops.math.reductions import (
    ReductionBuilder,
    reduce_max,
    reduce_mean,
    reduce_sum,
    reduction_builder,
)


def _logsumexp(x: TensorLike, axis: TensorLike, keepdims: bool, name: str | None) -> Tensor:
    x = convert_to_tensor(x)
    with name_scope(name, "ReduceLogSumExp", [x]):
        peak = reduce_max(x, axis, keepdims=True)
        shift = ops.stop_gradient(ops.where(ops.is_finite(peak), peak, ops.zeros_like(peak)))
        shifted = ops.log(reduce_sum(ops.exp(ops.subtract(x, shift)), axis, keepdims))
        result = ops.add(shifted, shift if keepdims else ops.reshape(shift, ops.shape(shifted)))
        result.set_shape(shifted.shape)
        return result


reduce_logsumexp: ReductionBuilder = reduction_builder(
    "reduce_logsumexp", _logsumexp, "`log(sum(exp(x)))`, without overflow,"
)


def reduce_variance(
    input_tensor: TensorLike, axis: TensorLike = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """The mean squared distance from the mean."""
    with name_scope(name or "reduce_variance"):
        mean = reduce_mean(input_tensor, axis, keepdims=True)
        return reduce_mean(ops.square(input_tensor - mean), axis, keepdims)


def reduce_std(
    input_tensor: TensorLike, axis: TensorLike = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """The root of `reduce_variance`."""
    with name_scope(name or "reduce_std"):
        return ops.sqrt(reduce_variance(input_tensor, axis, keepdims))


def count_nonzero(
    input_tensor: TensorLike = None,
    axis: TensorLike = None,
    keepdims: bool | None = None,
    dtype: Any = dtypes.int64,
    name: str | None = None,
    reduction_indices: TensorLike = None,
    keep_dims: bool | None = None,
    input: TensorLike = None,
) -> Tensor:
    """How many elements are not zero, False or the empty string."""
    x = renamed("input", input, "input_tensor", input_tensor)
    with name_scope(name, "count_nonzero", [x]):
        x = convert_to_tensor(x, name="input")
        nonzero = ops.cast(ops.not_equal(x, ops.zeros([], x.dtype)), dtypes.int64)
        return ops.cast(reduce_sum(nonzero, axis, keepdims, None, reduction_indices, keep_dims), dtype)

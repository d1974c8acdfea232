"""Sums, extremes and the like along axes."""

from __future__ import annotations

import numpy as np

from evergraph import ops
from evergraph.graph import Operation, Tensor, dtypes
from evergraph.runtime.backends.onnx import regions
from evergraph.runtime.backends.onnx.builder import Builder, lowers
from evergraph.runtime.backends.onnx.lowering.operands import axis_of, rank_of, size_of
from evergraph.runtime.backends.onnx.nodes import value_of


@lowers("Sum", "Prod", "Max", "Min", "Mean")
def _reduce(b: Builder, op: Operation) -> Tensor:
    (x, axes), keeps = op.inputs, op.attrs["keep_dims"]
    if (value := value_of(axes)) is not None and not value.size:
        return x
    is_settled = x.dims is not None and value is not None and all(x.dims[axis] for axis in value.flat)
    # onnxruntime gives 0 for the mean of nothing.
    if op.type == "Mean" and not (is_settled and x.dtype.is_floating):
        wide = dtypes.int64 if x.dtype.is_integer else dtypes.float32 if x.dtype.size < 4 else x.dtype
        total = ops.reduce_sum(b.cast(x, wide), axes, keeps)
        count = ops.size(x, out_type=dtypes.int64) // ops.maximum(ops.size(total, out_type=dtypes.int64), 1)
        count = ops.maximum(count, 1) if x.dtype.is_integer else count
        return b.cast(ops.realdiv(total, b.cast(count, wide)), x.dtype)
    # onnxruntime misreads negative axes of an empty tensor.
    axes = b.int64(ops.reshape(axes, [-1]) % b.cast(ops.maximum(ops.rank(x), 1), axes.dtype))
    if (value := value_of(axes)) is not None:
        return b.emit(f"Reduce{op.type}", x, np.unique(value).tolist(), keepdims=int(keeps))
    return b.emit(f"Reduce{op.type}", x, axes, keepdims=int(keeps), noop_with_empty_axes=1)


@lowers("All", "Any")
def _logical(b: Builder, op: Operation) -> Tensor:
    x, axes = op.inputs
    count = ops.reduce_sum(b.cast(x if op.type == "Any" else ~x, dtypes.int32), axes, op.attrs["keep_dims"])
    return count > 0 if op.type == "Any" else ops.equal(count, 0)


@lowers("EuclideanNorm")
def _norm(b: Builder, op: Operation) -> Tensor:
    x, axes = op.inputs
    total = ops.reduce_sum(x * x, axes, op.attrs["keep_dims"])
    return b.cast(ops.sqrt(total if x.dtype.is_floating else b.cast(total, dtypes.float64)), x.dtype)


@lowers("L2Loss")
def _l2_loss(b: Builder, op: Operation) -> Tensor:
    return ops.reduce_sum(ops.square(op.inputs[0])) / 2


@lowers("ArgMax", "ArgMin")
def _extreme_index(b: Builder, op: Operation) -> Tensor:
    x, axis = op.inputs
    found = b.emit(op.type, x, dtype=dtypes.int64, axis=axis_of(axis, x), keepdims=0)
    return b.cast(found, op.outputs[0].dtype)


@lowers("Cumsum")
def _cumsum(b: Builder, op: Operation) -> Tensor:
    exclusive, reverse = int(op.attrs["exclusive"]), int(op.attrs["reverse"])
    return b.emit("CumSum", op.inputs[0], b.int64(op.inputs[1]), exclusive=exclusive, reverse=reverse)


@lowers("Cumprod")
def _cumprod(b: Builder, op: Operation) -> Tensor:
    x, axis = op.inputs[0], axis_of(op.inputs[1], op.inputs[0])
    size, flipped = size_of(x, axis), [axis] * op.attrs["reverse"]
    places = ops.reshape(ops.range(size), [-1] + [1] * (rank_of(x) - 1 - axis))

    def shifted(x: Tensor, distance: Tensor | int) -> Tensor:
        earlier = ops.gather(x, ops.maximum(ops.range(size) - distance, 0), axis=axis)
        return b.with_dims(ops.where_v2(places < distance, b.constant(1, x.dtype), earlier), x.dims)

    x = ops.reverse(x, b.constant(flipped, dtypes.int32))
    # Each turn doubles the number of factors in each product.
    first = [b.constant(1, dtypes.int32), shifted(x, 1) if op.attrs["exclusive"] else x]
    _, x = regions.loop(
        b, first, lambda now: now[0] < size, lambda now: [now[0] * 2, now[1] * shifted(now[1], now[0])]
    )
    return ops.reverse(x, b.constant(flipped, dtypes.int32))

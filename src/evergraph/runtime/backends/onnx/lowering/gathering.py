"""Reading by indices, and finding indices."""

from __future__ import annotations

import math
from collections.abc import Sequence

from evergraph import ops
from evergraph.graph import Operation, Tensor, dtypes
from evergraph.runtime.backends.onnx.builder import Builder, lowers
from evergraph.runtime.backends.onnx.lowering.operands import (
    as_size,
    axis_of,
    rank_of,
    reshaped,
    size_of,
    sizes_of,
)


def gathered(b: Builder, x: Tensor, indices: Tensor, axis: int, batch_dims: int) -> Tensor:
    if not batch_dims:
        is_known = x.dims is not None and indices.dims is not None
        dims = (
            (*x.shape[:axis].as_list(), *indices.shape.as_list(), *x.shape[axis + 1 :].as_list())
            if is_known
            else None
        )
        return b.emit("Gather", x, indices, dims=dims, axis=axis)
    sizes, batch_dims = sizes_of(x), batch_dims % rank_of(indices) if batch_dims < 0 else batch_dims
    batch, between, after = sizes[:batch_dims], sizes[batch_dims:axis], sizes[axis + 1 :]
    picks, rows = sizes_of(indices)[batch_dims:], math.prod(batch) * math.prod(between)
    starts = reshaped(ops.range(rows) * sizes[axis], *batch, *between, *[1] * len(picks))
    places = starts + reshaped(b.cast(indices, dtypes.int32), *batch, *[1] * len(between), *picks)
    return gathered(b, reshaped(x, rows * sizes[axis], *after), places, 0, 0)


@lowers("Gather", "GatherV2", "ResourceGather")
def _gather(b: Builder, op: Operation) -> Tensor:
    x, indices, *axis = op.inputs
    batch_dims = op.attrs.get("batch_dims", 0)
    return gathered(b, x, indices, axis_of(axis[0], x) if axis else batch_dims, batch_dims)


@lowers("GatherNd", "ResourceGatherNd")
def _gather_nd(b: Builder, op: Operation) -> Tensor:
    x, indices = op.inputs
    if indices.dims and indices.dims[-1] == 0:
        return ops.broadcast_to(x, ops.concat([ops.shape(indices)[:-1], ops.shape(x)], 0))
    return b.emit("GatherND", x, b.int64(indices))


@lowers("OneHot")
def _one_hot(b: Builder, op: Operation) -> Tensor:
    # ONNX's own op counts negative indices from the end.
    (indices, depth, on, off), axis = op.inputs, op.attrs["axis"]
    classes = b.int64(ops.range(depth))
    if axis != -1:
        classes = ops.reshape(classes, [-1] + [1] * (rank_of(indices) - axis))
    return ops.where_v2(ops.equal(ops.expand_dims(b.int64(indices), axis), classes), on, off)


@lowers("Where")
def _where(b: Builder, op: Operation) -> Tensor:
    (x,) = op.inputs
    found = b.emit("NonZero", b.cast(x, dtypes.bool), dtype=dtypes.int64, dims=(None, None))
    # onnxruntime takes a scalar for a vector.
    return ops.transpose(found if x.rank else found[: ops.rank(x)])


@lowers("TopK", "TopKV2")
def _top_k(b: Builder, op: Operation) -> Sequence[Tensor]:
    count = b.int64(op.inputs[1])[None] if op.type == "TopKV2" else [op.attrs["k"]]
    values, indices = b.emit_several("TopK", [op.inputs[0], count], [None, dtypes.int64])
    return values, b.cast(indices, dtypes.int32)


@lowers("NthElement")
def _nth_element(b: Builder, op: Operation) -> Tensor:
    operands = [op.inputs[0], b.int64(op.inputs[1] + 1)[None]]
    values, _ = b.emit_several("TopK", operands, [None, dtypes.int64], largest=int(op.attrs["reverse"]))
    return b.emit("Gather", values, -1, axis=-1)


@lowers("InTopK", "InTopKV2")
def _in_top_k(b: Builder, op: Operation) -> Tensor:
    scores, targets = b.with_dims(op.inputs[0], (None, None)), b.cast(op.inputs[1], dtypes.int32)
    count = as_size(op.inputs[2]) if op.type == "InTopKV2" else op.attrs["k"]
    places = ops.clip_by_value(b.with_dims(targets, (None,)), 0, size_of(scores, 1) - 1)
    own = gathered(b, scores, places, 1, 1)
    better = ops.reduce_sum(b.cast(scores > own[:, None], dtypes.int32), 1)
    return (better < count) & ops.equal(places, targets) & ops.reduce_all(ops.is_finite(scores), 1)


@lowers("Unique", "UniqueWithCounts")
def _unique(b: Builder, op: Operation) -> Sequence[Tensor]:
    results = [None, dtypes.int64, dtypes.int64, dtypes.int64]
    values, _, places, counts = b.emit_several("Unique", op.inputs, results, sorted=0)
    return values, b.cast(places, op.outputs[1].dtype), b.cast(counts, op.outputs[1].dtype)


@lowers("ListDiff")
def _list_diff(b: Builder, op: Operation) -> Sequence[Tensor]:
    x, y = (b.with_dims(each, (None,)) for each in op.inputs)
    places = ops.where(~ops.reduce_any(ops.equal(x[:, None], y), 1))[:, 0]
    return ops.gather(x, places), b.cast(places, op.outputs[1].dtype)


@lowers("DynamicPartition")
def _dynamic_partition(b: Builder, op: Operation) -> list[Tensor]:
    x, parts = op.inputs[0][None], op.inputs[1][None]
    return [ops.gather_nd(x, ops.where(ops.equal(parts, part))) for part in range(len(op.outputs))]


@lowers("LowerBound", "UpperBound")
def _search_sorted(b: Builder, op: Operation) -> Tensor:
    bounds, values = op.inputs[0][:, None, :], op.inputs[1][:, :, None]
    passed = bounds < values if op.type == "LowerBound" else bounds <= values
    return ops.reduce_sum(b.cast(passed, op.outputs[0].dtype), -1)


@lowers("Bucketize")
def _bucketize(b: Builder, op: Operation) -> Tensor:
    (x,) = op.inputs
    x = x if x.dtype.is_floating else b.cast(x, dtypes.float32)
    is_below = x[..., None] < b.constant(op.attrs["boundaries"], x.dtype)
    return ops.reduce_sum(b.cast(~is_below, dtypes.int32), -1)

"""Writing by indices: scatters, segments, histograms and sparse tensors made dense."""

from __future__ import annotations

from evergraph import ops
from evergraph.graph import Operation, Tensor, apply_op, dtypes
from evergraph.runtime.backends.onnx import regions
from evergraph.runtime.backends.onnx.builder import Builder, lowers
from evergraph.runtime.backends.onnx.lowering.operands import as_size, reshaped, size_of, vector
from evergraph.runtime.backends.onnx.nodes import Unsupported

_REDUCTIONS = {"Sum": "add", "Prod": "mul", "Max": "max", "Min": "min"}


def _scattered(b: Builder, base: Tensor, rows: Tensor, updates: Tensor, reduction: str) -> Tensor:
    """`base` with `updates` in its `rows`. Both may have any shape with the right number of elements."""
    if base.dtype is dtypes.string and reduction != "none":
        raise Unsupported("does not convert for strings")
    shape = ops.shape(base)
    width = ops.reduce_prod(shape[1:])
    updates = reshaped(updates, ops.size(rows), width)
    # Unlike ScatterND, this op takes repeated indices one after another in onnxruntime.
    places = ops.broadcast_to(reshaped(rows, ops.size(rows), 1), ops.shape(updates))
    flat = b.emit("ScatterElements", reshaped(base, shape[0], width), places, updates, reduction=reduction)
    return b.with_dims(ops.reshape(flat, shape), base.dims)


def _scattered_nd(b: Builder, base: Tensor, indices: Tensor, updates: Tensor, reduction: str) -> Tensor:
    shape, depth = ops.shape(base), size_of(indices, -1)
    indices = b.cast(indices, dtypes.int32)
    if not isinstance(depth, int):
        raise Unsupported("needs to know the last size of its indices")
    rows = ops.zeros(ops.shape(indices)[:-1], dtypes.int32)
    for axis in range(depth):
        rows = rows * shape[axis] + indices[..., axis]
    flat = reshaped(base, ops.reduce_prod(shape[:depth]), ops.reduce_prod(shape[depth:]))
    return b.with_dims(ops.reshape(_scattered(b, flat, rows, updates, reduction), shape), base.dims)


@lowers("ScatterNd")
def _scatter_nd(b: Builder, op: Operation) -> Tensor:
    indices, updates, shape = op.inputs
    indices = indices[:, None] if indices.rank == 1 else indices
    return _scattered_nd(b, ops.zeros(shape, updates.dtype), indices, updates, "add")


@lowers("TensorScatterUpdate", "TensorScatterAdd", "TensorScatterSub", "ScatterNdNonAliasingAdd")
def _tensor_scatter(b: Builder, op: Operation) -> Tensor:
    base, indices, updates = op.inputs
    indices = indices[:, None] if indices.rank == 1 else indices
    updates = -updates if op.type.endswith("Sub") else updates
    return _scattered_nd(b, base, indices, updates, "none" if op.type.endswith("Update") else "add")


@lowers("SparseToDense")
def _sparse_to_dense(b: Builder, op: Operation) -> Tensor:
    indices, shape, values, default = op.inputs
    indices = reshaped(indices, -1, size_of(shape, 0))
    values = ops.broadcast_to(values, ops.shape(indices)[:1])
    return _scattered_nd(b, ops.fill(shape, default), indices, values, "none")


@lowers("DynamicStitch", "ParallelDynamicStitch")
def _dynamic_stitch(b: Builder, op: Operation) -> Tensor:
    count = len(op.inputs) // 2
    rows, updates = (
        ops.concat([ops.reshape(x, [-1]) for x in part], 0) for part in (op.inputs[:count], op.inputs[count:])
    )
    rest = ops.shape(op.inputs[count])[ops.rank(op.inputs[0]) :]
    base = ops.zeros(ops.concat([_count(rows)[None], rest], 0), updates.dtype)
    return _scattered(b, base, rows, updates, "none")


def _count(ids: Tensor) -> Tensor:
    """One more than the largest of a vector of ids."""
    return ops.reduce_max(ops.concat([ops.cast(ids, dtypes.int32), [-1]], 0)) + 1


@lowers(*(f"UnsortedSegment{name}" for name in _REDUCTIONS))
def _unsorted_segments(b: Builder, op: Operation) -> Tensor:
    x, ids, count = op.inputs[0], b.cast(op.inputs[1], dtypes.int32), as_size(op.inputs[2])
    reduction = _REDUCTIONS[op.type.removeprefix("UnsortedSegment")]
    start = {"add": 0, "mul": 1, "max": x.dtype.min, "min": x.dtype.max}[reduction]
    # Negative ids go to one more row, which is dropped.
    shape = ops.concat([vector([count + 1]), ops.shape(x)[ops.rank(ids) :]], 0)
    base = ops.fill(shape, b.constant(start, x.dtype))
    return _scattered(b, base, ops.where_v2(ids < 0, count, ids), x, reduction)[:-1]


def _segments(b: Builder, name: str, x: Tensor, ids: Tensor, count: Tensor) -> Tensor:
    result = apply_op(f"UnsortedSegment{name if name in _REDUCTIONS else 'Sum'}", [x, ids, count])
    if name in ("Sum", "Prod"):
        return result
    members = ops.unsorted_segment_sum(ops.ones_like(ids), ids, count)
    members = ops.reshape(members, ops.concat([count[None], ops.ones_like(ops.shape(x)[1:])], 0))
    if name in _REDUCTIONS:
        return ops.where_v2(members > 0, result, b.constant(0, x.dtype))
    members = b.cast(ops.maximum(members, 1), x.dtype)
    return ops.realdiv(result, members if name == "Mean" else ops.sqrt(members))


@lowers(*(f"Segment{name}" for name in (*_REDUCTIONS, "Mean")))
def _sorted_segments(b: Builder, op: Operation) -> Tensor:
    x, ids = op.inputs[0], b.with_dims(op.inputs[1], (None,))
    return _segments(b, op.type.removeprefix("Segment"), x, ids, _count(ids))


@lowers(
    *(f"SparseSegment{name}{end}" for name in ("Sum", "Mean", "SqrtN") for end in ("", "WithNumSegments"))
)
def _sparse_segments(b: Builder, op: Operation) -> Tensor:
    x, indices, ids, *given = op.inputs
    name = op.type.removeprefix("SparseSegment").removesuffix("WithNumSegments")
    return _segments(
        b, name, ops.gather(x, indices), ids, b.cast(given[0], dtypes.int32) if given else _count(ids)
    )


@lowers("Bincount")
def _bincount(b: Builder, op: Operation) -> Tensor:
    ids, count, weights = ops.reshape(op.inputs[0], [-1]), op.inputs[1], ops.reshape(op.inputs[2], [-1])
    is_unweighted = ops.equal(ops.size(weights), 0)
    amounts = regions.branch(
        b, is_unweighted, lambda: ops.ones(ops.shape(ids), weights.dtype), lambda: weights
    )
    return ops.unsorted_segment_sum(amounts, ops.where_v2(ids < count, ids, -1), count)


@lowers("HistogramFixedWidth")
def _histogram(b: Builder, op: Operation) -> Tensor:
    x, limits, count = ops.reshape(op.inputs[0], [-1]), *op.inputs[1:]
    step = b.cast(limits[1] - limits[0], dtypes.float64) / b.cast(count, dtypes.float64)
    places = b.cast(ops.maximum(x, limits[0]) - limits[0], dtypes.float64) / step
    bins = b.cast(ops.minimum(places, b.cast(count - 1, dtypes.float64)), dtypes.int32)
    return ops.unsorted_segment_sum(ops.ones_like(bins, op.outputs[0].dtype), bins, count)


@lowers("SparseTensorDenseMatMul")
def _sparse_product(b: Builder, op: Operation) -> Tensor:
    indices, values, shape, dense = op.inputs
    row = int(op.attrs["adjoint_a"])
    dense = ops.transpose(dense, [1, 0]) if op.attrs["adjoint_b"] else dense
    terms = values[:, None] * ops.gather(dense, indices[:, 1 - row])
    return ops.unsorted_segment_sum(terms, indices[:, row], shape[row])


@lowers("SparseTensorDenseAdd")
def _sparse_sum(b: Builder, op: Operation) -> Tensor:
    indices, values, _, dense = op.inputs
    return _scattered_nd(b, dense, b.with_dims(indices, (None, dense.rank)), values, "add")

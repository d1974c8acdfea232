"""Products of matrices, and linear systems."""

from __future__ import annotations

from evergraph import ops
from evergraph.graph import Operation, Tensor, dtypes
from evergraph.runtime.backends.onnx import regions
from evergraph.runtime.backends.onnx.builder import Builder, lowers
from evergraph.runtime.backends.onnx.lowering.operands import rank_of, reshaped, size_of, vector
from evergraph.runtime.backends.onnx.regions import Values


@lowers("MatMul", "SparseMatMul", "BatchMatMul", "BatchMatMulV2")
def _matmul(b: Builder, op: Operation) -> Tensor:
    is_batched = op.type.startswith("Batch")
    factors = []
    for x, flag in zip(op.inputs, ("adj_x", "adj_y") if is_batched else ("transpose_a", "transpose_b")):
        if op.attrs[flag]:
            last = (rank_of(x) if is_batched else 2) - 1
            x = ops.transpose(x, [*range(last - 1), last, last - 1])
        factors.append(x)
    return b.emit("MatMul", *factors)


@lowers("Einsum")
def _einsum(b: Builder, op: Operation) -> Tensor:
    return b.emit("Einsum", *op.inputs, equation=op.attrs["equation"])


@lowers("MatrixDeterminant")
def _determinant(b: Builder, op: Operation) -> Tensor:
    return b.emit("Det", *op.inputs)


@lowers("Cross")
def _cross(b: Builder, op: Operation) -> Tensor:
    (x1, x2), (y1, y2) = (
        [b.emit("Gather", x, turn, dims=x.dims, axis=-1) for turn in ([1, 2, 0], [2, 0, 1])]
        for x in op.inputs
    )
    return x1 * y2 - x2 * y1


def _solved(b: Builder, matrices: Tensor, right: Tensor) -> Tensor:
    """By Gauss-Jordan elimination, each column's pivot being the largest that is left."""
    size, shape = size_of(matrices, -1), ops.shape(right)
    both = b.cast(ops.concat([matrices, right], -1), dtypes.float64)
    rows = ops.range(size)

    def step(at: Tensor, now: Values) -> Values:
        (x,) = now
        best = ops.argmax(ops.where_v2(rows >= at, ops.abs(x[:, :, at]), -1), 1, output_type=dtypes.int32)[
            :, None
        ]
        order = ops.where_v2(ops.equal(rows, at), best, ops.where_v2(ops.equal(rows, best), at, rows))
        x = ops.gather(x, order, axis=1, batch_dims=1)
        pivot = x[:, at, None] / x[:, at, at, None, None]
        return [ops.where_v2(ops.equal(rows, at)[:, None], pivot, x - x[:, :, at, None] * pivot)]

    (reduced,) = regions.repeat(
        b, vector([size])[0], [reshaped(both, ops.reduce_prod(shape[:-2]), size, size_of(both, -1))], step
    )
    return b.cast(ops.reshape(reduced[:, :, size:], shape), right.dtype)


@lowers("MatrixInverse", "MatrixSolve")
def _solve(b: Builder, op: Operation) -> Tensor:
    x, *right = op.inputs
    x = ops.matrix_transpose(x) if op.attrs["adjoint"] else x
    return _solved(b, x, right[0] if right else ops.matrix_diag(ops.ones(ops.shape(x)[:-1], x.dtype)))

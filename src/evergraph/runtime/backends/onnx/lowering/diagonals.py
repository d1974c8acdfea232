"""Diagonals and bands of matrices."""

from __future__ import annotations

from evergraph import ops
from evergraph.graph import Operation, Tensor, dtypes
from evergraph.runtime.backends.onnx.builder import Builder, lowers
from evergraph.runtime.backends.onnx.lowering.operands import (
    Size,
    known,
    rank_of,
    reshaped,
    size_of,
    sizes_of,
)
from evergraph.runtime.backends.onnx.nodes import Unsupported


def _offsets(rows: Size, columns: Size) -> Tensor:
    """How far each element lies above the diagonal."""
    return ops.range(columns) - ops.range(rows)[:, None]


def _require_main_diagonal(op: Operation, position: int) -> None:
    if op.type.endswith("V2") and any(known(ops.reshape(op.inputs[position], [-1]), "k")):
        raise Unsupported("converts only for the main diagonal")


@lowers("MatrixBandPart")
def _band_part(b: Builder, op: Operation) -> Tensor:
    x, lower, upper = op.inputs[0], *(b.cast(each, dtypes.int32) for each in op.inputs[1:])
    offsets = _offsets(size_of(x, -2), size_of(x, -1))
    inside = ((lower < 0) | (offsets >= -lower)) & ((upper < 0) | (offsets <= upper))
    return ops.where_v2(inside, x, b.constant(0, x.dtype))


@lowers("MatrixDiag", "MatrixDiagV2")
def _matrix_diag(b: Builder, op: Operation) -> Tensor:
    x, *others = op.inputs
    _require_main_diagonal(op, 1)
    if any(known(size, "size") != -1 for size in others[1:3]):
        raise Unsupported("converts only for square matrices")
    size = size_of(x, -1)
    return ops.where_v2(
        ops.equal(_offsets(size, size), 0), x[..., None], others[3] if others else b.constant(0, x.dtype)
    )


@lowers("MatrixSetDiag", "MatrixSetDiagV2")
def _set_diag(b: Builder, op: Operation) -> Tensor:
    x, diagonal = op.inputs[:2]
    _require_main_diagonal(op, 2)
    rows = size_of(x, -2)
    places = ops.minimum(ops.range(rows), size_of(diagonal, -1) - 1)
    by_row = b.emit("Gather", diagonal, places[:, None], axis=-1)
    return ops.where_v2(ops.equal(_offsets(rows, size_of(x, -1)), 0), by_row, x)


@lowers("MatrixDiagPart", "MatrixDiagPartV2")
def _matrix_diag_part(b: Builder, op: Operation) -> Tensor:
    x = op.inputs[0]
    _require_main_diagonal(op, 1)
    *batch, rows, columns = sizes_of(x)
    places = ops.range(ops.minimum(rows, columns)) * (columns + 1)
    return ops.gather(reshaped(x, *batch, rows * columns), places, axis=len(batch))


@lowers("Diag")
def _diag(b: Builder, op: Operation) -> Tensor:
    shape = ops.shape(op.inputs[0])
    return ops.reshape(ops.matrix_diag(ops.reshape(op.inputs[0], [-1])), ops.concat([shape, shape], 0))


@lowers("DiagPart")
def _diag_part(b: Builder, op: Operation) -> Tensor:
    (x,) = op.inputs
    shape = ops.shape(x)[: rank_of(x) // 2]
    return ops.reshape(ops.matrix_diag_part(reshaped(x, *[ops.reduce_prod(shape)] * 2)), shape)

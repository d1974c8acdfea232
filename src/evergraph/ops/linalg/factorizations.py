"""The Cholesky, LU and QR factorizations."""

from __future__ import annotations

from typing import Any

import torch

from evergraph import ops
from evergraph.graph import Dims, Operation, Tensor, TensorLike, apply_op, dtypes, name_scope
from evergraph.ops.core import PURE, UNDEFINED, define_op, require
from evergraph.ops.linalg.matrices import (
    Size,
    adjoint,
    batched,
    check_matrix,
    check_square,
    matrix_dims,
    square_dims,
    square_shape,
)
from evergraph.ops.linalg.solvers import matrix_triangular_solve


def lower_half(x: Tensor) -> Tensor:
    """The lower triangle, with its diagonal halved."""
    return ops.matrix_set_diag(ops.matrix_band_part(x, -1, 0), ops.matrix_diag_part(x) * 0.5)


def shorter_side(rows: Size, columns: Size) -> Size:
    """The smaller of two static sizes."""
    if 0 in (rows, columns):
        return 0
    return None if rows is None or columns is None else min(rows, columns)


def _cholesky_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    factor = op.outputs[0]
    side, batch = ops.shape(factor)[-1], ops.shape(factor)[:-2]
    inverse = matrix_triangular_solve(factor, ops.eye(side, batch_shape=batch, dtype=factor.dtype))
    middle = ops.matmul(factor, grad, adjoint_a=True)
    middle = ops.matrix_band_part(ops.matrix_set_diag(middle, 0.5 * ops.matrix_diag_part(middle)), -1, 0)
    both = ops.matmul(ops.matmul(inverse, middle, adjoint_a=True), inverse)
    return [(both + adjoint(both)) * 0.5]


@define_op("Cholesky", shape=square_shape, gradient=_cholesky_gradient, effects=PURE)
def _cholesky_kernel(x: torch.Tensor) -> torch.Tensor:
    check_square(x)
    factor, failures = torch.linalg.cholesky_ex(x)
    require(
        not failures.any(), "Cholesky decomposition was not successful. The input is not positive definite."
    )
    return factor


def cholesky(input: TensorLike, name: str | None = None) -> Tensor:
    """The lower triangular L with `L @ adjoint(L) == input`. Only the input's lower triangle is read."""
    return apply_op("Cholesky", [input], name=name)


def logdet(matrix: TensorLike, name: str | None = None) -> Tensor:
    """The logarithm of the determinant of a positive definite matrix."""
    with name_scope(name, "logdet", [matrix]):
        return 2.0 * ops.reduce_sum(ops.log(ops.real(ops.matrix_diag_part(cholesky(matrix)))), [-1])


def _lu_shapes(op: Operation) -> list[Dims]:
    batch, side = square_dims(op.inputs[0])
    return [batched(batch, side, side), batched(batch, side)]


@define_op("Lu", shape=_lu_shapes, gradient=UNDEFINED, effects=PURE)
def _lu_kernel(x: torch.Tensor, *, output_idx_type: torch.dtype) -> tuple[torch.Tensor, torch.Tensor]:
    check_square(x)
    factors, swaps, failures = torch.linalg.lu_factor_ex(x)
    require(not failures.any(), "Input is not invertible.")
    permutation = torch.lu_unpack(factors, swaps, unpack_data=False).P.real
    return factors, (permutation.argmax(-2) if x.numel() else swaps).to(output_idx_type)


def lu(
    input: TensorLike, output_idx_type: Any = dtypes.int32, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """L and U packed into one matrix, and the order of the input's rows in their product."""
    return apply_op("Lu", [input], name=name, output_idx_type=output_idx_type)


def _qr_shapes(op: Operation) -> list[Dims]:
    batch, rows, columns = matrix_dims(op.inputs[0])
    inner = rows if op.attrs["full_matrices"] else shorter_side(rows, columns)
    return [batched(batch, rows, inner), batched(batch, inner, columns)]


def _qr_gradient(op: Operation, for_q: Tensor, for_r: Tensor) -> list[Tensor | None]:
    q, r = op.outputs
    _, rows, columns = matrix_dims(r)
    if q.dtype.is_complex or rows is None or rows != columns:
        raise NotImplementedError(f"QrGrad not implemented unless R is real and known to be square. R is {r}")

    def skew(x: Tensor) -> Tensor:
        return x - adjoint(x)

    def over_r(x: Tensor) -> Tensor:
        return adjoint(matrix_triangular_solve(r, adjoint(x), lower=False))

    overlap = ops.matmul(q, for_q, adjoint_a=True)
    lower = ops.matrix_band_part(skew(overlap) + skew(ops.matmul(r, for_r, adjoint_b=True)), -1, 0)
    # The parts within the span of Q, and outside it.
    return [ops.matmul(q, for_r + over_r(lower)) + over_r(for_q - ops.matmul(q, overlap))]


@define_op("Qr", shape=_qr_shapes, gradient=_qr_gradient, effects=PURE)
def _qr_kernel(x: torch.Tensor, *, full_matrices: bool) -> tuple[torch.Tensor, torch.Tensor]:
    check_matrix(x)
    q, r = torch.linalg.qr(x, "complete" if full_matrices else "reduced")
    return q, r


def qr(input: TensorLike, full_matrices: bool = False, name: str | None = None) -> tuple[Tensor, Tensor]:
    """An orthonormal `q` and an upper triangular `r` whose product is the input."""
    return apply_op("Qr", [input], name=name, full_matrices=full_matrices)

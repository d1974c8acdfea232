"""Inverses, determinants and square linear systems."""

from __future__ import annotations

import torch

from evergraph import ops
from evergraph.graph import Dims, Operation, Tensor, TensorLike, apply_op, merge_dims, name_scope
from evergraph.ops.core import PURE, define_op, merge_size, require
from evergraph.ops.linalg.matrices import (
    batched,
    check_matrix,
    check_square,
    matrix_dims,
    per_matrix,
    square_dims,
    square_shape,
)

NOT_INVERTIBLE = "Input matrix is not invertible."


def _inverse_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    inverse = op.outputs[0]
    if op.attrs["adjoint"]:
        return [-ops.matmul(inverse, ops.matmul(grad, inverse, adjoint_a=True))]
    return [-ops.matmul(inverse, ops.matmul(grad, inverse, adjoint_b=True), adjoint_a=True)]


@define_op("MatrixInverse", shape=square_shape, gradient=_inverse_gradient, effects=PURE)
def _inverse_kernel(x: torch.Tensor, *, adjoint: bool) -> torch.Tensor:
    check_square(x)
    inverse, failures = torch.linalg.inv_ex(x.mH if adjoint else x)
    require(not failures.any(), "Input is not invertible.")
    return inverse


def matrix_inverse(input: TensorLike, adjoint: bool = False, name: str | None = None) -> Tensor:
    """The inverse of each matrix, or of its adjoint."""
    return apply_op("MatrixInverse", [input], name=name, adjoint=adjoint)


def _log_determinant_gradient(op: Operation, _: Tensor, grad: Tensor) -> list[Tensor | None]:
    inverse = matrix_inverse(op.inputs[0], adjoint=True)
    return [per_matrix(grad, op.outputs[1]) * inverse]


def _determinant_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    inverse, determinant = matrix_inverse(op.inputs[0], adjoint=True), op.outputs[0]
    return [per_matrix(grad * ops.conj(determinant), determinant) * inverse]


@define_op(
    "MatrixDeterminant",
    shape=lambda op: square_dims(op.inputs[0])[0],
    gradient=_determinant_gradient,
    effects=PURE,
)
def _determinant_kernel(x: torch.Tensor) -> torch.Tensor:
    check_square(x)
    return torch.linalg.det(x)


@define_op(
    "LogMatrixDeterminant",
    shape=lambda op: [square_dims(op.inputs[0])[0]] * 2,
    gradient=_log_determinant_gradient,
    effects=PURE,
)
def _log_determinant_kernel(x: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    check_square(x)
    sign, log_magnitude = torch.linalg.slogdet(x)
    return sign, log_magnitude.to(x.dtype)


def matrix_determinant(input: TensorLike, name: str | None = None) -> Tensor:
    """The determinant of each matrix."""
    return apply_op("MatrixDeterminant", [input], name=name)


def slogdet(input: TensorLike, name: str | None = None) -> tuple[Tensor, Tensor]:
    """The sign of each determinant, and the logarithm of its magnitude."""
    return apply_op("LogMatrixDeterminant", [input], name=name)


def solution_dims(batch: Dims, equations: int | None, unknowns: int | None, rhs: Tensor) -> Dims:
    """The static shape of the solution of a batch of systems."""
    rhs_batch, rows, columns = matrix_dims(rhs)
    merge_size(equations, rows)
    return batched(merge_dims(batch, rhs_batch), unknowns, columns)


def check_system(matrix: torch.Tensor, rhs: torch.Tensor) -> None:
    check_matrix(matrix)
    require(
        matrix.shape[:-1] == rhs.shape[:-1],
        "Input matrix and right-hand side must have the same batch shape and number of rows: {} vs. {}",
        list(matrix.shape),
        list(rhs.shape),
    )


def _solve_shape(op: Operation) -> Dims:
    batch, side = square_dims(op.inputs[0])
    side = merge_size(side, matrix_dims(op.inputs[1])[1])
    return solution_dims(batch, side, side, op.inputs[1])


def _solve_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    matrix, solution, adjoint = op.inputs[0], op.outputs[0], op.attrs["adjoint"]
    lower = op.attrs.get("lower")
    if lower is None:
        for_rhs = matrix_solve(matrix, grad, not adjoint)
    else:
        for_rhs = matrix_triangular_solve(matrix, grad, lower, not adjoint)
    for_matrix = -ops.matmul(*((solution, for_rhs) if adjoint else (for_rhs, solution)), adjoint_b=True)
    if lower is not None:
        for_matrix = ops.matrix_band_part(for_matrix, *((-1, 0) if lower else (0, -1)))
    return [for_matrix, for_rhs]


@define_op("MatrixSolve", shape=_solve_shape, gradient=_solve_gradient, effects=PURE)
def _solve_kernel(matrix: torch.Tensor, rhs: torch.Tensor, *, adjoint: bool) -> torch.Tensor:
    check_square(matrix)
    check_system(matrix, rhs)
    factors, pivots, failures = torch.linalg.lu_factor_ex(matrix)
    require(not failures.any(), NOT_INVERTIBLE)
    return torch.linalg.lu_solve(factors, pivots, rhs, adjoint=adjoint)


@define_op("MatrixTriangularSolve", shape=_solve_shape, gradient=_solve_gradient, effects=PURE)
def _triangular_solve_kernel(
    matrix: torch.Tensor, rhs: torch.Tensor, *, lower: bool, adjoint: bool
) -> torch.Tensor:
    check_square(matrix)
    check_system(matrix, rhs)
    require(bool(matrix.diagonal(0, -2, -1).ne(0).all()), NOT_INVERTIBLE)
    return torch.linalg.solve_triangular(matrix.mH if adjoint else matrix, rhs, upper=lower == adjoint)


def matrix_solve(
    matrix: TensorLike, rhs: TensorLike, adjoint: bool = False, name: str | None = None
) -> Tensor:
    """The x for which `matrix @ x == rhs`. The batch shapes must be equal."""
    return apply_op("MatrixSolve", [matrix, rhs], name=name, adjoint=adjoint)


def matrix_triangular_solve(
    matrix: TensorLike, rhs: TensorLike, lower: bool = True, adjoint: bool = False, name: str | None = None
) -> Tensor:
    """`matrix_solve` that reads only one triangle of `matrix`."""
    return apply_op("MatrixTriangularSolve", [matrix, rhs], name=name, lower=lower, adjoint=adjoint)


def cholesky_solve(chol: TensorLike, rhs: TensorLike, name: str | None = None) -> Tensor:
    """`matrix_solve`, given the matrix's Cholesky factor."""
    with name_scope(name, "cholesky_solve", [chol, rhs]):
        return matrix_triangular_solve(chol, matrix_triangular_solve(chol, rhs), adjoint=True)

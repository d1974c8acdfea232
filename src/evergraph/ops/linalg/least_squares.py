"""Linear systems with more, or fewer, equations than unknowns."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch

from evergraph import ops
from evergraph.graph import (
    Dims,
    Operation,
    Tensor,
    TensorLike,
    apply_op,
    convert_to_tensor,
    dtypes,
    name_scope,
)
from evergraph.ops.core import PURE, define_op, require, with_rank
from evergraph.ops.linalg.factorizations import cholesky
from evergraph.ops.linalg.matrices import matrix_dims
from evergraph.ops.linalg.solvers import check_system, cholesky_solve, solution_dims


def _by_aspect(matrix: Tensor, if_tall: Callable[[], Any], if_wide: Callable[[], Any]) -> Any:
    _, rows, columns = matrix_dims(matrix)
    if rows is None or columns is None:
        shape = ops.shape(matrix)
        return ops.cond(shape[-2] >= shape[-1], if_tall, if_wide)
    return if_tall() if rows >= columns else if_wide()


def _gram_factor(matrix: Tensor, regularizer: TensorLike, *, tall: bool) -> Tensor:
    """The Cholesky factor of the smaller of the two Gram matrices, regularized."""
    gram = ops.matmul(matrix, matrix, adjoint_a=tall, adjoint_b=not tall)
    if isinstance(regularizer, Tensor) or regularizer != 0:
        shape = ops.shape(matrix)
        batch, side = shape[:-2], shape[-1 if tall else -2]
        identity = ops.eye(side, batch_shape=batch, dtype=gram.dtype)
        gram += ops.cast(convert_to_tensor(regularizer, preferred_dtype=gram.dtype), gram.dtype) * identity
    return cholesky(gram)


def _shape(op: Operation) -> Dims:
    with_rank(op.inputs[2].dims, 0)
    return solution_dims(*matrix_dims(op.inputs[0]), op.inputs[1])


def _gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    if not op.attrs["fast"]:
        raise ValueError("Gradient not defined for fast=False. Use fast=True, with a regularizer if need be.")
    (a, b, regularizer), x = op.inputs, op.outputs[0]

    def if_tall() -> tuple[Tensor, Tensor]:
        z = cholesky_solve(_gram_factor(a, regularizer, tall=True), grad)
        outer = ops.matmul(x, z, adjoint_b=True)
        both = outer + ops.matrix_transpose(outer, conjugate=True)
        return -ops.matmul(a, both) + ops.matmul(b, z, adjoint_b=True), ops.matmul(a, z)

    def if_wide() -> tuple[Tensor, Tensor]:
        factor = _gram_factor(a, regularizer, tall=False)
        for_b, weights = cholesky_solve(factor, ops.matmul(a, grad)), cholesky_solve(factor, b)
        within = -ops.matmul(for_b, ops.matmul(weights, a, adjoint_a=True))
        return within + ops.matmul(
            weights, grad - ops.matmul(a, for_b, adjoint_a=True), adjoint_b=True
        ), for_b

    return [*_by_aspect(a, if_tall, if_wide), None]


@define_op("MatrixSolveLs", shape=_shape, gradient=_gradient, effects=PURE)
def _kernel(matrix: torch.Tensor, rhs: torch.Tensor, regularizer: float, *, fast: bool) -> torch.Tensor:
    check_system(matrix, rhs)
    if not fast:
        return torch.linalg.pinv(matrix) @ rhs
    tall = matrix.shape[-2] >= matrix.shape[-1]
    gram = matrix.mH @ matrix if tall else matrix @ matrix.mH
    gram.diagonal(0, -2, -1).add_(regularizer)
    factor, failures = torch.linalg.cholesky_ex(gram)
    require(
        not failures.any(),
        "Input matrix was rank deficient or ill-conditioned. Regularize, or set fast=False.",
    )
    return (
        torch.cholesky_solve(matrix.mH @ rhs, factor)
        if tall
        else matrix.mH @ torch.cholesky_solve(rhs, factor)
    )


def matrix_solve_ls(
    matrix: TensorLike,
    rhs: TensorLike,
    l2_regularizer: TensorLike = 0.0,
    fast: bool = True,
    name: str | None = None,
) -> Tensor:
    """The least-squares solution, or the solution of least norm.

    `fast` solves the normal equations, which needs full rank or a regularizer. Otherwise any rank will
    do, but the regularizer is ignored and there is no gradient.
    """
    matrix = convert_to_tensor(matrix, name="matrix")
    if not fast or matrix.dtype.base_dtype == dtypes.complex128:
        return apply_op("MatrixSolveLs", [matrix, rhs, l2_regularizer], name=name, fast=fast)

    def if_tall() -> Tensor:
        return cholesky_solve(
            _gram_factor(matrix, l2_regularizer, tall=True), ops.matmul(matrix, rhs, adjoint_a=True)
        )

    def if_wide() -> Tensor:
        return ops.matmul(
            matrix, cholesky_solve(_gram_factor(matrix, l2_regularizer, tall=False), rhs), adjoint_a=True
        )

    with name_scope(name, "matrix_solve_ls", [matrix, rhs, l2_regularizer]):
        return _by_aspect(matrix, if_tall, if_wide)

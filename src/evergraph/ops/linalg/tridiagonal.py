"""Products and systems with tridiagonal matrices.

Each of the three bands has one entry for each row, so the upper band's last entry and the lower
band's first lie outside the matrix and are ignored.
"""

from __future__ import annotations

from typing import Any

import numpy as np
import torch

from evergraph import errors, ops
from evergraph.graph import (
    Dims,
    Operation,
    Tensor,
    TensorLike,
    apply_op,
    convert_to_tensor,
    merge_dims,
    name_scope,
)
from evergraph.ops.core import PURE, define_op, merge_size, require
from evergraph.ops.linalg.matrices import batched, map_matrices, matrix_dims, square_dims
from evergraph.ops.linalg.solvers import NOT_INVERTIBLE, solution_dims


def _next_rows(x: Tensor) -> Tensor:
    return ops.concat([x[..., 1:, :], ops.zeros_like(x[..., :1, :])], -2)


def _previous_rows(x: Tensor) -> Tensor:
    return ops.concat([ops.zeros_like(x[..., :1, :]), x[..., :-1, :]], -2)


def _adjoint_bands(bands: list[Tensor]) -> list[Tensor]:
    """The bands of the adjoint matrix. Each band is a matrix of one row."""
    upper, main, lower = (ops.matrix_transpose(band, conjugate=True) for band in bands)
    return [ops.matrix_transpose(band) for band in (_next_rows(lower), main, _previous_rows(upper))]


def _band_gradients(x: Tensor, grad: Tensor) -> list[Tensor]:
    """The gradients of the bands in their product with `x`."""
    x = ops.conj(x)
    return [
        ops.expand_dims(ops.reduce_sum(rows * grad, -1), -2) for rows in (_next_rows(x), x, _previous_rows(x))
    ]


def _product_shape(op: Operation) -> Dims:
    *bands, rhs = op.inputs
    batch, rows, _ = matrix_dims(rhs)
    for band in bands:
        merge_dims(band.dims, batched(batch, 1, rows))
    return rhs.dims


def _product_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    *bands, rhs = op.inputs
    return [*_band_gradients(rhs, grad), apply_op("TridiagonalMatMul", [*_adjoint_bands(bands), grad])]


@define_op("TridiagonalMatMul", shape=_product_shape, gradient=_product_gradient, effects=PURE)
def _product_kernel(
    upper: torch.Tensor, main: torch.Tensor, lower: torch.Tensor, rhs: torch.Tensor
) -> torch.Tensor:
    expected = (*rhs.shape[:-2], 1, rhs.shape[-2])
    require(
        upper.shape == main.shape == lower.shape == expected,
        "Each diagonal must have shape {}",
        list(expected),
    )
    product = main.mT * rhs
    product[..., :-1, :] += upper.mT[..., :-1, :] * rhs[..., 1:, :]
    product[..., 1:, :] += lower.mT[..., 1:, :] * rhs[..., :-1, :]
    return product


def _solve_shape(op: Operation) -> Dims:
    batch, bands, side = matrix_dims(op.inputs[0])
    merge_size(bands, 3)
    solution_dims(batch, side, side, op.inputs[1])
    return op.inputs[1].dims


def _solve_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    adjoint = ops.concat(_adjoint_bands(ops.split(op.inputs[0], 3, -2)), -2)
    for_rhs = apply_op("TridiagonalSolve", [adjoint, grad])
    return [-ops.concat(_band_gradients(op.outputs[0], for_rhs), -2), for_rhs]


@define_op("TridiagonalSolve", shape=_solve_shape, gradient=_solve_gradient, effects=PURE)
def _solve_kernel(diagonals: np.ndarray, rhs: np.ndarray) -> np.ndarray:
    from scipy import linalg

    def solve(bands: np.ndarray, columns: np.ndarray) -> np.ndarray:
        by_column = np.stack([np.roll(bands[0], 1), bands[1], np.roll(bands[2], -1)])
        return linalg.solve_banded((1, 1), by_column, columns, check_finite=False)

    expected = (*rhs.shape[:-2], 3, rhs.shape[-2])
    require(diagonals.shape == expected, "Expected diagonals of shape {}, got {}", expected, diagonals.shape)
    try:
        return map_matrices(solve, diagonals, rhs)
    except linalg.LinAlgError:
        raise errors.InvalidArgumentError.of(NOT_INVERTIBLE) from None


def _pad_last(band: Tensor, before: int, after: int) -> Tensor:
    zero = ops.zeros(ops.concat([ops.shape(band)[:-1], [1]], 0), band.dtype)
    return ops.concat([zero] * before + [band] + [zero] * after, -1)


def _bands(diagonals: Any, diagonals_format: str) -> list[Tensor]:
    """The upper, main and lower band as vectors of one length."""
    if diagonals_format == "compact":
        compact = convert_to_tensor(diagonals, name="diagonals")
        if matrix_dims(compact)[1] not in (3, None):
            raise ValueError(f"Expected 3 diagonals, got shape {compact.shape}")
        return ops.unstack(compact, 3, -2)
    if diagonals_format == "matrix":
        matrix = convert_to_tensor(diagonals, name="diagonals")
        square_dims(matrix)
        upper, main, lower = (
            ops.matrix_diag_part(part) for part in (matrix[..., 1:], matrix, matrix[..., 1:, :])
        )
        return [_pad_last(upper, 0, 1), main, _pad_last(lower, 1, 0)]
    if diagonals_format != "sequence":
        raise ValueError(
            f"Unrecognized diagonals_format: {diagonals_format}. Use 'compact', 'matrix' or 'sequence'."
        )
    if not isinstance(diagonals, list | tuple) or len(diagonals) != 3:
        raise ValueError("Expected diagonals to be a sequence of length 3.")
    upper, main, lower = (convert_to_tensor(band) for band in diagonals)
    side = main.dims[-1] if main.dims else None

    def is_short(band: Tensor) -> bool:
        return side is not None and band.dims is not None and band.dims[-1:] == (side - 1,)

    return [
        _pad_last(upper, 0, 1) if is_short(upper) else upper,
        main,
        _pad_last(lower, 1, 0) if is_short(lower) else lower,
    ]


def tridiagonal_matmul(
    diagonals: Any, rhs: TensorLike, diagonals_format: str = "compact", name: str | None = None
) -> Tensor:
    """The product of tridiagonal matrices and `rhs`."""
    with name_scope(name, "TridiagonalMatMul", [rhs]) as scope:
        bands = [ops.expand_dims(band, -2) for band in _bands(diagonals, diagonals_format)]
        return apply_op("TridiagonalMatMul", [*bands, rhs], name=scope)


def tridiagonal_solve(
    diagonals: Any,
    rhs: TensorLike,
    diagonals_format: str = "compact",
    transpose_rhs: bool = False,
    conjugate_rhs: bool = False,
    name: str | None = None,
    partial_pivoting: bool = True,
) -> Tensor:
    """Solve tridiagonal systems for matrices or vectors. Pivoting is always on, as it costs little."""
    with name_scope(name, "TridiagonalSolve", [rhs]) as scope:
        compact = ops.stack(_bands(diagonals, diagonals_format), -2)
        rhs = convert_to_tensor(rhs, name="rhs")
        rhs = ops.conj(rhs) if conjugate_rhs else rhs
        is_vector = rhs.rank is not None and rhs.rank + 1 == compact.rank
        if is_vector or transpose_rhs:
            rhs = ops.expand_dims(rhs, -1) if is_vector else ops.matrix_transpose(rhs)
        solution = apply_op("TridiagonalSolve", [compact, rhs], name=scope, partial_pivoting=partial_pivoting)
        return ops.squeeze(solution, -1) if is_vector else solution

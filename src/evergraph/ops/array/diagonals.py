"""Ops that read, write and keep the diagonals of matrices and tensors."""

from __future__ import annotations

import math
import warnings
from typing import Any

import numpy as np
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
    is_tensor,
    merge_dims,
    name_scope,
)
from evergraph.ops.core import PURE, define_op, element_count, require, same_shape, with_rank_at_least


def _diag_shape(op: Operation) -> Dims:
    dims = with_rank_at_least(op.inputs[0].dims, 1)
    return None if dims is None else dims + dims


@define_op("Diag", shape=_diag_shape, gradient=lambda op, grad: [diag_part(grad)], effects=PURE)
def _diag_kernel(x: torch.Tensor) -> torch.Tensor:
    require(x.ndim > 0, "Input must be at least rank 1, got 0")
    return torch.diag_embed(x.reshape(-1)).view(x.shape + x.shape)


def diag(diagonal: TensorLike, name: str | None = None) -> Tensor:
    """A tensor of twice the rank, with `diagonal[i, j, ...]` at `[i, j, ..., i, j, ...]` among zeros."""
    return apply_op("Diag", [diagonal], name=name)


def _half(dims: Dims) -> Dims:
    if dims is None:
        return None
    if not dims or len(dims) % 2:
        raise ValueError(f"Input must have even and non-zero rank, input rank is {len(dims)}")
    return merge_dims(dims[: len(dims) // 2], dims[len(dims) // 2 :])


@define_op(
    "DiagPart",
    shape=lambda op: _half(op.inputs[0].dims),
    gradient=lambda op, grad: [diag(grad)],
    effects=PURE,
)
def _diag_part_kernel(x: torch.Tensor) -> torch.Tensor:
    _half(tuple(x.shape))
    sizes = x.shape[: x.ndim // 2]
    return x.reshape(math.prod(sizes), math.prod(sizes)).diagonal().reshape(sizes)


def diag_part(input: TensorLike, name: str | None = None) -> Tensor:
    """The inverse of `diag`."""
    return apply_op("DiagPart", [input], name=name)


def _matrix_diag_shape(op: Operation) -> Dims:
    dims = with_rank_at_least(op.inputs[0].dims, 1)
    return None if dims is None else dims + dims[-1:]


@define_op(
    "MatrixDiag", shape=_matrix_diag_shape, gradient=lambda op, grad: [matrix_diag_part(grad)], effects=PURE
)
def _matrix_diag_kernel(x: torch.Tensor) -> torch.Tensor:
    return torch.diag_embed(x)


def _diagonal_dims(matrices: Dims) -> Dims:
    dims = with_rank_at_least(matrices, 2)
    if dims is None:
        return None
    *batch, rows, columns = dims
    return (*batch, None if rows is None or columns is None else min(rows, columns))


def _matrix_diag_part_gradient(op: Operation, grad: Tensor) -> list[Tensor]:
    rows, columns = (op.inputs[0].dims or (None, None))[-2:]
    if rows is not None and rows == columns:
        return [matrix_diag(grad)]
    return [matrix_set_diag(ops.zeros_like(op.inputs[0]), grad)]


@define_op(
    "MatrixDiagPart",
    shape=lambda op: _diagonal_dims(op.inputs[0].dims),
    gradient=_matrix_diag_part_gradient,
    effects=PURE,
)
def _matrix_diag_part_kernel(x: torch.Tensor) -> torch.Tensor:
    require(x.ndim >= 2, "input must be at least 2-dim, received shape: {}", x.shape)
    return x.diagonal(0, -2, -1)


def _matrix_set_diag_shape(op: Operation) -> Dims:
    dims = op.inputs[0].dims
    diagonal = merge_dims(_diagonal_dims(dims), with_rank_at_least(op.inputs[1].dims, 1))
    return dims if diagonal is None else merge_dims(dims, (*diagonal[:-1], None, None))


def _matrix_set_diag_gradient(op: Operation, grad: Tensor) -> list[Tensor]:
    dims = merge_dims(op.inputs[0].dims, grad.dims)
    length: TensorLike = merge_dims(_diagonal_dims(dims), op.inputs[1].dims)
    if element_count(dims) is None:
        shape, rank = ops.shape(grad), ops.rank(grad)
        batch = ops.slice(shape, [0], [rank - 2])
        length = ops.concat([batch, [ops.reduce_min(ops.slice(shape, [rank - 2], [2]))]], 0)
    return [matrix_set_diag(grad, ops.zeros(length, grad.dtype)), matrix_diag_part(grad)]


@define_op("MatrixSetDiag", shape=_matrix_set_diag_shape, gradient=_matrix_set_diag_gradient, effects=PURE)
def _matrix_set_diag_kernel(x: torch.Tensor, diagonal: torch.Tensor) -> torch.Tensor:
    return torch.diagonal_scatter(x, diagonal, 0, -2, -1)


def _warn_if_changed(function: str, **arguments: tuple[Any, int]) -> None:
    """TensorFlow 1.15.5 accepts these arguments and ignores them, so its programs get the main diagonal."""
    for name, (value, default) in arguments.items():
        if not (np.isscalar(value) and value == default):
            message = f"{function} ignores {name}={value!r}, as it does in TensorFlow 1.15.5"
            warnings.warn(message, stacklevel=3)


def matrix_diag(
    diagonal: TensorLike,
    name: str | None = "diag",
    k: TensorLike = 0,
    num_rows: TensorLike = -1,
    num_cols: TensorLike = -1,
    padding_value: TensorLike = 0,
) -> Tensor:
    """Square matrices with the last axis of `diagonal` on their main diagonals, and zeros elsewhere."""
    _warn_if_changed(
        "matrix_diag",
        k=(k, 0),
        num_rows=(num_rows, -1),
        num_cols=(num_cols, -1),
        padding_value=(padding_value, 0),
    )
    return apply_op("MatrixDiag", [diagonal], name=name)


def matrix_diag_part(
    input: TensorLike, name: str | None = "diag_part", k: TensorLike = 0, padding_value: TensorLike = 0
) -> Tensor:
    """The main diagonal of each matrix in the last two axes."""
    _warn_if_changed("matrix_diag_part", k=(k, 0), padding_value=(padding_value, 0))
    return apply_op("MatrixDiagPart", [input], name=name)


def matrix_set_diag(
    input: TensorLike, diagonal: TensorLike, name: str | None = "set_diag", k: TensorLike = 0
) -> Tensor:
    """A copy of the matrices in `input` with their main diagonals replaced."""
    _warn_if_changed("matrix_set_diag", k=(k, 0))
    return apply_op("MatrixSetDiag", [input, diagonal], name=name)


def _band_part_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    return [matrix_band_part(grad, op.inputs[1], op.inputs[2]), None, None]


@define_op("MatrixBandPart", shape=same_shape, gradient=_band_part_gradient, effects=PURE)
def _band_part_kernel(x: torch.Tensor, lower: int, upper: int) -> torch.Tensor:
    require(x.ndim >= 2, "input must be at least 2-dim, received shape: {}", list(x.shape))
    problem = "num_{} must be negative or less or equal to number of {} ({}) got: {}"
    require(lower <= x.shape[-2], problem, "lower", "rows", x.shape[-2], lower)
    require(upper <= x.shape[-1], problem, "upper", "columns", x.shape[-1], upper)
    if lower >= 0:
        x = x.triu(-lower)
    return x.tril(upper) if upper >= 0 else x


def matrix_band_part(
    input: TensorLike, num_lower: TensorLike, num_upper: TensorLike, name: str | None = None
) -> Tensor:
    """Zero all but a band around each matrix's diagonal. A negative width keeps that whole side."""
    return apply_op("MatrixBandPart", [input, num_lower, num_upper], name=name)


def eye(
    num_rows: TensorLike,
    num_columns: TensorLike = None,
    batch_shape: TensorLike = None,
    dtype: Any = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    """An identity matrix, or a batch of them."""
    with name_scope(name, "eye", [num_rows, num_columns, batch_shape]):
        sizes = [num_rows, num_rows if num_columns is None else num_columns]
        batch = [] if batch_shape is None else batch_shape
        computed = any(map(is_tensor, sizes))
        if not computed and not all(isinstance(n, (int, np.integer)) for n in sizes):
            raise TypeError(f"num_rows and num_columns must be positive integer values, not {sizes}.")
        square = num_columns is None if computed else sizes[0] == sizes[1]
        shortest = ops.minimum(*sizes) if computed else min(sizes)
        tails = [[shortest]] if square else [[shortest], sizes]
        shapes: list[TensorLike]
        if computed or is_tensor(batch):
            batch = convert_to_tensor(batch, dtypes.int32, name="shape")
            shapes = [ops.concat([batch, tail], 0) for tail in tails]
        else:
            shapes = [[*batch, *tail] for tail in tails]
        diagonal = ops.ones(shapes[0], dtype)
        return matrix_diag(diagonal) if square else matrix_set_diag(ops.zeros(shapes[1], dtype), diagonal)

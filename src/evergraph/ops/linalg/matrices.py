"""What the linear algebra ops share: batches of matrices, their checks, and small builders."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import torch

from evergraph import ops
from evergraph.graph import Dims, Operation, Tensor, TensorLike, convert_to_tensor, name_scope
from evergraph.ops.core import merge_size, require, with_rank_at_least

Size = int | None


def matrix_dims(x: Tensor) -> tuple[Dims, Size, Size]:
    """The static batch shape, rows and columns."""
    dims = with_rank_at_least(x.dims, 2)
    return (None, None, None) if dims is None else (dims[:-2], dims[-2], dims[-1])


def square_dims(x: Tensor) -> tuple[Dims, Size]:
    """The static batch shape and side of square matrices."""
    batch, rows, columns = matrix_dims(x)
    return batch, merge_size(rows, columns)


def batched(batch: Dims, *sizes: Size) -> Dims:
    """A static shape that starts with `batch`."""
    return None if batch is None else (*batch, *sizes)


def square_shape(op: Operation) -> Dims:
    """The shape rule of an op from square matrices to square matrices."""
    batch, side = square_dims(op.inputs[0])
    return batched(batch, side, side)


def check_matrix(x: torch.Tensor | np.ndarray) -> None:
    require(x.ndim >= 2, "Input tensor must have rank >= 2, got shape {}", list(x.shape))


def check_square(x: torch.Tensor | np.ndarray) -> None:
    check_matrix(x)
    require(x.shape[-2] == x.shape[-1], "Input matrix must be square. Its shape is {}", list(x.shape))


def map_matrices(function: Callable[..., np.ndarray], *arrays: np.ndarray) -> np.ndarray:
    """Apply a function of single matrices along a batch. The result is like the last array."""
    result = np.empty_like(arrays[-1])
    for index in np.ndindex(result.shape[:-2]) if result.size else ():
        result[index] = function(*(array[index] for array in arrays))
    return result


def identity_like(square: Tensor) -> Tensor:
    """One identity matrix that broadcasts against a batch of square matrices."""
    side = square_dims(square)[1]
    return ops.eye(ops.shape(square)[-1] if side is None else side, dtype=square.dtype.base_dtype)


def per_matrix(scalars: Tensor, like: Tensor) -> Tensor:
    """One number for each matrix, in a tensor shaped `like` that, made to broadcast against the batch."""
    return ops.reshape(scalars, ops.concat([ops.shape(like), [1, 1]], 0))


def adjoint(matrix: TensorLike, name: str | None = None) -> Tensor:
    """The conjugate transpose of the last two axes."""
    with name_scope(name, "adjoint", [matrix]):
        return ops.matrix_transpose(convert_to_tensor(matrix, name="matrix"), conjugate=True)


def trace(x: TensorLike, name: str | None = None) -> Tensor:
    """The sum of the diagonal of the last two axes."""
    with name_scope(name, "Trace", [x]) as scope:
        return ops.reduce_sum(ops.matrix_diag_part(convert_to_tensor(x, name="x")), [-1], name=scope)

"""Copies of a tensor with some rows changed."""

from __future__ import annotations

from collections.abc import Callable

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, convert_to_tensor, dtypes


def _rows_changed(scatter: Callable[..., Tensor], x: TensorLike, i: TensorLike, v: TensorLike) -> Tensor:
    """`i` is one row's index, a vector of them, or None for all of `x`."""
    x = convert_to_tensor(x)
    v = convert_to_tensor(v, x.dtype)
    if i is None:
        return scatter(x[None], [[0]], ops.reshape(v, ops.shape(x))[None])[0]
    i = ops.cast(i, dtypes.int32)
    return scatter(x, ops.reshape(i, [-1, 1]), v[None] if i.rank == 0 else v)


def inplace_update(x: TensorLike, i: TensorLike, v: TensorLike) -> Tensor:
    return _rows_changed(ops.tensor_scatter_update, x, i, v)


def inplace_add(x: TensorLike, i: TensorLike, v: TensorLike) -> Tensor:
    return _rows_changed(ops.tensor_scatter_add, x, i, v)


def inplace_sub(x: TensorLike, i: TensorLike, v: TensorLike) -> Tensor:
    return _rows_changed(ops.tensor_scatter_sub, x, i, v)


def empty_like(x: TensorLike, init: bool | None = None) -> Tensor:
    """Zeros, whether or not `init` asks for them."""
    return ops.zeros_like(x)

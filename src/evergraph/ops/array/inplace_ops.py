"""Copies of a tensor with some rows changed."""

from __future__ import annotations

import functools
from collections.abc import Callable

import torch

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, convert_to_tensor, dtypes
from evergraph.ops.core import PURE, UNDEFINED, Ints, define_op, require, same_shape

define_op("DeepCopy", shape=same_shape, gradient=UNDEFINED, effects=PURE, exact=True)(torch.clone)


def _inplace_kernel(sign: int, x: torch.Tensor, i: Ints, v: torch.Tensor) -> torch.Tensor:
    """On a copy: TensorFlow's own builders give these ops a `DeepCopy`, which nothing else reads."""
    fits = x.ndim == v.ndim > 0 and v.shape == (len(i), *x.shape[1:])
    require(fits, "v has the shape {}, which is not that of {} rows of {}", [*v.shape], len(i), [*x.shape])
    result = x.clone()
    for index, row in zip(i, v):
        result[index % len(x)] = result[index % len(x)] + sign * row if sign else row
    return result


for _type, _sign in {"InplaceUpdate": 0, "InplaceAdd": 1, "InplaceSub": -1}.items():
    define_op(_type, shape=same_shape, gradient=UNDEFINED, effects=PURE)(
        functools.partial(_inplace_kernel, _sign)
    )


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

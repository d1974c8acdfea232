"""Norms of vectors and matrices."""

from __future__ import annotations

import math
import numbers
from typing import Any

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, convert_to_tensor, name_scope, renamed
from evergraph.ops.linalg.spectra import svd

_MATRIX_ORDERS = ["euclidean", "fro", 1, 2, math.inf]


def _checked_axes(axis: Any, ord: Any) -> tuple[int, ...] | None:
    if isinstance(axis, tuple | list) and len(axis) == 2 and axis[0] != axis[1]:
        if ord not in _MATRIX_ORDERS:
            raise ValueError(f"'ord' must be a supported matrix norm in {_MATRIX_ORDERS}, got {ord}")
        return tuple(axis)
    if not isinstance(axis, numbers.Integral | None):
        raise ValueError(f"'axis' must be None, an integer, or a tuple of 2 unique integers, got {axis}")
    if ord != "euclidean" and not (isinstance(ord, numbers.Real) and float(ord) > 0):
        raise ValueError(
            f"'ord' must be a supported vector norm, got {ord}. Use 'euclidean' or a positive number."
        )
    return None if axis is None else (int(axis),)


def _spectral_norm(x: Tensor, axes: tuple[int, ...]) -> Tensor:
    rank = ops.rank(x)
    last = ops.constant(axes) % rank
    order = ops.concat([ops.setdiff1d(ops.range(rank), last)[0], last], 0)
    largest = ops.reduce_max(svd(ops.transpose(x, order), compute_uv=False), -1)
    return ops.reshape(largest, ops.reduced_shape(ops.shape(x), last))


def _norm_with_axes_kept(x: Tensor, ord: Any, axes: tuple[int, ...] | None) -> Tensor:
    of_matrices = axes is not None and len(axes) == 2
    if axes is not None and of_matrices and ord == 2:
        return _spectral_norm(x, axes)
    if ord in ("euclidean", "fro", 2):
        return ops.sqrt(ops.reduce_sum(x * ops.conj(x), axes, True))
    magnitudes = ops.abs(x)
    if axes is not None and of_matrices:
        summed, compared = axes if ord == 1 else axes[::-1]
        return ops.reduce_max(ops.reduce_sum(magnitudes, summed, True), compared, True)
    if ord in (1, math.inf):
        return (ops.reduce_sum if ord == 1 else ops.reduce_max)(magnitudes, axes and axes[0], True)
    return ops.pow(ops.reduce_sum(ops.pow(magnitudes, ord), axes, True), 1.0 / ord)


def norm(
    tensor: TensorLike,
    ord: Any = "euclidean",
    axis: Any = None,
    keepdims: bool | None = None,
    name: str | None = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """A vector norm along one axis, or of all elements; or a matrix norm along a pair of axes."""
    keepdims = renamed("keepdims", keepdims, "keep_dims", keep_dims)
    axes = _checked_axes(axis, ord)
    with name_scope(name, "norm", [tensor]):
        result = _norm_with_axes_kept(convert_to_tensor(tensor), ord, axes)
        return result if keepdims else ops.squeeze(result, axes)


def normalize(
    tensor: TensorLike, ord: Any = "euclidean", axis: Any = None, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """`tensor` over its norm, and that norm with its axes kept."""
    with name_scope(name, "normalize", [tensor]):
        tensor = convert_to_tensor(tensor)
        size = ops.cast(norm(tensor, ord, axis, keepdims=True), tensor.dtype)
        return tensor / size, size

"""Limiting values and norms, most often those of gradients."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import torch

from evergraph import ops
from evergraph.graph import (
    IndexedSlices,
    Tensor,
    TensorLike,
    colocate_with,
    convert_to_tensor,
    dtypes,
    name_scope,
)
from evergraph.ops.core import PURE, UNDEFINED, define_op, require, same_shape
from evergraph.ops.math.nonfinite import larger, smaller


@define_op("ClipByValue", shape=same_shape, gradient=UNDEFINED, effects=PURE)
def _clip_kernel(t: torch.Tensor, low: torch.Tensor, high: torch.Tensor) -> torch.Tensor:
    fits = all(bound.shape in ((), t.shape) for bound in (low, high))
    require(fits, "Each bound must be a scalar or have the input's shape, which is {}", list(t.shape))
    return larger(smaller(t, high), low)


def _values(t: TensorLike, name: str) -> Tensor:
    return convert_to_tensor(t.values if isinstance(t, IndexedSlices) else t, name=name)


def _like(t: TensorLike, values: Tensor) -> Any:
    return IndexedSlices(values, t.indices, t.dense_shape) if isinstance(t, IndexedSlices) else values


def clip_by_value(
    t: TensorLike, clip_value_min: TensorLike, clip_value_max: TensorLike, name: str | None = None
) -> Any:
    """Move the elements outside the bounds onto them. The bounds may broadcast, but `t` may not.

    Args:
        t: A tensor or `IndexedSlices`.
        clip_value_min, clip_value_max: The bounds.
    """
    with name_scope(name, "clip_by_value", [t, clip_value_min, clip_value_max]) as scope:
        values = _values(t, "t")
        capped = ops.minimum(values, clip_value_max)
        clipped = ops.maximum(capped, clip_value_min, scope)
        for result in (capped, clipped):
            values.shape.merge_with(result.shape)
        return _like(t, clipped)


def clip_by_norm(
    t: TensorLike, clip_norm: TensorLike, axes: TensorLike = None, name: str | None = None
) -> Any:
    """Scale `t` down where its Euclidean norm along `axes` exceeds `clip_norm`."""
    with name_scope(name, "clip_by_norm", [t, clip_norm]) as scope:
        values = _values(t, "t")
        squares = ops.reduce_sum(values * values, axes, keepdims=True)
        # The root's gradient is infinite at zero, so zeros go around it.
        positive = squares > 0
        norm = ops.where(positive, ops.sqrt(ops.where(positive, squares, ops.ones_like(squares))), squares)
        scaled = values * clip_norm
        values.shape.merge_with(scaled.shape)
        return _like(t, ops.identity(scaled / ops.maximum(norm, clip_norm), scope))


def clip_by_average_norm(t: TensorLike, clip_norm: TensorLike, name: str | None = None) -> Tensor:
    """Scale `t` down if its Euclidean norm over its size exceeds `clip_norm`."""
    with name_scope(name, "clip_by_average_norm", [t, clip_norm]) as scope:
        t = convert_to_tensor(t, name="t")
        size = ops.cast(ops.size(t), dtypes.float32)
        inverse_norm = ops.rsqrt(ops.reduce_sum(t * t, ops.range(ops.rank(t))))
        return ops.identity(
            t * clip_norm * ops.minimum(inverse_norm * size, ops.constant(1.0) / clip_norm), scope
        )


def _all_values(t_list: Sequence[TensorLike]) -> dict[int, Tensor]:
    """The dense values of the entries that are not None, by position."""
    return {i: _values(t, f"t_{i}") for i, t in enumerate(t_list) if t is not None}


def _check_sequence(t_list: object) -> None:
    if not isinstance(t_list, Sequence) or isinstance(t_list, str):
        raise TypeError(f"t_list should be a sequence, got {type(t_list).__name__}. Wrap it in list().")


def global_norm(t_list: Sequence[TensorLike], name: str | None = None) -> Tensor:
    """The Euclidean norm of all the tensors together. Entries of None are skipped."""
    _check_sequence(t_list)
    with name_scope(name, "global_norm", list(t_list)):
        halves = []
        for values in _all_values(t_list).values():
            with colocate_with(values):
                halves.append(ops.l2_loss(values))
        half = ops.reduce_sum(ops.stack(halves))
        return ops.sqrt(half * ops.constant(2.0, half.dtype), "global_norm")


def clip_by_global_norm(
    t_list: Sequence[TensorLike], clip_norm: TensorLike, use_norm: TensorLike = None, name: str | None = None
) -> tuple[list[Any], Tensor]:
    """Scale all tensors alike until their global norm is at most `clip_norm`; also return the norm before.

    If that norm is not finite, every result is NaN.

    Args:
        t_list: Tensors or `IndexedSlices`. None stays None.
        clip_norm: The largest norm, over all their elements together.
        use_norm: The norm, if it is computed already.
    """
    _check_sequence(t_list)
    norm = global_norm(t_list, name) if use_norm is None else use_norm
    with name_scope(name, "clip_by_global_norm", [*t_list, clip_norm]) as scope:
        norm = convert_to_tensor(norm)
        factor = clip_norm * ops.minimum(1.0 / norm, ops.constant(1.0, norm.dtype) / clip_norm)
        factor = ops.where(ops.is_finite(norm), factor, ops.constant(math.nan, norm.dtype))
        clipped: list[Any] = [None] * len(t_list)
        for i, values in _all_values(t_list).items():
            with colocate_with(values):
                clipped[i] = _like(t_list[i], ops.identity(values * factor, f"{scope}_{i}"))
        return clipped, norm

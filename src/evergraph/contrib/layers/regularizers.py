"""Penalties on weights. A regularizer that is switched off returns None."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from evergraph import ops
from evergraph.graph import (
    GraphKeys,
    Tensor,
    TensorLike,
    add_to_collection,
    convert_to_tensor,
    get_collection,
    name_scope,
)

Regularizer = Callable[..., "Tensor | None"]


def _is_off(scale: Any) -> bool:
    if isinstance(scale, numbers.Integral):
        raise ValueError(f"scale cannot be an integer: {scale}. Write {float(scale)}.")
    if not isinstance(scale, numbers.Real):
        return False
    if scale < 0:
        raise ValueError(f"Setting a scale less than 0 on a regularizer: {scale}")
    return scale == 0


def _scaled(norm: Callable[[Any], Tensor], scale: Any, scope: str | None, default_name: str) -> Regularizer:
    if _is_off(scale):
        return lambda _: None

    def regularizer(weights: Any, name: str | None = None) -> Tensor:
        with name_scope(scope, default_name, [weights]) as result_name:
            factor = convert_to_tensor(scale, weights.dtype.base_dtype, "scale")
            return ops.multiply(factor, norm(weights), name=result_name)

    return regularizer


def l1_regularizer(scale: TensorLike, scope: str | None = None) -> Regularizer:
    """`scale` times the sum of magnitudes."""
    return _scaled(lambda weights: ops.reduce_sum(ops.abs(weights)), scale, scope, "l1_regularizer")


def l2_regularizer(scale: TensorLike, scope: str | None = None) -> Regularizer:
    """`scale` times half the sum of squares."""
    return _scaled(ops.l2_loss, scale, scope, "l2_regularizer")


def l1_l2_regularizer(
    scale_l1: TensorLike = 1.0, scale_l2: TensorLike = 1.0, scope: str | None = None
) -> Regularizer:
    """The sum of `l1_regularizer` and `l2_regularizer`."""
    scope = scope or "l1_l2_regularizer"
    no_l1, no_l2 = _is_off(scale_l1), _is_off(scale_l2)
    if no_l1 or no_l2:
        return l2_regularizer(scale_l2, scope) if no_l1 else l1_regularizer(scale_l1, scope)
    return sum_regularizer([l1_regularizer(scale_l1), l2_regularizer(scale_l2)], scope)


def sum_regularizer(regularizer_list: Iterable[Any], scope: str | None = None) -> Any:
    """A regularizer that adds up those of the list; None if there are none."""
    parts = [each for each in regularizer_list if each is not None]

    def regularizer(weights: Any) -> Tensor | None:
        with name_scope(scope, "sum_regularizer", [weights]) as name:
            penalties = [penalty for part in parts if (penalty := part(weights)) is not None]
            return ops.add_n(penalties, name=name) if penalties else None

    return regularizer if parts else None


def apply_regularization(regularizer: Regularizer, weights_list: Sequence[Any] | None = None) -> Tensor:
    """The total penalty on the weights, by default those in `WEIGHTS`. It joins `REGULARIZATION_LOSSES`."""
    weights_list = weights_list or get_collection(GraphKeys.WEIGHTS)
    if not weights_list:
        raise ValueError("No weights to regularize. Pass weights_list, such as tf.trainable_variables().")
    with name_scope("get_regularization_penalty", values=weights_list) as name:
        penalties = [ops.constant(0.0) if p is None else p for p in map(regularizer, weights_list)]
        for penalty in penalties:
            if penalty.shape.ndims != 0:
                raise ValueError(f"regularizer must return a scalar Tensor, not shape {penalty.shape}.")
        total = ops.add_n(penalties, name=name)
    add_to_collection(GraphKeys.REGULARIZATION_LOSSES, total)
    return total

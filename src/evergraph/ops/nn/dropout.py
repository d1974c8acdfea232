"""Dropout."""

from __future__ import annotations

import numbers

from evergraph import ops
from evergraph.graph import (
    Tensor,
    TensorLike,
    TensorShape,
    convert_to_tensor,
    is_tensor,
    name_scope,
    renamed,
    static_value,
)


def get_noise_shape(x: Tensor, noise_shape: TensorLike) -> TensorLike:
    """The shape of the mask, in which a size of None stands for the static size of `x`."""
    if noise_shape is None:
        return ops.shape(x)
    if is_tensor(noise_shape) or any(map(is_tensor, noise_shape)):
        return noise_shape
    sizes = TensorShape(noise_shape).as_list()
    if x.dims is None or len(x.dims) != len(sizes):
        return noise_shape
    return TensorShape([own if size is None else size for size, own in zip(sizes, x.dims)])


def dropout(
    x: TensorLike,
    keep_prob: TensorLike = None,
    noise_shape: TensorLike = None,
    seed: int | None = None,
    name: str | None = None,
    rate: TensorLike = None,
) -> Tensor:
    """Zero each element with probability `rate`, or `1 - keep_prob`, and scale the rest to keep the mean.

    Args:
        x: Any floating-point tensor.
        keep_prob, rate: Give one of them. It may be a tensor, to be fed for evaluation.
        noise_shape: The shape of the draws. Along an axis of size 1, elements are kept or dropped together.
        seed: The op's seed; see `set_random_seed`.
    """
    try:
        complement = None if keep_prob is None else 1.0 - keep_prob
    except TypeError:
        raise ValueError(f"keep_prob must be a floating point number or Tensor (got {keep_prob!r})") from None
    rate = renamed("rate", rate, "keep_prob", complement)
    if rate is None:
        raise ValueError("You must provide a rate to dropout.")
    with name_scope(name, "dropout", [x]):
        x = convert_to_tensor(x, name="x")
        dtype = x.dtype.base_dtype
        if not dtype.is_floating:
            raise ValueError(
                f"x has to be a floating point tensor, since dropout scales it; got {dtype.name}."
            )
        if isinstance(rate, numbers.Real):
            if not 0 <= float(rate) < 1:
                raise ValueError(f"rate must be a scalar tensor or a float in the range [0, 1), got {rate:g}")
            if rate == 0:
                return x
        rate = convert_to_tensor(rate, dtype, name="rate")
        rate.shape.assert_has_rank(0)
        if static_value(rate) == 0:
            return x
        noise = ops.random_uniform(get_noise_shape(x, noise_shape), seed=seed, dtype=dtype)
        scale = 1 / (1 - rate)
        kept = noise >= rate
        result = x * scale * ops.cast(kept, dtype)
        result.set_shape(x.shape)
        return result

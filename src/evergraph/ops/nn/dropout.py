"""Dropout and the L2 penalty."""

from __future__ import annotations

import numbers

import torch

from evergraph import ops
from evergraph.graph import (
    Operation,
    Tensor,
    TensorLike,
    TensorShape,
    apply_op,
    convert_to_tensor,
    is_tensor,
    name_scope,
    renamed,
    static_value,
)
from evergraph.ops.core import PURE, define_op, scalar_shape


def _l2_loss_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    return [op.inputs[0] * grad]


@define_op("L2Loss", shape=scalar_shape, gradient=_l2_loss_gradient, effects=PURE)
def _l2_loss_kernel(t: torch.Tensor) -> torch.Tensor:
    # A dot product needs no temporary, but a very long one rounds worse than a sum.
    if t.is_contiguous() and t.numel() <= 1 << 20:
        flat = t.view(-1)
        return flat.dot(flat).mul_(0.5)
    return (t * t).sum().mul_(0.5)


def l2_loss(t: TensorLike, name: str | None = None) -> Tensor:
    """Half the sum of squares. Despite the name, no root is taken."""
    return apply_op("L2Loss", [t], name=name)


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
    """Zero each element with probability `rate`, or `1 - keep_prob`, and scale the rest to keep the mean."""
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

"""Changing hue, saturation and value at once, by one linear map in the YIQ colour space."""

from __future__ import annotations

import math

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
    name_scope,
)
from evergraph.ops.core import PURE, UNDEFINED, Memory, define_op, require, with_rank_at_least
from evergraph.ops.image.colors import convert_image_dtype

# NTSC's coefficients to three places, which is coarser than `rgb_to_yiq`.
_TO_YIQ = [[0.299, 0.587, 0.114], [0.596, -0.274, -0.322], [0.211, -0.523, 0.312]]


def _shape(op: Operation) -> Dims:
    return with_rank_at_least(op.inputs[0].dims, 3)


@define_op("AdjustHsvInYiq", shape=_shape, gradient=UNDEFINED, effects=PURE, memory=Memory.NEW)
def _kernel(images: torch.Tensor, angle: float, saturation: float, value: float) -> torch.Tensor:
    require(images.ndim >= 3, "input must be at least 3-D, got shape {}", list(images.shape))
    require(
        images.shape[-1] == 3, "input must have 3 channels but instead has {} channels.", images.shape[-1]
    )
    cos, sin = saturation * math.cos(angle), saturation * math.sin(angle)
    turn, to_yiq = torch.tensor([[[1, 0, 0], [0, cos, -sin], [0, sin, cos]], _TO_YIQ], dtype=torch.float64)
    return images @ (value * to_yiq.inverse() @ turn @ to_yiq).T.to(images.dtype).to(images.device)


def adjust_hsv_in_yiq(
    image: TensorLike,
    delta_hue: TensorLike = 0,
    scale_saturation: TensorLike = 1,
    scale_value: TensorLike = 1,
    name: str | None = None,
) -> Tensor:
    """Turn the hue of RGB images by `delta_hue` radians, and scale their saturation and value."""
    with name_scope(name, "adjust_hsv_in_yiq", [image]):
        image = convert_to_tensor(image, name="image")
        operands = [convert_image_dtype(image, dtypes.float32), delta_hue, scale_saturation, scale_value]
        return convert_image_dtype(apply_op("AdjustHsvInYiq", operands), image.dtype)


def random_hsv_in_yiq(
    image: TensorLike,
    max_delta_hue: float = 0,
    lower_saturation: float = 1,
    upper_saturation: float = 1,
    lower_value: float = 1,
    upper_value: float = 1,
    seed: int | None = None,
) -> Tensor:
    """`adjust_hsv_in_yiq` by amounts that are uniform within the given limits."""
    limits = {
        "max_delta_hue": (-max_delta_hue, max_delta_hue),
        "saturation": (lower_saturation, upper_saturation),
        "value": (lower_value, upper_value),
    }
    for what, (low, high) in limits.items():
        if low > high or (low < 0 and what != "max_delta_hue"):
            raise ValueError(f"{what} must be non-negative, with lower <= upper, but spans {low} to {high}.")
    amounts = [
        low if low == high else ops.random_uniform([], low, high, seed=seed) for low, high in limits.values()
    ]
    return adjust_hsv_in_yiq(image, *amounts)  # type: ignore[arg-type]

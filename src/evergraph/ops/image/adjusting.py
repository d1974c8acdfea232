"""Brightness, contrast, hue and the like, by given or random amounts. Float results are not clipped."""

from __future__ import annotations

from collections.abc import Callable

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
from evergraph.ops.core import PURE, UNDEFINED, define_op, require, with_rank, with_rank_at_least
from evergraph.ops.image.checks import after, checked, expect
from evergraph.ops.image.codecs import decode_jpeg
from evergraph.ops.image.colors import convert_image_dtype, from_hue, to_hue


def _in_floats(image: TensorLike, adjust: Callable[[Tensor], Tensor], saturate: bool = True) -> Tensor:
    image = convert_to_tensor(image, name="image")
    dtype = image.dtype.base_dtype
    floats = (
        image if dtype in (dtypes.float16, dtypes.float32) else convert_image_dtype(image, dtypes.float32)
    )
    return convert_image_dtype(adjust(floats), dtype, saturate)


def _image_shape(op: Operation) -> Dims:
    for setting in op.inputs[1:]:
        with_rank(setting.dims, 0)
    return with_rank_at_least(op.inputs[0].dims, 3)


def adjust_brightness(image: TensorLike, delta: TensorLike) -> Tensor:
    """Add `delta`, on the scale of [0, 1]."""
    with name_scope(None, "adjust_brightness", [image, delta]) as scope:
        return _in_floats(image, lambda x: ops.add(x, ops.cast(delta, x.dtype), name=scope))


@define_op("AdjustContrastv2", shape=_image_shape, gradient=UNDEFINED, effects=PURE)
def _contrast_kernel(images: torch.Tensor, factor: float) -> torch.Tensor:
    require(images.ndim >= 3, "input must be at least 3-D, got shape {}", list(images.shape))
    # Along whole rows, since PyTorch is slow along three channels.
    mean = images.mean(-3, keepdim=True).mean(-2, keepdim=True)
    mean = mean.expand(*mean.shape[:-2], *images.shape[-2:]).contiguous()
    return (images - mean).mul_(factor).add_(mean)


def adjust_contrast(images: TensorLike, contrast_factor: TensorLike) -> Tensor:
    """Scale the distance of each channel from its mean."""
    with name_scope(None, "adjust_contrast", [images, contrast_factor]) as scope:
        return _in_floats(images, lambda x: apply_op("AdjustContrastv2", [x, contrast_factor], scope))


def adjust_gamma(image: TensorLike, gamma: TensorLike = 1, gain: TensorLike = 1) -> Tensor:
    """`gain * image ** gamma`, on the scale of [0, 1]."""

    def adjust(floats: Tensor) -> Tensor:
        checks = expect(gamma >= 0, "Gamma should be a non-negative real number.")
        return gain * floats ** (after(checks, gamma) if checks else gamma)

    with name_scope(None, "adjust_gamma", [image, gamma, gain]):
        return _in_floats(image, adjust)


@define_op("AdjustHue", shape=_image_shape, gradient=UNDEFINED, effects=PURE)
def _hue_kernel(images: torch.Tensor, delta: float) -> torch.Tensor:
    hue, value, chroma = to_hue(images)
    return from_hue((hue + delta) % 1, value, chroma)


def adjust_hue(image: TensorLike, delta: TensorLike, name: str | None = None) -> Tensor:
    """Rotate the hue by `delta` turns."""
    with name_scope(name, "adjust_hue", [image]):
        return _in_floats(image, lambda x: apply_op("AdjustHue", [x, delta]), saturate=False)


@define_op("AdjustSaturation", shape=_image_shape, gradient=UNDEFINED, effects=PURE)
def _saturation_kernel(images: torch.Tensor, scale: float) -> torch.Tensor:
    hue, value, chroma = to_hue(images)
    return from_hue(hue, value, torch.where(value > 0, (chroma * scale).clamp(min=0).minimum(value), 0))


def adjust_saturation(image: TensorLike, saturation_factor: TensorLike, name: str | None = None) -> Tensor:
    """Scale the saturation, up to its maximum."""
    with name_scope(name, "adjust_saturation", [image]):
        return _in_floats(
            image, lambda x: apply_op("AdjustSaturation", [x, saturation_factor]), saturate=False
        )


def adjust_jpeg_quality(image: TensorLike, jpeg_quality: TensorLike, name: str | None = None) -> Tensor:
    """The image after a round trip through JPEG."""
    with name_scope(name, "adjust_jpeg_quality", [image]):
        image = convert_to_tensor(image, name="image")
        levels = convert_image_dtype(image, dtypes.uint8)
        encoded = apply_op(
            "EncodeJpegVariableQuality", [levels, convert_to_tensor(jpeg_quality, dtypes.int32)]
        )
        return convert_image_dtype(decode_jpeg(encoded), image.dtype.base_dtype)


def _factor(lower: float, upper: float, seed: int | None) -> Tensor:
    if not 0 <= lower < upper:
        raise ValueError(f"lower must be non-negative and upper must be > lower, got {lower} and {upper}.")
    return ops.random_uniform([], lower, upper, seed=seed)


def _delta(max_delta: float, seed: int | None) -> Tensor:
    if max_delta < 0:
        raise ValueError(f"max_delta must be non-negative, got {max_delta}.")
    return ops.random_uniform([], -max_delta, max_delta, seed=seed)


def random_brightness(image: TensorLike, max_delta: float, seed: int | None = None) -> Tensor:
    """Add one value from [-max_delta, max_delta)."""
    return adjust_brightness(image, _delta(max_delta, seed))


def random_contrast(image: TensorLike, lower: float, upper: float, seed: int | None = None) -> Tensor:
    """Scale the contrast by one factor from [lower, upper)."""
    return adjust_contrast(image, _factor(lower, upper, seed))


def random_hue(image: TensorLike, max_delta: float, seed: int | None = None) -> Tensor:
    """Rotate the hue by up to `max_delta` turns either way."""
    if max_delta > 0.5:
        raise ValueError(f"max_delta must be <= 0.5, got {max_delta}.")
    return adjust_hue(image, _delta(max_delta, seed))


def random_saturation(image: TensorLike, lower: float, upper: float, seed: int | None = None) -> Tensor:
    """Scale the saturation by one factor from [lower, upper)."""
    return adjust_saturation(image, _factor(lower, upper, seed))


def random_jpeg_quality(
    image: TensorLike, min_jpeg_quality: int, max_jpeg_quality: int, seed: int | None = None
) -> Tensor:
    """A round trip through JPEG at a random quality."""
    if not 0 <= min_jpeg_quality < max_jpeg_quality <= 100:
        raise ValueError(
            f"Qualities must rise between 0 and 100, got {min_jpeg_quality}, {max_jpeg_quality}."
        )
    quality = ops.random_uniform([], min_jpeg_quality, max_jpeg_quality, dtypes.int32, seed)
    return adjust_jpeg_quality(image, quality)


def per_image_standardization(image: TensorLike) -> Tensor:
    """Give each image mean 0 and deviation 1. As in 1.15, integer images are converted back, and clipped."""

    def standardize(floats: Tensor) -> Tensor:
        axes, count = [-1, -2, -3], ops.reduce_prod(ops.shape(floats)[-3:])
        mean, deviation = ops.reduce_mean(floats, axes, True), ops.reduce_std(floats, axes, True)
        divisor = ops.maximum(deviation, ops.rsqrt(ops.cast(count, floats.dtype)))
        return ops.realdiv(floats - mean, divisor, name=scope)

    with name_scope(None, "per_image_standardization", [image]) as scope:
        return _in_floats(checked(image), standardize)

"""Pixel types and colour spaces."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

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
from evergraph.ops.core import PURE, define_op, merge_size, require, with_rank_at_least
from evergraph.ops.image.checks import after


def convert_image_dtype(
    image: TensorLike, dtype: Any, saturate: bool = False, name: str | None = None
) -> Tensor:
    """Cast and rescale: floats span [0, 1], and integers 0 to their maximum."""
    image, dtype = convert_to_tensor(image, name="image"), dtypes.as_dtype(dtype)
    source = image.dtype.base_dtype
    if not (dtype.is_floating or dtype.is_integer):
        raise AttributeError(f"dtype must be either floating point or integer, not {dtype.name}")
    if dtype == source:
        return ops.identity(image, name=name)
    cast: Any = ops.saturate_cast if saturate else ops.cast
    with name_scope(name, "convert_image", [image]) as scope:
        if source.is_integer and dtype.is_integer:
            old, new = int(source.max) + 1, int(dtype.max) + 1
            if old > new:
                return cast(ops.div(image, old // new), dtype, name=scope)
            return ops.multiply(cast(image, dtype), new // old, name=scope)
        if source.is_integer:
            return ops.multiply(ops.cast(image, dtype), 1 / source.max, name=scope)
        if dtype.is_integer:
            return cast(ops.multiply(image, dtype.max + 0.5), dtype, name=scope)
        return ops.cast(image, dtype, name=scope)


def rgb_to_grayscale(images: TensorLike, name: str | None = None) -> Tensor:
    """One channel of luma, in the images' dtype."""
    with name_scope(name, "rgb_to_grayscale", [images]) as scope:
        images = convert_to_tensor(images, name="images")
        luma = ops.tensordot(convert_image_dtype(images, dtypes.float32), [0.2989, 0.5870, 0.1140], [-1, -1])
        return convert_image_dtype(ops.expand_dims(luma, -1), images.dtype.base_dtype, name=scope)


def grayscale_to_rgb(images: TensorLike, name: str | None = None) -> Tensor:
    """Repeat the one channel three times."""
    with name_scope(name, "grayscale_to_rgb", [images]) as scope:
        images = convert_to_tensor(images, name="images")
        if images.dims is not None and (len(images.dims) < 2 or images.dims[-1] not in (None, 1)):
            raise ValueError(
                f"Last dimension of a grayscale image should be size 1, got shape {images.shape}."
            )
        checks = []
        if not images.shape.is_fully_defined():
            checks = [
                ops.assert_equal(
                    ops.shape(images)[-1], 1, message="Last dimension of a grayscale image should be size 1."
                ),
                ops.assert_greater_equal(
                    ops.rank(images), 2, message="A grayscale image must be at least two-dimensional."
                ),
            ]
        images = after(checks, images)
        ones = ops.ones(ops.expand_dims(ops.rank(images) - 1, 0), dtypes.int32)
        rgb = ops.tile(images, ops.concat([ones, ops.expand_dims(3, 0)], 0), name=scope)
        rgb.set_shape(images.dims and (*images.dims[:-1], 3))
        return rgb


def _linear_space(name: str, matrix: list[list[float]]) -> Callable[[TensorLike], Tensor]:
    def convert(images: TensorLike) -> Tensor:
        images = convert_to_tensor(images, name="images")
        kernel = convert_to_tensor(matrix, images.dtype.base_dtype, "kernel")
        return ops.tensordot(images, kernel, [[len(images.shape) - 1], [0]])

    convert.__name__ = convert.__qualname__ = name
    convert.__doc__ = "Convert float pixels from {} to {}.".format(*name.upper().split("_TO_"))
    return convert


rgb_to_yiq = _linear_space(
    "rgb_to_yiq",
    [[0.299, 0.59590059, 0.2115], [0.587, -0.27455667, -0.52273617], [0.114, -0.32134392, 0.31119955]],
)
yiq_to_rgb = _linear_space(
    "yiq_to_rgb", [[1, 1, 1], [0.95598634, -0.27201283, -1.10674021], [0.6208248, -0.64720424, 1.70423049]]
)
rgb_to_yuv = _linear_space(
    "rgb_to_yuv",
    [[0.299, -0.14714119, 0.61497538], [0.587, -0.28886916, -0.51496512], [0.114, 0.43601035, -0.10001026]],
)
yuv_to_rgb = _linear_space(
    "yuv_to_rgb", [[1, 1, 1], [0, -0.394642334, 2.03206185], [1.13988303, -0.58062185, 0]]
)


def _channels(pixels: torch.Tensor) -> tuple[torch.Tensor, ...]:
    require(pixels.shape[-1:] == (3,), "input must have 3 channels, but has shape {}", list(pixels.shape))
    return pixels.unbind(-1)


def to_hue(rgb: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """Hue in turns, the largest channel, and its distance from the smallest."""
    red, green, blue = _channels(rgb)
    value = red.maximum(green).maximum(blue)
    chroma = value - red.minimum(green).minimum(blue)
    sixths = torch.where(green == value, (blue - red) / chroma + 2, (red - green) / chroma + 4)
    sixths = torch.where(red == value, (green - blue) / chroma, sixths)
    return torch.where(chroma > 0, sixths / 6 % 1, 0), value, chroma


def from_hue(hue: torch.Tensor, value: torch.Tensor, chroma: torch.Tensor) -> torch.Tensor:
    """The inverse of `to_hue`."""
    distances = (hue[..., None] * 6 - hue.new_tensor([3, 2, 4])).abs()
    shares = distances * hue.new_tensor([1, -1, -1]) + hue.new_tensor([-1, 2, 2])
    return value[..., None] + chroma[..., None] * (shares.clamp(0, 1) - 1)


def _three_channels(op: Operation) -> Dims:
    dims = with_rank_at_least(op.inputs[0].dims, 1)
    return dims and (*dims[:-1], merge_size(dims[-1], 3))


@define_op("RGBToHSV", shape=_three_channels, gradient=None, effects=PURE)
def _to_hsv_kernel(rgb: torch.Tensor) -> torch.Tensor:
    hue, value, chroma = to_hue(rgb)
    return torch.stack([hue, torch.where(value > 0, chroma / value, 0), value], -1)


def rgb_to_hsv(images: TensorLike, name: str | None = None) -> Tensor:
    """Hue, saturation and value, each in [0, 1]."""
    return apply_op("RGBToHSV", [images], name)


@define_op("HSVToRGB", shape=_three_channels, gradient=None, effects=PURE)
def _to_rgb_kernel(hsv: torch.Tensor) -> torch.Tensor:
    hue, saturation, value = _channels(hsv)
    return from_hue(hue, value, saturation * value)


def hsv_to_rgb(images: TensorLike, name: str | None = None) -> Tensor:
    """The inverse of `rgb_to_hsv`."""
    return apply_op("HSVToRGB", [images], name)

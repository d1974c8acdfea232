"""Images. Resizing places pixels by their centres, and can filter away aliasing."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, apply_op, dtypes, name_scope
from evergraph.ops.image import resizing
from evergraph.v2.random import op_seeds


class ResizeMethod:
    """The methods of `resize`."""

    AREA = "area"
    BICUBIC = "bicubic"
    BILINEAR = "bilinear"
    GAUSSIAN = "gaussian"
    LANCZOS3 = "lanczos3"
    LANCZOS5 = "lanczos5"
    MITCHELLCUBIC = "mitchellcubic"
    NEAREST_NEIGHBOR = "nearest"


_PLAIN = {
    "area": resizing.resize_area,
    "bicubic": functools.partial(resizing.resize_bicubic, half_pixel_centers=True),
    "bilinear": functools.partial(resizing.resize_bilinear, half_pixel_centers=True),
    "nearest": functools.partial(resizing.resize_nearest_neighbor, half_pixel_centers=True),
}
_FILTERS = {"bicubic": "keyscubic", "bilinear": "triangle"} | {
    method: method for method in ("gaussian", "lanczos3", "lanczos5", "mitchellcubic")
}


def resize(
    images: TensorLike,
    size: TensorLike,
    method: str = ResizeMethod.BILINEAR,
    preserve_aspect_ratio: bool = False,
    antialias: bool = False,
    name: str | None = None,
) -> Tensor:
    """Resize one image or a batch. The result is float32, except by the nearest neighbour."""
    if method not in _PLAIN and method not in _FILTERS:
        raise ValueError(f"Resize method is not implemented: {method!r}. Use a tf.image.ResizeMethod.")
    with name_scope(name, "resize", [images, size]):
        batch, size, restore = resizing.batch_and_size(images, size, preserve_aspect_ratio)
        if method in _PLAIN and not (antialias and method in _FILTERS):
            return restore(_PLAIN[method](batch, size))  # type: ignore[operator]
        scale = ops.cast(size, dtypes.float32) / ops.cast(ops.shape(batch)[1:3], dtypes.float32)
        options: dict[str, Any] = {"kernel_type": _FILTERS[method], "antialias": antialias}
        return restore(apply_op("ScaleAndTranslate", [batch, size, scale, ops.zeros([2])], **options))


def resize_with_pad(
    image: TensorLike,
    target_height: TensorLike,
    target_width: TensorLike,
    method: str = ResizeMethod.BILINEAR,
    antialias: bool = False,
) -> Tensor:
    """Resize as far as fits without distortion, and centre the result on zeros."""
    resizer = functools.partial(resize, method=method, antialias=antialias)
    return resizing.fitted_and_padded(image, target_height, target_width, resizer)


def crop_and_resize(
    image: TensorLike,
    boxes: TensorLike,
    box_indices: TensorLike,
    crop_size: TensorLike,
    method: str = "bilinear",
    extrapolation_value: float = 0,
    name: str | None = None,
) -> Tensor:
    return ops.image.crop_and_resize(image, boxes, box_indices, crop_size, method, extrapolation_value, name)


def draw_bounding_boxes(
    images: TensorLike, boxes: TensorLike, colors: TensorLike, name: str | None = None
) -> Tensor:
    return ops.image.draw_bounding_boxes(images, boxes, name, colors)


def extract_glimpse(
    input: TensorLike,
    size: TensorLike,
    offsets: TensorLike,
    centered: bool = True,
    normalized: bool = True,
    noise: str = "uniform",
    name: str | None = None,
) -> Tensor:
    """`noise` fills what sticks out of the image: "uniform", "gaussian" or "zero"."""
    options = {"centered": centered, "normalized": normalized, "noise": noise}
    return apply_op("ExtractGlimpse", [input, size, offsets], name, uniform_noise=False, **options)


def sample_distorted_bounding_box(
    image_size: TensorLike,
    bounding_boxes: TensorLike,
    seed: int = 0,
    min_object_covered: TensorLike = 0.1,
    aspect_ratio_range: Sequence[float] | None = None,
    area_range: Sequence[float] | None = None,
    max_attempts: int | None = None,
    use_image_if_no_bounding_boxes: bool | None = None,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    limits = min_object_covered, aspect_ratio_range, area_range, max_attempts
    first, second = op_seeds(seed)
    return ops.image.sample_distorted_bounding_box(
        image_size, bounding_boxes, first, second, *limits, use_image_if_no_bounding_boxes, name
    )

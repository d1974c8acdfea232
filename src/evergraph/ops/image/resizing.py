"""Resizing images. By default pixels are placed by their corners, as they were before TensorFlow 2."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from evergraph import ops
from evergraph.graph import (
    Tensor,
    TensorLike,
    apply_op,
    convert_to_tensor,
    dtypes,
    is_tensor,
    name_scope,
    static_dims,
    static_value,
)
from evergraph.ops.image import resize_ops, scale_and_translate  # noqa: F401 - defines the ops
from evergraph.ops.image.checks import after, as_batch, expect, image_checks, sizes
from evergraph.ops.image.cropping import pad_to_bounding_box


class ResizeMethod:
    """The methods of `resize_images`."""

    BILINEAR = 0
    NEAREST_NEIGHBOR = 1
    BICUBIC = 2
    AREA = 3


def _resizer(op_type: str, public_name: str, doc: str) -> Callable[..., Tensor]:
    def build(
        images: TensorLike,
        size: TensorLike,
        align_corners: bool = False,
        name: str | None = None,
        half_pixel_centers: bool = False,
    ) -> Tensor:
        options = {"align_corners": align_corners, "half_pixel_centers": half_pixel_centers}
        return apply_op(op_type, [images, size], name, **options)

    build.__name__ = build.__qualname__ = public_name
    build.__doc__ = doc
    return build


resize_bilinear = _resizer("ResizeBilinear", "resize_bilinear", "Resize to float32, from 2 by 2 neighbours.")
resize_bicubic = _resizer("ResizeBicubic", "resize_bicubic", "Resize to float32, from 4 by 4 neighbours.")
resize_nearest_neighbor = _resizer(
    "ResizeNearestNeighbor", "resize_nearest_neighbor", "Resize by repeating and dropping pixels."
)


def resize_area(
    images: TensorLike, size: TensorLike, align_corners: bool = False, name: str | None = None
) -> Tensor:
    """Resize to float32, by averaging what each new pixel covers."""
    return apply_op("ResizeArea", [images, size], name, align_corners=align_corners)


_METHODS: dict[Any, Callable[..., Tensor]] = {
    ResizeMethod.BILINEAR: resize_bilinear,
    ResizeMethod.NEAREST_NEIGHBOR: resize_nearest_neighbor,
    ResizeMethod.BICUBIC: resize_bicubic,
    ResizeMethod.AREA: resize_area,
}


def _as_size(size: TensorLike) -> Tensor:
    try:
        size = convert_to_tensor(size, dtypes.int32, "size")
    except (TypeError, ValueError):
        raise ValueError(f"'size' must be a 1-D int32 Tensor, got {size!r}") from None
    if size.dims not in (None, (None,), (2,)):
        raise ValueError(f"'size' must be a 1-D Tensor of 2 elements, height and width, not {size.shape}")
    return size


def batch_and_size(
    images: TensorLike, size: TensorLike, preserve_aspect_ratio: bool
) -> tuple[Tensor, Tensor, Callable[[Tensor], Tensor]]:
    """What a resize op takes, and a function that gives its result the rank of `images`."""
    images = convert_to_tensor(images, name="images")
    if images.rank is None:
        raise ValueError("'images' contains no shape. Give it one with set_shape([None, None, channels]).")
    batch, restore = as_batch(images)
    size = _as_size(size)
    if preserve_aspect_ratio:
        current = sizes(batch)[1:3]
        most = [
            size[axis] if known is None else known
            for axis, known in enumerate(static_dims(size) or (None, None))
        ]
        factor = ops.minimum(
            *(
                ops.cast(new, dtypes.float32) / ops.cast(old, dtypes.float32)
                for new, old in zip(most, current)
            )
        )
        size = _as_size(
            [ops.cast(ops.round(factor * ops.cast(old, dtypes.float32)), dtypes.int32) for old in current]
        )
    return batch, size, restore


def resize_images(
    images: TensorLike,
    size: TensorLike,
    method: int = ResizeMethod.BILINEAR,
    align_corners: bool = False,
    preserve_aspect_ratio: bool = False,
    name: str | None = None,
) -> Tensor:
    """Resize one image or a batch. What is known to have that size already is returned as it is."""
    with name_scope(name, "resize", [images, size]):
        batch, size, restore = batch_and_size(images, size, preserve_aspect_ratio)
        wanted = static_dims(size)
        if wanted and None not in wanted and wanted == (batch.dims or ())[1:3]:
            return restore(batch)
        if method not in _METHODS:
            raise ValueError(f"Resize method is not implemented: {method!r}. Use a tf.image.ResizeMethod.")
        return restore(_METHODS[method](batch, size, align_corners))


def resize_image_with_pad(
    image: TensorLike,
    target_height: TensorLike,
    target_width: TensorLike,
    method: int = ResizeMethod.BILINEAR,
    align_corners: bool = False,
) -> Tensor:
    """Resize as far as fits without distortion, and centre the result on zeros."""
    resizer = functools.partial(resize_images, method=method, align_corners=align_corners)
    return fitted_and_padded(image, target_height, target_width, resizer)


def fitted_and_padded(
    image: TensorLike, target_height: TensorLike, target_width: TensorLike, resize: Callable[..., Tensor]
) -> Tensor:
    """`resize_image_with_pad`, with any `resize(batch, size)`."""
    with name_scope(None, "resize_image_with_pad", [image]):
        batch, restore = as_batch(image)
        checks = image_checks(batch) + expect(target_width > 0, "target_width must be > 0.")
        batch = after(checks + expect(target_height > 0, "target_height must be > 0."), batch)
        old, new = sizes(batch)[1:3], (target_height, target_width)
        current = [ops.cast(size, dtypes.float64) for size in old]
        target, ratios = zip(*map(_target_and_ratio, current, map(is_tensor, old), new))
        shrinkage = ops.maximum(*ratios)
        fitted = [size / shrinkage for size in current]
        size = [ops.cast(ops.floor(each), dtypes.int32) for each in fitted]
        top, left = (
            ops.maximum(0, ops.cast(ops.floor((room - used) / 2), dtypes.int32))
            for room, used in zip(target, fitted)
        )
        padded = pad_to_bounding_box(resize(batch, size), top, left, target_height, target_width)
        sizes(padded)  # Unused, as in TensorFlow, whose seeds count it.
        return restore(padded)


def _target_and_ratio(size: Tensor, is_open: bool, wanted: TensorLike) -> tuple[TensorLike, Tensor]:
    """The wanted size as a float64, and how many times it fits into `size`."""
    known = static_value(wanted) if is_tensor(wanted) else wanted
    if is_open and known is not None:
        # 1.15.5's optimizer turns a division by a constant into a product, whose rounding can cost a pixel.
        return float(known), size * (1 / float(known))
    target = ops.cast(wanted, dtypes.float64)
    return target, size / target

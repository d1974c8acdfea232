"""Cropping and padding images."""

from __future__ import annotations

from typing import Any

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, convert_to_tensor, dtypes, is_tensor, name_scope
from evergraph.ops.image.checks import (
    after,
    as_batch,
    checked,
    expect,
    image_checks,
    is_batch,
    known_sizes,
    sizes,
)


def crop_to_bounding_box(
    image: TensorLike,
    offset_height: TensorLike,
    offset_width: TensorLike,
    target_height: TensorLike,
    target_width: TensorLike,
) -> Tensor:
    """The part of that size whose top left corner is at the offsets."""
    with name_scope(None, "crop_to_bounding_box", [image]):
        batch, restore = as_batch(image)
        checks = image_checks(batch)
        count, height, width, depth = sizes(batch)
        checks += expect(offset_width >= 0, "offset_width must be >= 0.")
        checks += expect(offset_height >= 0, "offset_height must be >= 0.")
        checks += expect(target_width > 0, "target_width must be > 0.")
        checks += expect(target_height > 0, "target_height must be > 0.")
        checks += expect(width >= target_width + offset_width, "width must be >= target + offset.")
        checks += expect(height >= target_height + offset_height, "height must be >= target + offset.")
        cropped = ops.slice(
            after(checks, batch),
            ops.stack([0, offset_height, offset_width, 0]),
            ops.stack([-1, target_height, target_width, -1]),
        )
        cropped.set_shape(known_sizes(count, target_height, target_width, depth))
        return restore(cropped)


def pad_to_bounding_box(
    image: TensorLike,
    offset_height: TensorLike,
    offset_width: TensorLike,
    target_height: TensorLike,
    target_width: TensorLike,
) -> Tensor:
    """The image at the offsets, on zeros of that size."""
    with name_scope(None, "pad_to_bounding_box", [image]):
        batch, restore = as_batch(image)
        checks = image_checks(batch)
        count, height, width, depth = sizes(batch)
        right = target_width - offset_width - width
        below = target_height - offset_height - height
        checks += expect(offset_height >= 0, "offset_height must be >= 0")
        checks += expect(offset_width >= 0, "offset_width must be >= 0")
        checks += expect(right >= 0, "width must be <= target - offset")
        checks += expect(below >= 0, "height must be <= target - offset")
        batch = after(checks, batch)
        margins = ops.stack([0, 0, offset_height, below, offset_width, right, 0, 0])
        padded = ops.pad(batch, ops.reshape(margins, [4, 2]))
        padded.set_shape(known_sizes(count, target_height, target_width, depth))
        return restore(padded)


def _not_negative(value: Any) -> Any:
    return ops.maximum(value, 0) if is_tensor(value) else max(value, 0)


def _smaller(a: Any, b: Any) -> Any:
    return ops.minimum(a, b) if is_tensor(a) or is_tensor(b) else min(a, b)


def resize_image_with_crop_or_pad(
    image: TensorLike, target_height: TensorLike, target_width: TensorLike
) -> Tensor:
    """Crop or pad each axis about its centre."""
    with name_scope(None, "resize_image_with_crop_or_pad", [image]):
        batch, restore = as_batch(image)
        checks = image_checks(batch) + expect(target_width > 0, "target_width must be > 0.")
        checks += expect(target_height > 0, "target_height must be > 0.")
        batch = after(checks, batch)
        target = [after(checks, size) if is_tensor(size) else size for size in (target_height, target_width)]
        current = sizes(batch)[1:3]
        growth = [new - old for old, new in zip(current, target)]
        top, left = (_not_negative(-extra // 2) for extra in growth)
        cropped = crop_to_bounding_box(batch, top, left, *map(_smaller, target, current))
        top, left = (_not_negative(extra // 2) for extra in growth)
        padded = pad_to_bounding_box(cropped, top, left, *target)
        checks = []
        for size, wanted, label in zip(sizes(padded)[1:3], target, ("height", "width")):
            if is_tensor(size) or is_tensor(wanted):
                checks += expect(ops.equal(size, wanted), f"resized {label} is not correct.")
        return restore(after(checks, padded))


def _central_margin(size: Any, fraction: float) -> Any:
    if not is_tensor(size):
        return int((size - size * fraction) / 2)
    size = ops.cast(size, dtypes.float64)
    return ops.cast((size - size * fraction) / 2, dtypes.int32)


def central_crop(image: TensorLike, central_fraction: float) -> Tensor:
    """The middle of the image, with that fraction of the height and of the width."""
    with name_scope(None, "central_crop", [image]):
        image = convert_to_tensor(image, name="image")
        if not 0 < central_fraction <= 1:
            raise ValueError(f"central_fraction must be within (0, 1], got {central_fraction}")
        if central_fraction == 1:
            return image
        checked(image)
        if image.dims is None:
            raise ValueError("`image` must have rank 3 or 4. Give it a shape with set_shape.")
        lead = int(is_batch(image))
        current = [
            ops.shape(image)[axis] if image.dims[axis] is None else image.dims[axis]
            for axis in (lead, lead + 1)
        ]
        margins = [_central_margin(size, central_fraction) for size in current]
        kept = [size - margin * 2 for size, margin in zip(current, margins)]
        cropped = ops.slice(
            image, ops.stack([0] * lead + [*margins, 0]), ops.stack([-1] * lead + [*kept, -1])
        )
        cropped.set_shape(known_sizes(*image.dims[:lead], *kept, image.dims[-1]))
        return cropped

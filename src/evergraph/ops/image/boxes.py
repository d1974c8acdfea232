"""Drawing bounding boxes, and sampling a crop that covers one."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from evergraph.graph import Dims, Operation, Tensor, TensorLike, apply_op, dtypes, name_scope
from evergraph.ops.core import (
    PURE,
    UNDEFINED,
    Effect,
    Ints,
    KernelContext,
    define_op,
    require,
    with_rank,
)
from evergraph.ops.random.seeds import op_stream
from evergraph.ops.random.variates import unit_floats

# Red, green and blue in halves, for one box after another.
_PALETTE = "220 002 200 020 101 110 100 001 022 202"
_COLOURS = np.array([[*map(int, colour), 2] for colour in _PALETTE.split()]) / 2


def _draw_shape(op: Operation) -> Dims:
    with_rank(op.inputs[1].dims, 3)
    dims = with_rank(op.inputs[0].dims, 4)
    if dims[3] not in (None, 1, 3, 4):
        raise ValueError(f"Channel depth should be either 1, 3 or 4, got {dims[3]}")
    return dims


@define_op("DrawBoundingBoxes", shape=_draw_shape, gradient=None, effects=PURE)
@define_op("DrawBoundingBoxesV2", shape=_draw_shape, gradient=UNDEFINED, effects=PURE)
def _draw_kernel(images: np.ndarray, boxes: np.ndarray, colours: np.ndarray = _COLOURS[:0]) -> np.ndarray:
    count, height, width, depth = images.shape
    require(depth in (1, 3, 4), "Channel depth should be either 1, 3 or 4, got {}", depth)
    require(boxes.shape[::2] == (count, 4), "boxes must have shape [batch, boxes, 4], got {}", boxes.shape)
    require(colours.shape[1] >= depth, "colors must have at least {} channels: {}", depth, colours.shape)
    if not colours.size:
        colours = np.ones((1, 1)) if depth == 1 else _COLOURS
    drawn = images.copy()
    for image, corners in zip(drawn, (boxes * np.array([height - 1, width - 1] * 2, np.float32)).astype(int)):
        for index, (top, left, bottom, right) in enumerate(corners):
            if top > bottom or left > right or bottom < 0 or right < 0:
                continue
            colour = colours[index % len(colours), :depth]
            image[[row for row in (top, bottom) if 0 <= row < height], max(left, 0) : right + 1] = colour
            image[max(top, 0) : bottom + 1, [column for column in (left, right) if 0 <= column < width]] = (
                colour
            )
    return drawn


def draw_bounding_boxes(
    images: TensorLike, boxes: TensorLike, name: str | None = None, colors: TensorLike = None
) -> Tensor:
    """Outline boxes [top, left, bottom, right], given in fractions of the image."""
    if colors is None:
        return apply_op("DrawBoundingBoxes", [images, boxes], name)
    return apply_op("DrawBoundingBoxesV2", [images, boxes, colors], name)


def _random_window(words: Iterator[Any], height: int, width: int, attrs: dict[str, Any]) -> list[int] | None:
    """[top, left, bottom, right] with an allowed aspect ratio and area, if this attempt finds one."""
    narrowest, widest = np.array(attrs["aspect_ratio_range"], np.float32)
    ratio = (
        unit_floats(np.array([next(words)], np.uint32), dtypes.float32)[0] * (widest - narrowest) + narrowest
    )
    least, most = np.array(attrs["area_range"], np.float32) * width * height

    def width_for(rows: int) -> int:
        return round(np.float32(rows) * ratio)

    tallest = round(math.sqrt(most / ratio))
    if width_for(tallest) > width:
        tallest = int((width + 0.5 - 1e-7) / float(ratio))
    tallest = min(tallest, height)
    rows = min(round(math.sqrt(least / ratio)), tallest)
    if rows < tallest:
        rows += next(words) % (tallest - rows + 1)
    # Rounding the width can take the area just out of its range.
    rows += int(rows * width_for(rows) < least)
    rows -= int(rows * width_for(rows) > most)
    columns = width_for(rows)
    if not (least <= rows * columns <= most and 0 < rows <= height and 0 < columns <= width):
        return None
    top, left = (next(words) % room if room else 0 for room in (height - rows, width - columns))
    return [top, left, top + rows, left + columns]


def _covers(window: list[int], objects: np.ndarray, share: float) -> bool:
    areas = (objects[:, 2:] - objects[:, :2]).prod(1)
    sides = np.minimum(objects[:, 2:], window[2:]) - np.maximum(objects[:, :2], window[:2])
    return bool(np.any(np.float32(sides.clip(0).prod(1)[areas > 0] / areas[areas > 0]) >= share))


def _sample_shape(op: Operation) -> list[Dims]:
    return [(3,), (3,), (1, 1, 4)]


@define_op("SampleDistortedBoundingBoxV2", shape=_sample_shape, gradient=None, effects=Effect.DRAWS)
def _sample_kernel(
    size: Ints, boxes: np.ndarray, covered: float, *, context: KernelContext
) -> tuple[np.ndarray, ...]:
    attrs, boxes = context.op.attrs, boxes.reshape(-1, 4)
    require(len(size) == 3 and min(size[:2]) > 0, "image_size must be [height, width, channels]: {}", size)
    require(np.all((boxes >= 0) & (boxes <= 1)), "All bounding box coordinates must be in [0.0, 1.0]")
    require(covered >= 0, "Min object covered must be non-negative: {}", covered)
    require(attrs["max_attempts"] > 0, "Max attempts must be positive")
    require(min(attrs["aspect_ratio_range"]) > 0, "Aspect ratio range must be positive")
    require(all(0 < area <= 1 for area in attrs["area_range"]), "Area range must lie in (0, 1]")
    require(
        len(boxes) or attrs["use_image_if_no_bounding_boxes"],
        "No bounding boxes provided. To use the whole image, set use_image_if_no_bounding_boxes.",
    )
    height, width, _ = size
    whole, extent, attempts = (
        [0, 0, height, width],
        np.array([height, width] * 2, np.float32),
        attrs["max_attempts"],
    )
    objects = (boxes * extent).astype(int) if len(boxes) else np.array([whole])
    words = iter(op_stream(context).reserve(attempts).words(4 * attempts).tolist())
    windows = (_random_window(words, height, width, attrs) for _ in range(attempts))
    window = next((window for window in windows if window and _covers(window, objects, covered)), whole)
    top, left, bottom, right = window
    begin, lengths = np.array([[top, left, 0], [bottom - top, right - left, -1]]).astype(attrs["T"].numpy)
    return begin, lengths, np.reshape(np.array(window, np.float32) / extent, (1, 1, 4))


@define_op("SampleDistortedBoundingBox", shape=_sample_shape, gradient=None, effects=Effect.DRAWS)
def _older_sample_kernel(
    size: Ints, boxes: np.ndarray, *, min_object_covered: float, context: KernelContext
) -> tuple[np.ndarray, ...]:
    return _sample_kernel(size, boxes, min_object_covered, context=context)


def sample_distorted_bounding_box(
    image_size: TensorLike,
    bounding_boxes: TensorLike,
    seed: int | None = None,
    seed2: int | None = None,
    min_object_covered: TensorLike = 0.1,
    aspect_ratio_range: Sequence[float] | None = None,
    area_range: Sequence[float] | None = None,
    max_attempts: int | None = None,
    use_image_if_no_bounding_boxes: bool | None = None,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """A random crop that covers enough of some box: `begin` and `size` for `tf.slice`, and the crop as a box.

    The graph's seed plays no part.
    """
    with name_scope(name, "sample_distorted_bounding_box"):
        return apply_op(
            "SampleDistortedBoundingBoxV2",
            [image_size, bounding_boxes, min_object_covered],
            name,
            seed=seed,
            seed2=seed2,
            aspect_ratio_range=aspect_ratio_range,
            area_range=area_range,
            max_attempts=max_attempts,
            use_image_if_no_bounding_boxes=use_image_if_no_bounding_boxes,
        )

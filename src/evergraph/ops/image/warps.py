"""Warping images by a flow that is given for each pixel, or for a few control points."""

from __future__ import annotations

import numpy as np

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, control_dependencies, convert_to_tensor, dtypes, name_scope
from evergraph.ops.image.splines import interpolate_spline


def interpolate_bilinear(
    grid: TensorLike, query_points: TensorLike, name: str = "interpolate_bilinear", indexing: str = "ij"
) -> Tensor:
    """The values [batch, n, channels] of images at `query_points` [batch, n, 2]. Borders extend outwards."""
    if indexing not in ("ij", "xy"):
        raise ValueError(f"Indexing mode must be 'ij' or 'xy', not {indexing!r}.")
    with name_scope(name):
        grid, points = convert_to_tensor(grid), convert_to_tensor(query_points)
        if grid.rank != 4:
            raise ValueError(f"Grid must be 4 dimensional, but has shape {grid.shape}.")
        points.shape.assert_is_compatible_with([None, None, 2])
        points = points if indexing == "ij" else ops.reverse(points, [2])
        count, height, width, channels = ops.unstack(ops.shape(grid))
        size = ops.stack([height, width])
        with control_dependencies(
            [ops.assert_greater_equal(size, 2, message="Grid must be at least 2 by 2.")]
        ):
            last = ops.cast(size - 2, points.dtype)
        corner = ops.stop_gradient(ops.clip_by_value(ops.floor(points), 0, last))
        # In this order, a point that is exactly on a pixel has no gradient, as in TensorFlow.
        zero = ops.zeros([], grid.dtype)
        down, across = ops.split(
            ops.minimum(ops.maximum(zero, ops.cast(points - corner, grid.dtype)), 1), 2, 2
        )
        count, height, width = (ops.cast(each, dtypes.int64) for each in (count, height, width))
        row, column = ops.unstack(ops.cast(corner, dtypes.int64), 2, axis=2)
        first = (ops.range(count)[:, None] * height + row) * width + column
        pixels = ops.reshape(grid, [-1, channels])

        def between(start: Tensor, end: Tensor, share: Tensor) -> Tensor:
            return start + share * (end - start)

        upper, lower = (
            between(ops.gather(pixels, left), ops.gather(pixels, left + 1), across)
            for left in (first, first + width)
        )
        result = between(upper, lower, down)
        result.set_shape([grid.shape[0], points.shape[1], grid.shape[3]])
        return result


def _pixel_places(image: Tensor) -> Tensor:
    """(row, column) for each pixel, as [height, width, 2]."""
    size = ops.shape(image)
    return ops.stack(ops.meshgrid(ops.range(size[1]), ops.range(size[2]), indexing="ij"), 2)


def dense_image_warp(image: TensorLike, flow: TensorLike, name: str = "dense_image_warp") -> Tensor:
    """Move each pixel's content by `flow`: the result at (y, x) is the image at (y, x) - flow[y, x]."""
    with name_scope(name):
        image, flow = convert_to_tensor(image), convert_to_tensor(flow)
        sources, size = ops.cast(_pixel_places(image), flow.dtype) - flow, ops.shape(image)
        values = interpolate_bilinear(image, ops.reshape(sources, [size[0], size[1] * size[2], 2]))
        return ops.reshape(values, size)


def _border_points(height: int, width: int, intervals: int) -> np.ndarray:
    axes = (np.linspace(0, size - 1, intervals + 1) for size in (height, width))
    lattice = np.stack(np.meshgrid(*axes, indexing="ij"), -1)
    is_inner = np.pad(np.ones([intervals - 1] * 2, bool), 1)
    return lattice[~is_inner]


def sparse_image_warp(
    image: TensorLike,
    source_control_point_locations: TensorLike,
    dest_control_point_locations: TensorLike,
    interpolation_order: int = 2,
    regularization_weight: float = 0.0,
    num_boundary_points: int = 0,
    name: str = "sparse_image_warp",
) -> tuple[Tensor, Tensor]:
    """Warp so that each source point (y, x) lands on its destination. Gives the image and the flow.

    `num_boundary_points` holds the border still: 1 at the corners, 2 also at the middle of each edge.
    """
    with name_scope(name):
        image, targets = convert_to_tensor(image), convert_to_tensor(dest_control_point_locations)
        moves, size = targets - convert_to_tensor(source_control_point_locations), ops.shape(image)

        def for_each_image(points: TensorLike) -> Tensor:
            return ops.tile(ops.reshape(ops.cast(points, targets.dtype), [1, -1, 2]), [size[0], 1, 1])

        if num_boundary_points > 0:
            _, height, width, _ = image.shape.as_list()
            if height is None or width is None:
                raise ValueError(f"num_boundary_points needs a known height and width, not {image.shape}.")
            border = for_each_image(_border_points(height, width, num_boundary_points))
            targets, moves = ops.concat([targets, border], 1), ops.concat([moves, ops.zeros_like(border)], 1)
        places = for_each_image(_pixel_places(image))
        flow = interpolate_spline(targets, moves, places, interpolation_order, regularization_weight)
        flow = ops.reshape(flow, [size[0], size[1], size[2], 2])
        return dense_image_warp(image, flow), flow

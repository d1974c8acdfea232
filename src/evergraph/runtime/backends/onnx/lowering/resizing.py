"""Resizing images, and sampling regions of them."""

from __future__ import annotations

import numpy as np

from evergraph import ops
from evergraph.graph import Operation, Tensor, dtypes
from evergraph.ops.core.known import evaluate
from evergraph.runtime.backends.onnx.builder import Builder, lowers
from evergraph.runtime.backends.onnx.lowering.operands import (
    Size,
    as_size,
    known,
    reshaped,
    size_of,
    sizes_of,
)
from evergraph.runtime.backends.onnx.nodes import Unsupported, value_of


def _real(size: Size) -> Tensor:
    return ops.cast(size, dtypes.float32)


def _rounded(places: Tensor) -> Tensor:
    """Of numbers that are not negative. Halves go up."""
    whole = ops.floor(places)
    return whole + _real(places - whole >= 0.5)


@lowers("ResizeBilinear")
def _bilinear(b: Builder, op: Operation) -> Tensor:
    planes = ops.transpose(b.cast(op.inputs[0], dtypes.float32), [0, 3, 1, 2])
    sizes = b.int64(ops.concat([ops.shape(planes)[:2], op.inputs[1]], 0))
    mode = "half_pixel" if op.attrs["half_pixel_centers"] else "asymmetric"
    mode = "align_corners" if op.attrs["align_corners"] else mode
    dims = b.sizes.known_in(sizes)
    if value_of(sizes) is None:
        # ONNX's shape inference takes sizes of an unknown shape for none.
        sizes = b.emit("Reshape", sizes, [4])
    resized = b.emit(
        "Resize", planes, None, None, sizes, dims=dims, mode="linear", coordinate_transformation_mode=mode
    )
    return ops.transpose(resized, [0, 2, 3, 1])


@lowers("ResizeNearestNeighbor")
def _nearest(b: Builder, op: Operation) -> Tensor:
    # ONNX's own op rounds otherwise, and so picks other pixels at some sizes.
    x, aligns = b.with_dims(op.inputs[0], (None,) * 4), op.attrs["align_corners"]
    for axis in (1, 2):
        old, new = size_of(x, axis), as_size(op.inputs[1][axis - 1])
        scale = _real(old - 1) / _real(ops.maximum(new - 1, 1)) if aligns else _real(old) / _real(new)
        places = (_real(ops.range(new)) + 0.5 * op.attrs["half_pixel_centers"]) * scale
        places = b.cast(_rounded(places) if aligns else places, dtypes.int32)
        x = ops.gather(x, ops.minimum(places, old - 1), axis=axis)
    return x


@lowers("ResizeBicubic", "ResizeArea")
def _by_matrices(b: Builder, op: Operation) -> Tensor:
    x = b.cast(b.with_dims(op.inputs[0], (None,) * 4), dtypes.float32)
    for axis, new in zip((1, 2), known(op.inputs[1], "size")):
        if not isinstance(old := size_of(x, axis), int):
            raise Unsupported("needs to know the height and width of its images")
        # The kernel itself gives the weights, as what it makes of each single pixel.
        pixels = np.eye(old, dtype=op.inputs[0].dtype.numpy)[None, :, None, :]
        (weights,) = evaluate(op, op, [pixels, np.array([new, 1], np.int32)])
        order = [0, 3, 2, 1] if axis == 1 else [0, 1, 3, 2]
        moved = ops.transpose(x, order)
        dims = (*moved.shape.as_list()[:-1], new)
        x = ops.transpose(b.emit("MatMul", moved, b.constant(weights[0, :, 0].T, x.dtype), dims=dims), order)
    return x


def _samples(start: Tensor, end: Tensor, size: Size, count: Size, method: str) -> tuple[Tensor, Tensor]:
    """Where each box's samples fall along one axis, and whether that is inside the image."""
    last = _real(size - 1)
    step = (end - start) * last / _real(ops.maximum(count - 1, 1))
    places = ops.where_v2(
        count > 1, start * last + _real(ops.range(count)) * step, 0.5 * (start + end) * last
    )
    inside = (places >= 0) & (places <= last)
    return ops.where_v2(inside, places if method == "bilinear" else _rounded(places), 0.0), inside


@lowers("CropAndResize")
def _crop_and_resize(b: Builder, op: Operation) -> Tensor:
    images, boxes, owners, size = op.inputs
    batch, height, width, depth = sizes_of(b.with_dims(images, (None,) * 4))
    pixels = reshaped(b.cast(images, dtypes.float32), batch * height * width, depth)
    top, left, bottom, right = (boxes[:, at, None] for at in range(4))
    rows, rows_inside = _samples(top, bottom, height, as_size(size[0]), op.attrs["method"])
    columns, columns_inside = _samples(left, right, width, as_size(size[1]), op.attrs["method"])
    rows, columns = rows[:, :, None], columns[:, None, :]

    def along(row: Tensor) -> Tensor:
        starts = (owners[:, None, None] * height + b.cast(row, dtypes.int32)) * width
        low, high = (
            ops.gather(pixels, starts + b.cast(edge(columns), dtypes.int32)) for edge in (ops.floor, ops.ceil)
        )
        return low + (high - low) * (columns - ops.floor(columns))[..., None]

    upper, lower = along(ops.floor(rows)), along(ops.ceil(rows))
    inside = (rows_inside[:, :, None] & columns_inside[:, None, :])[..., None]
    crops = upper + (lower - upper) * (rows - ops.floor(rows))[..., None]
    return ops.where_v2(inside, crops, op.attrs["extrapolation_value"])


@lowers("AdjustContrastv2")
def _adjust_contrast(b: Builder, op: Operation) -> Tensor:
    x, factor = op.inputs
    mean = ops.reduce_mean(x, [-3, -2], keepdims=True)
    return (x - mean) * b.cast(factor, x.dtype) + mean

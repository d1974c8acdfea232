"""Resizing images by the nearest pixel, or bilinearly."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from evergraph.ops.core import Element
from evergraph.ops.image.resize_ops import bilinear_taps
from evergraph.runtime.backends.native.lowering.gathering import as_table
from evergraph.runtime.backends.native.lowering.registry import Lowering, lowers
from evergraph.runtime.backends.native.sizes import Size
from evergraph.runtime.backends.native.steps import Rows, Store
from evergraph.runtime.backends.native.views import View

_MOST_PIXELS = 4096


@lowers("ResizeNearestNeighbor", "ResizeNearestNeighborGrad")
def _resize_nearest(c: Lowering, x: Any, size: Any) -> View:
    """By a whole factor, each pixel becomes a block."""
    b = c.b
    x, given = b.view(x), b.fixed(size).tolist()
    b.require(x.rank == 4 and len(given) == 2 and not c.attrs["align_corners"])
    is_forward = c.node.type == "ResizeNearestNeighbor"
    small, large = (x.sizes[1:3], given)[:: 1 if is_forward else -1]
    b.require(
        all(
            type(s) is type(g) is int and 0 < s <= g < _MOST_PIXELS and g % s == 0
            for s, g in zip(small, large)
        )
    )
    factors = [whole // part for whole, part in zip(large, small)]
    if is_forward:
        return b.reshape(
            x.with_axis(3, factors[1]).with_axis(2, factors[0]), (x.sizes[0], *large, x.sizes[3])
        )
    blocks = b.reshape(x, (x.sizes[0], small[0], factors[0], small[1], factors[1], x.sizes[3]))
    return b.reduce("sum", blocks, (2, 4)).permuted((0, 1, 3, 5))


def _taps(c: Lowering, old: Size, new: Size) -> list[tuple[Rows, View]]:
    """Along one axis, the pixels before and after each new one, with their weights."""
    b, options = c.b, (c.attrs["align_corners"], c.attrs["half_pixel_centers"])
    b.require(
        all(isinstance(size, int) and 0 < size <= _MOST_PIXELS for size in (old, new)) and not all(options)
    )
    assert isinstance(old, int) and isinstance(new, int)
    taps = zip(*bilinear_taps(old, new, *options))
    return [(Rows(b.constant(sources), old), b.constant(weights[:, None])) for sources, weights in taps]


def _blended(start: Element, end: Element, fraction: Element) -> Element:
    return (end - start) * fraction + start


def _with_size(images: View, axis: int, size: Size) -> tuple[Size, ...]:
    return *images.sizes[:axis], size, *images.sizes[axis + 1 :]


@lowers("ResizeBilinear")
def _resize_bilinear(c: Lowering, images: Any, size: Any) -> View:
    b, images, sizes = c.b, c.floats(images, 4), c.b.sizes(size)
    b.require(images.dtype == np.float32 and len(sizes) == 2)
    taps = {axis: _taps(c, images.sizes[axis], sizes[axis - 1]) for axis in (2, 1)}
    if list(images.sizes[1:3]) == sizes:
        return b.copy(images)
    for axis, ((before, _), (after, fraction)) in taps.items():
        table = as_table(b, b.dense(images), axis, axis + 1)
        blended = b.map(_blended, b.rows_of(table, before), b.rows_of(table, after), fraction)
        images = b.reshape(blended, _with_size(images, axis, sizes[axis - 1]))
    return images


@lowers("ResizeBilinearGrad")
def _resize_bilinear_grad(c: Lowering, grad: Any, images: Any) -> View:
    b, grad, images = c.b, c.floats(grad, 4), c.floats(images, 4)
    b.require(grad.dtype == images.dtype == np.float32)
    b.same_sizes(grad.sizes[::3], images.sizes[::3])
    for axis, taps in [(axis, _taps(c, images.sizes[axis], grad.sizes[axis])) for axis in (1, 2)]:
        table = as_table(b, b.dense(grad), axis, axis + 1)
        grad = b.new(grad.dtype, _with_size(grad, axis, images.sizes[axis]), zeros=True)
        target = as_table(b, grad, axis, axis + 1)
        strides = target.sizes[1] * target.sizes[2], target.sizes[2], 1
        for rows, weights in taps:
            shares = b.map(operator.mul, table, weights)
            b.store(Store(View(grad.buffer, table.sizes, strides), shares, "sum"), rows=rows)
    return grad

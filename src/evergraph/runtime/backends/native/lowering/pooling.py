"""Max and average pooling, as formulas of the window's cells."""

from __future__ import annotations

import functools
import operator
from typing import Any

import numpy as np

from evergraph.runtime.backends.native.llvm.kinds import I32
from evergraph.runtime.backends.native.llvm.values import Value
from evergraph.runtime.backends.native.lowering.registry import Lowering, lowers
from evergraph.runtime.backends.native.lowering.windows import Window, as_output, channels_last, images_of
from evergraph.runtime.backends.native.sizes import Size, hint
from evergraph.runtime.backends.native.steps import Store
from evergraph.runtime.backends.native.views import View

_MOST_CELLS = 16


def _window(c: Lowering, sizes: tuple[Size, ...]) -> Window:
    ksize = channels_last(c, c.attrs["ksize"])
    c.b.require(ksize[0] == ksize[3] == 1)
    return Window.of(c, sizes, ksize[1:3])


def _largest(*operands: Any) -> Value:
    *cells, lowest = operands
    return functools.reduce(Value.larger, cells, cells[0].like(lowest))


def _total(*cells: Value) -> Value:
    return functools.reduce(operator.add, cells)


def _counts(c: Lowering, window: Window, dtype: np.dtype) -> View:
    """How many of a window's cells are inside the image."""
    if all(pair == (0, 0) for pair in window.margins):
        return c.b.constant(window.cells, dtype)
    c.b.require(all(isinstance(number, int) for axis in window for number in axis))
    counts = []
    for axis in window:
        starts = np.arange(hint(axis.output)) * axis.stride - hint(axis.before)
        counts.append(np.minimum(starts + axis.window, hint(axis.size)) - np.maximum(starts, 0))
    return c.b.constant(np.outer(*counts)[..., None], dtype)


@lowers("MaxPool", "AvgPool")
def _pool(c: Lowering, images: Any) -> View:
    b, images, is_max = c.b, images_of(c, images), c.node.type == "MaxPool"
    window = _window(c, images.sizes)
    patches, lowest = window.patches(b, images, -np.inf if is_max else 0), float(np.finfo(images.dtype).min)
    if window.cells > _MOST_CELLS:
        cells = [b.reduce("max" if is_max else "sum", patches, (3, 4)).permuted((0, 1, 2, 5))]
    else:
        cells = list(window.each_cell(patches))
    if is_max:
        return as_output(c, b.map(_largest, *cells, options=(lowest,)))
    return as_output(c, b.map(operator.truediv, b.map(_total, *cells), _counts(c, window, images.dtype)))


def _is_tiled(window: Window, sizes: tuple[Size, ...]) -> bool:
    """Whether each pixel of the padded images is in just one window."""
    return all(
        (axis.stride == axis.window or axis.output == 1) and axis.output * axis.window == size
        for axis, size in zip(window, sizes[1:3])
    )


def _spread(c: Lowering, window: Window, sizes: tuple[Size, ...], shares: list[View]) -> View:
    """Each cell's share of the gradient, added up at the places of the input."""
    b, padded_sizes = c.b, window.padded_sizes(sizes[0], sizes[3])
    is_tiled = _is_tiled(window, padded_sizes)
    result = b.new(shares[0].dtype, padded_sizes, zeros=not is_tiled)
    stores = [
        Store(cell, share.broadcast(cell.sizes), None if is_tiled else "sum")
        for cell, share in zip(window.each_cell(window.over(result)), shares)
    ]
    # Windows that overlap would have two threads add to one place.
    for together in [stores] if all(axis.stride >= axis.window for axis in window) else zip(stores):
        b.store(*together)
    return as_output(c, window.inside(result))


def _winner(*cells: Value) -> Value:
    """The first of the largest. A NaN wins only as the first cell that is no padding."""
    best, number = cells[0], cells[0].like(0).to(I32)
    for index, cell in enumerate(cells[1:], 1):
        wins = (cell > best) | (best.equals(-np.inf) & cell.differs(cell))
        best, number = wins.where(cell, best), wins.where(index, number)
    return number


def _if_winner(winner: Value, grad: Value, index: int) -> Value:
    return winner.equals(index).where(grad, 0)


def _number_or_lowest(x: Value) -> Value:
    return x.differs(x).where(-np.inf, x)


def _place_if_best(x: Value, best: Value, place: Value, cells: int) -> Value:
    return (x.equals(best) | (x.differs(x) & place.equals(0))).where(place, cells)


def _if_first(place: Value, first: Value, grad: Value) -> Value:
    return place.equals(first).where(grad, 0)


def _spread_widely(c: Lowering, window: Window, sizes: tuple[Size, ...], shares: View) -> View:
    """For large windows that do not overlap. `shares` has the axes of their patches."""
    b, padded_sizes = c.b, window.padded_sizes(sizes[0], sizes[3])
    b.require(all(axis.stride >= axis.window or axis.output == 1 for axis in window))
    result = b.new(shares.dtype, padded_sizes, zeros=not _is_tiled(window, padded_sizes))
    b.assign(window.over(result), shares)
    return as_output(c, window.inside(result))


def _wide_max_pool_grad(c: Lowering, window: Window, images: View, grad: View) -> View:
    b, cells = c.b, window.cells
    # The cells are numbered in floats, which must tell them apart.
    b.require(all(axis.before == 0 for axis in window) and cells <= 1 << 24)
    patches = window.patches(b, images, -np.inf)
    places = b.constant(np.arange(cells).reshape(window.height.window, -1, 1), images.dtype)
    best = b.reduce("max", b.map(_number_or_lowest, patches), (3, 4))
    first = b.reduce("min", b.map(_place_if_best, patches, best, places, options=(cells,)), (3, 4))
    shares = b.map(_if_first, places, first, grad.with_axis(3).with_axis(3))
    return _spread_widely(c, window, images.sizes, shares)


@lowers("MaxPoolGrad")
def _max_pool_grad(c: Lowering, images: Any, _: Any, grad: Any) -> View:
    b, images, grad = c.b, images_of(c, images), images_of(c, grad)
    window = _window(c, images.sizes)
    b.same_sizes(window.output_sizes(images.sizes[0], images.sizes[3]), grad.sizes)
    if window.cells > _MOST_CELLS:
        return _wide_max_pool_grad(c, window, images, grad)
    winner = b.map(_winner, *window.each_cell(window.patches(b, images, -np.inf)))
    return _spread(
        c, window, images.sizes, [b.map(_if_winner, winner, grad, options=(i,)) for i in range(window.cells)]
    )


@lowers("AvgPoolGrad")
def _avg_pool_grad(c: Lowering, shape: Any, grad: Any) -> View:
    b, grad = c.b, images_of(c, grad)
    window = _window(c, sizes := channels_last(c, b.checked_sizes(b.sizes(shape))))
    b.same_sizes(window.output_sizes(sizes[0], sizes[3]), grad.sizes)
    share = b.map(operator.truediv, grad, _counts(c, window, grad.dtype))
    if all(axis.window == axis.size and axis.output == 1 and axis.after == 0 for axis in window):
        return as_output(c, share.broadcast(sizes))
    if window.cells > _MOST_CELLS:
        return _spread_widely(c, window, sizes, share.with_axis(3).with_axis(3))
    return _spread(c, window, sizes, [share] * window.cells)

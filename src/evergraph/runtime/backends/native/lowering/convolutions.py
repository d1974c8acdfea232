"""Convolutions as matrix products that read their patches in place, and depthwise ones as fused loops."""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Iterator
from typing import Any, NamedTuple

from evergraph.runtime.backends.native.builder import Builder
from evergraph.runtime.backends.native.llvm.values import Value
from evergraph.runtime.backends.native.lowering import thin_convolutions as thin
from evergraph.runtime.backends.native.lowering.joining import padded
from evergraph.runtime.backends.native.lowering.matmul import multiply
from evergraph.runtime.backends.native.lowering.registry import Lowering, lowers
from evergraph.runtime.backends.native.lowering.sparse_products import PASS_COST, TRANSPOSING_COST, Skipping
from evergraph.runtime.backends.native.lowering.strides import joined_axes
from evergraph.runtime.backends.native.lowering.windows import (
    Axis,
    Window,
    as_output,
    channels_last,
    images_of,
)
from evergraph.runtime.backends.native.lowering.winograd import Tiling
from evergraph.runtime.backends.native.sizes import Size, floor_quotient, hint, larger, product
from evergraph.runtime.backends.native.views import Sizes, View, weight

_DEPTHWISE = "DepthwiseConv2dNative"
# A larger depthwise window has more cells than one loop can take.
_MOST_CELLS = 49
_CELLS_AT_ONCE = 9


def _is_depthwise(c: Lowering) -> bool:
    return c.node.type.startswith(_DEPTHWISE)


def _window(
    c: Lowering, images: tuple[Size, ...], filter: tuple[Size, ...]
) -> tuple[Window, tuple[Size, ...]]:
    """With the sizes of the convolution's result."""
    c.b.require(len(images) == len(filter) == 4)
    window = Window.of(c, images, filter[:2], is_dilated=not _is_depthwise(c))
    depth = c.b.same_size(images[3], filter[2])
    if _is_depthwise(c):
        c.b.require(filter[3] == 1 and window.cells <= _MOST_CELLS)
    return window, window.output_sizes(images[0], depth if _is_depthwise(c) else filter[3])


def _dot(*operands: Value) -> Value:
    """The sum of products of pairs, and of a last operand if that is left over."""
    pairs = list(zip(operands[::2], operands[1::2]))
    total = operands[-1] if len(operands) % 2 else operator.mul(*pairs.pop(0))
    for x, y in pairs:
        total = x.times_plus(y, total)
    return total


def _convolve(c: Lowering, patches: View, filter: View, result: View) -> None:
    """The filter's axes are those of a patch and, unless it is depthwise, the result's depth."""
    b = c.b
    if not _is_depthwise(c):
        return multiply(b, patches, b.reshape(filter, (product(filter.sizes[:3]), filter.sizes[3])), result)
    cells = list(itertools.product(*map(range, filter.sizes[:2])))  # type: ignore[arg-type]
    total: list[View] = []
    for first in range(0, len(cells), _CELLS_AT_ONCE):
        pairs = (
            (patches.at(4, x).at(3, y), filter.at(1, x).at(0, y))
            for y, x in cells[first : first + _CELLS_AT_ONCE]
        )
        total = [b.map(_dot, *itertools.chain(*pairs), *total)]
    return b.assign(result, total[0])


def _tiling(c: Lowering, window: Window, images: View, columns: Size) -> Tiling | None:
    batch, depth = images.sizes[::3]
    return None if _is_depthwise(c) else Tiling.if_faster(c.b, window, batch, depth, columns, images.dtype)


def _is_too_thin(c: Lowering, window: Window, columns: Size) -> bool:
    """Whether most lanes would be idle. The op's kernel has ways for that."""
    return not _is_depthwise(c) and hint(columns) < 3 and window.cells > 1


def _is_thin(c: Lowering, window: Window, depth: Size, columns: Size) -> bool:
    return not _is_depthwise(c) and thin.is_thin(window, depth, columns)


def _has_unit_strides(window: Window) -> bool:
    return window.height.stride == window.width.stride == 1


def _skipping(c: Lowering, window: Window, images: Sizes, grad: View, to_patches: bool) -> Skipping | None:
    """For a gradient that is mostly zeros, as behind max pooling."""
    b, (batch, *_, depth), columns = c.b, images, grad.sizes[3]
    if _is_depthwise(c) or not grad.is_dense or (window.width.dilation != 1 and window.width.window != 1):
        return None
    budget: float = weight(grad.sizes) * window.cells * hint(depth)
    # With few channels, a dense product is far from its peak.
    budget *= 1 if hint(depth) >= 8 else 3 if to_patches else 1.3
    if tiling := Tiling.if_faster(b, window, batch, depth, columns, grad.dtype):
        budget = tiling.cost()
    budget -= weight(images) * PASS_COST + window.cells * weight([depth, columns]) * TRANSPOSING_COST
    # Threads share the images' gradient by whole images.
    budget /= 2 if to_patches and hint(batch) == 1 else 1
    cells = window.over(View.dense(grad.buffer, window.padded_sizes(batch, depth)))
    rows = b.reshape(grad, (product(grad.sizes[:3]), columns))
    *patch, _, step = joined_axes(2, [cells], slice(3, None))
    return Skipping.if_faster(b, rows, patch, to_patches, budget) if step == grad.dtype.itemsize else None


@lowers("Conv2D", _DEPTHWISE)
def _forward(c: Lowering, images: Any, filter: Any) -> View:
    b, images, filter = c.b, images_of(c, images), c.floats(filter)
    window, sizes = _window(c, images.sizes, filter.sizes)
    if _is_thin(c, window, images.sizes[3], sizes[3]) and _has_unit_strides(window):
        return as_output(c, thin.summed(b, window, thin.cell_products(b, images, filter, window.margins)))
    b.require(not _is_too_thin(c, window, sizes[3]))
    result = b.new(images.dtype, sizes)
    if tiling := _tiling(c, window, images, sizes[3]):
        tiling.convolve(images, filter, result)
    else:
        _convolve(c, window.patches(b, images), filter.at(3, 0) if _is_depthwise(c) else filter, result)
    return as_output(c, result)


@lowers("Conv2DBackpropFilter", f"{_DEPTHWISE}BackpropFilter")
def _backprop_filter(c: Lowering, images: Any, shape: Any, grad: Any) -> View:
    b, images, grad = c.b, images_of(c, images), images_of(c, grad)
    window, sizes = _window(c, images.sizes, filter := b.checked_sizes(b.sizes(shape)))
    grad = grad.broadcast(b.same_sizes(sizes, grad.sizes))
    if skipping := _skipping(c, window, images.sizes, grad, to_patches=False):
        source, turned = window.padded(b, images), b.new(grad.dtype, (filter[3], *filter[:3]), zeros=True)
        skipping.add_to_matrix(turned, window.over(source), 3, source)
        return b.dense(turned.permuted((1, 2, 3, 0)))
    is_thin = _is_thin(c, window, images.sizes[3], sizes[3]) and _has_unit_strides(window)
    if is_thin and (found := thin.filter_gradient(b, window, images, grad)):
        return found
    b.require(not _is_too_thin(c, window, sizes[3]))
    if tiling := _tiling(c, window, images, sizes[3]):
        return b.reshape(tiling.filter_gradient(images, grad), filter)
    patches, result = window.patches(b, images), b.new(grad.dtype, filter)
    if not _is_depthwise(c):
        multiply(
            b, patches.permuted((3, 4, 5, 0, 1, 2)), b.reshape(grad, (product(sizes[:3]), sizes[3])), result
        )
        return result
    cells, rows = list(window.each_cell(patches)), b.reshape(result, (window.cells, sizes[3]))
    for first in range(0, len(cells), _CELLS_AT_ONCE):
        terms = [b.map(operator.mul, cell, grad) for cell in cells[first : first + _CELLS_AT_ONCE]]
        for cell, total in enumerate(b.reduce_each("sum", terms, (0, 1, 2)), first):
            b.assign(rows.at(0, cell), total.permuted([3]))
    return result


class _Phase(NamedTuple):
    """The positions of an axis that are `first` plus multiples of the stride. The same cells reach all."""

    first: int
    positions: Size
    # The last of those cells and their number, and the place in the output from which it reaches `first`.
    last_cell: int
    cells: int
    start: Size


def _phases(b: Builder, axis: Axis) -> Iterator[_Phase]:
    if axis.stride == 1:
        yield _Phase(
            0, axis.size, axis.window - 1, axis.window, axis.before - (axis.window - 1) * axis.dilation
        )
        return
    b.require(isinstance(axis.before, int) and axis.dilation == 1)
    for first in range(axis.stride):
        cells = range(axis.window)[(first + hint(axis.before)) % axis.stride :: axis.stride]
        positions, last = (
            floor_quotient(axis.size - first + axis.stride - 1, axis.stride),
            max(cells, default=0),
        )
        yield _Phase(first, positions, last, len(cells), (first + hint(axis.before) - last) // axis.stride)


def _reach(axis: Axis, phases: list[_Phase]) -> tuple[Size, Size]:
    """How far beyond each end of the output the phases read."""
    before: Size = 0
    after: Size = 0
    for phase in (phase for phase in phases if phase.cells):
        end = phase.start + phase.positions + (phase.cells - 1) * axis.dilation
        before, after = larger(before, -phase.start), larger(after, end - axis.output)
    return before, after


@lowers("Conv2DBackpropInput", f"{_DEPTHWISE}BackpropInput")
def _backprop_input(c: Lowering, shape: Any, filter: Any, grad: Any) -> View:
    """For each phase, a convolution of the gradient with some of the filter's cells, mirrored."""
    b, filter, grad = c.b, c.floats(filter), images_of(c, grad)
    window, sizes = _window(c, images := channels_last(c, b.checked_sizes(b.sizes(shape))), filter.sizes)
    grad = b.dense(grad.broadcast(b.same_sizes(sizes, grad.sizes)))
    if skipping := _skipping(c, window, images, grad, to_patches=True):
        result = b.new(grad.dtype, window.padded_sizes(images[0], images[3]), zeros=True)
        skipping.add_to_patches(window.over(result), 3, filter.permuted((3, 0, 1, 2)))
        return as_output(c, window.inside(result))
    is_thin = _is_thin(c, window, sizes[3], images[3])
    b.require(is_thin or not _is_too_thin(c, window, images[3]))
    b.require(window.height.stride * window.width.stride <= 16)
    phases = [list(_phases(b, axis)) for axis in window]
    margins, zero = list(map(_reach, window, phases)), b.constant(0, grad.dtype)
    turned = filter.at(3, 0) if _is_depthwise(c) else filter.permuted((0, 1, 3, 2))
    frame, result = [(0, 0), *margins, (0, 0)], b.new(grad.dtype, images)
    whole = functools.cache(
        lambda: thin.cell_products(b, grad, turned, frame) if is_thin else padded(b, grad, frame, zero)
    )
    for pair in itertools.product(*phases):
        part, cells, axes = result, turned, []
        for index, (axis, phase) in enumerate(zip(window, pair)):
            part = part.sliced(index + 1, phase.first, phase.positions, axis.stride)
            cells = cells.sliced(index, phase.last_cell, phase.cells, -axis.stride)
            axes.append(
                axis._replace(window=phase.cells, stride=1, before=-phase.start, output=phase.positions)
            )
        inner = Window(*axes)
        if not inner.cells:
            b.assign(part, zero)
        elif tiling := _tiling(c, inner, grad, images[3]):
            tiling.convolve(grad, cells, part)
        else:
            source = whole()
            for index, phase in enumerate(pair):
                source = source.sliced(index + 1, margins[index][0] + phase.start, 1)
            if not is_thin:
                _convolve(c, inner.over(source), cells, part)
                continue
            for index, (axis, phase) in enumerate(zip(window, pair), 3):
                source = source.sliced(index, phase.last_cell, phase.cells, -axis.stride)
            b.assign(part, thin.summed(b, inner, source))
    return as_output(c, result)

"""Convolutions with fewer multiplications, by Winograd's method: two adjacent outputs share their products.

Along an axis, the filter is cut into runs of up to three cells that lie a stride apart. For two outputs, a
run of three then takes four products in place of six, and a run of two takes three. An output still reads
only its own patch, and a patch of zeros gives exactly zero. Larger tiles would save more, and lose both.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evergraph.runtime.backends.native.builder import Builder
from evergraph.runtime.backends.native.llvm.function import Routine, routine
from evergraph.runtime.backends.native.llvm.kinds import KINDS
from evergraph.runtime.backends.native.llvm.values import Value
from evergraph.runtime.backends.native.lowering.matmul import matrix_product, multiply, pack_into, panel_sizes
from evergraph.runtime.backends.native.lowering.windows import Axis, Window
from evergraph.runtime.backends.native.routines import products, winograd
from evergraph.runtime.backends.native.routines.winograd import Signs, Sum
from evergraph.runtime.backends.native.sizes import Size, equal, floor_quotient, hint, product
from evergraph.runtime.backends.native.views import View, weight

# Infinities would be subtracted. So after a result that is not finite, a plan uses plain sums of products.
_LESSON = "direct convolutions"
_MOST_CELLS, _MOST_PARTS, _MOST_PART_ELEMENTS, _GRADIENT_BLOCK = 81, 16, 1 << 18, 128
# In multiplications: a sum of inputs, a sum for the outputs, and a cell's share of a sum of the filter.
_INPUT_COST, _OUTPUT_COST, _FILTER_COST, _LEAST_GAIN = 10, 8, 3, 1.15


class _Product(NamedTuple):
    """A sum of inputs times a sum of cells."""

    inputs: Sum
    shares: tuple[float, ...]
    signs: Signs


_RUNS = {
    1: [_Product((0, 0, 0), (1,), (1, 0)), _Product((1, 0, 1), (1,), (0, 1))],
    2: [
        _Product((0, -1, 1), (1, 0), (1, 0)),
        _Product((1, 0, 1), (1, 1), (1, 1)),
        _Product((2, -1, 1), (0, 1), (0, 1)),
    ],
    3: [
        _Product((0, -1, 2), (1, 0, 0), (1, 0)),
        _Product((1, 1, 2), (0.5, 0.5, 0.5), (1, 1)),
        _Product((1, -1, 2), (-0.5, 0.5, -0.5), (1, -1)),
        _Product((3, -1, 1), (0, 0, 1), (0, 1)),
    ],
}
_GRADIENT_SUMS: dict[Signs, Sum] = {
    (1,): (0, 0, 0),
    (1, 0): (0, 0, 0),
    (1, 1): (0, 1, 1),
    (1, -1): (0, -1, 1),
    (0, 1): (1, 0, 1),
}


class _Scheme:
    """The products along one axis. A tile has one output there if two would share nothing."""

    def __init__(self, axis: Axis) -> None:
        self.axis, self.outputs = axis, 1 if axis.window <= axis.stride or axis.output == 1 else 2
        cells, stride, self.products = np.eye(axis.window), axis.stride, list[_Product]()
        if self.outputs == 1:
            self.products = [_Product((n, 0, n), tuple(cell), (1,)) for n, cell in enumerate(cells)]
        for first in (n for n in range(axis.window) if self.outputs == 2 and not n // stride % 3):
            run = cells[first::stride][:3]
            for (x, sign, y), shares, signs in _RUNS[len(run)]:
                inputs = first + x * stride, sign, first + y * stride
                self.products.append(_Product(inputs, tuple(np.dot(shares, run)), signs))
        self.sums = tuple(each.inputs for each in self.products)
        self.groups = tuple(dict.fromkeys(each.signs for each in self.products))
        self.tiles = floor_quotient(axis.output + self.outputs - 1, self.outputs)

    def lines(self) -> list[int]:
        signs = [each.signs for each in self.products]
        return [
            number
            for index, (inputs, own) in enumerate(zip(self.sums, signs))
            for number in (*inputs, *_GRADIENT_SUMS[own], self.groups.index(own), int(own in signs[:index]))
        ]


class Tiling:
    """A convolution's plan. Pixels outside the images count as zeros, so those need no padding."""

    def __init__(self, b: Builder, window: Window, batch: Size, depth: int, columns: int) -> None:
        self._b, self._depth, self._columns = b, depth, columns
        self._down, self._across = self._schemes = [_Scheme(axis) for axis in window]
        self._tiles = batch * self._down.tiles * self._across.tiles
        # For each plane, what it takes of each of the filter's cells.
        self._shares = np.kron(*([each.shares for each in scheme.products] for scheme in self._schemes))

    @classmethod
    def if_faster(
        cls, b: Builder, window: Window, batch: Size, depth: Size, columns: Size, dtype: np.dtype
    ) -> Tiling | None:
        lanes = b.target.vector_bytes // dtype.itemsize
        if not (isinstance(depth, int) and isinstance(columns, int) and depth and columns):
            return None
        if depth % lanes or columns % lanes or not 1 < window.cells <= _MOST_CELLS:
            return None
        if _LESSON in b.lessons or not b.may_risk_miss or any(axis.dilation != 1 for axis in window):
            return None
        tiling = cls(b, window, batch, depth, columns)
        direct = weight(window.output_sizes(batch, columns)) * window.cells * depth
        return tiling if direct > _LEAST_GAIN * tiling.cost() else None

    def cost(self) -> int:
        planes, groups = len(self._shares), math.prod(len(scheme.groups) for scheme in self._schemes)
        tile = planes * self._depth * (self._columns + _INPUT_COST) + groups * self._columns * _OUTPUT_COST
        return hint(self._tiles) * tile + _FILTER_COST * self._shares.size * self._depth * self._columns

    def _invoke(
        self, kernel: Routine, inner: View, outer: View, matrices: View, settings: Sequence[int], writes: View
    ) -> None:
        """`settings` are the tiles in a block and the number of parts."""
        operands: list[Size] = []
        for images, is_inner in (inner, True), (outer, False):
            operands += images.address, images.sizes[3], images.byte_strides[0]
            for scheme, size, stride in zip(self._schemes, images.sizes[1:], images.byte_strides[1:]):
                margin, step = (scheme.axis.before, scheme.axis.stride) if is_inner else (0, 1)
                operands += size, stride, margin, step * scheme.outputs
        self._b.invoke(
            kernel,
            *operands,
            *(self._tiles, self._down.tiles, self._across.tiles, settings[0]),
            *(matrices.address, settings[1], 0, len(self._down.sums)),
            *products.tiles_for(self._b.target, KINDS[inner.dtype], self._columns),
            *self._down.lines(),
            *self._across.lines(),
            writes=writes,
            work=self.cost() // 40,
            can_miss=True,
            lesson=_LESSON,
        )

    def _matrices(self, filter: View) -> View:
        """The sums of the filter's cells, each in panels."""
        b, count, width = self._b, self._shares.shape[1], hint(filter.sizes[1])
        cells = b.new(filter.dtype, (count, *panel_sizes(b, filter.at(0, 0).at(0, 0))))
        for cell in range(count):
            pack_into(b, filter.at(0, cell // width).at(0, cell % width), cells.at(0, cell))
        flat = b.reshape(cells, (count, product(cells.sizes[1:])))
        return matrix_product(b, b.constant(self._shares, filter.dtype), flat)

    def convolve(self, images: View, filter: View, result: View) -> None:
        b, options = self._b, (self._across.sums, self._down.groups, self._across.groups)
        with b.hoisted(filter.depth):
            key = "matrices", filter, self._down.sums, self._across.sums
            matrices = b.once(key, functools.partial(self._matrices, filter))
        # Matrices that come from far in memory need a long block to be worth the trip.
        block = 48 if weight(matrices.sizes) <= 1 << 20 else 96
        kernel = routine(winograd.convolve, KINDS[images.dtype], *options)
        self._invoke(kernel, _with_adjacent_channels(b, images), result, matrices, (block, 1), result)

    def filter_gradient(self, images: View, grad: View) -> View:
        b, (planes, cells), elements = self._b, self._shares.shape, self._depth * self._columns
        # Parts give more threads work. The sum's order follows their number, so only sizes decide that.
        affordable = max(_MOST_PART_ELEMENTS // (planes * elements), 1 + len(self._down.sums) % 2)
        most = min(_MOST_PARTS, affordable, hint(self._tiles) // (2 * _GRADIENT_BLOCK))
        parts = 1 << max(most.bit_length() - 1, 0)
        matrices, result = b.new(grad.dtype, (parts * planes, elements)), b.new(grad.dtype, (cells, elements))
        gradients = tuple(_GRADIENT_SUMS[signs] for signs in self._across.groups)
        kernel = routine(winograd.correlate, KINDS[grad.dtype], self._across.sums, gradients)
        inner, outer = (_with_adjacent_channels(b, each) for each in (images, grad))
        self._invoke(kernel, inner, outer, matrices, (_GRADIENT_BLOCK, parts), matrices)
        multiply(b, b.constant(np.tile(self._shares.T, parts), grad.dtype), matrices, result)
        # Each cell has a share of every plane, even if that is 0, so the first shows what is not finite.
        total = b.reduce("sum", result.at(0, 0), [0]).at(0, 0)
        b.require(equal(b.size(b.map(_is_not_finite, total)), 0), _LESSON)
        return result


def _with_adjacent_channels(b: Builder, images: View) -> View:
    return images if images.strides[3] == 1 else b.dense(images)


def _is_not_finite(x: Value) -> Value:
    return (x * 0).differs(0)

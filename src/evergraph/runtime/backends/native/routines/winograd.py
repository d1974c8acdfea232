"""Convolutions by tiles of 2 by 2 outputs that share products, as `lowering/winograd.py` plans them.

Sums of a tile's inputs go into planes, each plane is multiplied by a matrix, and sums of those products are
the tile's outputs. A block of tiles goes through all three while it is in the cache.
"""

from __future__ import annotations

import functools
import operator
from collections.abc import Sequence

from evergraph.runtime.backends.native.llvm.function import WORD, Function, Number, Words, routine
from evergraph.runtime.backends.native.llvm.kinds import Kind
from evergraph.runtime.backends.native.llvm.values import Value
from evergraph.runtime.backends.native.routines import products
from evergraph.runtime.backends.native.routines.conventions import MISS, c_function, in_parallel, operands

# Along one axis: the place of a first term, and the sign and place of a second. A sign of 0 leaves that out.
Sum = tuple[int, int, int]
# The sign with which a product goes into each output of a tile's axis.
Signs = tuple[int, ...]

# The operands start with two NHWC tensors. The outer one is the convolution's result, or its gradient.
_INNER, _OUTER = 0, 11
_ADDRESS, _DEPTH, _IMAGE_STRIDE, _DOWN, _ACROSS = 0, 1, 2, 3, 7
# For each of those two axes: the size, the stride in bytes, the margin before it, and the pixels for a tile.
_SIZE, _STRIDE, _MARGIN, _STEP = range(4)
# Then the tiles: their number, how many lie down and across an image, and how many make a block.
_TILES, _TILES_DOWN, _TILES_ACROSS, _BLOCK = range(22, 26)
# The matrices, the parts that the tiles are cut into, room for a flag, and the count of rows of planes.
_MATRICES, _PARTS, _HAS_FAILED, _ROWS = range(26, 30)
# What `tiles_for` gives, and then a line for each row and each column.
_KERNELS, _LINES = 30, 30 + products.TILE_WORDS
# A line has the sum of inputs, that of the outputs' gradients, the number of its signs among the different
# ones, and whether an earlier line has the same.
_INPUTS, _GRADIENTS, _GROUP, _ADDS, _LINE_WORDS = 0, 3, 6, 7, 8
# What the routines that go through a block are told.
_LIST, _COUNT, _PLANES, _PLANE_STEP, _TILE_STEP, _PANEL_STEP, _SPARE = range(7)
# Planes and rows that lie a power of two apart would fall into one set of the cache.
_SKEW = 64


def _list_tiles(given: Words, tiles: Words, first: Value, count: Value) -> None:
    """The image, the row and the column of each tile."""
    down, across = given[_TILES_DOWN], given[_TILES_ACROSS]
    with first.function.loop(count) as index:
        line = (first + index) // across
        tiles[index * 3], tiles[index * 3 + 1] = line // down, line % down
        tiles[index * 3 + 2] = (first + index) % across


def _pixels(images: Words, tile: Words, row: Number, columns: set[int], spare: Value) -> dict[int, Value]:
    """The addresses of some pixels in a tile's row. Those outside the image are `spare`."""
    down, across = images.beyond(_DOWN), images.beyond(_ACROSS)
    y, x = tile[1] * down[_STEP] - down[_MARGIN] + row, tile[2] * across[_STEP] - across[_MARGIN]
    pitch, width = across[_STRIDE], y.is_index_into(down[_SIZE]).where(across[_SIZE], 0)
    first = images[_ADDRESS] + tile[0] * images[_IMAGE_STRIDE] + y * down[_STRIDE] + x * pitch
    return {
        step: (x + step).is_index_into(width).where(first + step * pitch, spare) for step in sorted(columns)
    }


def _signed_sum(signs: Sequence[int], terms: Sequence[Value]) -> Value:
    added, taken = ([term for sign, term in zip(signs, terms) if sign == wanted] for wanted in (1, -1))
    return functools.reduce(operator.sub, taken, functools.reduce(operator.add, added))


def _spread(f: Function, kind: Kind, sums: tuple[Sum, ...]) -> None:
    """For each tile, one sum of two rows, and of that a plane for each of `sums`."""
    images, orders, (first, sign, second) = *map(Words, f.parameters[:2]), Words(f.parameters[2]).first(3)
    lanes, panel = f.target.vector_bytes // kind.size, products.panel_width(f.target, kind) * kind.size
    factor, size = sign.to(kind).splat(lanes), images[_DEPTH] * kind.size
    plane_step, panel_step = orders[_PLANE_STEP], orders[_PANEL_STEP]
    columns = {place for x, _, y in sums for place in (x, y)}
    with f.loop(orders[_COUNT]) as index:
        tile, start = Words(orders[_LIST]).beyond(index * 3), orders[_PLANES] + index * orders[_TILE_STEP]
        upper, lower = (_pixels(images, tile, row, columns, orders[_SPARE]) for row in (first, second))
        with f.loop(size, step=f.target.vector_bytes) as at:
            terms = {
                x: f.load(lower[x] + at, kind, lanes).times_plus(factor, f.load(upper[x] + at, kind, lanes))
                for x in upper
            }
            into = start + (at >> panel.bit_length() - 1) * panel_step + (at & panel - 1)
            for x, other, y in sums:
                f.store(into, _signed_sum((1, other), (terms[x], terms[y])))
                into = f.opaque(into + plane_step)


def _collect(f: Function, kind: Kind, down: tuple[Signs, ...], across: tuple[Signs, ...]) -> None:
    """Each tile's outputs, from a plane for each pair of signs. It returns whether any is not finite."""
    images, orders = Words(f.parameters[0]), Words(f.parameters[1])
    lanes, plane_step = f.target.vector_bytes // kind.size, orders[_PLANE_STEP]
    zero, columns = f.variable(f.number(0, kind, lanes)), set(range(len(across[0])))
    with f.loop(orders[_COUNT]) as index:
        tile, start = Words(orders[_LIST]).beyond(index * 3), orders[_PLANES] + index * orders[_TILE_STEP]
        pixels = [_pixels(images, tile, row, columns, orders[_SPARE]) for row in range(len(down[0]))]
        with f.loop(images[_DEPTH] * kind.size, step=f.target.vector_bytes) as at:
            place, rows, outputs = start + at, [], []
            for _ in down:
                terms = [f.load(place + plane * plane_step, kind, lanes) for plane in range(len(across))]
                rows.append([_signed_sum(signs, terms) for signs in zip(*across)])
                place = f.opaque(place + len(across) * plane_step)
            for signs, addresses in zip(zip(*down), pixels):
                for address, column in zip(addresses.values(), zip(*rows)):
                    outputs.append(_signed_sum(signs, column))
                    f.store(address + at, outputs[-1])
            zero.set(functools.reduce(operator.add, outputs).times_plus(0, zero.get()))
    f.leave(zero.get().differs(0).anywhere().where(1, 0))


def _rooms(given: Words, *sizes: Value) -> tuple[Value, list[Value]]:
    """A block to free, and the addresses of its parts."""
    f, sizes = sizes[0].function, tuple((size + _SKEW - 1) & -_SKEW for size in sizes)
    block = f.call(c_function("malloc"), sum(sizes, f.number(_SKEW)))
    with f.when(block.equals(0)):
        given[_HAS_FAILED] = 1
        f.leave()
    start = (block + _SKEW - 1) & -_SKEW
    return block, [sum(sizes[:index], start) for index in range(len(sizes))]


def _orders(first: Value, *others: Number) -> Value:
    words = Words(first.function.scratch(7 * WORD))
    for index, value in enumerate((first, *others)):
        words[index] = value
    return words.address


def _line(given: Words, number: Value) -> Words:
    return given.beyond(number * _LINE_WORDS + _LINES)


def _convolve_some(
    f: Function, kind: Kind, sums: tuple[Sum, ...], down: tuple[Signs, ...], across: tuple[Signs, ...]
) -> None:
    """The bounds count pairs of tiles."""
    given, width = Words(f.parameters[2]), products.panel_width(f.target, kind)
    inner, outer, most = given.beyond(_INNER), given.beyond(_OUTER), given[_BLOCK]
    depth, columns = inner[_DEPTH], outer[_DEPTH]
    in_pitch, out_pitch = depth * kind.size, columns * kind.size
    in_plane, out_plane = most * in_pitch + _SKEW, most * out_pitch + _SKEW
    matrix = columns.divide_up(width) * width * in_pitch
    block, (tiles, zeros, unused, planes, results) = _rooms(
        given, most * 3 * WORD, in_pitch, out_pitch, len(sums) * in_plane, len(down) * len(across) * out_plane
    )
    f.clear(zeros, in_pitch)
    begin, end = f.parameters[0] * 2, (f.parameters[1] * 2).smaller(given[_TILES])
    # Blocks are about equal, and multiples of the six rows that a product takes at once.
    step = (end - begin).divide_up((end - begin).divide_up(most) * 6) * 6
    with f.loop(end, begin, step) as first:
        count = (end - first).smaller(step)
        _list_tiles(given, Words(tiles), first, count)
        with f.loop(given[_ROWS]) as row:
            orders, y = (
                _orders(tiles, count, planes, in_plane, in_pitch, width * kind.size, zeros),
                _line(given, row),
            )
            f.call(routine(_spread, kind, sums), inner.address, orders, y.beyond(_INPUTS).address)
            with f.loop(len(sums)) as column:
                x = _line(given, given[_ROWS] + column)
                products.multiply_here(
                    kind,
                    given.beyond(_KERNELS),
                    (count, depth, columns),
                    (planes + column * in_plane, in_pitch, kind.size),
                    given[_MATRICES] + (row * len(sums) + column) * matrix,
                    results + (y[_GROUP] * len(across) + x[_GROUP]) * out_plane,
                    adds=y[_ADDS] | x[_ADDS],
                )
        orders = _orders(tiles, count, results, out_plane, out_pitch, 0, unused)
        with f.when(f.call(routine(_collect, kind, down, across), outer.address, orders).differs(0)):
            given[_HAS_FAILED] = 1
    f.call(c_function("free"), block)


def convolve(
    f: Function, kind: Kind, sums: tuple[Sum, ...], down: tuple[Signs, ...], across: tuple[Signs, ...]
) -> None:
    """From the inner tensor and matrices in panels to the outer one. Anything not finite is a miss."""
    given = operands(f)[1]
    f.leave_if(given[_TILES] <= 0)
    worker = routine(_convolve_some, kind, sums, down, across)
    in_parallel(f, worker, given[_TILES].divide_up(2), 12, given.address)
    f.leave(given[_HAS_FAILED].equals(0).where(0, MISS))


def _correlate_some(f: Function, kind: Kind, sums: tuple[Sum, ...], gradients: tuple[Sum, ...]) -> None:
    """The bounds count rows of planes, for one part of the tiles after another."""
    given, width = Words(f.parameters[2]), products.panel_width(f.target, kind)
    inner, outer, most, rows = given.beyond(_INNER), given.beyond(_OUTER), given[_BLOCK], given[_ROWS]
    depth, columns, panel = inner[_DEPTH], outer[_DEPTH], width * kind.size
    pitch, spare, matrix = (
        depth * kind.size + _SKEW,
        depth.larger(columns) * kind.size,
        depth * columns * kind.size,
    )
    in_plane, out_plane = most * pitch + _SKEW, most * columns.divide_up(width) * panel + _SKEW
    block, (tiles, zeros, planes, grads) = _rooms(
        given, most * 3 * WORD, spare, len(sums) * in_plane, len(gradients) * out_plane
    )
    f.clear(zeros, spare)
    begin, end, share = f.parameters[0], f.parameters[1], given[_TILES].divide_up(given[_PARTS])
    f.clear(given[_MATRICES] + begin * len(sums) * matrix, (end - begin) * len(sums) * matrix)
    with f.loop(end.divide_up(rows), begin // rows) as part:
        last = (share * (part + 1)).smaller(given[_TILES])
        with f.loop(last, share * part, most) as first:
            count = (last - first).smaller(most)
            _list_tiles(given, Words(tiles), first, count)
            with f.loop((end - part * rows).smaller(rows), (begin - part * rows).larger(0)) as row:
                orders, y = _orders(tiles, count, planes, in_plane, pitch, panel, zeros), _line(given, row)
                f.call(routine(_spread, kind, sums), inner.address, orders, y.beyond(_INPUTS).address)
                orders = _orders(tiles, count, grads, out_plane, panel, count * panel, zeros)
                f.call(routine(_spread, kind, gradients), outer.address, orders, y.beyond(_GRADIENTS).address)
                with f.loop(len(sums)) as column:
                    products.multiply_here(
                        kind,
                        given.beyond(_KERNELS),
                        (depth, count, columns),
                        (planes + column * in_plane, kind.size, pitch),
                        grads + _line(given, rows + column)[_GROUP] * out_plane,
                        given[_MATRICES] + ((part * rows + row) * len(sums) + column) * matrix,
                        adds=1,
                    )
    f.call(c_function("free"), block)


def correlate(f: Function, kind: Kind, sums: tuple[Sum, ...], gradients: tuple[Sum, ...]) -> None:
    """The gradients of the matrices, for each part of the tiles."""
    given = operands(f)[1]
    in_parallel(
        f, routine(_correlate_some, kind, sums, gradients), given[_PARTS] * given[_ROWS], 1, given.address
    )
    f.leave(given[_HAS_FAILED].equals(0).where(0, MISS))

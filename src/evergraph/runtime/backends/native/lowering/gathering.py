"""Ops that choose rows by index: gathers, segment sums and sparse products."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from evergraph.ops.core import Element
from evergraph.runtime.backends.native.builder import INT64, Builder, converted
from evergraph.runtime.backends.native.llvm.function import routine
from evergraph.runtime.backends.native.llvm.kinds import KINDS
from evergraph.runtime.backends.native.lowering.registry import Lowering, lowers
from evergraph.runtime.backends.native.routines import indices as index_routines
from evergraph.runtime.backends.native.sizes import Size, hint, less, product
from evergraph.runtime.backends.native.steps import Rows, Store
from evergraph.runtime.backends.native.variables import Variable
from evergraph.runtime.backends.native.views import View, weight

_PARTS = 2


def checked_rows(b: Builder, indices: View, limit: Size, lowest: int = 0) -> Rows:
    b.require(indices.dtype.kind == "i")
    b.check_indices(flat := b.flat(indices), limit, lowest)
    return Rows(flat, limit)


def as_table(b: Builder, x: View, first: int = 0, last: int = 1) -> View:
    """With three axes: those before `first`, those up to `last`, and the rest."""
    return b.reshape(x, [product(part) for part in (x.sizes[:first], x.sizes[first:last], x.sizes[last:])])


def _taken(b: Builder, params: View, indices: View, axis: int) -> View:
    rows = b.rows_of(
        as_table(b, b.dense(params), axis, axis + 1), checked_rows(b, indices, params.sizes[axis])
    )
    return b.reshape(rows, (*params.sizes[:axis], *indices.sizes, *params.sizes[axis + 1 :]))


@lowers("Gather", "GatherV2", "ResourceGather")
def _gather(c: Lowering, params: Any, indices: Any, axis: Any = 0) -> View:
    b = c.b
    b.require(not c.attrs.get("batch_dims"))
    params = params.view() if isinstance(params, Variable) else b.view(params)
    return _taken(b, params, b.view(indices), b.axis(axis, params.rank))


def _carried_over(outer: Element, size: Element, inner: Element) -> Element:
    return outer * size + inner


def _rows_at(b: Builder, params: View, places: View, depth: int) -> View:
    """`places` count through the first `depth` axes."""
    table = as_table(b, b.dense(params), 0, depth)
    return b.reshape(
        b.rows_of(table, Rows(b.flat(places), table.sizes[1])), places.sizes + params.sizes[depth:]
    )


def places_of(b: Builder, coordinates: View, sizes: Sequence[Size]) -> View:
    """For each coordinate along the last axis, its number in a count through the first of `sizes`."""
    depth = coordinates.sizes[-1] if coordinates.rank else 0
    b.require(isinstance(depth, int) and 0 < depth <= len(sizes))
    places = b.constant(0, INT64)
    for axis, size in enumerate(sizes[: hint(depth)]):
        column = coordinates.at(coordinates.rank - 1, axis)
        checked_rows(b, column, size)
        places = b.map(
            _carried_over, places, b.number(size, INT64), b.map(converted, column, options=(INT64,))
        )
    return places


@lowers("GatherNd")
def _gather_nd(c: Lowering, params: Any, indices: Any) -> View:
    params, indices = c.b.view(params), c.b.view(indices)
    return _rows_at(c.b, params, places_of(c.b, indices, params.sizes), hint(indices.sizes[-1]))


def _mirrored(length: Element, position: Element) -> Element:
    return (position < length).where(length - 1 - position, position)


@lowers("ReverseSequence")
def _reverse_sequence(c: Lowering, x: Any, lengths: Any) -> View:
    b, axes = c.b, (c.attrs["batch_dim"], c.attrs["seq_dim"])
    x, lengths = b.view(x), b.view(lengths)
    b.require(sorted(axes) == [0, 1] and x.rank >= 2)
    batch, steps = b.same_sizes(lengths.sizes, [x.sizes[axes[0]]])[0], x.sizes[axes[1]]
    checked_rows(b, lengths, steps + 1)
    wide = b.map(converted, lengths, options=(INT64,)).with_axis(axes[1])
    places = [
        b.counting(batch).with_axis(axes[1]),
        b.map(_mirrored, wide, b.counting(steps).with_axis(axes[0])),
    ]
    return _rows_at(
        b, x, b.map(_carried_over, places[axes[0]], b.number(x.sizes[1], INT64), places[axes[1]]), 2
    )


def row_sums(b: Builder, rows: Rows, values: View) -> View:
    """The sum of the rows for each index. Both have three axes."""
    sizes = (1, rows.limit, values.sizes[2])
    # Where many rows go to each, threads add into tables of their own.
    parts = _PARTS if weight(values.sizes) > max(_PARTS * weight(sizes) * 2, 1 << 16) else 1
    totals = b.new(values.dtype, (parts, *sizes), zeros=True)
    target = totals.at(0, 0)._replace(sizes=values.sizes)
    b.store(Store(target, values, "sum"), rows=rows, parts=parts, part_stride=product(sizes))
    return b.reduce("sum", totals, [0]).at(0, 0)


@lowers("UnsortedSegmentSum")
def _segment_sum(c: Lowering, data: Any, ids: Any, count: Any) -> View:
    b = c.b
    data, ids, count = b.view(data), b.view(ids), b.natural(b.size(count))
    b.same_sizes(data.sizes[: ids.rank], ids.sizes)
    rows = checked_rows(b, ids, count, lowest=-(1 << 63))
    return b.reshape(row_sums(b, rows, as_table(b, data, 0, ids.rank)), (count, *data.sizes[ids.rank :]))


@lowers("ScatterNd")
def _scatter_nd(c: Lowering, indices: Any, updates: Any, shape: Any) -> View:
    b = c.b
    indices, updates, sizes = b.view(indices), b.view(updates), b.checked_sizes(b.sizes(shape))
    places, depth = places_of(b, indices, sizes), hint(indices.sizes[-1])
    b.require(updates.dtype != bool)
    updates = updates.broadcast(b.same_sizes(updates.sizes, places.sizes + sizes[depth:]))
    rows = Rows(b.flat(places), product(sizes[:depth]))
    return b.reshape(row_sums(b, rows, as_table(b, updates, 0, places.rank)), sizes)


@lowers("SparseTensorDenseMatMul")
def _sparse_product(c: Lowering, indices: Any, values: Any, shape: Any, dense: Any) -> View:
    b = c.b
    indices, values, sizes, dense = b.view(indices), c.floats(values, 1), b.sizes(shape), c.floats(dense, 2)
    b.same_sizes(indices.sizes, (values.sizes[0], 2))
    b.require(len(sizes) == 2)
    outer, inner = (1, 0) if c.attrs["adjoint_a"] else (0, 1)
    dense = b.dense(dense.permuted((1, 0)) if c.attrs["adjoint_b"] else dense)
    b.same_size(sizes[inner], dense.sizes[0])
    rows = b.rows_of(as_table(b, dense), checked_rows(b, indices.at(1, inner), dense.sizes[0]))
    terms = b.map(operator.mul, rows, values.with_axis(1))
    return row_sums(b, checked_rows(b, indices.at(1, outer), b.natural(sizes[outer])), terms).at(0, 0)


def unique(b: Builder, x: View, position_dtype: np.dtype) -> list[View]:
    b.require(x.rank == 1 and x.dtype.kind == "i")
    x, count = b.dense(x), x.sizes[0]
    b.require(less(count, 1 << 30))
    distinct, positions, found = b.new(x.dtype, x.sizes), b.new(position_dtype, x.sizes), b.like(count)
    find = routine(index_routines.unique, KINDS[x.dtype], KINDS[position_dtype])
    operands = x.address, count, distinct.address, positions.address, found
    b.invoke(find, *operands, work=5 * weight(x.sizes)).is_needed = True
    return [distinct.sliced(0, 0, found.value), positions]


@lowers("Unique")
def _unique(c: Lowering, x: Any) -> list[View]:
    return unique(c.b, c.b.view(x), c.dtype(1))

"""The coordinates and segments of sparse tensors, of which feature columns and `boolean_mask` are made."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

from evergraph.runtime.backends.native.builder import INT64, Builder
from evergraph.runtime.backends.native.llvm.function import routine
from evergraph.runtime.backends.native.llvm.values import Value
from evergraph.runtime.backends.native.lowering.gathering import (
    as_table,
    checked_rows,
    places_of,
    row_sums,
)
from evergraph.runtime.backends.native.lowering.registry import Lowering, lowers
from evergraph.runtime.backends.native.routines import indices as index_routines
from evergraph.runtime.backends.native.sizes import (
    Size,
    at_most,
    choose,
    equal,
    floor_quotient,
    larger,
    product,
)
from evergraph.runtime.backends.native.steps import Rows, Store
from evergraph.runtime.backends.native.views import Scalars, View, weight


def _is_set(x: Value) -> Value:
    return x.differs(0)


def _digit(place: Value, step: Value, size: Value) -> Value:
    # Lanes beyond the end may hold zeros, and dividing by one would end the process.
    return place // step.larger(1) % size.larger(1)


def _coordinates(b: Builder, places: View, sizes: Sequence[Size]) -> View:
    """The inverse of `places_of`, for places that lie within `sizes`."""
    if len(sizes) == 1:
        return places.with_axis(1)
    result = b.new(INT64, (places.sizes[0], len(sizes)))
    for axis, size in enumerate(sizes):
        divisors = (b.number(each, INT64) for each in (product(sizes[axis + 1 :]), size))
        b.assign(result.at(1, axis), b.map(_digit, places, *divisors))
    return result


def _largest(b: Builder, vector: View) -> Size:
    return b.size(b.reduce("max", vector, [0]).at(0, 0))


def _require_rising(b: Builder, vector: View, strictly: bool) -> None:
    count = larger(vector.sizes[0] - 1, 0)
    pairs = vector.sliced(0, 0, count), vector.sliced(0, 1, count)
    b.require(1 - _largest(b, b.map(operator.ge if strictly else operator.gt, *pairs)))


@lowers("Where")
def _where(c: Lowering, condition: Any) -> View:
    b = c.b
    condition = b.view(condition)
    b.require(condition.rank > 0)
    flags = b.dense(b.flat(condition if condition.dtype == bool else b.map(_is_set, condition)))
    places, found = b.new(INT64, flags.sizes), b.like(flags.sizes[0])
    operands = flags.address, flags.sizes[0], places.address, found
    b.invoke(routine(index_routines.nonzero), *operands, work=weight(flags.sizes)).is_needed = True
    return _coordinates(b, places.sliced(0, 0, found.value), condition.sizes)


@lowers("SparseReshape")
def _reshape(c: Lowering, indices: Any, old: Any, new: Any) -> list[View | Scalars]:
    b, indices = c.b, c.b.view(indices)
    # A dense shape may be larger than any tensor, and entries may lie beyond it.
    b.decline_after_miss()
    old, new = b.checked_sizes(b.sizes(old)), b.sizes(new)
    b.require(indices.rank == 2 and len(new) > 0)
    b.same_size(indices.sizes[1], len(old))
    open_sizes = [equal(size, -1) for size in new]
    b.require(at_most(sum(open_sizes), 1))
    given = b.checked_sizes(choose(is_open, 1, size) for is_open, size in zip(open_sizes, new))
    rest = floor_quotient(product(old), larger(product(given), 1))
    sizes = b.checked_sizes(choose(is_open, rest, size) for is_open, size in zip(open_sizes, given))
    b.same_size(product(sizes), product(old))
    places = places_of(b, indices.broadcast((indices.sizes[0], len(old))), old)
    return [_coordinates(b, places, sizes), Scalars.of(sizes, INT64)]


@lowers("SparseToDense")
def _to_dense(c: Lowering, indices: Any, shape: Any, values: Any, default: Any) -> View:
    b = c.b
    indices, sizes, values, default = (
        b.view(indices),
        b.checked_sizes(b.sizes(shape)),
        b.view(values),
        b.view(default),
    )
    b.require(indices.rank == 2 and indices.sizes[1] == len(sizes) and values.rank <= 1 and not default.rank)
    places = b.dense(places_of(b, indices, sizes))
    if values.rank:
        b.same_sizes(values.sizes, places.sizes)
    if c.attrs["validate_indices"]:
        _require_rising(b, places, strictly=True)
    b.assign(result := b.new(values.dtype, sizes), default)
    entries = as_table(b, values.broadcast(places.sizes))
    target = as_table(b, b.flat(result))._replace(sizes=entries.sizes)
    b.store(Store(target, entries), rows=Rows(places, result.elements))
    return result


def _per_root(x: Value, count: Value) -> Value:
    return x / count.larger(1).sqrt()


def _per_count(x: Value, count: Value) -> Value:
    return x / count.larger(1)


def _scaled(c: Lowering, table: View, segments: Rows) -> View:
    """Each segment's row, over its number of members or the root of that."""
    if "Sum" in c.node.type:
        return table
    ones = c.b.constant(1, table.dtype).broadcast((1, segments.indices.sizes[0], 1))
    return c.b.map(_per_count if "Mean" in c.node.type else _per_root, table, row_sums(c.b, segments, ones))


def _members(c: Lowering, data: Any, indices: Any, ids: Any) -> tuple[View, View, View]:
    data, indices, ids = c.floats(data), c.b.view(indices), c.b.view(ids)
    c.b.require(data.rank > 0 and ids.rank == 1)
    sizes = c.b.same_sizes(indices.sizes, ids.sizes)
    return data, indices.broadcast(sizes), ids.broadcast(sizes)


@lowers("SparseSegmentSum", "SparseSegmentMean", "SparseSegmentSqrtN")
def _segments(c: Lowering, *operands: Any) -> View:
    b, (data, indices, ids) = c.b, _members(c, *operands)
    _require_rising(b, ids, strictly=False)
    segments = checked_rows(b, ids, count := b.natural(larger(_largest(b, ids) + 1, 0)))
    rows = b.rows_of(as_table(b, b.dense(data)), checked_rows(b, indices, data.sizes[0]))
    return b.reshape(_scaled(c, row_sums(b, segments, rows), segments), (count, *data.sizes[1:]))


@lowers("SparseSegmentMeanGrad", "SparseSegmentSqrtNGrad")
def _segments_gradient(c: Lowering, grad: Any, indices: Any, ids: Any, count: Any) -> View:
    b, (grad, indices, ids) = c.b, _members(c, grad, indices, ids)
    segments, count = checked_rows(b, ids, grad.sizes[0]), b.natural(b.size(count))
    shares = b.rows_of(b.dense(_scaled(c, as_table(b, grad), segments)), segments)
    return b.reshape(row_sums(b, checked_rows(b, indices, count), shares), (count, *grad.sizes[1:]))

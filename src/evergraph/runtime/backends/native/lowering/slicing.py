"""Slices and splits, which become views."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from evergraph.ops.array.slice_keys import MASKS, index_items
from evergraph.runtime.backends.native.builder import Builder, Declined
from evergraph.runtime.backends.native.lowering.matmul import matrix_product
from evergraph.runtime.backends.native.lowering.registry import Lowering, lowers
from evergraph.runtime.backends.native.sizes import Size, at_most, floor_quotient, larger, less, smaller
from evergraph.runtime.backends.native.views import View


def _from_start(index: Size, size: Size) -> Size:
    return index + less(index, 0) * size


def _range(x: View, axis: int, item: slice) -> View:
    size, step = x.sizes[axis], item.step
    # Going backwards, a bound may be just before the first element.
    low, high = (0, size) if step > 0 else (-1, size - 1)
    start, stop = (
        default if bound is None else smaller(larger(_from_start(bound, size), low), high)
        for bound, default in zip((item.start, item.stop), (low, high) if step > 0 else (high, low))
    )
    span = larger(stop - start if step > 0 else start - stop, 0)
    return x.sliced(axis, start, floor_quotient(span + abs(step) - 1, abs(step)), step)


def _strided(c: Lowering, x: View, begin: Any, end: Any, strides: Any) -> View:
    b, steps = c.b, c.b.fixed(strides)
    b.require(steps.ndim == 1)
    try:
        items = index_items(b.sizes(begin), b.sizes(end), steps.tolist(), *(c.attrs[mask] for mask in MASKS))
    except ValueError:
        raise Declined from None
    skipped = x.rank - sum(item is not None and item is not ... for item in items)
    b.require(skipped >= 0)
    axis = 0
    for item in items:
        if item is ...:
            axis += skipped
        elif item is None or isinstance(item, slice):
            x = x.with_axis(axis) if item is None else _range(x, axis, item)
            axis += 1
        else:
            index = _from_start(item, x.sizes[axis])
            b.require(at_most(0, index) * less(index, x.sizes[axis]))
            x = x.at(axis, index)
    return x


@lowers("StridedSlice")
def _strided_slice(c: Lowering, x: Any, *bounds: Any) -> View:
    return _strided(c, c.b.view(x), *bounds)


@lowers("StridedSliceGrad")
def _strided_slice_grad(c: Lowering, shape: Any, begin: Any, end: Any, strides: Any, grad: Any) -> View:
    b = c.b
    grad = b.view(grad)
    result = b.new(grad.dtype, b.checked_sizes(b.sizes(shape)), zeros=True)
    place = _strided(c, result, begin, end, strides)
    b.same_sizes(place.sizes, grad.sizes)
    if place.elements == result.elements and place.is_dense:
        return b.reshape(grad, result.sizes)
    b.assign(place, grad)
    c.terms[c.node.outputs[0]] = c.terms_of(
        4, grad.broadcast(place.sizes), place._replace(buffer=c.whole(()).buffer)
    )
    return result


@lowers("Slice")
def _slice(c: Lowering, x: Any, begin: Any, size: Any) -> View:
    b = c.b
    x, starts, counts = b.view(x), b.sizes(begin), b.sizes(size)
    b.require(len(starts) == len(counts) == x.rank)
    (term, *others), sizes, parts = c.terms_of(0, x), x.sizes, []
    for axis, (start, count) in enumerate(zip(starts, counts)):
        left = x.sizes[axis] - b.natural(start)
        count = b.natural(left if count == -1 else count)
        b.require(at_most(count, left))
        x = x.sliced(axis, start, count)
        parts.append((axis, start, count))
    if term.factors and not others and term.place == c.whole(sizes):
        # As in a cell's gradient where only the state needs one, the rest of a product is never read.
        rows, columns = (factor.sliced(*part) for factor, part in zip(term.factors, parts))
        return matrix_product(b, rows, columns)
    return x


def _parts(b: Builder, x: View, axis: int, counts: Sequence[Size]) -> list[View]:
    start: Size = 0
    parts = []
    for count in counts:
        parts.append(x.sliced(axis, start, b.natural(count)))
        start += count
    b.same_size(start, x.sizes[axis])
    return parts


@lowers("Split")
def _split(c: Lowering, axis: Any, x: Any) -> list[View]:
    x, count = c.b.view(x), c.attrs["num_split"]
    along = c.b.axis(axis, x.rank)
    return _parts(c.b, x, along, [floor_quotient(x.sizes[along], count)] * count)


@lowers("SplitV")
def _split_by_sizes(c: Lowering, x: Any, sizes: Any, axis: Any) -> list[View]:
    x, counts = c.b.view(x), c.b.sizes(sizes)
    along = c.b.axis(axis, x.rank)
    c.b.require(len(counts) == c.attrs["num_split"] and counts.count(-1) <= 1)
    rest = x.sizes[along] - sum(counts) - 1
    return _parts(c.b, x, along, [rest if count == -1 else count for count in counts])


@lowers("Unpack")
def _unpack(c: Lowering, x: Any) -> list[View]:
    x = c.b.view(x)
    axis = c.b.axis(c.attrs["axis"], x.rank)
    c.b.same_size(x.sizes[axis], c.attrs["num"])
    return [x.at(axis, index) for index in range(c.attrs["num"])]

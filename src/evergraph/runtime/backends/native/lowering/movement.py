"""Ops that show the same elements in another shape, and so become views."""

from __future__ import annotations

from typing import Any

from evergraph.ops.core import Element
from evergraph.runtime.backends.native.builder import INT64, Declined, converted
from evergraph.runtime.backends.native.lowering.registry import Lowering, lowers
from evergraph.runtime.backends.native.sizes import Size, floor_quotient, less, product
from evergraph.runtime.backends.native.views import View


@lowers("Snapshot")
def _snapshot(c: Lowering, x: Any) -> View:
    # A view of a variable is copied if a write comes before its last use.
    return c.b.view(x)


@lowers("Reshape")
def _reshape(c: Lowering, x: Any, shape: Any) -> View:
    b = c.b
    x, sizes = b.view(x), b.sizes(shape)
    if tuple(sizes) == x.sizes:
        return x
    b.require(sizes.count(-1) <= 1)
    known = product(b.checked_sizes(size for size in sizes if size != -1))
    if -1 in sizes:
        b.require(less(0, known))
        sizes[sizes.index(-1)] = floor_quotient(x.elements, known)
    b.same_size(product(sizes), x.elements)
    return b.reshape(x, sizes)


@lowers("ExpandDims")
def _expand_dims(c: Lowering, x: Any, axis: Any) -> View:
    x = c.b.view(x)
    return x.with_axis(c.b.axis(axis, x.rank + 1))


@lowers("Squeeze")
def _squeeze(c: Lowering, x: Any) -> View:
    b = c.b
    x = b.view(x)
    axes = {b.axis(axis, x.rank) for axis in c.attrs["squeeze_dims"]}
    for axis, size in enumerate(x.sizes):
        if axis in axes:
            b.same_size(size, 1)
        elif not c.attrs["squeeze_dims"] and size == 1:
            axes.add(axis)
        elif not c.attrs["squeeze_dims"] and not isinstance(size, int):
            b.require(less(1, size))
    return x.permuted([axis for axis in range(x.rank) if axis not in axes])


@lowers("Transpose")
def _transpose(c: Lowering, x: Any, order: Any) -> View:
    x, order = c.b.view(x), c.b.fixed(order)
    c.b.require(order.ndim == 1 and sorted(order.tolist()) == list(range(x.rank)))
    return x.permuted(order.tolist())


@lowers("ReverseV2")
def _reverse(c: Lowering, x: Any, axes: Any) -> View:
    x, axes = c.b.view(x), c.b.fixed(axes)
    listed = [c.b.axis(int(axis), x.rank) for axis in axes.flat]
    c.b.require(axes.ndim == 1 and len(set(listed)) == len(listed))
    for axis in listed:
        x = x.flipped(axis)
    return x


@lowers("BroadcastTo")
def _broadcast_to(c: Lowering, x: Any, shape: Any) -> View:
    b = c.b
    x, sizes = b.view(x), list(b.checked_sizes(b.sizes(shape)))
    b.require(x.rank <= len(sizes))
    for axis, size in enumerate(x.sizes, len(sizes) - x.rank):
        sizes[axis] = sizes[axis] if size == 1 else b.same_size(size, sizes[axis])
    return x.broadcast(sizes)


@lowers("Tile")
def _tile(c: Lowering, x: Any, multiples: Any) -> View:
    b = c.b
    x, counts = b.view(x), b.checked_sizes(b.sizes(multiples))
    b.require(len(counts) == x.rank)
    b.checked_sizes([*(count for count in counts if count != 1), x.elements])
    sizes = [count * size for count, size in zip(counts, x.sizes)]
    for axis in reversed(range(x.rank)):
        x = x if counts[axis] == 1 else x.with_axis(axis, counts[axis])
    return b.reshape(x, sizes)


@lowers("Fill")
def _fill(c: Lowering, shape: Any, value: Any) -> View:
    value = c.b.view(value)
    c.b.require(value.rank == 0)
    return value.broadcast(c.b.checked_sizes(c.b.sizes(shape)))


@lowers("ZerosLike", "OnesLike")
def _filled_like(c: Lowering, x: Any) -> View:
    if not hasattr(x, "sizes"):
        raise Declined
    return c.b.constant(c.node.type == "OnesLike", c.dtype()).broadcast(x.sizes)


def _hot(index: Element, position: Element, on: Element, off: Element) -> Element:
    return index.equals(position).where(on, off)


@lowers("OneHot")
def _one_hot(c: Lowering, indices: Any, depth: Any, on: Any, off: Any) -> View:
    b = c.b
    indices, on, off = b.view(indices), b.view(on), b.view(off)
    b.require(on.rank == off.rank == 0 and -1 <= c.attrs["axis"] <= indices.rank)
    axis = c.attrs["axis"] % (indices.rank + 1)
    count: Size = b.natural(b.size(depth))
    indices = indices if indices.dtype.kind == "i" else b.map(converted, indices, options=(INT64,))
    positions = b.reshape(b.counting(count, indices.dtype), (count,) + (1,) * (indices.rank - axis))
    return b.map(_hot, indices.with_axis(axis), positions, on, off)

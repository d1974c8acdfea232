"""Joining and padding: each piece is computed straight into its place."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from evergraph.runtime.backends.native.builder import Builder
from evergraph.runtime.backends.native.lowering.registry import Lowering, lowers
from evergraph.runtime.backends.native.sizes import Size, at_most, less
from evergraph.runtime.backends.native.views import View

Margins = Sequence[tuple[Size, Size]]


def concatenated(b: Builder, parts: Sequence[View], axis: int) -> View:
    if len(parts) == 1:
        return parts[0]
    sizes = parts[0].at(axis, 0).sizes
    for part in parts[1:]:
        b.require(part.rank == parts[0].rank)
        sizes = b.same_sizes(sizes, part.at(axis, 0).sizes)
    result = b.new_like(parts, (*sizes[:axis], sum(part.sizes[axis] for part in parts), *sizes[axis:]))
    start: Size = 0
    for part in parts:
        b.assign(result.sliced(axis, start, part.sizes[axis]), part)
        start += part.sizes[axis]
    return result


@lowers("ConcatV2", "Concat")
def _concat(c: Lowering, *values: Any) -> View:
    *given, axis = values if c.node.type == "ConcatV2" else (*values[1:], values[0])
    parts = [c.b.view(value) for value in given]
    along = c.b.axis(axis, parts[0].rank)
    result, terms = concatenated(c.b, parts, along), []
    start: Size = 0
    for position, part in enumerate(parts, c.node.type == "Concat"):
        place = c.whole(result.sizes).sliced(along, start, part.sizes[along])
        terms += c.terms_of(position, part.broadcast(place.sizes), place)
        start += part.sizes[along]
    # The gradient of a split weight is worth taking apart again.
    if any(term.factors for term in terms):
        c.terms[c.node.outputs[0]] = terms
    return result


@lowers("Pack")
def _pack(c: Lowering, *values: Any) -> View:
    parts = [c.b.view(value) for value in values]
    axis = c.b.axis(c.attrs["axis"], parts[0].rank + 1)
    c.b.require(len({part.rank for part in parts}) == 1)
    return concatenated(c.b, [part.with_axis(axis) for part in parts], axis)


def _framed(b: Builder, x: View, margins: Margins) -> tuple[View, list[tuple[int, View]]]:
    """A larger tensor around `x`, and for each padded axis a part whose margins are still to be filled.

    Each part is whole along its axis and those that come before it in the list.
    """
    inside = whole = b.new_like([x], [size + sum(pair) for size, pair in zip(x.sizes, margins)])
    parts = []
    for axis, pair in enumerate(margins):
        if pair != (0, 0):
            parts.append((axis, inside))
            inside = inside.sliced(axis, pair[0], x.sizes[axis])
    b.assign(inside, x)
    return whole, parts[::-1]


def padded(b: Builder, x: View, margins: Margins, value: View) -> View:
    if all(pair == (0, 0) for pair in margins):
        return x
    whole, parts = _framed(b, x, margins)
    for axis, part in parts:
        for start, count in zip((0, margins[axis][0] + x.sizes[axis]), margins[axis]):
            if count != 0:
                b.assign(part.sliced(axis, start, count), value)
    return whole


def _margins(b: Builder, paddings: Any, rank: int) -> Margins:
    items = b.items(paddings)
    b.require(items.shape == (rank, 2))
    return [(b.natural(before), b.natural(after)) for before, after in items]


@lowers("Pad", "PadV2")
def _pad(c: Lowering, x: Any, paddings: Any, value: Any = None) -> View:
    b = c.b
    x = b.view(x)
    value = b.constant(0, x.dtype) if value is None else b.view(value)
    b.require(value.rank == 0)
    return padded(b, x, _margins(b, paddings, x.rank), value)


def _mirrors(c: Lowering, part: View, axis: int, pair: tuple[Size, Size]) -> list[tuple[View, View]]:
    """Each margin of an axis, with the elements that it mirrors."""
    (before, after), edge = pair, int(c.attrs["mode"] == "REFLECT")
    end = part.sizes[axis] - after
    found = []
    for count, margin, image in (before, 0, before + edge), (after, end, end - edge - after):
        if count != 0:
            c.b.require(at_most(count + edge, end - before))
            found.append((part.sliced(axis, margin, count), part.sliced(axis, image, count).flipped(axis)))
    return found


@lowers("MirrorPad")
def _mirror_pad(c: Lowering, x: Any, paddings: Any) -> View:
    x = c.b.view(x)
    margins = _margins(c.b, paddings, x.rank)
    c.b.require(less(0, x.elements))
    whole, parts = _framed(c.b, x, margins)
    for axis, part in parts:
        for margin, image in _mirrors(c, part, axis, margins[axis]):
            c.b.assign(margin, image)
    return whole


@lowers("MirrorPadGrad")
def _mirror_pad_grad(c: Lowering, grad: Any, paddings: Any) -> View:
    total = c.b.changeable(c.b.view(grad))
    for axis, pair in enumerate(_margins(c.b, paddings, total.rank)):
        for margin, image in _mirrors(c, total, axis, pair):
            c.b.assign(image, margin, "sum")
        total = total.sliced(axis, pair[0], total.sizes[axis] - sum(pair))
    return total

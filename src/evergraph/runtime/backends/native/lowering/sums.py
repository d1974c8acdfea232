"""Sums that take over the making of their terms: products add themselves in, and pieces skip their zeros."""

from __future__ import annotations

import functools
import operator
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from evergraph.runtime.backends.native.builder import Builder, Learned
from evergraph.runtime.backends.native.llvm.function import routine
from evergraph.runtime.backends.native.lowering.joining import concatenated
from evergraph.runtime.backends.native.lowering.matmul import matrix_product
from evergraph.runtime.backends.native.lowering.registry import Lowering, Term, lowers
from evergraph.runtime.backends.native.routines import memory
from evergraph.runtime.backends.native.sizes import Symbol, hint, larger, less
from evergraph.runtime.backends.native.views import View, weight

# A product of this depth runs at full speed. A shallower one waits for its result to pass through the cache.
_DEEP_ENOUGH = 256
# Copying a turn's rows pays where the total has this many elements for each of them.
_ELEMENTS_PER_ROW = 1 << 11
_MOST_TERMS = 16

Pair = tuple[View, View]


def _at(total: View, place: View) -> View:
    return place._replace(buffer=total.buffer)


def _joined(b: Builder, pairs: Sequence[Pair]) -> list[Pair]:
    """Fewer and deeper products with the same sum, as for a weight's gradient over unrolled steps."""
    deep = [pair for pair in pairs if hint(pair[1].sizes[0]) >= _DEEP_ENOUGH]
    shallow = [pair for pair in pairs if hint(pair[1].sizes[0]) < _DEEP_ENOUGH]
    rows, columns = hint(pairs[0][0].sizes[0]), hint(pairs[0][1].sizes[1])
    depth = sum(hint(right.sizes[0]) for _, right in shallow)
    if len(shallow) < 3 or depth * (rows + columns) > len(shallow) * rows * columns:
        return list(pairs)
    left = concatenated(b, [pair[0].permuted((1, 0)) for pair in shallow], 0).permuted((1, 0))
    return [*deep, (left, concatenated(b, [pair[1] for pair in shallow], 0))]


def _by_place(b: Builder, terms: Sequence[Term]) -> tuple[dict[View, View], dict[View, list[Pair]]]:
    """For each place the sum of its plain terms, and its products."""
    plain: dict[View, list[View]] = defaultdict(list)
    pairs: dict[View, list[Pair]] = defaultdict(list)
    for place, value, factors in terms:
        if factors and place.strides[-1] == 1:
            pairs[place].append(factors)
        else:
            plain[place].append(value.broadcast(place.sizes))
    add = functools.partial(b.map, operator.add)
    sums = {place: functools.reduce(add, values) for place, values in plain.items()}
    return sums, {place: _joined(b, each) for place, each in pairs.items()}


def _sum(c: Lowering, values: Sequence[View]) -> View:
    b, sizes = c.b, values[0].sizes
    for value in values[1:]:
        sizes = b.same_sizes(sizes, value.sizes)
    terms = [
        term for position, value in enumerate(values) for term in c.terms_of(position, value.broadcast(sizes))
    ]
    # A long chain of sums would be lowered again at each link.
    c.terms[c.node.outputs[0]], whole = terms if len(terms) <= _MOST_TERMS else [], c.whole(sizes)
    plain, pairs = _by_place(b, terms)
    if list(plain) == [whole] and not pairs:
        return plain[whole]
    if whole in plain:
        total = b.changeable(plain.pop(whole))
    elif whole in pairs:
        total = matrix_product(b, *pairs[whole].pop())
    else:
        total = b.new(values[0].dtype, sizes, zeros=True)
    for place, value in plain.items():
        b.assign(_at(total, place), value, "sum")
    for place, each in pairs.items():
        for left, right in each:
            matrix_product(b, left, right, onto=_at(total, place))
    return total


@lowers("AddN", "AccumulateNV2")
def _add_n(c: Lowering, *values: Any) -> View:
    return _sum(c, [c.b.view(value) for value in values])


class Total:
    """A loop variable that is only added to, as a gradient's is. It has one buffer for the whole loop."""

    def __init__(self, b: Builder, first: View, lesson: object) -> None:
        self._b, self._lesson, self.depth = b, lesson, b.depth + 1
        self._view = b.changeable(first)
        self._endings: list[Callable[[], None]] = []

    def leave_to_kernels(self) -> None:
        raise Learned(self._lesson)

    def _in_batches(self, target: View, left: View, right: View) -> None:
        """Collect the turns' rows, so that a large total passes through the cache less often."""
        b, depth = self._b, right.sizes[0]
        room, filled = larger(depth * 2, _DEEP_ENOUGH), Symbol(self.depth, _DEEP_ENOUGH, is_size=True)
        with b.outside_loop():
            lefts, rights = (b.new(target.dtype, (room, size)) for size in target.sizes)
            b.invoke(routine(memory.move), 0, filled, 0)

        def multiply_if(condition: Any) -> None:
            with b.under((*b.regions[-1].conditions, condition)):
                parts = (each.sliced(0, 0, filled.value) for each in (lefts, rights))
                matrix_product(b, next(parts).permuted((1, 0)), next(parts), onto=target, is_changing=True)

        multiply_if(is_full := less(room, filled.value + depth))
        start = filled.value * (1 - is_full)
        b.assign(lefts.sliced(0, start, depth), left.permuted((1, 0)))
        b.assign(rights.sliced(0, start, depth), right)
        b.invoke(routine(memory.move), 0, filled, start + depth)
        self._endings.append(lambda: multiply_if(less(0, filled.value)))

    def add(self, c: Lowering, value: View) -> None:
        b, total = self._b, self._view
        b.require(value.rank == total.rank)
        for size, own in zip(value.sizes, total.sizes):
            b.same_size(size, own, self._lesson)
        plain, pairs = _by_place(b, c.terms_of(1, value.broadcast(total.sizes)))
        for place, term in plain.items():
            b.assign(_at(total, place), term, "sum")
        for place, each in pairs.items():
            for left, right in each:
                rows = hint(right.sizes[0])
                is_shallow = rows * 4 <= _DEEP_ENOUGH and weight(total.sizes) > rows * _ELEMENTS_PER_ROW
                if is_shallow and not b.is_made_here(
                    (right.sizes[0], *place.sizes, *place.strides, place.offset)
                ):
                    self._in_batches(_at(total, place), left, right)
                else:
                    matrix_product(b, left, right, onto=_at(total, place))

    def result(self) -> View:
        """After the loop."""
        for end in self._endings:
            end()
        return self._view


@lowers("Add", "AddV2")
def _add(c: Lowering, x: Any, y: Any) -> Any:
    if isinstance(x, Total):
        x.add(c, c.b.view(y))
        return x
    # A product adds itself onto a term that is in memory already.
    values = [c.b.view(x), c.b.view(y)]
    c.b.require(
        values[0].sizes == values[1].sizes and all(v.is_dense and not v.buffer.formula for v in values)
    )
    c.b.require(not any(value.buffer.variable or value.buffer.depth < c.b.depth for value in values))
    return _sum(c, values)

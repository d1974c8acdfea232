"""The table of lowerings, and what each of them is given."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar

import numpy as np

from evergraph.ops.core import DEFINITIONS
from evergraph.ops.core.context import Store
from evergraph.runtime.backends.native.builder import Builder, Declined
from evergraph.runtime.backends.native.calls import native_dtype
from evergraph.runtime.backends.native.variables import Variables
from evergraph.runtime.backends.native.views import Buffer, Sizes, View
from evergraph.runtime.program import Node, Slot

F = TypeVar("F", bound=Callable[..., Any])
# For each slot, the op of each read, or None for a fetch.
Reads = defaultdict[Slot, list[Node | None]]
# Stands for every op whose definition has a formula.
ANY_FORMULA = ""
_LOWERINGS: dict[str, list[tuple[bool, Callable[..., Any]]]] = defaultdict(list)


class Term(NamedTuple):
    """A tensor may be known as a sum of these: zeros with `value` at `place`, a view of the whole."""

    place: View
    value: View
    # The two matrices whose product the value is.
    factors: tuple[View, View] | None = None


class Lowering:
    """A lowering takes this and the op's inputs, and gives its output or a list of them.

    It raises `Declined` for what it does not handle, and for what would fail.
    """

    node: Node

    def __init__(self, b: Builder, variables: Variables, store: Store, reads: Reads) -> None:
        self.b, self.variables, self.store, self.reads = b, variables, store, reads
        self.terms: dict[Slot, list[Term]] = {}
        self._anywhere = Buffer(np.dtype(bool), 0)

    def whole(self, sizes: Sizes) -> View:
        """The place of all of a tensor."""
        return View.dense(self._anywhere, sizes)

    def terms_of(self, position: int, value: View, place: View | None = None) -> list[Term]:
        """An input as terms within `place`, or the whole. It is taken apart if nothing else reads it."""
        slot, fresh = self.node.inputs[position], self.variables.fresh
        place, terms = place or self.whole(value.sizes), []
        # What was computed before a loop or a write must not be computed again here.
        for inner, part, factors in self.terms.get(slot, ()) if len(self.reads[slot]) == 1 else ():
            is_whole = inner.is_dense and inner.offset == 0 and inner.sizes == place.sizes
            if (moved := place if is_whole else inner.through(place)) is None or value.depth < self.b.depth:
                return [Term(place, value)]
            terms.append(Term(moved, fresh(part), factors and (fresh(factors[0]), fresh(factors[1]))))
        return terms or [Term(place, value)]

    @property
    def attrs(self) -> dict[str, Any]:
        return self.node.attrs

    def dtype(self, index: int = 0) -> np.dtype:
        """Of an output."""
        if (dtype := native_dtype(self.node.outputs[index].dtype)) is None:
            raise Declined
        return dtype

    def floats(self, value: Any, rank: int | None = None) -> View:
        view = self.b.view(value)
        self.b.require(view.dtype.kind == "f" and rank in (None, view.rank))
        return view


def lowers(*op_types: str, first: bool = False) -> Callable[[F], F]:
    """With `first`, it is tried before the op's other lowering."""

    def register(lower: F) -> F:
        for op_type in op_types:
            _LOWERINGS[op_type].append((first, lower))
            _LOWERINGS[op_type].sort(key=lambda entry: not entry[0])
        return lower

    return register


def lowerings_of(node: Node) -> Iterator[Callable[..., Any]]:
    if node.kernel is None:
        yield from (lower for _, lower in _LOWERINGS.get(node.type, ()))
        if DEFINITIONS[node.type].formula:
            yield from (lower for _, lower in _LOWERINGS[ANY_FORMULA])

"""Formulas to look for in a program, written with Python's operators.

A pattern object stands for one slot wherever it occurs, so `x * x` is a square and `x * y` any product.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence

from evergraph.runtime.program import Node, Slot

Match = dict["Pattern", Slot]

_COMMUTATIVE = {"Add", "AddV2", "Mul", "Maximum", "SquaredDifference"}
_ON_NUMBERS: dict[str, Callable[..., float]] = {"Sqrt": math.sqrt, "RealDiv": lambda x, y: x / y}


def number(slot: Slot) -> float | None:
    """The value of a constant with one element, also if it is spelled as `tf.sqrt(2.0)`."""
    if (value := slot.constant) is not None:
        return value.item() if value.size == 1 and value.ndim <= 1 and value.dtype.kind in "if" else None
    if slot.node.type not in _ON_NUMBERS or any(each.dims != () for each in slot.node.inputs):
        return None
    operands = [number(each) if each.node.type in ("Const", "Sqrt") else None for each in slot.node.inputs]
    is_safe = all(operand is not None and operand > 0 for operand in operands)
    return _ON_NUMBERS[slot.node.type](*operands) if is_safe else None


class Pattern:
    """Any slot for which `where` holds."""

    def __init__(self, where: Callable[[Slot], object] | None = None) -> None:
        self._where = where

    def find(self, slot: Slot) -> Match | None:
        return next(self.matches(slot, {}), None)

    def matches(self, slot: Slot, match: Match) -> Iterator[Match]:
        """Each way to extend `match` so that this pattern is `slot`."""
        if self in match:
            if match[self] is slot:
                yield match
        elif self._fits(slot) and (self._where is None or self._where(slot)):
            yield from self._parts(slot, match | {self: slot})

    def _fits(self, slot: Slot) -> bool:
        return True

    def _parts(self, slot: Slot, match: Match) -> Iterator[Match]:
        yield match

    def __add__(self, other: Pattern | float) -> Pattern:
        return Op("Add AddV2", self, other)

    def __mul__(self, other: Pattern | float) -> Pattern:
        return Op("Mul", self, other)

    __radd__, __rmul__ = __add__, __mul__

    def __sub__(self, other: Pattern | float) -> Pattern:
        return Op("Sub", self, other)

    def __rsub__(self, other: float) -> Pattern:
        return Op("Sub", other, self)

    def __truediv__(self, other: Pattern | float) -> Pattern:
        return Op("RealDiv", self, other)

    def __or__(self, other: Pattern) -> Pattern:
        return Either(self, other)


def scalar(value: float | None = None) -> Pattern:
    """A constant of rank 0: any, or `value` as nearly as programs write it."""

    def fits(slot: Slot) -> bool:
        found = number(slot) if slot.dims == () else None
        return found is not None and (value is None or math.isclose(found, value, rel_tol=2e-7))

    return Pattern(fits)


def _all(patterns: Sequence[Pattern], slots: Sequence[Slot], match: Match) -> Iterator[Match]:
    if not patterns:
        yield match
        return
    for extended in patterns[0].matches(slots[0], match):
        yield from _all(patterns[1:], slots[1:], extended)


class Op(Pattern):
    """An output of a node that has one of `types`, these operands and these attributes."""

    def __init__(
        self,
        types: str,
        *operands: Pattern | float,
        where: Callable[[Slot], object] | None = None,
        **attrs: object,
    ) -> None:
        super().__init__(where)
        self._types, self._attrs = types.split(), attrs
        self._operands = [each if isinstance(each, Pattern) else scalar(each) for each in operands]

    def _fits(self, slot: Slot) -> bool:
        node = slot.node
        if node.type not in self._types or len(node.inputs) != len(self._operands):
            return False
        return all(node.attrs.get(name, value) == value for name, value in self._attrs.items())

    def _parts(self, slot: Slot, match: Match) -> Iterator[Match]:
        yield from _all(self._operands, slot.node.inputs, match)
        if slot.node.type in _COMMUTATIVE:
            yield from _all(self._operands, slot.node.inputs[::-1], match)


class Either(Pattern):
    def __init__(self, *choices: Pattern) -> None:
        super().__init__()
        self._choices = choices

    def _parts(self, slot: Slot, match: Match) -> Iterator[Match]:
        for choice in self._choices:
            yield from choice.matches(slot, match)


def nodes_of(match: Match) -> list[Node]:
    """The nodes that a match spells out, without those behind its open operands."""
    return list(dict.fromkeys(slot.node for pattern, slot in match.items() if isinstance(pattern, Op)))

"""An array as one subscript, comparison or product of old code sees it."""

from __future__ import annotations

from typing import Any

import numpy as np

from evergraph.legacy.shims.array_calls import truncated
from evergraph.legacy.shims.reporting import removed

_MOST_AXES = 32


def _integer(index: Any) -> Any:
    if isinstance(index, float | np.floating):
        removed("Indexing with a float", "int(index)")
        return int(index)
    return slice(*map(_integer, (index.start, index.stop, index.step))) if type(index) is slice else index


def _is_for_an_axis(item: object) -> bool:
    return item is None or item is ... or isinstance(item, slice | list | tuple | range | np.ndarray)


def _todays(index: Any) -> Any:
    if type(index) is list and len(index) < _MOST_AXES and any(map(_is_for_an_axis, index)):
        removed("A list with an index for each axis", "tuple(index)")
        index = tuple(index)
    return tuple(map(_integer, index)) if type(index) is tuple else _integer(index)


class _Empty(np.ndarray):
    def __bool__(self) -> bool:
        return bool(self.size and self.item())


class OldArray:
    def __init__(self, array: np.ndarray) -> None:
        self._array = array

    def __getitem__(self, index: object) -> object:
        return self._array[_todays(index)]

    def __setitem__(self, index: object, value: object) -> None:
        self._array[_todays(index)] = value

    def __delitem__(self, index: object) -> None:
        del self._array[index]  # type: ignore[attr-defined]

    def __mul__(self, factor: int) -> object:
        """The type grew to hold the factor."""
        try:
            return self._array * factor
        except OverflowError:
            removed("A product with an integer that the array's type cannot hold", "array.astype(int)")
            is_signed = self._array.dtype.kind == "i"
            return self._array * np.asarray(factor, np.min_scalar_type(-factor if is_signed else factor))

    __rmul__ = __mul__

    def reshape(self, *shape: object, **options: Any) -> np.ndarray:
        return self._array.reshape(*truncated(shape), **options)

    def _against_nothing(self, differs: bool) -> object:
        """Shapes that did not broadcast were simply unequal."""
        try:
            return np.equal(self._array, []).view(_Empty)
        except (ValueError, TypeError):
            return differs

    def __eq__(self, empty: object) -> Any:
        return self._against_nothing(False)

    def __ne__(self, empty: object) -> Any:
        return self._against_nothing(True)

"""The result of a NumPy function that gave a list, and now gives a tuple."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from typing import Any

from evergraph.legacy.shims.reporting import removed


def _reading(name: str) -> Callable[..., object]:
    return lambda self, *args: getattr(tuple(self._items), name)(*args)


def _changing(name: str) -> Callable[..., object]:
    def method(self: ListOrTuple, *args: object, **kwargs: object) -> object:
        self._report()
        return getattr(self._items, name)(*args, **kwargs)

    return method


class ListOrTuple(tuple[Any, ...]):
    """A tuple that can also be changed, and joined to lists.

    A real list would not do: `image[np.meshgrid(...)]` used to take it as one index for each axis, which
    today only a tuple is. NumPy reads a subclass of tuple through its methods, and so sees the changes.
    """

    def __new__(cls, items: Iterable[object] = (), report: Callable[[], None] = lambda: None) -> ListOrTuple:
        self = super().__new__(cls, items)
        vars(self).update(_items=list(tuple.__iter__(self)), _report=report)
        return self

    _items: list[object]
    _report: Callable[[], None]

    def __getitem__(self, index: Any) -> Any:
        found = self._items[index]
        return ListOrTuple(found, self._report) if isinstance(index, slice) else found

    def _like(self, other: object) -> Any:
        if isinstance(other, list):
            self._report()
            return list(self)
        return tuple(self)

    def __add__(self, other: Any) -> Any:
        joined = self._like(other) + (tuple(other) if isinstance(other, tuple) else other)
        return ListOrTuple(joined, self._report) if isinstance(other, ListOrTuple) else joined

    def __radd__(self, other: Any) -> Any:
        return other + self._like(other)

    def __reduce_ex__(self, protocol: object) -> tuple[type, tuple[list[object]]]:
        """Copies and pickles are plain tuples, which load anywhere."""
        return tuple, (self._items,)


_READERS = "__len__ __iter__ __contains__ __mul__ __rmul__ __repr__ __eq__ __ne__ count index"
_OF_LISTS = "__setitem__ __delitem__ append clear copy extend insert pop remove reverse sort"
for _names, _method in ((_READERS, _reading), (_OF_LISTS, _changing)):
    for _name in _names.split():
        setattr(ListOrTuple, _name, _method(_name))


def giving_list(current: Callable[..., Any], *args: object, **options: object) -> object:
    # NumPy 1.26 still gives a list, but no longer takes it as one index for each axis.
    if type(result := current(*args, **options)) not in (tuple, list):
        return result
    name = f"numpy.{current.__name__}"
    return ListOrTuple(result, functools.partial(removed, f"The list from {name}", f"list({name}(...))"))

"""Containers that compare their keys with `is`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, MutableMapping, MutableSet
from typing import Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")


class ObjectIdentityDictionary(MutableMapping[K, V]):
    def __init__(self) -> None:
        self._entries: dict[int, tuple[K, V]] = {}

    def __getitem__(self, key: K) -> V:
        return self._entries[id(key)][1]

    def __setitem__(self, key: K, value: V) -> None:
        self._entries[id(key)] = key, value

    def __delitem__(self, key: K) -> None:
        del self._entries[id(key)]

    def __iter__(self) -> Iterator[K]:
        return (key for key, _ in self._entries.values())

    def __len__(self) -> int:
        return len(self._entries)


class ObjectIdentitySet(MutableSet[K], Generic[K]):
    def __init__(self, *args: Iterable[K]) -> None:
        self._members: dict[int, K] = {id(each): each for items in args for each in items}

    def __contains__(self, key: object) -> bool:
        return id(key) in self._members

    def __iter__(self) -> Iterator[K]:
        return iter(list(self._members.values()))

    def __len__(self) -> int:
        return len(self._members)

    def add(self, value: K) -> None:
        self._members[id(value)] = value

    def discard(self, value: K) -> None:
        self._members.pop(id(value), None)

    def update(self, items: Iterable[K]) -> None:
        self._members.update((id(each), each) for each in items)

    def intersection(self, items: Iterable[K]) -> ObjectIdentitySet[K]:
        return ObjectIdentitySet(each for each in items if each in self)

    def difference(self, items: Iterable[K]) -> ObjectIdentitySet[K]:
        others = ObjectIdentitySet(items)
        return ObjectIdentitySet(each for each in self if each not in others)

"""The contents of lookup tables while a session runs."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from evergraph import errors
from evergraph.graph import DType
from evergraph.ops.core import Cell, require
from evergraph.ops.strings.hashing import murmur64


def _items(array: np.ndarray, dims: tuple[int, ...]) -> list[Any]:
    """Python values, or tuples of them if each item has a shape."""
    if not dims:
        return array.reshape(-1).tolist()
    return list(map(tuple, array.reshape(-1, math.prod(dims)).tolist()))


class Table(Cell):
    """A dictionary that can change. It is a Cell because older graphs pass tables as references."""

    key_dims: tuple[int, ...] = ()

    def __init__(self, name: str, key_dtype: DType, value_dtype: DType, value_dims: tuple[int, ...]) -> None:
        super().__init__(name)
        self.value = np.array([b"", name.encode()], object)
        self.key_dtype, self.value_dtype, self.value_dims = key_dtype, value_dtype, value_dims
        self.entries: dict[Any, Any] = {}
        require(len(value_dims) <= 1, "Default value must be a vector, got shape {}", list(value_dims))

    def _keys(self, keys: np.ndarray) -> list[Any]:
        require(keys.dtype == self.key_dtype.numpy, "Key must be type {}", self.key_dtype.name)
        return _items(keys, self.key_dims)

    def _value_shape(self, keys: np.ndarray) -> tuple[int, ...]:
        return keys.shape[: keys.ndim - len(self.key_dims)] + self.value_dims

    def pairs(self, keys: np.ndarray, values: np.ndarray) -> Iterable[tuple[Any, Any]]:
        require(values.dtype == self.value_dtype.numpy, "Value must be type {}", self.value_dtype.name)
        shape = self._value_shape(keys)
        require(values.shape == shape, "Expected shape {} for value, got {}", list(shape), list(values.shape))
        return zip(self._keys(keys), _items(values, self.value_dims))

    def find(self, keys: np.ndarray, default: np.ndarray) -> np.ndarray:
        require(
            default.shape == self.value_dims, "Expected shape {} for default value", list(self.value_dims)
        )
        missing = itertools.repeat(_items(default, self.value_dims)[0])
        with self.lock:
            found = list(map(self.entries.get, self._keys(keys), missing))
        return np.array(found, self.value_dtype.numpy).reshape(self._value_shape(keys))

    def insert(self, keys: np.ndarray, values: np.ndarray) -> None:
        with self.lock:
            self.entries.update(self.pairs(keys, values))

    def remove(self, keys: np.ndarray) -> None:
        with self.lock:
            for key in self._keys(keys):
                self.entries.pop(key, None)

    def load(self, keys: np.ndarray, values: np.ndarray) -> None:
        """Replace everything."""
        self.entries = dict(self.pairs(keys, values))

    def export(self) -> tuple[np.ndarray, np.ndarray]:
        entries = self.entries.copy()
        values = np.array(list(entries.values()), self.value_dtype.numpy)
        return np.array(list(entries), self.key_dtype.numpy), values.reshape(len(entries), *self.value_dims)


class StaticTable(Table):
    """A table that is filled once."""

    is_initialized = False

    def fill(self, pairs: Iterable[tuple[Any, Any]]) -> None:
        """Initialize, or else check that the contents are these already."""
        entries: dict[Any, Any] = {}
        for key, value in pairs:
            if entries.setdefault(key, value) not in (value,):
                raise errors.FailedPreconditionError.of(
                    f"HashTable has different value for same key. Key {key!r} has {entries[key]!r} "
                    f"and trying to add value {value!r}"
                )
        with self.lock:
            if self.is_initialized and entries != self.entries:
                raise errors.FailedPreconditionError.of("Table was already initialized with different data.")
            self.entries, self.is_initialized = entries, True

    def _check_initialized(self) -> None:
        if not self.is_initialized:
            message = f"Table not initialized. Run tf.tables_initializer() before using {self.name}."
            raise errors.FailedPreconditionError.of(message)

    def find(self, keys: np.ndarray, default: np.ndarray) -> np.ndarray:
        self._check_initialized()
        return super().find(keys, default)

    def load(self, keys: np.ndarray, values: np.ndarray) -> None:
        self.fill(self.pairs(keys, values))

    def insert(self, keys: np.ndarray, values: np.ndarray) -> None:
        raise errors.UnimplementedError.of(f"Insert not supported: {self.name} is not a mutable table")

    def remove(self, keys: np.ndarray) -> None:
        raise errors.UnimplementedError.of(f"Remove not supported: {self.name} is not a mutable table")


def _bucket_hash(key: Any) -> int:
    if not isinstance(key, tuple):
        return murmur64(key) if isinstance(key, bytes) else key % 2**64
    hashes = list(map(_bucket_hash, key))
    if len(hashes) == 1:
        return hashes[0]
    return functools.reduce(
        lambda a, b: (a ^ b + 0x9E3779B97F4A7800 + (a << 10) + (a >> 4)) % 2**64, hashes, 0
    )


class DenseTable(Table):
    """A table whose exported form is TensorFlow's array of buckets, since checkpoints hold that."""

    def __init__(self, name: str, reserved: Sequence[np.ndarray], attrs: dict[str, Any]) -> None:
        super().__init__(name, attrs["key_dtype"], attrs["value_dtype"], attrs["value_shape"])
        self.key_dims = reserved[0].shape
        self._removed: dict[Any, Any] = {}  # Entries whose buckets an export marks as deleted.
        # The key that marks an empty bucket, then the one for a deleted entry.
        self._reserved = [_items(key, self.key_dims)[0] for key in reserved]
        self._buckets, self._load = attrs["initial_num_buckets"], attrs["max_load_factor"]
        require(len({key.shape for key in reserved}) == 1, "Empty and deleted keys must have same shape")
        require(len(set(self._reserved)) == len(reserved), "Empty and deleted keys cannot be equal")
        require(0 < self._load < 1, "max_load_factor must be between 0 and 1, got: {}", self._load)
        message = "Number of buckets must be at least 4 and a power of 2, got: {}"
        require(self._buckets >= 4 and self._buckets.bit_count() == 1, message, self._buckets)

    def _keys(self, keys: np.ndarray) -> list[Any]:
        inner = keys.shape[keys.ndim - len(self.key_dims) :]
        require(
            inner == self.key_dims, "Expected key shape {}, got {}", list(self.key_dims), list(keys.shape)
        )
        items = super()._keys(keys)
        message = "Using the empty_key or the deleted_key as a table key is not allowed"
        require(not any(key in items for key in self._reserved), message)
        return items

    def insert(self, keys: np.ndarray, values: np.ndarray) -> None:
        pairs = list(self.pairs(keys, values))
        with self.lock:
            # As in 1.15, room is made as if all the keys were new.
            while len(self.entries) + len(pairs) > self._buckets * self._load:
                self._buckets *= 2
                self._removed.clear()
            self.entries.update(pairs)
            for key, _ in pairs if self._removed else ():
                self._removed.pop(key, None)

    def remove(self, keys: np.ndarray) -> None:
        with self.lock:
            self._removed.update(
                (key, self.entries.pop(key)) for key in self._keys(keys) if key in self.entries
            )
            # Marks take up buckets, so there is room for only so many.
            if len(self.entries) + len(self._removed) > self._buckets * self._load:
                self._removed.clear()

    def load(self, keys: np.ndarray, values: np.ndarray) -> None:
        pairs = zip(_items(keys, self.key_dims), _items(values, self.value_dims))
        self.entries = {key: value for key, value in pairs if key not in self._reserved}
        self._buckets, self._removed = max(4, 1 << (len(keys) - 1).bit_length()), {}

    def export(self) -> tuple[np.ndarray, np.ndarray]:
        with self.lock:
            entries, count, removed = self.entries.copy(), self._buckets, self._removed.copy()
        if len(entries) + len(removed) >= count:
            removed = {}
        keys = np.empty((count, math.prod(self.key_dims)), self.key_dtype.numpy)
        values = np.empty((count, math.prod(self.value_dims)), self.value_dtype.numpy)
        keys[:], values[:] = self._reserved[0], b"" if values.dtype == object else 0
        taken: set[int] = set()
        for key, value in (entries | removed).items():
            probes = itertools.accumulate(itertools.count(1), initial=_bucket_hash(key))
            bucket = next(place % count for place in probes if place % count not in taken)
            taken.add(bucket)
            keys[bucket], values[bucket] = self._reserved[1] if key in removed else key, value
        return keys, values

"""Arrays as bytes: the rank and the sizes as uint32, then the elements. Both ends know the dtypes.

The elements of a string array are its lengths, followed by the strings.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from evergraph import errors
from evergraph.graph import DType
from evergraph.ops.core import require

SERVICE = "evergraph.ParameterServer"
PROOF_KEY = "evergraph-proof"
_COUNT = np.dtype("<u4")
_MAX_RANK = 32
# About what Python spends on a short string, or on one component of a queue's element.
OBJECT_BYTES = 64


class Allowance:
    """How many more bytes one message may hold, or make the server allocate."""

    def __init__(self, limit: int) -> None:
        self._limit = self._left = limit

    def check(self, size: int) -> None:
        if size > self._left:
            raise errors.ResourceExhaustedError.of(
                f"This needs {size:,} bytes, and {self._left:,} are left of a message's {self._limit:,}. "
                "Partition the variable, use smaller batches, or raise EVERGRAPH_MAX_MESSAGE_MB in all tasks."
            )

    def spend(self, size: int) -> None:
        self.check(size)
        self._left -= size


def pack(value: Any, dtype: DType, allowance: Allowance) -> list[bytes]:
    """The pieces of one array. They are copies, so its memory may change afterwards."""
    array = np.asarray(value, dtype.numpy)
    header = np.array([array.ndim, *array.shape], _COUNT).tobytes()
    if not dtype.numpy.hasobject:
        allowance.spend(len(header) + array.nbytes)
        return [header, array.tobytes()]
    strings = array.ravel().tolist()
    lengths = np.array([len(string) for string in strings], _COUNT)
    allowance.spend(len(header) + lengths.nbytes + int(lengths.sum()))
    return [header, lengths.tobytes(), b"".join(strings)]


class _Reader:
    def __init__(self, data: bytes) -> None:
        self._data, self.position = data, 0

    def _advance(self, size: int) -> int:
        require(size <= len(self._data) - self.position, "Malformed message: its values are cut short")
        self.position += size
        return self.position - size

    def numbers(self, dtype: np.dtype[Any], count: int) -> np.ndarray:
        return np.frombuffer(self._data, dtype, count, self._advance(count * dtype.itemsize))

    def string(self, size: int) -> bytes:
        return self._data[self._advance(size) : self.position]


def unpack(data: bytes, types: Iterable[DType], allowance: Allowance) -> list[np.ndarray]:
    """One array of each type, which must use up `data`. Arrays of numbers are read-only views of it."""
    reader, arrays = _Reader(data), []
    for dtype in types:
        rank = int(reader.numbers(_COUNT, 1)[0])
        require(rank <= _MAX_RANK, "Malformed message: a value has rank {}", rank)
        shape = reader.numbers(_COUNT, rank).tolist()
        count = math.prod(shape)
        if not count:
            # An empty array takes no room here, but kernels allocate by its other sizes.
            allowance.check(math.prod(filter(None, shape)))
        if dtype.numpy.hasobject:
            lengths = reader.numbers(_COUNT, count)
            allowance.spend(count * OBJECT_BYTES)
            flat = np.array([reader.string(length) for length in lengths.tolist()], object)
        else:
            flat = reader.numbers(dtype.numpy, count)
        arrays.append(flat.reshape(shape))
    require(reader.position == len(data), "Malformed message: there are bytes after its last value")
    return arrays

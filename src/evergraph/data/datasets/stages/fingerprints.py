"""Recognizing an element again, in another process or on another machine."""

from __future__ import annotations

import math
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from evergraph.data.datasets.stages.pipeline import Failure, Item

_TOLERANCE = 1e-4


def _arrays(component: Any) -> Iterator[np.ndarray]:
    array = np.asarray(component)
    if array.dtype != object:
        yield array
        return
    # Strings, the parts of sparse tensors, or datasets, which are left out.
    for part in array.flat:
        if isinstance(part, bytes | np.ndarray):
            yield from _arrays(part)


class Fingerprint(NamedTuple):
    """A checksum of shapes and exact values, and the bits of a weighted sum of floats, which may round."""

    checksum: int
    float_bits: int

    @staticmethod
    def of(item: Item | Fingerprint) -> Fingerprint:
        if isinstance(item, Fingerprint):
            return item
        if item is None:
            return _UNKNOWN
        checksum, total = 0, np.float64(0)
        for component in () if isinstance(item, Failure) else item:
            for array in _arrays(component):
                checksum = zlib.crc32(repr(array.shape).encode(), checksum)
                if array.dtype.kind in "biuS":
                    checksum = zlib.crc32(array.tobytes(), checksum)
                else:
                    sizes = np.abs(array).astype(np.float64).ravel()
                    weights = np.arange(len(sizes)) * 0.618 % 1 + 0.5
                    total += np.where(np.isfinite(sizes), sizes, 0) @ weights
        return Fingerprint(checksum, int(total.view(np.int64)))

    def matches(self, other: Fingerprint) -> bool:
        if _UNKNOWN in (self, other):
            return True
        ours, theirs = np.array([self.float_bits, other.float_bits], np.int64).view(np.float64)
        return self.checksum == other.checksum and math.isclose(ours, theirs, rel_tol=_TOLERANCE)


_UNKNOWN = Fingerprint(-1, 0)

"""Arrays that are views of a file, and occupy memory only from their first use until they are dropped."""

from __future__ import annotations

import mmap
import os
import weakref
from typing import BinaryIO

import numpy as np

# A mapping holds a file descriptor, so all the views of a file share one.
_mappings: weakref.WeakValueDictionary[tuple[int, ...], mmap.mmap] = weakref.WeakValueDictionary()


def map_bytes(file: BinaryIO, offset: int, size: int) -> np.ndarray:
    """`size` bytes of `file`. Writing to them leaves the file as it is."""
    status = os.fstat(file.fileno())
    identity = (status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns)
    mapping = _mappings.get(identity)
    if mapping is None:
        mapping = _mappings[identity] = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
    view = np.frombuffer(mapping, np.uint8, size, offset)
    weakref.finalize(view, _release_pages, mapping, offset, size)
    return view


def _place_of(address: int) -> tuple[mmap.mmap, int] | None:
    for reference in _mappings.valuerefs():
        if (mapping := reference()) is not None:
            offset = address - np.frombuffer(mapping, np.uint8).ctypes.data
            if 0 <= offset < len(mapping):
                return mapping, offset
    return None


def is_mapped(address: int) -> bool:
    return _place_of(address) is not None


def release(address: int, size: int) -> None:
    """Give back this memory, if it is a view of a file. It stays readable."""
    if place := _place_of(address):
        _release_pages(*place, size)


def _release_pages(mapping: mmap.mmap, offset: int, size: int) -> None:
    # Only those that no neighbour shares.
    start = offset + -offset % mmap.PAGESIZE
    length = (offset + size - start) // mmap.PAGESIZE * mmap.PAGESIZE
    if length > 0 and hasattr(mapping, "madvise"):
        mapping.madvise(mmap.MADV_DONTNEED, start, length)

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
    # Only pages that no neighbour shares.
    start = offset + -offset % mmap.PAGESIZE
    length = (offset + size - start) // mmap.PAGESIZE * mmap.PAGESIZE
    if length > 0 and hasattr(mapping, "madvise"):
        weakref.finalize(view, mapping.madvise, mmap.MADV_DONTNEED, start, length)
    return view

"""Reading version 2 checkpoints."""

from __future__ import annotations

import math
import os
from typing import BinaryIO

import google_crc32c
import numpy as np

from evergraph import errors
from evergraph.formats.checkpoint import bundle
from evergraph.formats.checkpoint.mapping import map_bytes
from evergraph.formats.checkpoint.reader import Reader, parsing
from evergraph.formats.checkpoint.tensors import (
    STORAGE_TYPES,
    Region,
    region_key,
    region_shape,
    tensor_from_protos,
)
from evergraph.formats.encoding import Malformed, mask
from evergraph.formats.protos.checkpoint_pb2 import BundleEntryProto
from evergraph.platform.files import accessing

_SMALLEST_MAPPED = 64 * 1024


class BundleReader(Reader):
    def __init__(self, prefix: str) -> None:
        super().__init__(prefix)
        self._shard_count, self._entries = bundle.read_index(prefix)
        with parsing(bundle.index_path(prefix)):
            for key, entry in self._entries.items():
                if not key.startswith(b"\0"):
                    self.tensors[key.decode()] = tensor_from_protos(entry.dtype, entry.shape, entry.slices)

    def _read_stored(self, name: str, region: Region | None, mapped: bool) -> np.ndarray:
        tensor = self.tensors[name]
        dtype = STORAGE_TYPES[tensor.dtype]
        shape = tensor.shape if region is None else region_shape(region, tensor.shape)
        count = math.prod(shape)
        entry = self._entry(name, region, count, dtype)
        path = bundle.shard_path(self.path, entry.shard_id, self._shard_count)
        with accessing(path), open(path, "rb") as file, parsing(path):
            available = file.seek(0, os.SEEK_END)
            if entry.offset + entry.size > available:
                raise errors.OutOfRangeError.of(
                    f"Read less bytes than requested: {path} is cut short. It has {available} bytes, and "
                    f"{name} ends at {entry.offset + entry.size}."
                )
            file.seek(entry.offset)
            if dtype.hasobject:
                value, crc = bundle.decode_strings(file.read(entry.size), count)
            else:
                # Tensors are stored unaligned, which kernels for complex numbers do not tolerate.
                mapped = mapped and entry.size >= _SMALLEST_MAPPED and dtype.kind != "c"
                content, crc = (_map if mapped else _load)(file, entry.size)
                value = content.view(dtype)
            if crc != entry.crc32c:
                raise Malformed(
                    f"Checksum does not match for {name}: stored {entry.crc32c}, calculated {crc}"
                )
        return value.reshape(shape)

    def _entry(self, name: str, region: Region | None, count: int, dtype: np.dtype) -> BundleEntryProto:
        entry = self._entries.get(name.encode() if region is None else region_key(name, region))
        with parsing(bundle.index_path(self.path)):
            if entry is None:
                raise Malformed(f"a slice of {name} has no entry")
            if entry.offset < 0 or not 0 <= entry.shard_id < self._shard_count:
                raise Malformed(f"{name} is said to lie at {entry.offset} in shard {entry.shard_id}")
            if not (entry.size >= count if dtype.hasobject else entry.size == count * dtype.itemsize):
                raise Malformed(
                    f"Invalid size in bundle entry {name}: {entry.size} bytes for {count} elements"
                )
        return entry


def _load(file: BinaryIO, size: int) -> tuple[np.ndarray, int]:
    content = np.empty(size, np.uint8)
    chunks = [content[start : start + bundle.CHUNK_SIZE] for start in range(0, size, bundle.CHUNK_SIZE)]
    return content, _fill(file, chunks)


def _map(file: BinaryIO, size: int) -> tuple[np.ndarray, int]:
    """Verify through one small buffer, so that nothing of the result is in memory yet."""
    try:
        content = map_bytes(file, file.tell(), size)
    except OSError:  # Some network and user-space file systems cannot be mapped.
        return _load(file, size)
    buffer = np.empty(min(size, bundle.CHUNK_SIZE), np.uint8)
    return content, _fill(file, [buffer[: size - start] for start in range(0, size, bundle.CHUNK_SIZE)])


def _fill(file: BinaryIO, chunks: list[np.ndarray]) -> int:
    """Read into each chunk in turn, and return the checksum of it all."""
    crc = 0
    for chunk in chunks:
        if file.readinto(chunk) != chunk.size:  # type: ignore[attr-defined]
            raise Malformed("it shrank while it was being read")
        crc = google_crc32c.extend(crc, chunk)
    return mask(crc)

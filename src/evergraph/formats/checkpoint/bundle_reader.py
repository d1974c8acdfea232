"""Reading version 2 checkpoints."""

from __future__ import annotations

import contextlib
import functools
import math
import os
from typing import BinaryIO, NamedTuple

import google_crc32c
import numpy as np

from evergraph import errors
from evergraph.formats.checkpoint import bundle
from evergraph.formats.checkpoint.reader import Reader, parsing
from evergraph.formats.checkpoint.tensors import (
    STORAGE_TYPES,
    Region,
    StoredTensor,
    region_key,
    region_shape,
    tensor_from_protos,
)
from evergraph.formats.encoding import Malformed, mask
from evergraph.formats.protos.checkpoint_pb2 import BundleEntryProto
from evergraph.platform.mapped_files import map_bytes
from evergraph.platform.open_file import OpenFile

_SMALLEST_MAPPED = 64 * 1024
_MOST_ATTEMPTS = 1000


class _Index(NamedTuple):
    shard_count: int
    entries: bundle.Entries
    tensors: dict[str, StoredTensor]
    used_shards: set[int]


@functools.lru_cache(maxsize=1)
def _parse_index(prefix: str, content: bytes) -> _Index:
    """Many graphs have a restore op for each variable, so an unchanged index is parsed only once."""
    count, entries = bundle.read_index(prefix, content)
    with parsing(bundle.index_path(prefix)):
        tensors = {
            key.decode(): tensor_from_protos(entry.dtype, entry.shape, entry.slices)
            for key, entry in entries.items()
            if not key.startswith(b"\0")
        }
    return _Index(count, entries, tensors, {entry.shard_id for entry in entries.values()})


class BundleReader(Reader):
    """Keeps the shards open, so that later saves and deletions do not change what it reads."""

    def __init__(self, prefix: str) -> None:
        super().__init__(prefix)
        # A writer touches no shard that the present index uses, so an index that stayed vouches for them.
        for _ in range(_MOST_ATTEMPTS):
            index = OpenFile(bundle.index_path(prefix))
            with index.reading() as file:
                content = file.read(os.fstat(file.fileno()).st_size)
            self._shard_count, self._entries, self.tensors, used = _parse_index(prefix, content)
            self._shards: dict[int, OpenFile] = {}
            for number in used:
                # An index can be listed without its data. Reading will report it.
                with contextlib.suppress(errors.OpError):
                    self._shard(number)
            if not index.is_replaced():
                return
        raise errors.AbortedError.of(f"{prefix} was overwritten each time that it was being opened.")

    def _shard(self, number: int) -> OpenFile:
        if number not in self._shards:
            self._shards[number] = OpenFile(bundle.shard_path(self.path, number, self._shard_count))
        return self._shards[number]

    def _read_stored(self, name: str, region: Region | None, mapped: bool) -> np.ndarray:
        tensor = self.tensors[name]
        dtype = STORAGE_TYPES[tensor.dtype]
        shape = tensor.shape if region is None else region_shape(region, tensor.shape)
        count = math.prod(shape)
        entry = self._entry(name, region, count, dtype)
        shard = self._shard(entry.shard_id)
        with shard.reading() as file, parsing(shard.path):
            available = file.seek(0, os.SEEK_END)
            if entry.offset + entry.size > available:
                raise errors.OutOfRangeError.of(
                    f"Read less bytes than requested: {shard.path} is cut short. It has {available} bytes, "
                    f"and {name} ends at {entry.offset + entry.size}."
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

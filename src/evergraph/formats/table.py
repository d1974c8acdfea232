"""The sorted key-value table that checkpoints are made of, in LevelDB's layout.

A file is data blocks, an empty block, an index block and a footer that locates the last two. Each
block is followed by its compression type and a checksum. The index has one entry for each data block,
under a key no less than that block's last.
"""

from __future__ import annotations

import bisect
import contextlib
import io
import os
import struct
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from evergraph import errors
from evergraph.formats import snappy
from evergraph.formats.encoding import Malformed, checksum, read_varint, varint
from evergraph.platform.open_file import OpenFile

_MAGIC = struct.pack("<Q", 0xDB4775248B80FB57)
_FOOTER_SIZE = 48
_TRAILER_SIZE = 5
_BLOCK_SIZE = 256 * 1024
_RESTART_INTERVAL = 16
_PLAIN, _SNAPPY = 0, 1
# Keys share prefixes, so a small block could describe huge ones. Restarts keep real files below 16.
_MAX_KEY_EXPANSION = 4 * _RESTART_INTERVAL


class Table:
    """Reads a table from the file that is at `path` now, or from that file's `content`."""

    def __init__(self, path: str, content: bytes | None = None) -> None:
        self.path = path
        self._reading = OpenFile(path).reading if content is None else lambda: io.BytesIO(content)
        with self._opened("Unable to open table file") as file:
            index = _entries(_read_block(file, *_index_location(file)))
            self._limits = [key for key, _ in index]
            self._blocks = [_location(value, 0)[:2] for _, value in index]
            for (offset, size), (following, _) in zip(self._blocks, self._blocks[1:]):
                if offset + size > following:
                    raise Malformed("its blocks overlap")

    @contextlib.contextmanager
    def _opened(self, failure: str = "Unable to read table file") -> Iterator[BinaryIO]:
        try:
            with self._reading() as file:
                yield file
        except Malformed as error:
            raise errors.DataLossError.of(f"{failure} {self.path}: {error}") from None

    def items(self) -> list[tuple[bytes, bytes]]:
        with self._opened() as file:
            return [entry for block in self._blocks for entry in _entries(_read_block(file, *block))]

    def get(self, key: bytes) -> bytes | None:
        """The value under `key`, for which one block is read."""
        number = bisect.bisect_left(self._limits, key)
        if number == len(self._blocks):
            return None
        with self._opened() as file:
            return dict(_entries(_read_block(file, *self._blocks[number]))).get(key)


def is_table(path: str) -> bool:
    """Whether `path` is a file that ends as a table does."""
    try:
        with open(path, "rb") as file:
            _index_location(file)
    except (OSError, Malformed):
        return False
    return True


def _index_location(file: BinaryIO) -> tuple[int, int]:
    size = file.seek(0, os.SEEK_END)
    file.seek(max(size - _FOOTER_SIZE, 0))
    footer = file.read(_FOOTER_SIZE)
    if size < _FOOTER_SIZE or not footer.endswith(_MAGIC):
        raise Malformed("not an sstable (bad magic number). It is cut short, or another kind of file")
    return _location(footer, _location(footer, 0)[2])[:2]


def _location(data: bytes, position: int) -> tuple[int, int, int]:
    """A block's offset and size, and the position after them."""
    offset, position = read_varint(data, position)
    return offset, *read_varint(data, position)


def _read_block(file: BinaryIO, offset: int, size: int) -> bytes:
    if offset + size + _TRAILER_SIZE > file.seek(0, os.SEEK_END):
        raise Malformed(f"truncated block read: {size} bytes at {offset} go past the end")
    file.seek(offset)
    content = file.read(size + 1)
    if file.read(4) != struct.pack("<I", checksum(content)):
        raise Malformed(f"block checksum mismatch at {offset}")
    if content[-1] == _PLAIN:
        return content[:-1]
    if content[-1] == _SNAPPY:
        return snappy.decompress(content[:-1])
    raise Malformed(f"the block at {offset} has the unknown compression type {content[-1]}")


def _entries(block: bytes) -> list[tuple[bytes, bytes]]:
    end = len(block) - 4 * (1 + int.from_bytes(block[-4:], "little"))
    if end < 0:
        raise Malformed("a block is shorter than its list of restart points")
    entries, key, position = [], b"", 0
    allowance = _MAX_KEY_EXPANSION * len(block)
    while position < end:
        shared, position = read_varint(block, position)
        added, position = read_varint(block, position)
        size, position = read_varint(block, position)
        allowance -= shared
        start = position + added
        if shared > len(key) or start + size > end or allowance < 0:
            raise Malformed("bad entry in block")
        key = key[:shared] + block[position:start]
        position = start + size
        entries.append((key, block[start:position]))
    return entries


class _Block:
    def __init__(self, restart_interval: int) -> None:
        self.content = bytearray()
        self.last_key = b""
        self._count = 0
        self._restart_interval = restart_interval
        self._restarts: list[int] = []

    def add(self, key: bytes, value: bytes) -> None:
        shared = 0
        if self._count % self._restart_interval:
            shared = len(os.path.commonprefix([key, self.last_key]))  # noqa: RUF071
        else:
            self._restarts.append(len(self.content))
        self.content += varint(shared) + varint(len(key) - shared) + varint(len(value)) + key[shared:]
        self.content += value
        self.last_key = key
        self._count += 1

    def write(self, file: BinaryIO) -> bytes:
        """Write the block, and return its encoded location."""
        restarts = self._restarts or [0]
        tail = struct.pack(f"<{len(restarts) + 1}IB", *restarts, len(restarts), _PLAIN)
        content = b"".join([self.content, tail])
        location = varint(file.tell()) + varint(len(content) - 1)
        file.write(content)
        file.write(struct.pack("<I", checksum(content)))
        return location


def write_table(file: BinaryIO, items: Iterable[tuple[bytes, bytes]]) -> None:
    """Write a table of `items`, which come sorted by key."""
    index, block = _Block(1), _Block(_RESTART_INTERVAL)
    for key, value in items:
        if len(block.content) >= _BLOCK_SIZE:
            index.add(block.last_key, block.write(file))
            block = _Block(_RESTART_INTERVAL)
        block.add(key, value)
    if block.content:
        index.add(_short_successor(block.last_key), block.write(file))
    locations = _Block(1).write(file) + index.write(file)
    file.write(locations.ljust(_FOOTER_SIZE - len(_MAGIC), b"\0") + _MAGIC)


def _short_successor(key: bytes) -> bytes:
    return bytes([key[0] + 1]) if key and key[0] < 0xFF else key

"""The layout of a version 2 checkpoint, or bundle: an index table, and shards of raw tensor data."""

from __future__ import annotations

import os
import re

import google_crc32c
import numpy as np

from evergraph import errors
from evergraph.formats.checkpoint.reader import parsing
from evergraph.formats.encoding import Malformed, mask, read_varint, varint
from evergraph.formats.protos.checkpoint_pb2 import BundleEntryProto, BundleHeaderProto
from evergraph.formats.table import Table
from evergraph.platform.files import local_path

VERSION = 1
# Small enough to stay in the processor's cache between the checksum and the copy.
CHUNK_SIZE = 512 * 1024

Entries = dict[bytes, BundleEntryProto]


def index_path(prefix: str) -> str:
    return prefix + ".index"


def identity(prefix: str) -> str:
    """The same for all spellings of a prefix, such as `model` and `./model`."""
    return os.path.realpath(index_path(local_path(prefix)))


def shard_path(prefix: str, shard: int, count: int) -> str:
    return f"{prefix}.data-{shard:05d}-of-{count:05d}"


def shard_paths(prefix: str) -> dict[str, int]:
    """The shards that lie beside `prefix`, each with the count in its name."""
    folder, name = os.path.split(prefix)
    pattern = re.compile(re.escape(name) + r"\.data-\d{5}-of-(\d{5})")
    matches = filter(None, map(pattern.fullmatch, os.listdir(folder or ".")))
    return {os.path.join(folder, match[0]): int(match[1]) for match in matches}


def read_index(prefix: str, content: bytes | None = None) -> tuple[int, Entries]:
    """The number of shards and the entries by key, from the index file or from its `content`."""
    path = index_path(prefix)
    items = dict(Table(path, content).items())
    with parsing(path):
        if b"" not in items:
            raise Malformed("it has no header")
        header = BundleHeaderProto.FromString(items.pop(b""))
        entries = {key: BundleEntryProto.FromString(value) for key, value in items.items()}
    if header.big_endian:
        raise errors.UnimplementedError.of(f"{path} was written with a different endianness, big-endian")
    if header.version.min_consumer > VERSION:
        raise errors.InvalidArgumentError.of(
            f"{path} needs a reader of version {header.version.min_consumer}, and this is version {VERSION}"
        )
    return header.num_shards, entries


# A string tensor is its lengths as varints, their checksum, and then the strings. Both that checksum
# and the entry's take the lengths as 32-bit words, not as they are stored.


def _lengths_crc(lengths: list[int]) -> int:
    return google_crc32c.value(b"".join(n.to_bytes(4 if n < 2**32 else 8, "little") for n in lengths))


def encode_strings(strings: np.ndarray) -> tuple[bytes, int]:
    """The stored form, and the entry's checksum."""
    lengths = [len(string) for string in strings.flat]
    crc = _lengths_crc(lengths)
    body = b"".join([mask(crc).to_bytes(4, "little"), *strings.flat])
    return b"".join(map(varint, lengths)) + body, mask(google_crc32c.extend(crc, body))


def decode_strings(content: bytes, count: int) -> tuple[np.ndarray, int]:
    """The flat strings, and what the entry's checksum should be."""
    lengths, position = [], 0
    for _ in range(count):
        length, position = read_varint(content, position)
        lengths.append(length)
    if position + 4 + sum(lengths) != len(content):
        raise Malformed("the lengths of its strings do not add up, so their checksum does not match")
    crc = google_crc32c.extend(_lengths_crc(lengths), content[position:])
    position += 4
    strings = np.empty(count, object)
    for number, length in enumerate(lengths):
        strings[number] = content[position : position + length]
        position += length
    return strings, mask(crc)

"""Writing version 2 checkpoints so that, at every moment, a prefix names a whole one.

An index and its shards are separate files, and no system call replaces several files at once. But a
shard's name holds the shard count, which the index states. So shards under a count that the present index
does not use can be put in place unseen, and replacing the index then switches to all of them in one step.
To replace a checkpoint by one with the same count, we switch twice: to the count plus one (the extra
shard holds nothing, and no reader opens it), and back. TensorFlow can read every state on the way.
Each step is on the disk before the next begins, and writers in one folder take turns.
"""

from __future__ import annotations

import contextlib
import os
import shutil
from collections.abc import Iterable, Sequence
from typing import BinaryIO

import google_crc32c
import numpy as np

from evergraph import errors
from evergraph.formats.checkpoint import bundle
from evergraph.formats.checkpoint.reader import parsing
from evergraph.formats.checkpoint.tensors import (
    Piece,
    StoredTensor,
    add_tensor,
    describe_pieces,
    region_key,
    region_proto,
    shape_proto,
    tensor_from_protos,
)
from evergraph.formats.encoding import mask
from evergraph.formats.protos.checkpoint_pb2 import BundleEntryProto, BundleHeaderProto
from evergraph.formats.table import write_table
from evergraph.platform import gfile
from evergraph.platform.files import accessing, rename_over, replacing, scratch_path, sync
from evergraph.platform.locks import locking_folder_of


def write_bundle(prefix: str, pieces: Iterable[Piece]) -> None:
    """Save `pieces` in one shard, taking one at a time. The prefix's folder is made if its parent exists."""
    tensors: dict[str, StoredTensor] = {}
    entries: bundle.Entries = {}
    gfile.mkdir(os.path.dirname(prefix))
    with accessing(prefix) as prefix, scratch_path(prefix) as shard:
        with open(shard, "xb") as file:
            for piece in pieces:
                if not piece.name or piece.name.startswith("\0"):
                    raise errors.InvalidArgumentError.of(
                        "A checkpoint key cannot be empty or start with a zero byte"
                    )
                described, (region,) = describe_pieces([piece])
                add_tensor(tensors, piece.name, described[piece.name])
                key = piece.name.encode() if region is None else region_key(piece.name, region)
                entries[key] = _write_piece(file, piece)
        _publish(prefix, [shard], entries | _partitioned_entries(tensors))


def merge_bundles(sources: Sequence[str], prefix: str) -> None:
    """Move the shards of several bundles into one bundle."""
    shards: list[str] = []
    entries: bundle.Entries = {}
    partitioned: dict[str, StoredTensor] = {}
    for source in sources:
        count, found = bundle.read_index(source)
        for key, entry in found.items():
            if entry.slices:
                with parsing(bundle.index_path(source)):
                    add_tensor(
                        partitioned, key.decode(), tensor_from_protos(entry.dtype, entry.shape, entry.slices)
                    )
            elif key in entries:
                raise errors.InvalidArgumentError.of(
                    f"Duplicate tensor keyed by {key!r} when merging {source}"
                )
            else:
                entry.shard_id += len(shards)
                entries[key] = entry
        for shard in range(count):
            shards.append(bundle.shard_path(source, shard, count))
            gfile.stat(shards[-1])
    gfile.mkdir(os.path.dirname(prefix))
    with accessing(prefix) as prefix:
        _publish(prefix, shards, entries | _partitioned_entries(partitioned))
        for source in sources:
            if bundle.identity(source) != bundle.identity(prefix):
                remove_bundle(source)


def remove_bundle(prefix: str) -> None:
    """Delete what there is of a bundle. The index goes first, so that no half of one is taken for whole."""
    with locking_folder_of(prefix):
        for path in [bundle.index_path(prefix), *bundle.shard_paths(prefix)]:
            with contextlib.suppress(errors.NotFoundError):
                gfile.remove(path)


def _partitioned_entries(tensors: dict[str, StoredTensor]) -> bundle.Entries:
    return {
        name.encode(): BundleEntryProto(
            dtype=dtype, shape=shape_proto(shape), slices=map(region_proto, regions)
        )
        for name, (dtype, shape, regions) in tensors.items()
        if regions
    }


def _write_piece(file: BinaryIO, piece: Piece) -> BundleEntryProto:
    offset = file.tell()
    if piece.value.dtype.hasobject:
        content, crc = bundle.encode_strings(piece.value)
        file.write(content)
    else:
        crc = _write_numbers(file, piece.value)
    shape = shape_proto(piece.value.shape)
    return BundleEntryProto(
        dtype=piece.dtype, shape=shape, offset=offset, size=file.tell() - offset, crc32c=crc
    )


def _write_numbers(file: BinaryIO, value: np.ndarray) -> int:
    crc = 0
    content = np.ravel(value).view(np.uint8)
    for start in range(0, content.size, bundle.CHUNK_SIZE):
        # Another thread may be training. The copy makes the checksum match what is written.
        chunk = content[start : start + bundle.CHUNK_SIZE].tobytes()
        crc = google_crc32c.extend(crc, chunk)
        file.write(chunk)
    return mask(crc)


def _publish(prefix: str, shards: list[str], entries: bundle.Entries) -> None:
    count = len(shards)
    for shard in shards:
        sync(shard)
    with locking_folder_of(prefix):
        if _current_count(prefix) == count:
            _switch(prefix, shards, entries, count + 1, keep_sources=True)
        _switch(prefix, shards, entries, count, keep_sources=False)


def _current_count(prefix: str) -> int | None:
    try:
        return bundle.read_index(prefix)[0]
    except (errors.NotFoundError, errors.DataLossError):
        return None


def _switch(prefix: str, shards: list[str], entries: bundle.Entries, count: int, keep_sources: bool) -> None:
    header = BundleHeaderProto(num_shards=count, version={"producer": bundle.VERSION})
    items = [(b"", header.SerializeToString())]
    items += [(key, entries[key].SerializeToString()) for key in sorted(entries)]
    with replacing(bundle.index_path(prefix)) as index:
        # First, so that a full disk stops us before any shard is in place.
        write_table(index, items)
        index.flush()
        for number, shard in enumerate(shards):
            (_duplicate if keep_sources else rename_over)(shard, bundle.shard_path(prefix, number, count))
        sync(os.path.dirname(prefix) or ".")
    for path, other_count in bundle.shard_paths(prefix).items():
        if other_count != count:
            with contextlib.suppress(OSError):
                os.remove(path)


def _duplicate(source: str, target: str) -> None:
    with scratch_path(target) as scratch:
        try:
            os.link(source, scratch)
        except OSError:  # FAT and most cloud mounts have no hard links.
            shutil.copyfile(source, scratch)
            sync(scratch)
        rename_over(scratch, target)

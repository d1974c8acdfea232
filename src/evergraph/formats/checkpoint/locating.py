"""From a path to the checkpoint that it names, or to an error that says what lies there instead."""

from __future__ import annotations

import contextlib
import contextvars
import os
import re
from collections.abc import Iterator

from evergraph import errors
from evergraph.formats.checkpoint.bundle import index_path
from evergraph.formats.checkpoint.bundle_reader import BundleReader
from evergraph.formats.checkpoint.reader import Reader
from evergraph.formats.checkpoint.version1 import Version1Reader
from evergraph.platform import gfile
from evergraph.platform.files import PathLike, local_path

_SUFFIX = re.compile(r"\.(index|meta|data-\d{5}-of-\d{5})$")
_MOST_LISTED = 8
_kept: contextvars.ContextVar[Reader | None] = contextvars.ContextVar("kept_reader", default=None)


def open_checkpoint(path: PathLike) -> Reader:
    """Open a version 2 prefix, or else the version 1 files that `path` names or matches."""
    prefix = local_path(path)
    if (kept := _kept.get()) is not None and kept.path == prefix:
        return kept
    if os.path.exists(index_path(prefix)):
        return BundleReader(prefix)
    folder = os.path.dirname(prefix)
    if os.path.isdir(prefix):
        raise errors.DataLossError.of(
            f"Unable to open table file {prefix}: Is a directory. Pass a checkpoint's prefix, such as "
            f"tf.train.latest_checkpoint gives.{describe_folder(prefix)}"
        )
    try:
        paths = [prefix] if os.path.exists(prefix) else gfile.glob(prefix)
    except errors.NotFoundError as error:
        raise errors.NotFoundError.of(f"Failed to get matching files on {prefix}: {error.message}") from None
    if not paths:
        instead = describe_shards(prefix) or describe_folder(folder)
        raise errors.NotFoundError.of(
            f"Unsuccessful TensorSliceReader constructor: Failed to find any matching files for {prefix}."
            + instead
        )
    stem = _SUFFIX.sub("", prefix)
    hint = f". This is one of a checkpoint's files; pass its prefix, {stem}" if stem != prefix else ""
    if prefix.endswith(".index"):
        raise errors.NotFoundError.of(f"No tensor is found in checkpoint files {prefix}{hint}")
    try:
        return Version1Reader(prefix, paths)
    except errors.DataLossError as error:
        raise errors.DataLossError.of(error.message + hint) from None


@contextlib.contextmanager
def reading_from(reader: Reader) -> Iterator[None]:
    """In the block, this thread gets `reader` for its path. Several restore ops then read one checkpoint."""
    token = _kept.set(reader)
    try:
        yield
    finally:
        _kept.reset(token)


def shard_pattern(prefix: str) -> str | None:
    """The pattern that names a sharded version 1 checkpoint, if there is one with this prefix."""
    folder, name = os.path.split(prefix)
    shard = re.compile(re.escape(name) + r"-\d{5}-of-(\d{5})")
    found = filter(
        None, map(shard.fullmatch, os.listdir(folder or ".") if os.path.isdir(folder or ".") else ())
    )
    return next((f"{prefix}-?????-of-{each[1]}" for each in found), None)


def describe_shards(prefix: str) -> str:
    """A sentence to append to a message, if `prefix` lacks only the ending of its shards."""
    pattern = shard_pattern(prefix)
    return (
        f" It is a sharded version 1 checkpoint, which is named by the pattern {pattern!r}."
        if pattern
        else ""
    )


def describe_folder(folder: str) -> str:
    """A sentence to append to a message, naming the checkpoints in `folder`; empty if it has none."""
    names = gfile.listdir(folder or ".") if gfile.isdir(folder or ".") else []
    prefixes = {
        os.path.join(folder, _SUFFIX.sub("", name)) for name in names if name.endswith((".index", ".meta"))
    }
    if not prefixes:
        return ""
    # Higher steps first.
    listed = sorted(prefixes, key=lambda prefix: (len(prefix), prefix), reverse=True)
    listed[:_MOST_LISTED] = (shard_pattern(prefix) or prefix for prefix in listed[:_MOST_LISTED])
    more = f" and {len(listed) - _MOST_LISTED} more" if len(listed) > _MOST_LISTED else ""
    return f" The folder {folder or '.'} holds these checkpoints: {', '.join(listed[:_MOST_LISTED])}{more}."

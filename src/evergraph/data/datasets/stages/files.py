"""Datasets that read lines and records from files."""

from __future__ import annotations

import contextlib
import io
import itertools
import os
import zlib
from collections.abc import Callable, Iterator
from typing import BinaryIO

import numpy as np

from evergraph import errors
from evergraph.data.datasets.stages.pipeline import Item, Pipeline, Trait, invalid, stage, until_failure
from evergraph.data.datasets.stages.scope import Scope
from evergraph.formats.records import TFRecordOptions, decompressed, tf_record_iterator
from evergraph.ops.core import require
from evergraph.platform.files import accessing


def compression_named(name: bytes) -> TFRecordOptions:
    require(
        name in (b"", b"ZLIB", b"GZIP"), 'Unsupported compression_type {}. Use "GZIP", "ZLIB" or "".', name
    )
    return TFRecordOptions(name.decode())


@contextlib.contextmanager
def opened(path: bytes | str, compression: TFRecordOptions) -> Iterator[BinaryIO]:
    with accessing(path) as local, open(local, "rb") as file:
        try:
            yield decompressed(file, compression)
        except zlib.error as error:
            raise errors.DataLossError.of(f"inflate() failed on {local}: {error}") from None


def from_files(filenames: np.ndarray, read: Callable[[bytes], Iterator[Item]]) -> Pipeline:
    """The items of each file in turn. After an error that ends one file comes the next."""
    require(filenames.ndim <= 1, "`filenames` must be a scalar or a vector.")
    paths = list(filenames.flat)

    def open_files(scope: Scope) -> Iterator[Item]:
        for path in paths:
            for item, following in itertools.pairwise(itertools.chain(until_failure(read(path)), [None])):
                # The program may still write the next file, or this one for the next epoch.
                if following is None:
                    scope.stop_reading_ahead()
                yield item

    return Pipeline(open_files)


def _require_buffer(buffer_size: int) -> None:
    require(buffer_size >= 0, "`buffer_size` must be >= 0, but is {}", buffer_size)


@stage("TextLineDataset", traits=Trait.PROCESS)
def _lines(filenames: np.ndarray, compression_type: bytes, buffer_size: int) -> Pipeline:
    _require_buffer(buffer_size)
    compression = compression_named(compression_type)

    def read(path: bytes) -> Iterator[Item]:
        with opened(path, compression) as file:
            for line in file:
                # TensorFlow drops a carriage return wherever it is.
                if text := line.replace(b"\r", b""):
                    yield (text.removesuffix(b"\n"),)

    return from_files(filenames, read)


@stage("TFRecordDataset", traits=Trait.PROCESS)
def _records(filenames: np.ndarray, compression_type: bytes, buffer_size: int) -> Pipeline:
    _require_buffer(buffer_size)
    compression = compression_named(compression_type)
    return from_files(filenames, lambda path: zip(tf_record_iterator(path, compression)))


@stage("FixedLengthRecordDatasetV2", traits=Trait.PROCESS)
def _fixed_length_records(
    filenames: np.ndarray, header: int, length: int, footer: int, buffer_size: int, compression_type: bytes
) -> Pipeline:
    require(header >= 0 and footer >= 0, "`header_bytes` and `footer_bytes` must be >= 0")
    require(length > 0, "`record_bytes` must be > 0")
    _require_buffer(buffer_size)
    compression = compression_named(compression_type)

    def uneven(path: bytes, body: int) -> errors.OpError:
        return invalid(
            f"Excluding the header ({header} bytes) and footer ({footer} bytes), input file "
            f'"{os.fsdecode(path)}" has body length {body} bytes, which is not an exact multiple of the '
            f"record length ({length} bytes)."
        )

    def read(path: bytes) -> Iterator[Item]:
        with opened(path, compression) as file:
            if file.seekable():
                body = file.seek(0, io.SEEK_END) - header - footer
                file.seek(0)
                if body % length:
                    raise uneven(path, body)
            file.read(header)
            # The end of a compressed file cannot be found beforehand, so the footer's length is read ahead.
            ahead, count = file.read(footer), 0
            while len(ahead := ahead + file.read(length)) == footer + length:
                yield (ahead[:length],)
                ahead, count = ahead[length:], count + 1
            if len(ahead) > footer:
                raise uneven(path, count * length + len(ahead) - footer)

    return from_files(filenames, read)

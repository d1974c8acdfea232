"""Files that are a plain series of records: lines, or pieces of one size."""

from __future__ import annotations

import zlib
from collections.abc import Iterator

from evergraph import errors
from evergraph.formats.records import TFRecordOptions, decompressed
from evergraph.platform.files import PathLike, accessing


def text_lines(path: PathLike) -> Iterator[bytes]:
    """Each line without its end. As in TensorFlow, a lone carriage return ends no line, and a BOM stays."""
    with accessing(path) as local, open(local, "rb") as file:
        for line in file:
            if line != b"\r":
                yield line.removesuffix(b"\n").removesuffix(b"\r")


def fixed_length_records(
    path: PathLike, size: int, header: int, footer: int, hop: int, compression: str
) -> Iterator[bytes]:
    """Each whole record between the header and the footer. They start `hop` apart, or `size` if that is 0."""
    if size <= 0:
        raise errors.InvalidArgumentError.of(f"record_bytes must be positive, not {size}")
    hop = hop or size
    with accessing(path) as local, open(local, "rb") as file:
        stream = decompressed(file, TFRecordOptions(compression))
        try:
            stream.read(header)
            # A compressed file's length is unknown, so the footer shows by reading that far ahead.
            window = stream.read(size + footer)
            while len(window) == size + footer:
                yield window[:size]
                window = (window + stream.read(hop))[hop:]
        except zlib.error as error:
            raise errors.DataLossError.of(f"inflate() failed on {local}: {error}") from None

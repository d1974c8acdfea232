"""Snappy decompression, for the table blocks of some checkpoints from 2016."""

from __future__ import annotations

from evergraph.formats.encoding import Malformed, read_varint

# The densest element gives 64 bytes for 3.
_MAX_EXPANSION = 22


def decompress(data: bytes) -> bytes:
    import cramjam

    size, _ = read_varint(data, 0)
    if size > _MAX_EXPANSION * len(data):
        raise Malformed(f"a Snappy block of {len(data)} bytes cannot hold the {size} that it declares")
    try:
        return bytes(cramjam.snappy.decompress_raw(data))
    except cramjam.DecompressionError as error:
        raise Malformed(f"a Snappy block is damaged: {error}") from None

"""Snappy decompression, for the table blocks of some checkpoints from 2016."""

from __future__ import annotations

from evergraph.formats.encoding import Malformed, read_varint

# The densest element gives 64 bytes for 3.
_MAX_EXPANSION = 22


def decompress(data: bytes) -> bytes:
    size, position = read_varint(data, 0)
    if size > _MAX_EXPANSION * len(data):
        raise Malformed(f"a Snappy block of {len(data)} bytes cannot hold the {size} that it declares")
    output = bytearray()
    while position < len(data) and len(output) <= size:
        length, kind = divmod(data[position], 4)
        width = (max(length - 59, 0), 1, 2, 4)[kind]
        operand = int.from_bytes(data[position + 1 : position + 1 + width], "little")
        position += 1 + width
        if kind == 0:
            length = (operand if width else length) + 1
            output += data[position : position + length]
            position += length
        elif kind == 1:
            _repeat(output, distance=length >> 3 << 8 | operand, length=(length & 7) + 4)
        else:
            _repeat(output, distance=operand, length=length + 1)
    if position != len(data) or len(output) != size:
        raise Malformed(f"a Snappy block does not hold the {size} bytes that it declares")
    return bytes(output)


def _repeat(output: bytearray, distance: int, length: int) -> None:
    if not 0 < distance <= len(output):
        raise Malformed("a Snappy block copies from outside itself")
    start = len(output) - distance
    # A copy may run into its own result, which repeats the stretch.
    output += (output[start : start + length] * -(-length // distance))[:length]

"""Checksums and variable-length integers, which records, tables and bundles share."""

from __future__ import annotations

import google_crc32c


class Malformed(Exception):
    """Bytes that break their format. Readers turn it into a DataLossError that names the file."""


def mask(crc: int) -> int:
    """The stored form of a CRC-32C, rotated so that data may itself hold checksums."""
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF


def checksum(data: bytes) -> int:
    return mask(google_crc32c.value(data))


def varint(value: int) -> bytes:
    groups = bytearray()
    while value > 0x7F:
        groups.append(value & 0x7F | 0x80)
        value >>= 7
    groups.append(value)
    return bytes(groups)


def read_varint(data: bytes, position: int) -> tuple[int, int]:
    """The integer at `position`, and the position after it."""
    value = 0
    for count, byte in enumerate(data[position : position + 10]):
        value |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return value, position + count + 1
    raise Malformed("an integer has no end")

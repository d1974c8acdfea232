"""FarmHash's Fingerprint64, which TensorFlow uses to put strings in buckets.

cityhash has it in C, but no wheels for Python 3.14 and later. There it is computed here.
"""

from __future__ import annotations

import functools
import struct
import sys

_WORD = 2**64 - 1
_K0, _K1, _K2 = 0xC3A5C85C97CB3127, 0xB492B66FBE98F273, 0x9AE16A3B2F90404F
_BLOCK = struct.Struct("<8Q")
_PAIR = struct.Struct("<2Q")


def _rotated(value: int, bits: int) -> int:
    value &= _WORD
    return value >> bits | value << 64 - bits & _WORD


def _folded(value: int) -> int:
    value &= _WORD
    return value ^ value >> 47


def _joined(first: int, second: int, factor: int) -> int:
    return _folded((second ^ _folded((first ^ second) * factor)) * factor) * factor & _WORD


def _number(data: bytes) -> int:
    return int.from_bytes(data, "little")


def _of_short(data: bytes, factor: int) -> int:
    size = len(data)
    if size >= 8:
        head, tail = _number(data[:8]) + _K2, _number(data[-8:])
        return _joined(_rotated(tail, 37) * factor + head, (_rotated(head, 25) + tail) * factor, factor)
    if size >= 4:
        return _joined(size + (_number(data[:4]) << 3), _number(data[-4:]), factor)
    if not size:
        return _K2
    return _folded((data[0] + (data[size >> 1] << 8)) * _K2 ^ (size + (data[-1] << 2)) * _K0) * _K2 & _WORD


def _of_medium(data: bytes, factor: int) -> int:
    def mixed(a: int, b: int, c: int, d: int, offset: int) -> tuple[int, int]:
        partial = _rotated(a + b, 43) + _rotated(c, 30) + d
        return partial, _joined(partial, a + _rotated(b + offset, 18) + c, factor)

    (first, second), (before_last, last) = _PAIR.unpack(data[:16]), _PAIR.unpack(data[-16:])
    first *= _K1 if len(data) <= 32 else _K2
    partial, outer = mixed(first, second, last * factor, before_last * _K2, _K2)
    if len(data) <= 32:
        return outer
    (third, fourth), (early, late) = _PAIR.unpack(data[16:32]), _PAIR.unpack(data[-32:-16])
    return mixed(third * factor, fourth, (partial + early) * factor, (outer + late) * factor, first)[1]


def _absorbed(words: tuple[int, ...], low: int, high: int) -> tuple[int, int]:
    start = low + words[0]
    total = start + words[1] + words[2]
    return (total + words[3]) & _WORD, (
        _rotated(high + start + words[3], 21) + _rotated(total, 44) + start
    ) & _WORD


def _of_long(data: bytes) -> int:
    """The state takes in 64 bytes at a time, and last the final 64, which may overlap the ones before."""
    x, y = 81 * _K2 + _number(data[:8]), 81 * _K1 + 113
    z, v, w, factor, weight = _folded(y * _K2 + 113) * _K2, (0, 0), (0, 0), _K1, 1
    whole = (len(data) - 1) // 64 * 64
    for start in range(0, whole + 1, 64):
        if start == whole:
            start, factor, weight = len(data) - 64, _K1 + ((z & 0xFF) << 1), 9
            lengthened = w[0] + (len(data) - 1) % 64
            v, w = (v[0] + lengthened, v[1]), (v[0] + 2 * lengthened, w[1])
        words = _BLOCK.unpack_from(data, start)
        x = _rotated(x + y + v[0] + words[1], 37) * factor ^ w[1] * weight
        y = _rotated(y + v[1] + words[6], 42) * factor + v[0] * weight + words[5]
        z = _rotated(z + w[0], 33) * factor
        v, w = _absorbed(words[:4], v[1] * factor, x + w[0]), _absorbed(words[4:], z + w[1], y + words[2])
        x, z = z, x
    return _joined(
        _joined(v[0], w[0], factor) + _folded(y) * _K0 + z, _joined(v[1], w[1], factor) + x, factor
    )


# Categories are short, and come again and again.
@functools.lru_cache(maxsize=1 << 16)
def _of_few_bytes(data: bytes) -> int:
    return (_of_short if len(data) <= 16 else _of_medium)(data, _K2 + 2 * len(data))


def fingerprint_in_python(data: bytes) -> int:
    return _of_few_bytes(data) if len(data) <= 64 else _of_long(data)


if sys.version_info < (3, 14):
    from farmhash import Fingerprint64 as fingerprint64
else:
    fingerprint64 = fingerprint_in_python

__all__ = ["fingerprint64"]

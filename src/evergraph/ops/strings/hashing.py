"""Hashes of strings. Trained models depend on the exact buckets, so each is TensorFlow's function."""

from __future__ import annotations

import struct
from collections.abc import Callable, Sequence

import numpy as np

from evergraph.graph import Tensor, TensorLike, apply_op, renamed
from evergraph.ops.core import PURE, define_op, require, same_shape
from evergraph.ops.strings.mapping import each

_MASK = 2**64 - 1
_MURMUR_SEED, _MURMUR_FACTOR = 0xDECAFCAFFE, 0xC6A4A7935BD1E995
_SIP_CONSTANTS = struct.unpack(">4Q", b"somepseudorandomlygeneratedbytes")


def _words(data: bytes) -> tuple[tuple[int, ...], int]:
    """The whole little-endian 64-bit words, and the bytes left over as one more."""
    count = len(data) // 8
    return struct.unpack_from(f"<{count}Q", data), int.from_bytes(data[8 * count :], "little")


def murmur64(data: bytes) -> int:
    """MurmurHash64A with TensorFlow's seed."""
    words, rest = _words(data)
    state = _MURMUR_SEED ^ (len(data) * _MURMUR_FACTOR & _MASK)
    for word in words:
        mixed = word * _MURMUR_FACTOR & _MASK
        state = (state ^ (mixed ^ mixed >> 47) * _MURMUR_FACTOR) * _MURMUR_FACTOR & _MASK
    if len(data) % 8:
        state = (state ^ rest) * _MURMUR_FACTOR & _MASK
    state = (state ^ state >> 47) * _MURMUR_FACTOR & _MASK
    return state ^ state >> 47


def _sip_rounds(v: list[int], count: int) -> None:
    for _ in range(count):
        for total, other, turn in ((0, 1, 13), (2, 3, 16), (0, 3, 21), (2, 1, 17)):
            v[total] = (v[total] + v[other]) & _MASK
            v[other] = (v[other] << turn & _MASK | v[other] >> 64 - turn) ^ v[total]
            if other == 1:
                v[total] = v[total] << 32 & _MASK | v[total] >> 32


def _siphash24(data: bytes, key: Sequence[int]) -> int:
    words, rest = _words(data)
    v = [constant ^ key[index % 2] & _MASK for index, constant in enumerate(_SIP_CONSTANTS)]
    for word in (*words, rest | len(data) % 256 << 56):
        v[3] ^= word
        _sip_rounds(v, 2)
        v[0] ^= word
    v[2] ^= 0xFF
    _sip_rounds(v, 4)
    return v[0] ^ v[1] ^ v[2] ^ v[3]


def _buckets(function: Callable[[bytes], int], strings: np.ndarray, count: int) -> np.ndarray:
    return (each(function, strings, np.uint64) % np.uint64(count)).astype(np.int64)


@define_op("StringToHashBucket", shape=same_shape, gradient=None, effects=PURE)
def _bucket_kernel(strings: np.ndarray, *, num_buckets: int) -> np.ndarray:
    return _buckets(murmur64, strings, num_buckets)


def to_hash_bucket(
    string_tensor: TensorLike = None,
    num_buckets: int | None = None,
    name: str | None = None,
    input: TensorLike = None,
) -> Tensor:
    """Each string's MurmurHash modulo `num_buckets`."""
    strings = renamed("input", input, "string_tensor", string_tensor)
    return apply_op("StringToHashBucket", [strings], name, num_buckets=num_buckets)


@define_op("StringToHashBucketFast", shape=same_shape, gradient=None, effects=PURE)
def _fast_bucket_kernel(strings: np.ndarray, *, num_buckets: int) -> np.ndarray:
    from evergraph.formats.fingerprints import fingerprint64

    return _buckets(fingerprint64, strings, num_buckets)


def to_hash_bucket_fast(input: TensorLike, num_buckets: int, name: str | None = None) -> Tensor:
    """Each string's FarmHash fingerprint modulo `num_buckets`."""
    return apply_op("StringToHashBucketFast", [input], name, num_buckets=num_buckets)


@define_op("StringToHashBucketStrong", shape=same_shape, gradient=None, effects=PURE)
def _strong_bucket_kernel(strings: np.ndarray, *, num_buckets: int, key: list[int]) -> np.ndarray:
    require(len(key) == 2, "Key must have 2 elements, got {}", len(key))
    return _buckets(lambda text: _siphash24(text, key), strings, num_buckets)


def to_hash_bucket_strong(
    input: TensorLike, num_buckets: int, key: Sequence[int], name: str | None = None
) -> Tensor:
    """Each string's SipHash under a key of two integers, modulo `num_buckets`."""
    return apply_op("StringToHashBucketStrong", [input], name, num_buckets=num_buckets, key=key)

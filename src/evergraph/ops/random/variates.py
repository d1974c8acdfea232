"""Philox words turned into uniform and normal values, in TensorFlow's order."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from evergraph.graph import DType, dtypes
from evergraph.ops.random.philox import WORDS_PER_BLOCK, Philox

# Samplers that reject values give each output this many blocks, or words, of its own.
RESERVED_PER_OUTPUT = 256
TRUNCATION = 2.0

MANTISSA_BITS = {dtypes.bfloat16: 7, dtypes.float16: 10, dtypes.float32: 23}
SMALLEST_RADIUS_INPUT = 1e-7
_CHUNK = 1 << 18


def words_per_value(dtype: DType) -> int:
    return 2 if dtype.size == 8 else 1


def unit_floats(words: np.ndarray, dtype: DType) -> np.ndarray:
    """Values in [0, 1) whose mantissas are the words' low bits; float32 unless `dtype` is wider."""
    if dtype is dtypes.float64:
        high = (words[..., 0::2] & 0xFFFFF).astype(np.int64)
        return np.asarray((high << 32 | words[..., 1::2]) * 2.0**-52)
    bits = MANTISSA_BITS[dtype]
    values = (words & (2**bits - 1)).view(np.int32).astype(np.float32)
    values *= 2.0**-bits
    return values


def normal_floats(words: np.ndarray, dtype: DType) -> np.ndarray:
    """Standard normal values, from pairs of uniform ones by the Box-Muller transform."""
    units = unit_floats(words, dtype if dtype is dtypes.float64 else dtypes.float32)
    radius = np.sqrt(-2 * np.log(np.maximum(units[..., 0::2], SMALLEST_RADIUS_INPUT)))
    angle = (2 * np.pi * units[..., 1::2].astype(np.float64)).astype(units.dtype)
    units[..., 0::2] = np.sin(angle) * radius
    units[..., 1::2] = np.cos(angle) * radius
    return units


def _in_chunks(draw: Callable[[int, int], np.ndarray], count: int) -> np.ndarray:
    """The values of `draw(first, count)`, made a part at a time to keep its temporaries small."""
    part = draw(0, min(count, _CHUNK))
    if count <= _CHUNK:
        return part
    values = np.empty(count, part.dtype)
    values[:_CHUNK] = part
    for first in range(_CHUNK, count, _CHUNK):
        values[first : first + _CHUNK] = draw(first, min(count - first, _CHUNK))
    return values


def _words(philox: Philox, first: int, count: int, dtype: DType) -> np.ndarray:
    each = words_per_value(dtype)
    return philox.skip(first * each // WORDS_PER_BLOCK).words(count * each)


def uniform(philox: Philox, count: int, dtype: DType) -> np.ndarray:
    """`count` values in [0, 1)."""
    return _in_chunks(lambda first, n: unit_floats(_words(philox, first, n, dtype), dtype), count)


def normal(philox: Philox, count: int, dtype: DType) -> np.ndarray:
    """`count` standard normal values. They are made in pairs."""
    return _in_chunks(
        lambda first, n: normal_floats(_words(philox, first, n + n % 2, dtype), dtype)[:n], count
    )


def _incomplete(groups: np.ndarray) -> np.ndarray:
    """The rows with a rejected value. Each row's flags are read as one integer, since `any` is slow."""
    return np.flatnonzero((np.abs(groups) >= TRUNCATION).view(f"u{groups.shape[1]}"))


def _truncated_part(philox: Philox, dtype: DType, first: int, count: int) -> np.ndarray:
    """Each block's worth of outputs is a group, which reads its own part of the stream until it is full."""
    width = WORDS_PER_BLOCK // words_per_value(dtype)
    offsets = np.arange(first, first + count, width) * (RESERVED_PER_OUTPUT // WORDS_PER_BLOCK)
    values = normal_floats(philox.blocks_at(offsets), dtype)
    pending = _incomplete(values)
    while pending.size:
        offsets[pending] += 1
        fresh = normal_floats(philox.blocks_at(offsets[pending]), dtype)
        pool = np.hstack([values[pending], fresh])
        accepted_first = np.argsort(np.abs(pool) >= TRUNCATION, axis=1, kind="stable")
        values[pending] = np.take_along_axis(pool, accepted_first[:, :width], axis=1)
        pending = pending[_incomplete(values[pending])]
    return values.ravel()[:count]


def truncated_normal(philox: Philox, count: int, dtype: DType) -> np.ndarray:
    """`count` normal values within two deviations."""
    return _in_chunks(functools.partial(_truncated_part, philox, dtype), count)


def integers(philox: Philox, count: int, dtype: DType, low: int, high: int) -> np.ndarray:
    """`count` integers in [low, high), with the slight bias of a plain remainder."""
    unsigned: np.dtype[Any] = np.dtype(f"u{dtype.size}")
    words = philox.words(count * words_per_value(dtype)).view(unsigned)
    return np.asarray((words % unsigned.type(high - low)).view(dtype.numpy) + dtype.numpy.type(low))

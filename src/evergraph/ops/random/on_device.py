"""Seeded uniform, normal and truncated values, made on a GPU. They are those of `variates`."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
import torch

from evergraph.graph import DType, dtypes
from evergraph.ops.core import to_torch, torch_dtype
from evergraph.ops.random.philox import KEY_STEPS, MULTIPLIERS, ROUNDS, WORDS_PER_BLOCK, Philox
from evergraph.ops.random.variates import (
    MANTISSA_BITS,
    RESERVED_PER_OUTPUT,
    SMALLEST_RADIUS_INPUT,
    TRUNCATION,
    words_per_value,
)

# A draw here starts some sixty kernels. The host makes fewer values than this in about that time.
FEWEST_VALUES = 1 << 14

_WORD = 0xFFFFFFFF
_CHUNK = 1 << 23
# By a group's width. So many blocks fail to fill it less than once in 10**19 times.
_BLOCKS_PER_GROUP = {4: 5, 2: 9}

# From the stream's start, the index of the first value, and their count, dtype and device.
Part = Callable[[Philox, int, int, DType, torch.device], torch.Tensor]


def _words(start: Philox, offsets: torch.Tensor) -> torch.Tensor:
    """The words of the blocks at those offsets, in the low halves of int64, which every GPU can multiply."""
    counter = [start.counter >> shift & _WORD for shift in (0, 32, 64, 96)]
    halves = start.key & _WORD, start.key >> 32
    keys = [[(half + turn * step) & _WORD for half, step in zip(halves, KEY_STEPS)] for turn in range(ROUNDS)]
    pairs = np.array([MULTIPLIERS, counter[0::2], counter[1::2], *keys], np.int64)
    multipliers, even, odd, *keys = to_torch(pairs[..., None], offsets.device)
    even, odd = even.repeat(1, len(offsets)), odd.repeat(1, len(offsets))
    even[0].add_(offsets)
    odd[0].add_(even[0] >> 32)
    # Only the low halves count, so the high ones are cleared only before a product.
    for key in keys:
        products = even.bitwise_and_(_WORD).mul_(multipliers).flip(0)
        even, odd = (products >> 32).bitwise_xor_(odd).bitwise_xor_(key), products
    return torch.stack([even[0], odd[0], even[1], odd[1]], 1).view(-1)


def _unit_floats(words: torch.Tensor, dtype: DType) -> torch.Tensor:
    if dtype is dtypes.float64:
        return ((words[0::2] & 0xFFFFF) << 32 | words[1::2] & _WORD).double().mul_(2.0**-52)
    bits = MANTISSA_BITS[dtype]
    return (words & (2**bits - 1)).float().mul_(2.0**-bits)


def _normal_floats(words: torch.Tensor, dtype: DType) -> torch.Tensor:
    units = _unit_floats(words, dtype if dtype is dtypes.float64 else dtypes.float32)
    radius = units[0::2].clamp(min=SMALLEST_RADIUS_INPUT).log_().mul_(-2).sqrt_()
    turns = units[1::2] if units.is_mps else units[1::2].double()
    angle = (turns * math.tau).to(units.dtype)
    return torch.stack([angle.sin(), angle.cos()], 1).mul_(radius[:, None]).view(-1)


def _next_words(start: Philox, first: int, count: int, dtype: DType, device: torch.device) -> torch.Tensor:
    each = words_per_value(dtype)
    blocks = torch.arange(-(-count * each // WORDS_PER_BLOCK), device=device)
    return _words(start.skip(first * each // WORDS_PER_BLOCK), blocks)


def uniform(start: Philox, first: int, count: int, dtype: DType, device: torch.device) -> torch.Tensor:
    return _unit_floats(_next_words(start, first, count, dtype, device), dtype)


def normal(start: Philox, first: int, count: int, dtype: DType, device: torch.device) -> torch.Tensor:
    return _normal_floats(_next_words(start, first, count, dtype, device), dtype)


def truncated_normal(
    start: Philox, first: int, count: int, dtype: DType, device: torch.device
) -> torch.Tensor:
    """Each group draws more than it can need, since asking whether it is full would wait for the device."""
    width, blocks_per_value = (
        WORDS_PER_BLOCK // words_per_value(dtype),
        RESERVED_PER_OUTPUT // WORDS_PER_BLOCK,
    )
    groups = torch.arange(0, count, width, device=device).mul_(blocks_per_value)
    offsets = groups[:, None] + torch.arange(_BLOCKS_PER_GROUP[width], device=device)
    words = _words(start.skip(first * blocks_per_value), offsets.view(-1))
    drawn = _normal_floats(words, dtype).view(len(groups), -1)
    rejected = drawn.abs() >= TRUNCATION
    # Rejected and spare values all land in one more column.
    columns = (~rejected).cumsum(1).sub_(1).masked_fill_(rejected, width).clamp_(max=width)
    return drawn.new_zeros(len(groups), width + 1).scatter_(1, columns, drawn)[:, :width].reshape(-1)


def draw(make: Part, start: Philox, count: int, dtype: DType, device: torch.device) -> torch.Tensor:
    """`count` values, made a part at a time to keep the temporaries small."""
    values = torch.empty(count, dtype=torch_dtype(dtype), device=device)
    size = _CHUNK // 8 if make is truncated_normal else _CHUNK
    for first in range(0, count, size):
        part = values[first : first + size]
        part.copy_(make(start, first, len(part), dtype, device)[: len(part)])
    return values

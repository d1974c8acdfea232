"""Seeded uniform and normal values, made on a GPU. They are those of `variates`, from the same words."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
import torch

from evergraph.graph import DType, dtypes
from evergraph.ops.core import to_torch, torch_dtype
from evergraph.ops.random.philox import KEY_STEPS, MULTIPLIERS, ROUNDS, WORDS_PER_BLOCK, Philox
from evergraph.ops.random.variates import MANTISSA_BITS, SMALLEST_RADIUS_INPUT, words_per_value

# A draw here starts some sixty kernels. The host makes fewer values than this in about that time.
FEWEST_VALUES = 1 << 14

_WORD = 0xFFFFFFFF
_CHUNK = 1 << 23

Transform = Callable[[torch.Tensor, DType], torch.Tensor]


def _words(start: Philox, blocks: int, device: torch.device) -> torch.Tensor:
    """The words of that many blocks, in the low halves of int64, which every GPU can multiply."""
    counter = [start.counter >> shift & _WORD for shift in (0, 32, 64, 96)]
    halves = start.key & _WORD, start.key >> 32
    keys = [[(half + turn * step) & _WORD for half, step in zip(halves, KEY_STEPS)] for turn in range(ROUNDS)]
    pairs = np.array([MULTIPLIERS, counter[0::2], counter[1::2], *keys], np.int64)
    multipliers, even, odd, *keys = to_torch(pairs[..., None], device)
    even, odd = even.repeat(1, blocks), odd.repeat(1, blocks)
    even[0].add_(torch.arange(blocks, device=device))
    odd[0].add_(even[0] >> 32)
    # Only the low halves count, so the high ones are cleared only before a product.
    for key in keys:
        products = even.bitwise_and_(_WORD).mul_(multipliers).flip(0)
        even, odd = (products >> 32).bitwise_xor_(odd).bitwise_xor_(key), products
    return torch.stack([even[0], odd[0], even[1], odd[1]], 1).view(-1)


def uniform(words: torch.Tensor, dtype: DType) -> torch.Tensor:
    if dtype is dtypes.float64:
        return ((words[0::2] & 0xFFFFF) << 32 | words[1::2] & _WORD).double().mul_(2.0**-52)
    bits = MANTISSA_BITS[dtype]
    return (words & (2**bits - 1)).float().mul_(2.0**-bits)


def normal(words: torch.Tensor, dtype: DType) -> torch.Tensor:
    units = uniform(words, dtype if dtype is dtypes.float64 else dtypes.float32)
    radius = units[0::2].clamp(min=SMALLEST_RADIUS_INPUT).log_().mul_(-2).sqrt_()
    turns = units[1::2] if units.is_mps else units[1::2].double()
    angle = (turns * math.tau).to(units.dtype)
    return torch.stack([angle.sin(), angle.cos()], 1).mul_(radius[:, None]).view(-1)


def draw(transform: Transform, start: Philox, count: int, dtype: DType, device: torch.device) -> torch.Tensor:
    """`count` values, made a part at a time to keep the temporaries small."""
    values, each = torch.empty(count, dtype=torch_dtype(dtype), device=device), words_per_value(dtype)
    for first in range(0, count, _CHUNK):
        part = values[first : first + _CHUNK]
        blocks = -(-len(part) * each // WORDS_PER_BLOCK)
        words = _words(start.skip(first * each // WORDS_PER_BLOCK), blocks, device)
        part.copy_(transform(words, dtype)[: len(part)])
    return values

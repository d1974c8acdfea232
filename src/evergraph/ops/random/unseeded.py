"""Filling tensors with values that need not repeat, from whichever generator is fastest."""

from __future__ import annotations

import math

import numpy as np
import torch

from evergraph.ops.random.seeds import random_bits, unseeded_generator
from evergraph.ops.random.variates import TRUNCATION

_MASS_WITHIN_TRUNCATION = math.erf(TRUNCATION / math.sqrt(2))
_CACHE_SIZED_CHUNK = 1 << 15


def uniform(out: torch.Tensor) -> torch.Tensor:
    """Fill `out` with values in [0, 1)."""
    if out.numel() < _CACHE_SIZED_CHUNK or not out.is_cpu or out.dtype is not torch.float32:
        return out.uniform_(generator=unseeded_generator(out.device))
    # SFC64 makes bits far faster than torch's Mersenne Twister.
    bits = np.random.SFC64(random_bits(128))
    flat = out.numpy().reshape(-1)
    for start in range(0, len(flat), _CACHE_SIZED_CHUNK):
        part = flat[start : start + _CACHE_SIZED_CHUNK]
        words = bits.random_raw((len(part) + 1) // 2).view(np.int32)[: len(part)]
        words &= 2**24 - 1
        part[:] = words
        part *= 2.0**-24
    return out


def normal(out: torch.Tensor) -> torch.Tensor:
    """Fill `out` with standard normal values."""
    return out.normal_(generator=unseeded_generator(out.device))


def truncated_normal(out: torch.Tensor) -> torch.Tensor:
    """Fill `out` with normal values within two deviations."""
    wide = uniform(out if out.itemsize >= 4 else out.float()).sub_(0.5).mul_(2 * _MASS_WITHIN_TRUNCATION)
    return out.copy_(wide.erfinv_().mul_(math.sqrt(2)).clamp_(-TRUNCATION, TRUNCATION))

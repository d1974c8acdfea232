"""Gray from colours, in libpng's arithmetic: a PNG that states its gamma is mixed in linear light."""

from __future__ import annotations

import contextlib
import functools
import math
import zlib

import numpy as np

from evergraph.formats.images.png_chunks import Png

# Gammas are whole numbers of this fraction.
_ONE = 100_000
_SRGB_GAMMA = 45_455
# 0.299, 0.587 and the rest, in 15 bits.
_WEIGHTS = (9797, 19234, 3737)
# The CRCs of the published sRGB profiles. No other profile has an effect.
_SRGB_PROFILES = {0x3B8772B9, 0x427EBB21, 0x306FD8AE, 0xBBEF7812, 0x5D5129CE, 0x182EA552, 0xF29E526D}
_SHORTEST_PROFILE, _LONGEST_PROFILE = 92, 2**16


def _matters(gamma: float) -> bool:
    return abs(gamma - _ONE) > 5000


def _reciprocal(gamma: int) -> int:
    return math.floor(_ONE**2 / gamma + 0.5)


def _profile(body: bytes) -> bytes:
    """The start of an iCCP chunk's profile, which is empty if it cannot be unpacked."""
    with contextlib.suppress(zlib.error):
        return zlib.decompressobj().decompress(body.partition(b"\0")[2][1:], _LONGEST_PROFILE)
    return b""


def _file_gamma(png: Png) -> int:
    """The gamma that the chunks agree on. One that is repeated or impossible ends the search."""
    gamma, is_stated, is_srgb = _ONE, False, False
    for name, body in png.colour_chunks:
        if name == b"gAMA" and len(body) == 4:
            stated = int.from_bytes(body)
            if is_stated or not 16 <= stated <= 625_000_000:
                break
            if not (is_srgb and _matters(round(gamma * _ONE / stated))):
                gamma, is_stated = stated, True
        elif name == b"sRGB" and len(body) == 1:
            if is_srgb or body[0] > 3:
                break
            gamma, is_srgb = _SRGB_GAMMA, True
        elif name == b"iCCP" and len(body) >= _SHORTEST_PROFILE:
            profile = _profile(body)
            if is_srgb or profile[16:20] != b"RGB " or profile[36:40] != b"acsp":
                break
            if zlib.crc32(profile) in _SRGB_PROFILES:
                gamma, is_srgb = _SRGB_GAMMA, True
    return gamma


def _table_bits(png: Png, deep: bool) -> int:
    """How many high bits of a 16-bit sample select its entry in a gamma table."""
    stated = (
        max(body[:3])
        for name, body in png.colour_chunks
        if name == b"sBIT" and len(body) == png.samples and 0 < min(body) <= max(body) <= 16
    )
    return max(min(next(stated, 16), 16 if deep else 11), 8)


@functools.lru_cache(maxsize=16)
def _curve(gamma: int, bits: int, table_bits: int) -> np.ndarray:
    """Each level to the power of `gamma`."""
    top, entries, last = 2**bits - 1, np.arange(2**bits) >> bits - table_bits, 2**table_bits - 1
    if _matters(gamma):
        return np.floor(top * (entries / last) ** (gamma / _ONE) + 0.5).astype(np.uint32)
    return ((entries * top + last // 2) // last).astype(np.uint32)


def _nearest_bytes(levels: np.ndarray, table_bits: int) -> np.ndarray:
    """16-bit levels moved to the nearest that 8 bits can hold, as far as the table's bits tell."""
    halfway = ((np.arange(255) * 257 + 128) * (2**table_bits - 1) + 32768) // 65535
    return np.searchsorted(halfway, levels >> 16 - table_bits) * 257


def _mixed(colours: np.ndarray, rounding: int) -> np.ndarray:
    parts = (colours[..., index] * np.uint32(weight) for index, weight in enumerate(_WEIGHTS))
    return sum(parts, np.array(rounding, np.uint32)) >> 15


def to_gray(colours: np.ndarray, png: Png, deep: bool) -> np.ndarray:
    """One channel from three of the same dtype. `deep` says that 16 bits will be kept."""
    bits, gamma = 8 * colours.itemsize, _file_gamma(png)
    colours, inverse = colours.astype(np.uint32), _reciprocal(gamma)
    if not (_matters(gamma) or _matters(inverse)):
        return _mixed(colours, 16384 if bits == 16 else 0).astype(f"uint{bits}")[..., None]
    table_bits = _table_bits(png, deep) if bits == 16 else 8
    linear = _mixed(_curve(inverse, bits, table_bits)[colours], 16384)
    gray, red = _curve(_reciprocal(inverse), bits, table_bits)[linear], colours[..., 0]
    # What is gray already does not go through linear light.
    kept = _nearest_bytes(red, table_bits) if bits == 16 and not deep else _curve(_ONE, bits, table_bits)[red]
    is_gray = (red == colours[..., 1]) & (red == colours[..., 2])
    return np.where(is_gray, kept, gray).astype(f"uint{bits}")[..., None]

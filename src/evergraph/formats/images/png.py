"""Decoding PNG files."""

from __future__ import annotations

import zlib

import numpy as np
from PIL import Image

from evergraph.formats.images.checks import check_size, expect
from evergraph.formats.images.png_chunks import (
    GRAY_ALPHA,
    PALETTE,
    RGB_ALPHA,
    Png,
    parse,
)
from evergraph.formats.images.png_gray import to_gray

_MODES = {1: "L", 2: "LA", 3: "RGB", 4: "RGBA"}
# The first row and column of each pass over an interlaced image, and the steps to the next.
_PASSES = [(0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2), (1, 0, 2, 1)]
# libpng inflates this much at a time.
_PIECE_BYTES = 8192


def _filtered_size(png: Png) -> int:
    total = 0
    for top, left, down, across in _PASSES if png.interlaced else [(0, 0, 1, 1)]:
        if columns := len(range(left, png.width, across)):
            total += len(range(top, png.height, down)) * (1 + (columns * png.samples * png.bits + 7) // 8)
    return total


def _inflated(png: Png) -> bytes:
    """The filtered rows. As in libpng, a fault that shows only after the last row is forgiven."""
    stream, parts, missing = zlib.decompressobj(), [], _filtered_size(png)
    pieces = (
        body[start : start + _PIECE_BYTES] for body in png.data for start in range(0, len(body), _PIECE_BYTES)
    )
    try:
        while missing:
            piece = next(pieces, b"")
            expect(piece and not stream.eof, "the pixel data ends early")
            parts.append(stream.decompress(piece, missing))
            missing -= len(parts[-1])
    except zlib.error as error:
        raise ValueError(f"the pixel data is damaged: {error}") from None
    expect(stream.eof or stream.unconsumed_tail or next(pieces, b""), "the pixel data ends early")
    return b"".join(parts)


def _samples(png: Png) -> np.ndarray:
    """The file's own numbers, as `[height, width, samples]`."""
    # Pillow undoes filters and interlacing, but takes the rows only as a zlib stream, and misses a short one.
    stored = zlib.compress(_inflated(png), 0)

    def unfiltered(mode: str, layout: str) -> np.ndarray:
        picture = Image.frombytes(mode, (png.width, png.height), stored, "zip", layout, png.interlaced)
        return np.atleast_3d(np.asarray(picture))

    if png.bits < 8:
        return unfiltered("P", f"P;{png.bits}")
    mode = _MODES[png.samples]
    if png.bits == 8:
        return unfiltered(mode, mode)
    if png.samples < 3:
        return unfiltered(_MODES[2 * png.samples], _MODES[2 * png.samples]).view(">u2").astype(np.uint16)
    # Pillow holds four bytes of a pixel at most, so high and low bytes take a pass each.
    return unfiltered(mode, mode + ";16B").astype(np.uint16) << 8 | unfiltered(mode, mode + ";16L")


def _alpha(png: Png, samples: np.ndarray) -> np.ndarray:
    top = 2**png.bits - 1
    if png.kind in (GRAY_ALPHA, RGB_ALPHA):
        return samples[..., -1:]
    if png.transparency is None:
        # TensorFlow fills in the top level of the file's depth, even if that is less than 8 bits.
        return np.full_like(samples[..., :1], top)
    if png.kind == PALETTE:
        return np.frombuffer(png.transparency.ljust(256, b"\xff"), np.uint8)[samples]
    is_visible = (samples != np.frombuffer(png.transparency, ">u2") & top).any(axis=2, keepdims=True)
    return is_visible * samples.dtype.type(max(top, 255))


def _colours(png: Png, samples: np.ndarray) -> np.ndarray:
    if png.kind == PALETTE:
        palette = np.frombuffer((png.palette or b"").ljust(768, b"\0"), np.uint8).reshape(256, 3)
        return palette.take(samples[..., 0], axis=0)
    if png.bits < 8:
        return samples * np.uint8(255 // (2**png.bits - 1))
    return samples[..., : 1 if png.samples < 3 else 3]


def decode(contents: bytes, channels: int, deep: bool) -> np.ndarray:
    """The pixels, as uint16 if `deep`. Without `channels`, only a palette's transparency becomes alpha."""
    png = parse(contents)
    channels = channels or (png.samples if png.kind != PALETTE else 4 if png.transparency else 3)
    check_size(png.height, png.width, max(channels, png.samples))
    pixels = samples = _samples(png)
    if channels != png.samples or png.kind == PALETTE or png.bits < 8:
        pixels = _colours(png, samples)
        if channels < 3 and pixels.shape[2] == 3:
            pixels = to_gray(pixels, png, deep)
        elif channels >= 3 and pixels.shape[2] == 1:
            pixels = pixels.repeat(3, axis=2)
        if channels == 4:
            pixels = np.concatenate([pixels, _alpha(png, samples)], axis=2)
    if deep != (png.bits == 16):
        pixels = pixels.astype(np.uint16) * 257 if deep else (pixels >> 8).astype(np.uint8)
    return np.require(pixels, requirements=["C", "W"])

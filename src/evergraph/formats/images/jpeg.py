"""Decoding JPEG files.

Two bindings of libjpeg-turbo do the work, because neither has all of it. simplejpeg has each setting, but
only for the usual kinds of subsampling. Pillow takes any file, but ties the fast DCT to plain upscaling.
Where neither gives TensorFlow's pixels, `jpeg_colours` finishes from the file's components. That also
serves where simplejpeg is not installed.
"""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from PIL import Image

from evergraph import errors
from evergraph.formats.images.checks import check_size, expect
from evergraph.formats.images.jpeg_colours import (
    Stretch,
    cmyk_to_rgb,
    converted,
    smoothed,
    smoothed_stretches,
)
from evergraph.formats.images.jpeg_header import END, MODES, Jpeg, parse
from evergraph.formats.images.jpeg_truncation import blocks_before_the_cut, recovered

try:
    import simplejpeg
except ModuleNotFoundError:  # It has no wheels for Python 3.15.
    simplejpeg = None

_COLOUR_SPACES = {1: "GRAY", 3: "RGB", 4: "CMYK"}
_SHORT_HEADER = 4096


@dataclass(frozen=True)
class Options:
    """The arguments of `tf.image.decode_jpeg`."""

    ratio: int = 1
    fancy_upscaling: bool = True
    try_recover_truncated: bool = False
    acceptable_fraction: float = 1
    dct_method: str = ""

    @property
    def fast(self) -> bool:
        return self.dct_method != "INTEGER_ACCURATE"


def _by_pillow(jpeg: Jpeg, depth: int, ratio: int, fast_and_plain: bool) -> np.ndarray:
    mode, size = MODES[depth], jpeg.size(ratio)[::-1]
    picture = Image.frombytes(mode, size, jpeg.file(), "jpeg", mode, "", ratio, fast_and_plain)
    return np.atleast_3d(np.array(picture))


def _settings(jpeg: Jpeg, depth: int, options: Options) -> tuple[Any, ...]:
    return _COLOUR_SPACES[depth], options.fast, not options.fancy_upscaling, *jpeg.size(options.ratio)


def _by_simplejpeg(jpeg: Jpeg, depth: int, options: Options) -> np.ndarray | None:
    """None if the subsampling is unusual."""
    settings = _settings(jpeg, depth, options)
    with contextlib.suppress(ValueError):
        return simplejpeg.decode_jpeg(jpeg.file(), *settings)
    # Told to pass over warnings, it also misses an error after one, and returns memory that it never wrote.
    _by_pillow(jpeg, depth, 8, True)
    with contextlib.suppress(ValueError):
        return simplejpeg.decode_jpeg(jpeg.file(), *settings, strict=False)
    return None


def _whole(jpeg: Jpeg, depth: int, options: Options) -> np.ndarray | None:
    """The image, if one of the libraries has these settings for it."""
    # simplejpeg is told the ratio by a size, which is ambiguous for less than one block.
    pixels = (
        _by_simplejpeg(jpeg, depth, options) if simplejpeg and max(jpeg.height, jpeg.width) >= 8 else None
    )
    if pixels is None and options.fast != options.fancy_upscaling:
        return _by_pillow(jpeg, depth, options.ratio, options.fast)
    return pixels


def _components(jpeg: Jpeg, options: Options) -> np.ndarray:
    """The file's components at the image's size, with subsampled ones repeated."""
    raw = replace(jpeg, luma_chroma=False, height=max(jpeg.height, 8))
    planes = _whole(raw, jpeg.depth, replace(options, fancy_upscaling=False))
    if planes is None:
        if set(smoothed_stretches(jpeg, options.ratio, jpeg.size(options.ratio)[1])) != {(1, 1)}:
            raise errors.UnimplementedError.of(
                f'With the sampling factors {jpeg.sampling}, dct_method="INTEGER_ACCURATE" works only for '
                "a whole image with fancy_upscaling. Use the default method"
                + ("." if simplejpeg else ", or install simplejpeg, which has more settings.")
            )
        planes = _by_pillow(raw, jpeg.depth, options.ratio, False)
    return planes[: jpeg.size(options.ratio)[0]]


def _stretches(jpeg: Jpeg, depth: int, options: Options, width: int) -> list[Stretch]:
    """What fancy upscaling does to each component that the pixels need."""
    stretches = smoothed_stretches(jpeg, options.ratio, width)[: depth if jpeg.luma_chroma else None]
    return stretches if options.fancy_upscaling else [(1, 1)] * len(stretches)


def _pixels(jpeg: Jpeg, depth: int, options: Options, rows: range, columns: range) -> np.ndarray:
    """A window of the image, in gray, RGB or CMYK."""
    # A crop is upscaled as if the image reached from the start of a coded unit to the window's right edge.
    width, unit = jpeg.size(options.ratio)[1], 8 // options.ratio * jpeg.unit[1]
    span = range(columns.start // unit * unit, columns.stop)
    usual = _stretches(jpeg, depth, options, width)
    stretches = usual if len(span) > 2 else _stretches(jpeg, depth, options, len(span))

    def finished(columns: Sequence[int]) -> np.ndarray:
        planes = np.moveaxis(_components(jpeg, options), -1, 0)
        parts = [smoothed(*part, rows, np.array(columns), span) for part in zip(planes, stretches)]
        return converted(parts, jpeg.luma_chroma, depth == 1)

    whole = _whole(jpeg, depth, options) if stretches == usual else None
    if whole is None:
        return finished(columns)
    pixels = whole[rows.start : rows.stop, columns.start : columns.stop]
    has_new_edge = 0 < span.start == columns.start or (columns.stop < width and len(span) % 2 == 0)
    if has_new_edge and any(across == 2 for _, across in stretches):
        pixels[:, [0, -1]] = finished([columns[0], columns[-1]])
    return pixels


def _rows_present(jpeg: Jpeg, depth: int, options: Options, rows: range) -> int:
    """How many of `rows` a truncated file gives, if that is enough."""
    (height, width), (blocks, unread) = jpeg.size(options.ratio), blocks_before_the_cut(jpeg)
    # Smoothing holds back the last group of rows, whose neighbours are missing.
    waiting = any(down == 2 for down, _ in _stretches(jpeg, depth, options, width)) * jpeg.unit[0]
    reached = height if blocks == jpeg.size(8)[0] else blocks * 8 // options.ratio - waiting
    present = len(range(rows.start, min(rows.stop, reached)))
    # Between coded units, and after the last row, the end of the data is an error of its own.
    is_forgiven = (unread and not jpeg.progressive) or present == len(rows) < height - rows.start
    is_enough = np.float32(present / len(rows)) >= np.float32(min(options.acceptable_fraction, 1))
    expect(
        is_forgiven and is_enough, "the file is truncated. try_recover_truncated=True decodes what there is"
    )
    return present


@functools.lru_cache(maxsize=64)
def _recipe(header: bytes, channels: int, options: Options) -> tuple[bytes, tuple[Any, ...]] | None:
    """The header and the settings with which simplejpeg alone gives the pixels, if there are such."""
    try:
        jpeg = parse(header)
        check_size(jpeg.height, jpeg.width, jpeg.depth)
    except ValueError:
        return None
    if jpeg.depth not in (1, 3) or channels not in (0, 1, jpeg.depth) or max(jpeg.height, jpeg.width) < 8:
        return None
    return jpeg.file(), _settings(jpeg, channels or jpeg.depth, options)


def decode_usual(contents: bytes, channels: int, options: Options) -> np.ndarray | None:
    """What `decode` gives for a sound file of the usual kind, or else None.

    A data set's files often share their header, which is then read once.
    """
    if not simplejpeg:
        return None
    scan = contents.find(b"\xff\xda", 0, _SHORT_HEADER)
    end = scan + 2 + int.from_bytes(contents[scan + 2 : scan + 4], "big")
    if scan < 0 or contents.rfind(END, end) < 0 or not (recipe := _recipe(contents[:end], channels, options)):
        return None
    try:
        return simplejpeg.decode_jpeg(recipe[0] + contents[end:], *recipe[1])
    except ValueError:
        return None


def decode(contents: bytes, channels: int, options: Options, window: list[int] | None = None) -> np.ndarray:
    """The pixels, or those in the window `[top, left, height, width]`."""
    if window is None and (usual := decode_usual(contents, channels, options)) is not None:
        return usual
    jpeg = parse(contents)
    check_size(jpeg.height, jpeg.width, jpeg.depth)
    expect(jpeg.depth in MODES, f"a file with {jpeg.depth} components has no colours")
    expect(jpeg.depth < 4 or channels != 1, "a CMYK file cannot be decoded to gray")
    size = jpeg.size(options.ratio)
    top, left, height, width = window or (0, 0, *size)
    rows, columns = range(top, top + height), range(left, left + width)
    fits = rows and columns and min(top, left) >= 0 and rows.stop <= size[0] and columns.stop <= size[1]
    expect(fits, f"the window {window} does not lie in an image of {size[0]} by {size[1]}")
    depth, present = 1 if channels == 1 else jpeg.depth, height
    if jpeg.scans.rfind(END) < 0:
        if options.try_recover_truncated:
            jpeg = recovered(jpeg)
        else:
            present = _rows_present(jpeg, depth, options, rows)
        jpeg = replace(jpeg, scans=jpeg.scans + END)
    pixels = _pixels(jpeg, depth, options, rows, columns)
    if jpeg.depth == 4:
        pixels = cmyk_to_rgb(pixels, inverted=jpeg.from_adobe)
    elif channels > jpeg.depth:
        pixels = pixels.repeat(3, axis=2)
    pixels[present:] = 0
    return np.ascontiguousarray(pixels)

"""GIF files. As in TensorFlow, each frame is painted over the last, without transparency or disposal."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PIL import Image

from evergraph.formats.images.checks import check_size, expect, unpack


class _Frame(NamedTuple):
    top: int
    left: int
    height: int
    width: int
    interlaced: bool
    palette: bytes
    code_bits: int
    blocks: bytes


def _palette(contents: bytes, position: int, flags: int) -> bytes:
    return unpack(f"{6 << (flags & 7)}s", contents, position)[0] if flags & 0x80 else b""


def _after_blocks(contents: bytes, position: int) -> int:
    while length := unpack("B", contents, position)[0]:
        position += 1 + length
    return position + 1


def _frames(contents: bytes) -> Iterator[_Frame]:
    shared = _palette(contents, 13, unpack("10xB2x", contents)[0])
    position = 13 + len(shared)
    while (kind := unpack("c", contents, position)[0]) != b";":
        if kind == b"!":
            position = _after_blocks(contents, position + 2)
            continue
        expect(kind == b",", f"a record has the unknown type {kind!r}")
        left, top, width, height, flags = unpack("<x4HB", contents, position)
        own = _palette(contents, position + 10, flags)
        start = position + 11 + len(own)
        position = _after_blocks(contents, start)
        interlaced, blocks = bool(flags & 0x40), contents[start:position]
        yield _Frame(top, left, height, width, interlaced, own or shared, contents[start - 1], blocks)


def _colours(frame: _Frame, canvas: np.ndarray) -> np.ndarray:
    """The part of a frame that lies on `canvas`."""
    expect(frame.palette, "missing color map")
    expect(frame.code_bits <= 8 and frame.width and frame.height, "a frame's header is damaged")
    size, coding = (frame.width, frame.height), (frame.code_bits, frame.interlaced, -1)
    indices = np.asarray(Image.frombytes("P", size, frame.blocks, "gif", *coding))
    indices = indices[: canvas.shape[0], : canvas.shape[1]]
    palette = np.frombuffer(frame.palette, np.uint8).reshape(-1, 3)
    expect(indices.max(initial=0) < len(palette), "found a color index outside of the color map")
    return palette.take(indices, axis=0)


def decode(contents: bytes) -> np.ndarray:
    """The frames, as `[frames, height, width, 3]`. The largest frame gives the size, not the screen."""
    frames = list(_frames(contents))
    expect(frames, "the file does not contain any image")
    height, width = max(frame.height for frame in frames), max(frame.width for frame in frames)
    check_size(height, width, 3 * len(frames))
    expect(frames[0][:4] == (0, 0, height, width), "the first frame does not fill the canvas")
    pictures = np.empty((len(frames), height, width, 3), np.uint8)
    for index, frame in enumerate(frames):
        if index:
            pictures[index] = pictures[index - 1]
        canvas = pictures[index, frame.top : frame.top + frame.height, frame.left : frame.left + frame.width]
        canvas[:] = _colours(frame, canvas)
    return pictures

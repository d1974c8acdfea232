"""What libjpeg makes of a file without its end, given the way TensorFlow feeds it."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image

from evergraph.formats.images.jpeg_header import MODES, Jpeg

# No coded unit is longer.
_LONGEST_UNIT = 8192


def _decoder(jpeg: Jpeg, background: int) -> tuple[Any, Image.Image]:
    """A decoder that can be fed in parts, and its picture, with one pixel for each block."""
    picture = Image.new(MODES[jpeg.depth], jpeg.size(8)[::-1], background)
    # Only this way into Pillow tells how many bytes were used.
    decoder = Image._getdecoder(picture.mode, "jpeg", (picture.mode, ""), (8, True))
    decoder.setimage(picture.im, (0, 0, *picture.size))
    return decoder, picture


def blocks_before_the_cut(jpeg: Jpeg) -> tuple[int, bool]:
    """How many rows of blocks are whole, and whether the file ends within a coded unit or a marker."""
    file, edges = jpeg.file(), []
    for background in (0, 255):
        decoder, picture = _decoder(jpeg, background)
        used, _ = decoder.decode(file)
        edges.append(np.atleast_3d(np.array(picture))[:, 0, 0])
    # What was decoded is the same on any background.
    return int(np.equal(*edges).sum()), 0 <= used < len(file) or file.endswith(b"\xff")


def recovered(jpeg: Jpeg) -> Jpeg:
    """The data as TensorFlow reads it: a unit that is cut off starts its bytes again until it is whole."""
    (decoder, _picture), pending = _decoder(jpeg, 0), jpeg.file()
    tail, added = b"", []
    while (used := decoder.decode(pending)[0]) >= 0:
        pending = pending[used:]
        tail = pending if used else tail
        if not tail.strip(b"\xff") or len(pending) > _LONGEST_UNIT:
            break
        pending += tail
        added.append(tail)
    return replace(jpeg, scans=b"".join([jpeg.scans, *added]))

"""BMP files. As in TensorFlow, the bytes are the pixels: palettes and compression are not looked at."""

from __future__ import annotations

import numpy as np

from evergraph.formats.images.checks import check_size, expect, unpack

_CHANNEL_ORDERS = {1: [0], 3: [2, 1, 0], 4: [2, 1, 0, 3]}


def decode(contents: bytes, channels: int) -> np.ndarray:
    """The pixels. `channels` is 0 or the file's own number."""
    # TensorFlow reads the compression method as part of the depth, which refuses compressed files.
    start, width, height, bits = unpack("<10xi4xii2xi", contents)
    found = bits // 8
    expect(found in _CHANNEL_ORDERS, "Number of channels must be 1, 3 or 4, without compression")
    expect(channels in (0, found), f"channels attribute {channels} does not match the file's {found}")
    check_size(abs(height), width, found)
    stride = (width * found + 3) // 4 * 4
    needed = start + (abs(height) - 1) * stride + width * found
    expect(start >= 0 and needed <= len(contents), f"Incomplete bmp content, which needs {needed} bytes")
    rows = np.ndarray((abs(height), width, found), np.uint8, contents, start, (stride, found, 1))
    return (rows[::-1] if height > 0 else rows).take(_CHANNEL_ORDERS[found], axis=2)

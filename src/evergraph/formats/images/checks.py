"""What the image readers refuse."""

from __future__ import annotations

import struct
from typing import Any

_LARGEST = 2**29


def expect(condition: object, reason: str) -> None:
    if not condition:
        raise ValueError(reason)


def check_size(height: int, width: int, bytes_per_pixel: int) -> None:
    """Refuse a declared size, before anything is allocated for it."""
    expect(height > 0 and width > 0, f"the image's size is {height} by {width}")
    expect(
        height * width * bytes_per_pixel < _LARGEST,
        f"the image is too large: {height} by {width} by {bytes_per_pixel} is past the limit of 512 MiB",
    )


def unpack(layout: str, contents: bytes, offset: int = 0) -> tuple[Any, ...]:
    """Fields that the file must still hold at `offset`."""
    expect(offset + struct.calcsize(layout) <= len(contents), "the file ends early")
    return struct.unpack_from(layout, contents, offset)

"""Writing PNG files, with libpng's choices."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Iterator

import numpy as np

from evergraph.formats.images.png_chunks import GRAY, GRAY_ALPHA, RGB, RGB_ALPHA, SIGNATURE

_KINDS = {1: GRAY, 2: GRAY_ALPHA, 3: RGB, 4: RGB_ALPHA}
_CHUNK_BYTES = 8192
_BAND_BYTES = 2**18


def _chunk(name: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))


def _filtered_bands(rows: np.ndarray, step: int) -> Iterator[bytes]:
    """Each row after the filter that leaves the smallest numbers. `step` is the bytes of a pixel."""
    padded, count = np.pad(rows, [(1, 0), (step, 0)]), max(_BAND_BYTES // rows.shape[1], 1)
    for start in range(0, len(rows), count):
        band = padded[start : start + count + 1].astype(np.int16)
        here, left, above, corner = band[1:, step:], band[1:, :-step], band[:-1, step:], band[:-1, :-step]
        to_left, to_above, to_corner = abs(above - corner), abs(left - corner), abs(left + above - 2 * corner)
        paeth = np.where(
            to_left <= np.minimum(to_above, to_corner), left, np.where(to_above <= to_corner, above, corner)
        )
        options = np.stack(
            [(here - guess).astype(np.int8) for guess in (0, left, above, (left + above) >> 1, paeth)]
        )
        costs = abs(options).view(np.uint8).sum(axis=2)
        # libpng tries no filter that looks past a single row or column.
        best = costs[: 2 if len(rows) == 1 else 3 if rows.shape[1] == step else 5].argmin(axis=0)
        yield np.column_stack([best.astype(np.int8), options[best, np.arange(len(best))]]).tobytes()


def png_file(pixels: np.ndarray, compression: int = -1) -> bytes:
    """A file of uint8 or uint16 pixels with one to four channels."""
    height, width, channels = pixels.shape
    rows = np.ascontiguousarray(pixels, pixels.dtype.newbyteorder(">")).view(np.uint8).reshape(height, -1)
    stream = zlib.compressobj(compression, memLevel=9, strategy=zlib.Z_FILTERED)
    data = bytearray().join(
        [*map(stream.compress, _filtered_bands(rows, channels * pixels.itemsize)), stream.flush()]
    )
    # Like libpng, declare no larger window than the data can use.
    window = min(max((rows.size + height - 1).bit_length(), 8), 15)
    start = (window - 8) << 12 | 0x800 | data[1] & 0xE0
    data[:2] = struct.pack(">H", start + 31 - start % 31)
    header = struct.pack(">IIBB3x", width, height, 8 * pixels.itemsize, _KINDS[channels])
    pieces = (
        _chunk(b"IDAT", bytes(data[at : at + _CHUNK_BYTES])) for at in range(0, len(data), _CHUNK_BYTES)
    )
    return b"".join([SIGNATURE, _chunk(b"IHDR", header), *pieces, _chunk(b"IEND", b"")])

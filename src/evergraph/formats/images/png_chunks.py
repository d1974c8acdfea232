"""The chunks of a PNG file. Like libpng, reading refuses damaged pixels and skips damaged metadata."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field

from evergraph.formats.images.checks import expect, unpack

SIGNATURE = b"\x89PNG\r\n\x1a\n"
GRAY, RGB, PALETTE, GRAY_ALPHA, RGB_ALPHA = 0, 2, 3, 4, 6

_SAMPLES = {GRAY: 1, RGB: 3, PALETTE: 1, GRAY_ALPHA: 2, RGB_ALPHA: 4}
_DEPTHS = {GRAY: (1, 2, 4, 8, 16), PALETTE: (1, 2, 4, 8)}
_LONGEST_SIDE = 1_000_000


@dataclass
class Png:
    """What decoding needs from a file."""

    width: int
    height: int
    bits: int
    kind: int
    interlaced: bool
    palette: bytes | None = None
    transparency: bytes | None = None
    colour_chunks: list[tuple[bytes, bytes]] = field(default_factory=list)
    """The metadata before the palette and the pixels, in order."""
    data: list[bytes] = field(default_factory=list)

    @property
    def samples(self) -> int:
        return _SAMPLES[self.kind]


def _chunks(contents: bytes) -> Iterator[tuple[bytes, bytes | None]]:
    """Names and bodies, with None for an optional chunk whose checksum is wrong."""
    position = len(SIGNATURE)
    while True:
        length, name = unpack(">I4s", contents, position)
        expect(name.isalpha(), f"{name!r} is no name of a chunk")
        body, checksum = unpack(f">8x{length}sI", contents, position)
        is_intact = checksum == zlib.crc32(body, zlib.crc32(name))
        expect(is_intact or name[:1].islower(), f"the chunk {name.decode()} has a wrong checksum")
        # libpng uses a profile before it has seen the checksum.
        yield name, body if is_intact or name == b"iCCP" else None
        position += length + 12


def _header(body: bytes) -> Png:
    width, height, bits, kind, compression, filtering, interlacing = unpack(">IIBBBBB", body)
    is_known = kind in _SAMPLES and bits in _DEPTHS.get(kind, (8, 16)) and interlacing < 2
    expect(is_known and len(body) == 13 and compression == filtering == 0, "the header is damaged")
    expect(max(width, height) <= _LONGEST_SIDE, f"the image is too large: {height} by {width}")
    return Png(width, height, bits, kind, bool(interlacing))


def _fits_as_transparency(png: Png, body: bytes) -> bool:
    if png.kind == PALETTE:
        return 0 < len(body) <= len(png.palette or b"") // 3
    return png.kind in (GRAY, RGB) and len(body) == 2 * png.samples


def parse(contents: bytes) -> Png:
    """Read and check every chunk up to the last."""
    chunks = _chunks(contents)
    name, body = next(chunks)
    expect(name == b"IHDR", "the header is missing")
    png, is_past_pixels = _header(body or b""), False
    for name, body in chunks:
        is_past_pixels |= bool(png.data) and name != b"IDAT"
        if name == b"IEND":
            break
        if body is None:
            continue
        if name == b"IDAT":
            if not is_past_pixels:
                png.data.append(body)
        elif name == b"PLTE":
            expect(png.palette is None, "there are two palettes")
            if not png.data:
                is_usable = 0 < len(body) <= 768 and len(body) % 3 == 0
                expect(is_usable or png.kind != PALETTE, "the palette is damaged")
                png.palette = body[: 3 << png.bits]
        elif name[:1].isupper():
            raise ValueError(f"the chunk {name.decode()} is misplaced or unknown")
        elif name == b"tRNS" and not png.data:
            if png.transparency is None and _fits_as_transparency(png, body):
                png.transparency = body
        elif png.palette is None and not png.data:
            png.colour_chunks.append((name, body))
    expect(png.palette or png.kind != PALETTE, "the palette is missing")
    return png

"""Between image files and arrays, through Pillow. Imported by the kernels that need it."""

from __future__ import annotations

import contextlib
import io
from collections.abc import Iterator
from typing import Any

import numpy as np
from PIL import Image, ImageSequence

from evergraph import errors
from evergraph.ops.core import require

# The most bytes that a file may declare for its pixels.
_LARGEST = 2**29
_MODES = {1: "L", 2: "LA", 3: "RGB", 4: "RGBA"}
# libpng's weights for gray, in 15-bit fixed point.
_GRAY_WEIGHTS = np.array([9797, 19234, 3737])


@contextlib.contextmanager
def opened(contents: bytes, *formats: str) -> Iterator[Any]:
    """An image of which only the header has been read. Damage, then or later, is an InvalidArgumentError."""
    try:
        with Image.open(io.BytesIO(contents), formats=formats) as image:
            _check_size(image, len(image.getbands()))
            yield image
    except Image.UnidentifiedImageError:
        message = f"Expected image ({', '.join(formats)}), got unknown format starting with {contents[:16]!r}"
        raise errors.InvalidArgumentError.of(message) from None
    except (OSError, SyntaxError, EOFError, Image.DecompressionBombError) as error:
        raise errors.InvalidArgumentError.of(f"Invalid image data, size {len(contents)}: {error}") from None


def _check_size(image: Any, depth: int) -> None:
    message = "Image too large: {} by {} by {} is past the limit of 512 MiB"
    require(image.height * image.width * depth < _LARGEST, message, image.height, image.width, depth)


def _array(image: Any) -> np.ndarray:
    return np.atleast_3d(np.array(image))


def _jpeg_pixels(image: Any, channels: int, ratio: int) -> np.ndarray:
    require(channels in (0, 1, 3), "channels must be 0, 1, or 3 for JPEG, got {}", channels)
    require(ratio in (1, 2, 4, 8), "ratio must be 1, 2, 4, or 8, got {}", ratio)
    mode = _MODES[channels or (1 if image.mode == "L" else 3)]
    size = tuple(-(-side // ratio) for side in image.size)
    image.draft(mode, [max(side // ratio, 1) for side in image.size])
    image = image if image.mode == mode else image.convert(mode)
    return _array(image if image.size == size else image.resize(size, Image.Resampling.BOX))


def _deep_png_pixels(contents: bytes, image: Any) -> np.ndarray:
    """Pillow keeps only the high bytes of 16-bit colour, so the low ones take a second pass."""
    layout = image.tile[0].args
    if image.mode.startswith("I"):
        return _array(image).astype(np.uint16)
    if layout.startswith("LA"):
        raise errors.UnimplementedError.of("evergraph cannot decode 16-bit gray PNG with alpha to uint16")
    with opened(contents, "PNG") as low:
        low.tile = [low.tile[0]._replace(args=layout.replace("16B", "16L"))]
        return _array(image).astype(np.uint16) << 8 | _array(low)


def _png_pixels(contents: bytes, image: Any, channels: int, deep: bool) -> np.ndarray:
    if ";16" in image.tile[0].args and (deep or image.mode.startswith("I")):
        pixels = _deep_png_pixels(contents, image)
        pixels = pixels if deep else (pixels >> 8).astype(np.uint8)
    else:
        plain = {"1": "L", "P": "RGBA" if "transparency" in image.info else "RGB"}.get(image.mode)
        pixels = _array(image.convert(plain) if plain else image)
        pixels = pixels.astype(np.uint16) * 257 if deep else pixels
    found = pixels.shape[2]
    if channels in (0, found):
        return pixels
    colour = pixels[..., : 1 if found < 3 else 3]
    if channels < 3 <= found:
        colour = (colour @ _GRAY_WEIGHTS >> 15).astype(pixels.dtype)[..., None]
    colour = np.broadcast_to(colour, (*pixels.shape[:2], 1 if channels < 3 else 3))
    opaque = np.full_like(pixels[..., -1:], np.iinfo(pixels.dtype).max)
    return np.concatenate([colour, opaque if found % 2 else pixels[..., -1:]], 2)[..., :channels]


def _frames(image: Any) -> np.ndarray:
    _check_size(image, 3 * image.n_frames)
    return np.stack([_array(frame.convert("RGB")) for frame in ImageSequence.Iterator(image)])


def decode_still(contents: bytes, channels: int, ratio: int = 1, deep: bool = False) -> np.ndarray:
    """The pixels of a JPEG, a PNG or a GIF of one frame, whichever op asks."""
    require(channels in (0, 1, 3, 4), "channels must be 0, 1, 3, or 4, got {}", channels)
    with opened(contents, "JPEG", "PNG", "GIF") as image:
        if image.format == "PNG":
            return _png_pixels(contents, image, channels, deep)
        require(not deep, "Want uint16 image, but only a PNG can give one")
        if image.format != "GIF":
            return _jpeg_pixels(image, channels, ratio)
        require(channels in (0, 3), "channels must be 0 or 3 for GIF, got {}", channels)
        require(image.n_frames == 1, "Got {} frames: use tf.image.decode_gif for animations", image.n_frames)
        return _frames(image)[0]


def decode_frames(contents: bytes) -> np.ndarray:
    """The RGB frames of a GIF."""
    with opened(contents, "GIF") as image:
        return _frames(image)


def decode_bitmap(contents: bytes, channels: int) -> np.ndarray:
    """The pixels of a BMP."""
    with opened(contents, "BMP") as image:
        found = {8: 1, 32: 4}.get(int.from_bytes(contents[28:30], "little"), 3)
        require(channels in (0, found), "channels attribute {} does not match the file's {}", channels, found)
        return _array(image.convert(_MODES[found]))


def encode(pixels: np.ndarray, format: str, channels: tuple[int, ...], **options: Any) -> np.ndarray:
    """A file's bytes, as a scalar."""
    require(pixels.ndim == 3 and pixels.size, "image must be 3-dimensional and not empty: {}", pixels.shape)
    require(pixels.shape[2] in channels, "image must have one of {} channels: {}", channels, pixels.shape)
    if pixels.dtype == np.uint16 and pixels.shape[2] > 1:
        raise errors.UnimplementedError.of("evergraph encodes uint16 PNG with one channel only")
    file = io.BytesIO()
    Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels).save(file, format, **options)
    return np.array(file.getvalue(), object)

"""Writing JPEG files."""

from __future__ import annotations

import contextlib
import io
import struct
import threading
from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageFile

_BUFFER_LOCK = threading.Lock()


@contextlib.contextmanager
def _room_for(size: int) -> Iterator[None]:
    """Pillow guesses how long an optimized file will be, too short for noise, and has only this setting."""
    with _BUFFER_LOCK:
        usual, ImageFile.MAXBLOCK = ImageFile.MAXBLOCK, ImageFile.MAXBLOCK + size
        try:
            yield
        finally:
            ImageFile.MAXBLOCK = usual


def jpeg_file(
    pixels: np.ndarray,
    quality: int,
    progressive: bool = False,
    optimize_size: bool = False,
    chroma_downsampling: bool = True,
    density_unit: str = "in",
    x_density: int = 300,
    y_density: int = 300,
    xmp_metadata: str = "",
) -> bytes:
    """A file of gray or RGB pixels, from the arguments of `tf.image.encode_jpeg`."""
    file, (height, width, depth) = io.BytesIO(), pixels.shape
    longest = 2 * (height + 16) * (width + 16) * depth
    with _room_for(longest) if progressive or optimize_size else contextlib.nullcontext():
        Image.fromarray(pixels[..., 0] if depth == 1 else pixels).save(
            file,
            "JPEG",
            quality=quality,
            progressive=progressive,
            optimize=optimize_size,
            subsampling=-1 if chroma_downsampling else 0,
            xmp=xmp_metadata.encode(),
        )
    # The densities lie at a fixed place in the first segment. Pillow has none in centimetres.
    file.seek(13)
    file.write(struct.pack(">BHH", 1 if density_unit == "in" else 2, x_density & 0xFFFF, y_density & 0xFFFF))
    return file.getvalue()

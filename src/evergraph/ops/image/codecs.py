"""Decoding and encoding JPEG, PNG, GIF and BMP."""

from __future__ import annotations

import functools
import importlib
from typing import Any

import numpy as np

from evergraph import ops
from evergraph.graph import Dims, DType, Operation, Tensor, TensorLike, apply_op, dtypes, name_scope
from evergraph.ops.core import (
    PURE,
    UNDEFINED,
    Ints,
    define_op,
    known_value,
    require,
    with_rank,
)
from evergraph.ops.image.checks import after
from evergraph.ops.image.colours import convert_image_dtype

_CENTIMETRES_PER_INCH = 2.54


@functools.cache
def _pillow() -> Any:
    return importlib.import_module("evergraph.ops.image.pillow")


def _decoded_shape(op: Operation) -> Dims:
    with_rank(op.inputs[0].dims, 0)
    if op.type == "DecodeGif":
        return (None, None, None, 3)
    if (channels := op.attrs["channels"]) < 0:
        raise ValueError(f"channels must be non-negative, got {channels}")
    window = known_value(op.inputs[1]) if len(op.inputs) > 1 else None
    return (*([None, None] if window is None else window[2:].tolist()), channels or None)


def _encoded_shape(op: Operation) -> Dims:
    with_rank(op.inputs[0].dims, 3)
    return ()


@define_op("DecodeJpeg", shape=_decoded_shape, gradient=UNDEFINED, effects=PURE)
def _decode_jpeg_kernel(
    contents: bytes, *, channels: int, ratio: int, try_recover_truncated: bool
) -> np.ndarray:
    # The decoder fills in what is missing once it sees the end-of-image marker.
    return _pillow().decode_still(
        contents + b"\xff\xd9" if try_recover_truncated else contents, channels, ratio
    )


def _jpeg_options(*values: Any) -> dict[str, Any]:
    names = "channels ratio fancy_upscaling try_recover_truncated acceptable_fraction dct_method"
    return dict(zip(names.split(), values, strict=True))


def decode_jpeg(
    contents: TensorLike,
    channels: int = 0,
    ratio: int = 1,
    fancy_upscaling: bool = True,
    try_recover_truncated: bool = False,
    acceptable_fraction: float = 1,
    dct_method: str = "",
    name: str | None = None,
) -> Tensor:
    """The uint8 pixels of a JPEG, or of a PNG. Decoding is always that of "INTEGER_ACCURATE"."""
    options = _jpeg_options(
        channels, ratio, fancy_upscaling, try_recover_truncated, acceptable_fraction, dct_method
    )
    return apply_op("DecodeJpeg", [contents], name, **options)


@define_op("DecodeAndCropJpeg", shape=_decoded_shape, gradient=UNDEFINED, effects=PURE)
def _decode_and_crop_kernel(
    contents: bytes, window: Ints, *, channels: int, ratio: int, try_recover_truncated: bool
) -> np.ndarray:
    pixels = _decode_jpeg_kernel(
        contents, channels=channels, ratio=ratio, try_recover_truncated=try_recover_truncated
    )
    top, left, height, width = window
    cropped = pixels[top : top + height, left : left + width]
    fits = min(window) >= 0 and cropped.size and cropped.shape[:2] == (height, width)
    require(fits, "Invalid JPEG data or crop window: {} does not lie in {}", window, pixels.shape)
    return cropped


def decode_and_crop_jpeg(
    contents: TensorLike,
    crop_window: TensorLike,
    channels: int = 0,
    ratio: int = 1,
    fancy_upscaling: bool = True,
    try_recover_truncated: bool = False,
    acceptable_fraction: float = 1,
    dct_method: str = "",
    name: str | None = None,
) -> Tensor:
    """The part of a JPEG that [top, left, height, width] gives."""
    options = _jpeg_options(
        channels, ratio, fancy_upscaling, try_recover_truncated, acceptable_fraction, dct_method
    )
    return apply_op("DecodeAndCropJpeg", [contents, crop_window], name, **options)


@define_op("ExtractJpegShape", shape=lambda op: (3,), gradient=UNDEFINED, effects=PURE)
def _jpeg_shape_kernel(contents: bytes, *, output_type: DType) -> np.ndarray:
    with _pillow().opened(contents, "JPEG") as image:
        return np.array([image.height, image.width, len(image.getbands())], output_type.numpy)


def extract_jpeg_shape(
    contents: TensorLike, output_type: Any = dtypes.int32, name: str | None = None
) -> Tensor:
    """Height, width and channels, from the header alone."""
    return apply_op("ExtractJpegShape", [contents], name, output_type=output_type)


@define_op("DecodePng", shape=_decoded_shape, gradient=UNDEFINED, effects=PURE)
def _decode_png_kernel(contents: bytes, *, channels: int, dtype: DType) -> np.ndarray:
    return _pillow().decode_still(contents, channels, deep=dtype is dtypes.uint16)


def decode_png(
    contents: TensorLike, channels: int = 0, dtype: Any = dtypes.uint8, name: str | None = None
) -> Tensor:
    """The pixels of a PNG, or of a JPEG."""
    return apply_op("DecodePng", [contents], name, channels=channels, dtype=dtype)


@define_op("DecodeGif", shape=_decoded_shape, gradient=UNDEFINED, effects=PURE)
def _decode_gif_kernel(contents: bytes) -> np.ndarray:
    return _pillow().decode_frames(contents)


def decode_gif(contents: TensorLike, name: str | None = None) -> Tensor:
    """The frames of a GIF, as [frames, height, width, 3]."""
    return apply_op("DecodeGif", [contents], name)


@define_op("DecodeBmp", shape=_decoded_shape, gradient=UNDEFINED, effects=PURE)
def _decode_bmp_kernel(contents: bytes, *, channels: int) -> np.ndarray:
    return _pillow().decode_bitmap(contents, channels)


def decode_bmp(contents: TensorLike, channels: int = 0, name: str | None = None) -> Tensor:
    """The pixels of a BMP."""
    return apply_op("DecodeBmp", [contents], name, channels=channels)


def _starts_with(contents: TensorLike, magic: bytes, name: str | None = None) -> Tensor:
    return ops.equal(ops.strings.substr(contents, 0, len(magic)), magic, name=name)


def is_jpeg(contents: TensorLike, name: str | None = None) -> Tensor:
    """Whether the bytes start as a JPEG does."""
    with name_scope(name, "is_jpeg"):
        return _starts_with(contents, b"\xff\xd8\xff", name)


def decode_image(
    contents: TensorLike,
    channels: int | None = None,
    dtype: Any = dtypes.uint8,
    name: str | None = None,
    expand_animations: bool = True,
) -> Tensor:
    """Decode any of the four formats. A GIF has a leading axis of frames, so the rank is not known."""
    if channels not in (None, 0, 1, 3, 4):
        raise ValueError(f"channels must be in (None, 0, 1, 3, 4), got {channels}")

    def gif() -> Tensor:
        allowed = ops.Assert(channels not in (1, 4), ["Channels must be in (None, 0, 3) for GIF images"])
        frames = after([allowed], decode_gif(contents))
        return convert_image_dtype(frames if expand_animations else frames[0], dtype)

    def still() -> Tensor:
        return convert_image_dtype(decode_png(contents, channels or 0), dtype)

    def png() -> Tensor:
        stored = dtypes.uint8 if dtype == dtypes.uint8 else dtypes.uint16
        return convert_image_dtype(decode_png(contents, channels or 0, stored), dtype)

    with name_scope(name, "decode_image"):
        formats = [
            (_starts_with(contents, b"\x89PN"), png),
            (_starts_with(contents, b"GIF"), gif),
            (_starts_with(contents, b"BM"), lambda: convert_image_dtype(decode_bmp(contents), dtype)),
        ]
        return ops.case(formats, still)


@define_op("EncodeJpeg", shape=_encoded_shape, gradient=UNDEFINED, effects=PURE)
def _encode_jpeg_kernel(pixels: np.ndarray, **attrs: Any) -> np.ndarray:
    require(0 <= attrs["quality"] <= 100, "quality must be in [0,100], got {}", attrs["quality"])
    per_inch = 1 if attrs["density_unit"] == "in" else _CENTIMETRES_PER_INCH
    return _pillow().encode(
        pixels,
        "JPEG",
        {"": (1, 3), "grayscale": (1,), "rgb": (3,)}[attrs["format"]],
        quality=attrs["quality"],
        progressive=attrs["progressive"],
        optimize=attrs["optimize_size"],
        subsampling=-1 if attrs["chroma_downsampling"] else 0,
        dpi=(attrs["x_density"] * per_inch, attrs["y_density"] * per_inch),
        xmp=attrs["xmp_metadata"].encode(),
    )


def encode_jpeg(
    image: TensorLike,
    format: str = "",
    quality: int = 95,
    progressive: bool = False,
    optimize_size: bool = False,
    chroma_downsampling: bool = True,
    density_unit: str = "in",
    x_density: int = 300,
    y_density: int = 300,
    xmp_metadata: str = "",
    name: str | None = None,
) -> Tensor:
    """A JPEG of uint8 pixels with one channel or three."""
    coding = {
        "format": format,
        "quality": quality,
        "progressive": progressive,
        "optimize_size": optimize_size,
    }
    density = {"density_unit": density_unit, "x_density": x_density, "y_density": y_density}
    options = {"chroma_downsampling": chroma_downsampling, "xmp_metadata": xmp_metadata, **coding, **density}
    return apply_op("EncodeJpeg", [image], name, **options)


@define_op("EncodeJpegVariableQuality", shape=_encoded_shape, gradient=UNDEFINED, effects=PURE)
def _variable_quality_kernel(pixels: np.ndarray, quality: int) -> np.ndarray:
    require(0 <= quality <= 100, "quality must be in [0,100], got {}", quality)
    return _pillow().encode(pixels, "JPEG", (1, 3), quality=quality)


@define_op("EncodePng", shape=_encoded_shape, gradient=UNDEFINED, effects=PURE)
def _encode_png_kernel(pixels: np.ndarray, *, compression: int) -> np.ndarray:
    require(-1 <= compression <= 9, "compression should be in [-1,9], got {}", compression)
    return _pillow().encode(pixels, "PNG", (1, 2, 3, 4), compress_level=compression)


def encode_png(image: TensorLike, compression: int = -1, name: str | None = None) -> Tensor:
    """A PNG of pixels with one to four channels."""
    return apply_op("EncodePng", [image], name, compression=compression)

"""Decoding and encoding JPEG, PNG, GIF and BMP."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from evergraph import errors, ops
from evergraph.formats.images import bmp, gif, jpeg, jpeg_header, png
from evergraph.formats.images.jpeg_encoding import jpeg_file
from evergraph.formats.images.png_encoding import png_file
from evergraph.graph import (
    Dims,
    DType,
    Operation,
    Tensor,
    TensorLike,
    apply_op,
    control_dependencies,
    dtypes,
    name_scope,
)
from evergraph.ops.core import PURE, UNDEFINED, Ints, define_op, known_value, merge_size, require, with_rank
from evergraph.ops.image.colors import convert_image_dtype

_JPEG, _PNG, _GIF = b"\xff\xd8\xff", b"\x89PNG\r\n\x1a\n", b"GIF8"


def _decoded_shape(op: Operation) -> Dims:
    with_rank(op.inputs[0].dims, 0)
    if op.type == "DecodeGif":
        return (None, None, None, 3)
    if (channels := op.attrs["channels"]) < 0:
        raise ValueError(f"channels must be non-negative, got {channels}")
    window = None
    if op.type == "DecodeAndCropJpeg":
        merge_size(with_rank(op.inputs[1].dims, 1)[0], 4)
        window = known_value(op.inputs[1])
    return (*([None, None] if window is None else window[2:].tolist()), channels or None)


def _encoded_shape(op: Operation) -> Dims:
    with_rank(op.inputs[0].dims, 3)
    return ()


@contextlib.contextmanager
def _reading(subject: str, contents: bytes) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise errors.InvalidArgumentError.of(f"Invalid {subject}, size {len(contents)}: {error}") from None


def _frames(
    contents: bytes, channels: int, deep: bool = False, window: Ints | None = None, **jpeg_options: Any
) -> np.ndarray:
    """The frames of a JPEG, a PNG or a GIF. The file's first bytes decide the format, whichever op asks."""
    options = jpeg.Options(**jpeg_options)
    require(channels in (0, 1, 3, 4), "channels must be 0, 1, 3, or 4, got {}", channels)
    require(options.ratio in (1, 2, 4, 8), "ratio must be 1, 2, 4, or 8, got {}", options.ratio)
    methods = ("", "INTEGER_FAST", "INTEGER_ACCURATE")
    require(options.dct_method in methods, "dct_method must be one of {}", methods)
    if contents.startswith(_PNG):
        with _reading("PNG data", contents):
            return png.decode(contents, channels, deep)[None]
    found = f"unknown format starting with {contents[:16]!r}" if contents else "empty file"
    require(contents.startswith((_JPEG, _GIF)), "Expected image (JPEG, PNG, or GIF), got {}", found)
    require(not deep, "A JPEG or a GIF does not support uint16 output")
    if contents.startswith(_GIF):
        require(channels in (0, 3), "channels must be 0 or 3 for GIF, got {}", channels)
        with _reading("GIF data", contents):
            return gif.decode(contents)
    require(channels != 4, "channels must be 0, 1, or 3 for JPEG, got 4")
    with _reading("JPEG data or crop window", contents):
        return jpeg.decode(contents, channels, options, window)[None]


def _still(frames: np.ndarray) -> np.ndarray:
    message = "Got {} frames, but animated gifs can only be decoded by decode_gif or decode_image"
    require(len(frames) == 1, message, len(frames))
    return frames[0]


# Each decoder also takes the other formats, whose results need not have the shape that it promises.
@define_op(
    "DecodeJpeg", shape=_decoded_shape, gradient=UNDEFINED, effects=PURE, releases_gil=True, sure_shape=False
)
def _decode_jpeg_kernel(contents: bytes, **attrs: Any) -> np.ndarray:
    return _still(_frames(contents, **attrs))


def decode_jpegs(files: np.ndarray, *, channels: int, **attrs: Any) -> np.ndarray:
    """`DecodeJpeg` for a vector of files whose images have one size."""
    # The first goes the whole way, which checks the attributes.
    images, options = [_decode_jpeg_kernel(files[0], channels=channels, **attrs)], jpeg.Options(**attrs)
    for contents in files[1:]:
        image = jpeg.decode_usual(contents, channels, options) if contents.startswith(_JPEG) else None
        images.append(_decode_jpeg_kernel(contents, channels=channels, **attrs) if image is None else image)
        require(images[-1].shape == images[0].shape, "The images differ in size")
    return np.array(images)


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
    """The uint8 pixels of a JPEG, a PNG, or a GIF of one frame."""
    options = _jpeg_options(
        channels, ratio, fancy_upscaling, try_recover_truncated, acceptable_fraction, dct_method
    )
    return apply_op("DecodeJpeg", [contents], name, **options)


@define_op(
    "DecodeAndCropJpeg",
    shape=_decoded_shape,
    gradient=UNDEFINED,
    effects=PURE,
    releases_gil=True,
    sure_shape=False,
)
def _decode_and_crop_kernel(contents: bytes, window: Ints, **attrs: Any) -> np.ndarray:
    require(len(window) == 4, "crop_window must have four elements, got {}", window)
    return _still(_frames(contents, window=window, **attrs))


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
    """The part of a JPEG that [top, left, height, width] gives. A PNG or a GIF is not cropped."""
    options = _jpeg_options(
        channels, ratio, fancy_upscaling, try_recover_truncated, acceptable_fraction, dct_method
    )
    return apply_op("DecodeAndCropJpeg", [contents, crop_window], name, **options)


@define_op("ExtractJpegShape", shape=lambda op: (3,), gradient=UNDEFINED, effects=PURE)
def _jpeg_shape_kernel(contents: bytes, *, output_type: DType) -> np.ndarray:
    with _reading("JPEG data", contents):
        header = jpeg_header.parse(contents)
    return np.array([header.height, header.width, header.depth], output_type.numpy)


def extract_jpeg_shape(
    contents: TensorLike, output_type: Any = dtypes.int32, name: str | None = None
) -> Tensor:
    """Height, width and channels, from the header alone."""
    return apply_op("ExtractJpegShape", [contents], name, output_type=output_type)


@define_op(
    "DecodePng", shape=_decoded_shape, gradient=UNDEFINED, effects=PURE, releases_gil=True, sure_shape=False
)
def _decode_png_kernel(contents: bytes, *, channels: int, dtype: DType) -> np.ndarray:
    return _still(_frames(contents, channels, deep=dtype is dtypes.uint16))


def decode_png(
    contents: TensorLike, channels: int = 0, dtype: Any = dtypes.uint8, name: str | None = None
) -> Tensor:
    """The pixels of a PNG, a JPEG, or a GIF of one frame."""
    return apply_op("DecodePng", [contents], name, channels=channels, dtype=dtype)


@define_op("DecodeGif", shape=_decoded_shape, gradient=UNDEFINED, effects=PURE, sure_shape=False)
def _decode_gif_kernel(contents: bytes) -> np.ndarray:
    return _frames(contents, 3)


def decode_gif(contents: TensorLike, name: str | None = None) -> Tensor:
    """The frames of a GIF, as [frames, height, width, 3]."""
    return apply_op("DecodeGif", [contents], name)


@define_op("DecodeBmp", shape=_decoded_shape, gradient=UNDEFINED, effects=PURE, sure_shape=False)
def _decode_bmp_kernel(contents: bytes, *, channels: int) -> np.ndarray:
    with _reading("BMP data", contents):
        return bmp.decode(contents, channels)


def decode_bmp(contents: TensorLike, channels: int = 0, name: str | None = None) -> Tensor:
    """The pixels of a BMP."""
    return apply_op("DecodeBmp", [contents], name, channels=channels)


def _starts_with(contents: TensorLike, magic: bytes, name: str | None = None) -> Tensor:
    return ops.equal(ops.strings.substr(contents, 0, len(magic)), magic, name=name)


def is_jpeg(contents: TensorLike, name: str | None = None) -> Tensor:
    """Whether the bytes start as a JPEG does."""
    with name_scope(name, "is_jpeg"):
        return _starts_with(contents, _JPEG, name)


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

    def check_channels(kind: str, *refused: int) -> Operation:
        fits = functools.reduce(ops.logical_and, [ops.not_equal(channels or 0, count) for count in refused])
        allowed = (None, *(count for count in (0, 1, 3, 4) if count not in refused))
        return ops.Assert(fits, [f"Channels must be in {allowed} for {kind}"])

    def as_jpeg() -> Tensor:
        with control_dependencies([check_channels("JPEG images", 4)]):
            return convert_image_dtype(decode_jpeg(contents, channels or 0), dtype)

    def as_png() -> Tensor:
        stored = dtypes.uint8 if dtype == dtypes.uint8 else dtypes.uint16
        return convert_image_dtype(decode_png(contents, channels or 0, stored), dtype)

    def as_gif() -> Tensor:
        with control_dependencies([check_channels("GIF images", 1, 4)]):
            frames = convert_image_dtype(decode_gif(contents), dtype)
        return frames if expand_animations else ops.gather(frames, 0)

    def as_bmp() -> Tensor:
        known = ops.Assert(
            _starts_with(contents, b"BM"), ["Unable to decode bytes as JPEG, PNG, GIF, or BMP"]
        )
        with control_dependencies([known, check_channels("BMP images", 1)]):
            return convert_image_dtype(decode_bmp(contents), dtype)

    def unless_png() -> Tensor:
        return ops.cond(ops.equal(start, _GIF[:3], name="is_gif"), as_gif, as_bmp, name="cond_gif")

    def unless_jpeg() -> Tensor:
        return ops.cond(_starts_with(contents, _PNG[:3]), as_png, unless_png, name="cond_png")

    with name_scope(name, "decode_image"):
        start = ops.strings.substr(contents, 0, 3)
        return ops.cond(_starts_with(contents, _JPEG), as_jpeg, unless_jpeg, name="cond_jpeg")


def _check_image(pixels: np.ndarray, channels: tuple[int, ...], longest_side: int) -> None:
    require(pixels.ndim == 3, "image must be 3-dimensional, got {}", pixels.shape)
    require(pixels.shape[2] in channels, "image must have one of {} channels, got {}", channels, pixels.shape)
    if not all(0 < side <= longest_side for side in pixels.shape):
        raise errors.InternalError.of(
            f"Image encoding failed: {pixels.shape} is empty, or past {longest_side}"
        )


@define_op("EncodeJpeg", shape=_encoded_shape, gradient=UNDEFINED, effects=PURE)
def _encode_jpeg_kernel(pixels: np.ndarray, **attrs: Any) -> np.ndarray:
    require(0 <= attrs["quality"] <= 100, "quality must be in [0,100], got {}", attrs["quality"])
    _check_image(pixels, {"grayscale": (1,), "rgb": (3,)}.get(attrs.pop("format", ""), (1, 3)), 65_500)
    return np.array(jpeg_file(pixels, **attrs), object)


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
    return _encode_jpeg_kernel(pixels, quality=min(max(quality, 0), 100))


@define_op("EncodePng", shape=_encoded_shape, gradient=UNDEFINED, effects=PURE)
def _encode_png_kernel(pixels: np.ndarray, *, compression: int) -> np.ndarray:
    require(-1 <= compression <= 9, "compression should be in [-1,9], got {}", compression)
    _check_image(pixels, (1, 2, 3, 4), 1_000_000)
    return np.array(png_file(pixels, compression), object)


def encode_png(image: TensorLike, compression: int = -1, name: str | None = None) -> Tensor:
    """A PNG of pixels with one to four channels."""
    return apply_op("EncodePng", [image], name, compression=compression)

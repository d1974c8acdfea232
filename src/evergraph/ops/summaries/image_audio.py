"""Images and sound."""

from __future__ import annotations

import numpy as np

from evergraph.formats.images.png_encoding import png_file
from evergraph.graph import Tensor, TensorLike, apply_op, convert_to_tensor, dtypes
from evergraph.ops.core import PURE, define_op, require, scalar_shape
from evergraph.ops.signal.audio import wav_bytes
from evergraph.ops.summaries.merging import Keys, serialized, summarize


def _item_tag(tag: bytes, kind: str, index: int, limit: int) -> bytes:
    return tag + (f"/{kind}/{index}" if limit > 1 else f"/{kind}").encode()


def _to_levels(pixels: np.ndarray, bad_color: np.ndarray) -> np.ndarray:
    """Stretch one float image over 0 to 255. If it has negative values, zero becomes mid-grey."""
    pixels = pixels.astype(np.float32)
    finite = np.isfinite(pixels).all(axis=-1, keepdims=True)
    pixels = np.where(finite, pixels, np.float32(0))
    span, offset = (127, 128) if pixels.min() < 0 else (255, 0)
    extreme = np.abs(pixels).max()
    scale = np.float32(0 if extreme < 1e-6 else span / extreme)
    return np.where(finite, pixels * scale + offset, bad_color[: pixels.shape[-1]]).astype(np.uint8)


@define_op("ImageSummary", shape=scalar_shape, gradient=None, effects=PURE)
def _image_kernel(tag: bytes, tensor: np.ndarray, *, max_images: int, bad_color: np.ndarray) -> np.ndarray:
    shape = list(tensor.shape)
    require(
        len(shape) == 4 and shape[3] in (1, 3, 4),
        "Tensor must be 4-D with last dim 1, 3, or 4, not {}",
        shape,
    )
    require(all(shape[1:]), "input tensor must have non-zero dims. Found: {}", shape)
    sizes = {"height": shape[1], "width": shape[2], "colorspace": shape[3]}
    values = []
    for index, pixels in enumerate(tensor[:max_images]):
        encoded = png_file(pixels if pixels.dtype == np.uint8 else _to_levels(pixels, bad_color))
        picture = {**sizes, "encoded_image_string": encoded}
        values.append({"tag": _item_tag(tag, "image", index, max_images), "image": picture})
    return serialized(values)


def image(
    name: str, tensor: TensorLike, max_outputs: int = 3, collections: Keys = None, family: str | None = None
) -> Tensor:
    """The first `max_outputs` images of an NHWC batch. Each float image is scaled by its own range.

    Args:
        name: The tag, under the current name scope.
        tensor: uint8 or float images with 1, 3 or 4 channels.
        collections: Those that the op joins, by default `SUMMARIES`.
        family: A prefix that puts it on its own tab.
    """

    def build(tag: str, scope: str) -> Tensor:
        return apply_op("ImageSummary", [tag, tensor], scope, max_images=max_outputs)

    return summarize(name, family, collections, tensor, build)


@define_op("AudioSummaryV2", shape=scalar_shape, gradient=None, effects=PURE)
def _audio_kernel(tag: bytes, tensor: np.ndarray, sample_rate: float, *, max_outputs: int) -> np.ndarray:
    require(tensor.ndim in (2, 3), "Tensor must be 3-D or 2-D, got: {}", list(tensor.shape))
    require(sample_rate > 0, "sample_rate must be > 0, got {}", sample_rate)
    values = []
    for index, frames in enumerate(np.atleast_3d(tensor)[:max_outputs]):
        clip = {
            "sample_rate": sample_rate,
            "length_frames": frames.shape[0],
            "num_channels": frames.shape[1],
            "encoded_audio_string": wav_bytes(frames, sample_rate),
            "content_type": "audio/wav",
        }
        values.append({"tag": _item_tag(tag, "audio", index, max_outputs), "audio": clip})
    return serialized(values)


@define_op("AudioSummary", shape=scalar_shape, gradient=None, effects=PURE)
def _fixed_rate_kernel(tag: bytes, tensor: np.ndarray, *, sample_rate: float, max_outputs: int) -> np.ndarray:
    return _audio_kernel(tag, tensor, sample_rate, max_outputs=max_outputs)


def audio(
    name: str,
    tensor: TensorLike,
    sample_rate: TensorLike,
    max_outputs: int = 3,
    collections: Keys = None,
    family: str | None = None,
) -> Tensor:
    """The first `max_outputs` clips of a [batch, frames] or [batch, frames, channels] tensor in [-1, 1]."""

    def build(tag: str, scope: str) -> Tensor:
        rate = convert_to_tensor(sample_rate, dtypes.float32, "sample_rate")
        return apply_op("AudioSummaryV2", [tag, tensor, rate], scope, max_outputs=max_outputs)

    return summarize(name, family, collections, tensor, build)

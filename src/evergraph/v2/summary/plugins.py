"""Numbers, histograms, pictures, sound and text, each as the tensor that its TensorBoard plugin reads."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensorboard.compat.proto.summary_pb2 import SummaryMetadata

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, constant, convert_to_tensor, dtypes
from evergraph.v2.summary.writing import summary_scope, write

# AudioPluginData with its field 2, `encoding`, set to WAV.
_WAV = b"\x10\x0b"


def _summary(
    plugin: str, name: str, step: Any, description: str | None, value: Callable[[], TensorLike]
) -> Tensor:
    data = SummaryMetadata.PluginData(plugin_name=plugin, content=_WAV if plugin == "audio" else b"")
    metadata = SummaryMetadata(plugin_data=data, summary_description=description)
    with summary_scope(name, plugin.removesuffix("s") + "_summary") as (tag, _):
        return write(tag, value(), step, metadata)


def scalar(name: str, data: TensorLike, step: Any = None, description: str | None = None) -> Tensor:
    """One point of a curve."""
    return _summary(
        "scalars", name, step, description, lambda: ops.cast(ops.assert_scalar(data), dtypes.float32)
    )


def text(name: str, data: TensorLike, step: Any = None, description: str | None = None) -> Tensor:
    """Markdown, or a table of it."""
    ops.assert_type(data, dtypes.string)
    return _summary("text", name, step, description, lambda: data)


def _bucket_rows(data: TensorLike, count: TensorLike) -> Tensor:
    """Each bucket's two edges and its count. Equal values share one bucket, and no values have none."""
    values = ops.cast(ops.reshape(data, [-1]), dtypes.float64)
    low, high, size = ops.reduce_min(values), ops.reduce_max(values), ops.size(values)

    def spread() -> Tensor:
        width = (high - low) / ops.cast(count, dtypes.float64)
        places = ops.clip_by_value(ops.cast((values - low) / width, dtypes.int32), 0, count - 1)
        counts = ops.unsorted_segment_sum(ops.ones_like(values), places, count)
        lefts = ops.linspace(low, high, count + 1)[:-1]
        return ops.stack([lefts, ops.concat([lefts[1:], [high]], 0), counts], 1)

    def narrow() -> Tensor:
        row = ops.stack([low - 0.5, low + 0.5, ops.cast(size, dtypes.float64)])
        return ops.tile(row[None], [ops.minimum(size, 1), 1])

    return ops.cond(high <= low, narrow, spread)


def histogram(
    name: str, data: TensorLike, step: Any = None, buckets: TensorLike = None, description: str | None = None
) -> Tensor:
    """The values in buckets of equal width, 30 by default."""
    count = 30 if buckets is None else buckets
    return _summary("histograms", name, step, description, lambda: _bucket_rows(data, count))


def _encoded(encode: Callable[[Tensor], Tensor], batch: Tensor, rank: int, max_outputs: TensorLike) -> Tensor:
    ops.assert_rank(batch, rank)
    ops.assert_non_negative(max_outputs)
    first = batch[:max_outputs]
    return ops.cond(
        ops.shape(first)[0] > 0,
        lambda: ops.map_fn(encode, first, dtypes.string),
        lambda: constant([], dtypes.string),
    )


def image(
    name: str, data: TensorLike, step: Any = None, max_outputs: TensorLike = 3, description: str | None = None
) -> Tensor:
    """The first images of an NHWC batch. Floats are clipped to [0, 1]."""

    def sizes_and_files() -> Tensor:
        pixels = ops.image.convert_image_dtype(data, dtypes.uint8, saturate=True)
        files = _encoded(ops.image.encode_png, pixels, 4, max_outputs)
        return ops.concat([ops.strings.as_string(ops.shape(pixels)[2:0:-1]), files], 0)

    return _summary("images", name, step, description, sizes_and_files)


def audio(
    name: str,
    data: TensorLike,
    sample_rate: TensorLike,
    step: Any = None,
    max_outputs: TensorLike = 3,
    encoding: str | None = None,
    description: str | None = None,
) -> Tensor:
    """The first clips of a batch of shape [clips, frames, channels], with values in [-1, 1]."""
    if encoding not in (None, "wav"):
        raise ValueError(f"Unknown encoding: {encoding!r}. The only one is 'wav'.")

    def files_and_labels() -> Tensor:
        clips = convert_to_tensor(data)
        files = _encoded(lambda clip: ops.signal.encode_wav(clip, sample_rate), clips, 3, max_outputs)
        return ops.stack([files, ops.fill(ops.shape(files), "")], 1)

    return _summary("audio", name, step, description, files_and_labels)

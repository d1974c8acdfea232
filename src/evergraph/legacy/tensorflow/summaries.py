"""The summaries of 0.12, whose tags are exactly what the program gives, whatever the name scope."""

from __future__ import annotations

from collections.abc import Sequence

import evergraph.ops.summaries  # noqa: F401
from evergraph.graph import GraphKeys, Tensor, TensorLike, add_to_collections, apply_op

Keys = Sequence[str] | None


def _collected(summary: Tensor, collections: Keys) -> Tensor:
    add_to_collections([GraphKeys.SUMMARIES] if collections is None else collections, summary)
    return summary


def scalar_summary(
    tags: TensorLike, values: TensorLike, collections: Keys = None, name: str | None = None
) -> Tensor:
    return _collected(apply_op("ScalarSummary", [tags, values], name), collections)


def histogram_summary(
    tag: TensorLike, values: TensorLike, collections: Keys = None, name: str | None = None
) -> Tensor:
    return _collected(apply_op("HistogramSummary", [tag, values], name), collections)


def image_summary(
    tag: TensorLike,
    tensor: TensorLike,
    max_images: int = 3,
    collections: Keys = None,
    name: str | None = None,
) -> Tensor:
    return _collected(apply_op("ImageSummary", [tag, tensor], name, max_images=max_images), collections)


def audio_summary(
    tag: TensorLike,
    tensor: TensorLike,
    sample_rate: TensorLike,
    max_outputs: int = 3,
    collections: Keys = None,
    name: str | None = None,
) -> Tensor:
    summary = apply_op("AudioSummaryV2", [tag, tensor, sample_rate], name, max_outputs=max_outputs)
    return _collected(summary, collections)

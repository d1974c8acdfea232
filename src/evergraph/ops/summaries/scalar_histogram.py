"""Scalars and histograms."""

from __future__ import annotations

import functools
import sys

import numpy as np

from evergraph.graph import Tensor, TensorLike, apply_op
from evergraph.ops.core import PURE, define_op, require, scalar_shape
from evergraph.ops.summaries.merging import Keys, serialized, summarize

_LARGEST = sys.float_info.max


@define_op("ScalarSummary", shape=scalar_shape, gradient=None, effects=PURE)
def _scalar_kernel(tags: np.ndarray, values: np.ndarray) -> np.ndarray:
    tags, values = np.asarray(tags, object), np.asarray(values, np.float32)
    require(
        tags.shape == values.shape,
        "tags and values not the same shape: {} != {} (tag {}). Reduce the value to one number.",
        list(tags.shape),
        list(values.shape),
        tags,
    )
    return serialized({"tag": tag, "simple_value": value} for tag, value in zip(tags.flat, values.flat))


def scalar(name: str, tensor: TensorLike, collections: Keys = None, family: str | None = None) -> Tensor:
    """One point of a curve.

    Args:
        name: The curve's tag, under the current name scope.
        tensor: A real scalar.
        collections: Those that the op joins, by default `SUMMARIES`.
        family: A prefix that puts it on its own tab.
    """
    return summarize(
        name, family, collections, tensor, lambda tag, scope: apply_op("ScalarSummary", [tag, tensor], scope)
    )


@functools.cache
def bucket_limits() -> np.ndarray:
    """Upper limits that grow by a tenth from 1e-12 to 1e20, on both sides of zero."""
    # Repeated products, not powers: stored limits then equal TensorFlow's to the last bit.
    steps = np.cumprod([1e-12, *[1.1] * 800])
    positive = np.append(steps[steps < 1e20], _LARGEST)
    return np.concatenate([-positive[::-1], [0.0], positive])


def histogram_summary(
    tag: bytes, counts: np.ndarray, low: float, high: float, total: float, squares: float
) -> np.ndarray:
    # A run of empty buckets is stored as its last one.
    is_kept = counts > 0
    is_kept[:-1] |= is_kept[1:]
    is_kept[-1] = True
    fields = {
        "min": low,
        "max": high,
        "num": counts.sum(),
        "sum": total,
        "sum_squares": squares,
        "bucket_limit": bucket_limits()[is_kept].tolist(),
        "bucket": counts[is_kept].tolist(),
    }
    return serialized([{"tag": tag, "histo": fields}])


@define_op("HistogramSummary", shape=scalar_shape, gradient=None, effects=PURE)
def _histogram_kernel(tag: bytes, values: np.ndarray) -> np.ndarray:
    # Sorting once and searching for the limits is several times quicker than searching for each value.
    # Zeros need no sorting, and an embedding's gradient has little else.
    flat = values.reshape(-1)
    is_kept = flat != 0
    is_sparse = np.count_nonzero(is_kept) * 8 < flat.size
    ordered = np.sort(np.append(flat[is_kept], 0) if is_sparse else flat).astype(np.float64)
    low, high = ordered[[0, -1]] if ordered.size else (_LARGEST, -_LARGEST)
    require(not np.isnan(high), "Nan in summary histogram for: {}", tag.decode())
    require(np.isfinite([low, high]).all(), "Infinity in summary histogram for: {}", tag.decode())
    limits = bucket_limits()
    counts = np.diff(np.searchsorted(ordered, limits[:-1]), prepend=0, append=ordered.size)
    counts[np.searchsorted(limits, 0, "right")] += flat.size - ordered.size
    return histogram_summary(tag, counts, low, high, ordered.sum(), np.square(ordered, out=ordered).sum())


def histogram(name: str, values: TensorLike, collections: Keys = None, family: str | None = None) -> Tensor:
    """The distribution of `values`. A run fails if one of them is not finite.

    Args:
        name: The tag, under the current name scope.
        values: A real tensor of any shape.
        collections: Those that the op joins, by default `SUMMARIES`.
        family: A prefix that puts it on its own tab.
    """

    def build(tag: str, scope: str) -> Tensor:
        return apply_op("HistogramSummary", [tag, values], scope)

    return summarize(name, family, collections, values, build)

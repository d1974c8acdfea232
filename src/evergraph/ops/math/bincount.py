"""Counting values into bins."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch

from evergraph import ops
from evergraph.graph import (
    Dims,
    Operation,
    Tensor,
    TensorLike,
    apply_op,
    convert_to_tensor,
    dtypes,
    merge_dims,
    name_scope,
)
from evergraph.ops.core import PURE, UNDEFINED, define_op, known_value, require, same_shape, with_rank
from evergraph.ops.math.segments import reduce_rows, segment_count
from evergraph.ops.weights_broadcast import remove_squeezable_dimensions


@define_op("Bincount", shape=lambda op: (segment_count(op.inputs[1]),), gradient=UNDEFINED, effects=PURE)
def _bincount_kernel(arr: torch.Tensor, size: int, weights: torch.Tensor) -> torch.Tensor:
    require(size >= 0, "size ({}) must be non-negative", size)
    require(not (arr < 0).any(), "Input arr must be non-negative!")
    kept = arr < size
    ids = arr[kept]
    return reduce_rows(weights[kept] if weights.numel() else weights.new_ones(len(ids)), ids, size, "sum")


def bincount(
    arr: TensorLike,
    weights: TensorLike = None,
    minlength: TensorLike = None,
    maxlength: TensorLike = None,
    dtype: Any = dtypes.int32,
    name: str | None = None,
) -> Tensor:
    """How often each integer occurs, or the sum of its weights."""
    with name_scope(name, "bincount"):
        arr = convert_to_tensor(arr, dtypes.int32, name="arr")
        size = ops.cast(ops.reduce_prod(ops.shape(arr)) > 0, dtypes.int32) * (ops.reduce_max(arr) + 1)
        if minlength is not None:
            size = ops.maximum(convert_to_tensor(minlength, dtypes.int32, name="minlength"), size)
        if maxlength is not None:
            size = ops.minimum(convert_to_tensor(maxlength, dtypes.int32, name="maxlength"), size)
        if weights is not None:
            return ops.unsorted_segment_sum(convert_to_tensor(weights, name="weights"), arr, size)
        return apply_op("Bincount", [arr, size, ops.constant([], dtype)])


@define_op("Bucketize", shape=same_shape, gradient=UNDEFINED, effects=PURE)
def _bucketize_kernel(x: torch.Tensor, *, boundaries: list[float]) -> torch.Tensor:
    require(list(boundaries) == sorted(boundaries), "Expected sorted boundaries, got {}", boundaries)
    edges = torch.tensor(boundaries, dtype=torch.float32, device=x.device)
    return torch.bucketize(x.contiguous(), edges, out_int32=True, right=True)


def bucketize(input: TensorLike, boundaries: Sequence[float], name: str | None = None) -> Tensor:
    """For each element, how many of the sorted boundaries it has reached."""
    return apply_op("Bucketize", [input], name=name, boundaries=[float(boundary) for boundary in boundaries])


def _histogram_shape(op: Operation) -> Dims:
    merge_dims(with_rank(op.inputs[1].dims, 1), (2,))
    if (
        with_rank(op.inputs[2].dims, 0) == ()
        and (bins := known_value(op.inputs[2])) is not None
        and bins <= 0
    ):
        raise ValueError(f"Requires nbins > 0: {bins}")
    return (segment_count(op.inputs[2]),)


@define_op("HistogramFixedWidth", shape=_histogram_shape, gradient=UNDEFINED, effects=PURE)
def _histogram_kernel(
    x: torch.Tensor, value_range: torch.Tensor, nbins: int, *, dtype: torch.dtype
) -> torch.Tensor:
    require(value_range.shape == (2,), "value_range should be a vector of 2 elements, got {}", value_range)
    low, high = value_range
    require(
        bool(low < high), "value_range should satisfy value_range[0] < value_range[1], got {}", value_range
    )
    require(nbins > 0, "nbins should be a positive number, but got {}", nbins)
    positions = (x.reshape(-1) - low).double() / (float(high - low) / nbins)
    return torch.bincount(positions.nan_to_num_().clamp_(0, nbins - 1).long(), minlength=nbins).to(dtype)


def histogram_fixed_width(
    values: TensorLike,
    value_range: TensorLike,
    nbins: TensorLike = 100,
    dtype: Any = dtypes.int32,
    name: str | None = None,
) -> Tensor:
    """Counts in bins of equal width. Values outside the range go to the first or the last bin."""
    with name_scope(name, "histogram_fixed_width", [values, value_range, nbins]) as scope:
        return apply_op("HistogramFixedWidth", [values, value_range, nbins], name=scope, dtype=dtype)


def histogram_fixed_width_bins(
    values: TensorLike,
    value_range: TensorLike,
    nbins: TensorLike = 100,
    dtype: Any = dtypes.int32,
    name: str | None = None,
) -> Tensor:
    """Each value's bin in `histogram_fixed_width`: int32 whatever `dtype` says, as in TensorFlow."""
    with name_scope(name, "histogram_fixed_width_bins", [values, value_range, nbins]):
        values = convert_to_tensor(values, name="values")
        shape = ops.shape(values)
        flat = ops.reshape(values, [-1])
        value_range = convert_to_tensor(value_range, name="value_range")
        count = ops.cast(convert_to_tensor(nbins, dtypes.int32, name="nbins"), values.dtype)
        fractions = ops.truediv(flat - value_range[0], value_range[1] - value_range[0], "scaled_values")
        count = ops.cast(count, fractions.dtype)
        bins = ops.clip_by_value(ops.floor(count * fractions, "indices"), 0, count - 1)
        return ops.reshape(ops.cast(bins, dtypes.int32), shape)


def _not_negative(classes: Tensor, what: str) -> Tensor:
    check = ops.assert_non_negative(classes, message=f"`{what}` contains negative values")
    return ops.with_dependencies([check], classes)


def _below(limit: Tensor, classes: Tensor, what: str) -> Tensor:
    return ops.with_dependencies([ops.assert_less(classes, limit, message=f"`{what}` out of bound")], classes)


def confusion_matrix(
    labels: TensorLike,
    predictions: TensorLike,
    num_classes: TensorLike = None,
    dtype: Any = dtypes.int32,
    name: str | None = None,
    weights: TensorLike = None,
) -> Tensor:
    """How often each label (row) met each prediction (column)."""
    with name_scope(name, "confusion_matrix", [predictions, labels, num_classes, weights]):
        labels, predictions = remove_squeezable_dimensions(
            convert_to_tensor(labels, name="labels"), convert_to_tensor(predictions, name="predictions")
        )
        predictions, labels = ops.cast(predictions, dtypes.int64), ops.cast(labels, dtypes.int64)
        labels, predictions = _not_negative(labels, "labels"), _not_negative(predictions, "predictions")
        if num_classes is None:
            num_classes = ops.maximum(ops.reduce_max(predictions), ops.reduce_max(labels)) + 1
        else:
            limit = ops.cast(num_classes, dtypes.int64)
            labels, predictions = _below(limit, labels, "labels"), _below(limit, predictions, "predictions")
        if weights is not None:
            weights = ops.cast(convert_to_tensor(weights, name="weights"), dtype)
            predictions.shape.assert_is_compatible_with(weights.shape)
        shape, cells = ops.stack([num_classes, num_classes]), ops.stack([labels, predictions], 1)
        amounts = ops.ones_like(predictions, dtype) if weights is None else weights
        sizes, zeros = ops.cast(shape, dtypes.int64), ops.zeros(ops.cast(shape, dtypes.int32), dtype)
        return ops.sparse.arithmetic.add_to_dense(cells, amounts, sizes, zeros)

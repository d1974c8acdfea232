"""Conversions between the ways to say which values belong to which row."""

from __future__ import annotations

from typing import Any

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, convert_to_tensor, dtypes, name_scope


def as_partition(value: TensorLike, name: str) -> Tensor:
    tensor = convert_to_tensor(value, name=name, preferred_dtype=dtypes.int64)
    if tensor.dtype not in (dtypes.int32, dtypes.int64):
        raise ValueError(f"{name} must have dtype int32 or int64, not {tensor.dtype.name}")
    tensor.shape.assert_has_rank(1)
    return tensor


def splits_of_lengths(lengths: Tensor) -> Tensor:
    return ops.pad(ops.cumsum(lengths), [[1, 0]])


def largest(vector: Tensor) -> Tensor:
    """The maximum, or zero if there is nothing above it."""
    return ops.maximum(ops.reduce_max(vector), 0)


def row_splits_to_segment_ids(splits: TensorLike, name: str | None = None, out_type: Any = None) -> Tensor:
    """The row of each value."""
    with name_scope(name, "RaggedSplitsToSegmentIds", [splits]):
        splits = as_partition(splits, "splits")
        positions = ops.range(splits[-1])
        return ops.searchsorted(splits[1:], positions, "right", out_type or splits.dtype)


def segment_ids_to_row_splits(
    segment_ids: TensorLike, num_segments: TensorLike = None, out_type: Any = None, name: str | None = None
) -> Tensor:
    """Where each row starts, and where the last one ends, from the sorted row of each value."""
    with name_scope(name, "SegmentIdsToRaggedSplits", [segment_ids]):
        ids = as_partition(segment_ids, "segment_ids")
        count = largest(ids + 1) if num_segments is None else ops.cast(num_segments, ids.dtype)
        splits = ops.searchsorted(ids, ops.range(count + 1), "left", out_type or ids.dtype)
        if isinstance(num_segments, int):
            splits.set_shape([num_segments + 1])
        return splits

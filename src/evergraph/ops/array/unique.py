"""Ops that find the distinct elements of a vector, or those that another lacks."""

from __future__ import annotations

from typing import Any

import numpy as np

from evergraph.graph import Dims, DType, Operation, TensorLike, apply_op, dtypes
from evergraph.ops.array.shapes import vector_length
from evergraph.ops.core import PURE, UNDEFINED, Ints, define_op, require


def _unique_shape(op: Operation) -> list[Dims]:
    return [(None,), (vector_length(op.inputs[0]),)]


@define_op(
    "UniqueWithCounts",
    shape=lambda op: [(None,), op.inputs[0].dims, (None,)],
    gradient=UNDEFINED,
    effects=PURE,
)
def _unique_with_counts_kernel(x: np.ndarray, *, out_idx: DType) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    require(x.ndim == 1, "unique expects a 1D vector, not shape {}", x.shape)
    _, first, inverse, counts = np.unique(x, True, True, True, equal_nan=False)
    by_appearance = np.argsort(first)
    numbers = np.empty(len(first), out_idx.numpy)
    numbers[by_appearance] = np.arange(len(first))
    return x[first[by_appearance]], numbers[inverse], counts[by_appearance].astype(out_idx.numpy)


def _unique_ids(x: np.ndarray, out_idx: DType) -> tuple[np.ndarray, np.ndarray]:
    """Every sparse update does this. With each position packed under its id, one plain sort is stable."""
    keys = np.sort(x.astype(np.int64) << 32 | np.arange(len(x)))
    ids, positions = keys >> 32, keys & 0xFFFFFFFF
    starts = np.concatenate([[True], ids[1:] != ids[:-1]])
    first = np.empty(len(x), np.int64)
    first[positions] = positions[starts][np.cumsum(starts) - 1]
    is_first = first == np.arange(len(x))
    return x[is_first], (np.cumsum(is_first, dtype=out_idx.numpy) - 1)[first]


@define_op("Unique", shape=_unique_shape, gradient=UNDEFINED, effects=PURE)
def _unique_kernel(x: np.ndarray, *, out_idx: DType) -> tuple[np.ndarray, np.ndarray]:
    if x.ndim == 1 and x.dtype.kind == "i" and len(x) and 0 <= x.min() <= x.max() < 2**31:
        return _unique_ids(x, out_idx)
    return _unique_with_counts_kernel(x, out_idx=out_idx)[:2]


def _unique_slices_shape(op: Operation) -> list[Dims]:
    rank = op.inputs[0].rank
    return [None if rank is None else (None,) * rank, *((None,) for _ in op.outputs[1:])]


@define_op("UniqueWithCountsV2", shape=_unique_slices_shape, gradient=UNDEFINED, effects=PURE)
def _unique_slices_with_counts_kernel(
    x: np.ndarray, axis: Ints, *, out_idx: DType
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    require(len(axis) <= 1, "axis must be either [] or [x], got {}", axis)
    if not axis or x.ndim == 1:
        return _unique_with_counts_kernel(x, out_idx=out_idx)
    slices = np.moveaxis(x, axis[0], 0)
    seen: dict[tuple[Any, ...], int] = {}
    ids = [seen.setdefault(tuple(each.ravel().tolist()), position) for position, each in enumerate(slices)]
    first, numbers, counts = _unique_with_counts_kernel(np.array(ids, np.int64), out_idx=out_idx)
    return x.take(first, axis[0]), numbers, counts


@define_op("UniqueV2", shape=_unique_slices_shape, gradient=UNDEFINED, effects=PURE)
def _unique_slices_kernel(x: np.ndarray, axis: Ints, *, out_idx: DType) -> tuple[np.ndarray, np.ndarray]:
    return _unique_slices_with_counts_kernel(x, axis, out_idx=out_idx)[:2]


def unique(x: TensorLike, out_idx: DType = dtypes.int32, name: str | None = None) -> Any:
    """`(y, idx)`: the distinct elements in order of first appearance, and where each of `x` is among them."""
    return apply_op("Unique", [x], name=name, out_idx=out_idx)


def unique_with_counts(x: TensorLike, out_idx: DType = dtypes.int32, name: str | None = None) -> Any:
    """`(y, idx, count)`: what `unique` gives, and how often each distinct element appears."""
    return apply_op("UniqueWithCounts", [x], name=name, out_idx=out_idx)


def _list_diff_shape(op: Operation) -> list[Dims]:
    for x in op.inputs:
        vector_length(x)
    return [(None,), (None,)]


@define_op("ListDiff", shape=_list_diff_shape, gradient=UNDEFINED, effects=PURE)
def _list_diff_kernel(x: np.ndarray, y: np.ndarray, *, out_idx: DType) -> tuple[np.ndarray, np.ndarray]:
    require(x.ndim == y.ndim == 1, "x and y should be a 1D vector each, not {} and {}", x.shape, y.shape)
    kept = np.flatnonzero(np.isin(x, y, invert=True))
    return x[kept], kept.astype(out_idx.numpy)


def setdiff1d(
    x: TensorLike, y: TensorLike, index_dtype: DType = dtypes.int32, name: str | None = None
) -> Any:
    """`(out, idx)`: the elements of `x` that are not in `y`, repeats included, and their positions."""
    return apply_op("ListDiff", [x, y], name=name, out_idx=index_dtype)

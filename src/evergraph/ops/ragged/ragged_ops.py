"""The ops that TensorFlow's own RaggedTensor is built from. Stored graphs hold them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from evergraph.graph import Dims, DType, Operation, merge_dims
from evergraph.ops.core import (
    PURE,
    UNDEFINED,
    define_op,
    element_count,
    known_dims,
    require,
    with_rank_at_least,
)


def _check_splits(nested: Sequence[np.ndarray], values: np.ndarray) -> None:
    require(values.ndim > 0, "The values of a ragged tensor must be at least a vector")
    for splits, count in zip(nested, [*(inner.size - 1 for inner in nested[1:]), len(values)]):
        is_valid = splits.ndim == 1 and splits.size and splits[0] >= 0 and splits[-1] <= count
        message = "Ragged splits must be sorted, and must not point past the {} values: {}"
        require(is_valid and (np.diff(splits) >= 0).all(), message, count, splits)


def _splits_of(lengths: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(lengths)])


def _columns(lengths: np.ndarray) -> np.ndarray:
    """The position of each value within its row."""
    return np.arange(lengths.sum()) - np.repeat(_splits_of(lengths)[:-1], lengths)


def _gather_shapes(op: Operation) -> list[Dims]:
    values = with_rank_at_least(op.inputs[-2].dims, 1)
    return [*[(None,)] * op.attrs["OUTPUT_RAGGED_RANK"], values and (None, *values[1:])]


@define_op("RaggedGather", shape=_gather_shapes, gradient=UNDEFINED, effects=PURE, exact=True)
def _gather_kernel(
    nested: list[np.ndarray], values: np.ndarray, indices: np.ndarray, *, Tsplits: DType
) -> tuple[list[np.ndarray], np.ndarray]:
    _check_splits(nested, values)
    chosen, count = indices.reshape(-1), nested[0].size - 1
    require(((chosen >= 0) & (chosen < count)).all(), "indices {} are not all in [0, {})", chosen, count)
    sizes = indices.shape
    found = [np.arange(np.prod(sizes[:axis]) + 1) * sizes[axis] for axis in range(1, len(sizes))]
    for splits in nested:
        lengths = splits[chosen + 1] - splits[chosen]
        found.append(_splits_of(lengths))
        chosen = np.repeat(splits[chosen], lengths) + _columns(lengths)
    return [splits.astype(Tsplits.numpy) for splits in found], values[chosen]


def _range_shapes(op: Operation) -> list[Dims]:
    sizes = [tensor.dims[0] for tensor in op.inputs if tensor.dims and tensor.dims[0] is not None]
    are_scalars = all(tensor.dims == () for tensor in op.inputs)
    return [(sizes[0] + 1 if sizes else 2 if are_scalars else None,), (None,)]


@define_op("RaggedRange", shape=_range_shapes, gradient=UNDEFINED, effects=PURE, exact=True)
def _range_kernel(*bounds: np.ndarray, Tsplits: DType) -> tuple[np.ndarray, np.ndarray]:
    shapes = {each.shape for each in bounds if each.ndim}
    message = "starts, limits and deltas must be scalars, or vectors of one length"
    require(len(shapes) <= 1 and all(each.ndim <= 1 for each in bounds), message)
    starts, limits, deltas = np.broadcast_arrays(*map(np.atleast_1d, bounds))
    require(deltas.all(), "Requires delta != 0")
    lengths = np.maximum(-((starts - limits) // deltas), 0).astype(np.int64)
    values = np.repeat(starts, lengths) + _columns(lengths) * np.repeat(deltas, lengths)
    return _splits_of(lengths).astype(Tsplits.numpy), values.astype(starts.dtype)


def _places(row_ids: Sequence[np.ndarray], count: int) -> tuple[np.ndarray, list[int]]:
    """The index of each value along the outer and the ragged axes, and the bounding sizes of those."""
    places, sizes = np.arange(count)[:, None], [count]
    for ids in row_ids:
        is_valid = (np.diff(ids) >= 0).all() and ((ids >= 0) & (ids < len(places))).all()
        require(is_valid, "Row ids must be sorted, and less than the {} rows: {}", len(places), ids)
        lengths = np.bincount(ids, minlength=1)
        places = np.column_stack([places[ids], _columns(lengths)])
        sizes.append(int(lengths.max()))
    return places, sizes


def _row_ids(splits: np.ndarray) -> np.ndarray:
    return np.repeat(np.arange(splits.size - 1), np.diff(splits))


def _sparse_shapes(op: Operation) -> list[Dims]:
    values = with_rank_at_least(op.inputs[-1].dims, 1)
    rank = values and len(values) + op.attrs["RAGGED_RANK"]
    count = element_count(values)
    return [(count, rank or None), (count,), (rank or None,)]


@define_op("RaggedTensorToSparse", shape=_sparse_shapes, gradient=UNDEFINED, effects=PURE, exact=True)
def _to_sparse_kernel(
    nested: list[np.ndarray], values: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    _check_splits(nested, values)
    places, sizes = _places(list(map(_row_ids, nested)), nested[0].size - 1)
    require(len(places) == len(values), "Final value of ragged splits must match the length of the values")
    inner = np.argwhere(np.ones(values.shape, bool))
    indices = np.column_stack([places[inner[:, 0]], inner[:, 1:]])
    return indices.astype(np.int64), values.reshape(-1), np.array([*sizes, *values.shape[1:]], np.int64)


def _dense_shape(op: Operation) -> Dims:
    shape, values = op.inputs[:2]
    ragged = sum(kind != "FIRST_DIM_SIZE" for kind in op.attrs["row_partition_types"])
    wanted = known_dims(shape) if shape.rank == 1 else None
    if values.dims is None:
        return wanted
    return merge_dims(wanted, (None,) * (ragged + 1) + values.dims[1:])


@define_op("RaggedTensorToTensor", shape=_dense_shape, gradient=UNDEFINED, effects=PURE, exact=True)
def _to_tensor_kernel(
    shape: np.ndarray, values: np.ndarray, default: np.ndarray, partitions: list[np.ndarray], **attrs: Any
) -> np.ndarray:
    kinds = attrs["row_partition_types"]
    has_count = kinds[0] == "FIRST_DIM_SIZE"
    is_known = kinds[0] != "VALUE_ROWIDS" and {*kinds[has_count:]} <= {"ROW_SPLITS", "VALUE_ROWIDS"}
    require(is_known and len(kinds) == len(partitions), "Cannot handle the row_partition_types {}", kinds)
    pairs = list(zip(kinds, partitions))[has_count:]
    row_ids = [_row_ids(each) if kind == "ROW_SPLITS" else each for kind, each in pairs]
    places, sizes = _places(row_ids, int(partitions[0]) if has_count else partitions[0].size - 1)
    sizes += values.shape[1:]
    wanted = shape.tolist() if shape.ndim else [-1] * len(sizes)
    require(len(wanted) == len(sizes), "The shape {} does not have the ragged tensor's rank", wanted)
    result = np.empty([size if given < 0 else given for size, given in zip(sizes, wanted)], values.dtype)
    result[...] = default
    is_inside = (places < result.shape[: places.shape[1]]).all(1)
    common = tuple(slice(min(pair)) for pair in zip(values.shape[1:], result.shape[places.shape[1] :]))
    result[(*places[is_inside].T, *common)] = values[np.flatnonzero(is_inside)][:, *common]
    return result

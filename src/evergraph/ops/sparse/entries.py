"""What the sparse ops share: their operands, their static shapes, and sorting and matching coordinates."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from evergraph.graph import Dims, SparseTensor, SparseTensorValue, Tensor
from evergraph.ops.core import require

Entries = tuple[np.ndarray, np.ndarray, np.ndarray]
"""The indices, values and dense shape of a sparse tensor, inside a kernel."""


def as_sparse(value: Any) -> SparseTensor:
    if isinstance(value, SparseTensorValue):
        return SparseTensor.from_value(value)
    if not isinstance(value, SparseTensor):
        raise TypeError(
            f"Input must be a SparseTensor. Got {value!r}; tf.sparse.from_dense converts a tensor."
        )
    return value


def parts(value: Any) -> list[Tensor]:
    """The three inputs that stand for a sparse operand."""
    sparse = as_sparse(value)
    return [sparse.indices, sparse.values, sparse.dense_shape]


def entry_shapes(count: int | None, rank: int | None) -> list[Dims]:
    """The static shapes of the indices, values and dense shape of a sparse result."""
    return [(count, rank), (count,), (rank,)]


def in_order(indices: np.ndarray) -> np.ndarray:
    """The stable permutation that puts coordinates in row-major order."""
    return np.lexsort(indices.T[::-1]) if indices.shape[1] else np.arange(len(indices))


def group(indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct coordinates in row-major order, and the place of each given one among them."""
    order = in_order(indices)
    ordered = indices[order]
    starts = np.ones(len(indices), bool)
    starts[1:] = (ordered[1:] != ordered[:-1]).any(axis=1)
    places = np.empty(len(indices), np.int64)
    places[order] = np.cumsum(starts) - 1
    return ordered[starts], places


def align(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The union of two lists of coordinates, and the places of each list in it."""
    union, places = group(np.concatenate([first, second]))
    return union, places[: len(first)], places[len(first) :]


def spread(values: np.ndarray, places: np.ndarray, size: int) -> np.ndarray:
    """A vector of zeros with `values` at `places`."""
    result = np.zeros(size, values.dtype)
    result[places] = values
    return result


def values_at(wanted: np.ndarray, indices: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The value at each wanted coordinate, or zero where there is no entry."""
    union, wanted_places, places = align(wanted, indices)
    return spread(values, places, len(union))[wanted_places]


def check_entries(indices: np.ndarray, shape: Sequence[int] | np.ndarray, ordered: bool = True) -> None:
    """Raise InvalidArgumentError for coordinates outside `shape` or, if `ordered`, not strictly ascending."""
    require(
        indices.ndim == 2 and indices.shape[1] == len(shape),
        "Indices of shape {} do not fit a dense shape of {} axes",
        list(indices.shape),
        len(shape),
    )
    with contextlib.suppress(ValueError, TypeError):  # Outside the shape, or that is too large for NumPy.
        offsets = np.ravel_multi_index(tuple(indices.T), tuple(shape))
        if not ordered or (offsets[1:] > offsets[:-1]).all():
            return
    outside = ((indices < 0) | (indices >= shape)).any(axis=1)
    if outside.any():
        _refuse(
            indices, int(outside.argmax()), f"out of bounds: need 0 <= index < {np.asarray(shape).tolist()}"
        )
    if not ordered or indices.size == 0:
        return
    steps = np.diff(indices, axis=0)
    first_change = steps[np.arange(len(steps)), (steps != 0).argmax(axis=1)]
    if (first_change <= 0).any():
        row = int((first_change <= 0).argmax())
        repair = "out of order. Sort the entries with tf.sparse.reorder."
        _refuse(indices, row + 1, repair if first_change[row] else "repeated")


def _refuse(indices: np.ndarray, row: int, problem: str) -> None:
    require(False, "indices[{}] = [{}] is {}", row, ",".join(map(str, indices[row])), problem)

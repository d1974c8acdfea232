"""Ops that treat the last axis as a set or as a sequence: tf.sets and the edit distance."""

from __future__ import annotations

import collections
import itertools
import math
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from evergraph.graph import (
    Dims,
    Operation,
    SparseTensor,
    SparseTensorValue,
    Tensor,
    TensorLike,
    apply_op,
    convert_to_tensor_or_sparse_tensor,
    dtypes,
    merge_dims,
)
from evergraph.ops.array.shapes import vector_length
from evergraph.ops.core import (
    PURE,
    define_op,
    known_value,
    merge_size,
    require,
    unknown_shape,
    with_rank_at_least,
)
from evergraph.ops.sparse.entries import Entries, check_entries, entry_shapes, parts

_ELEMENT_TYPES = (
    dtypes.int8,
    dtypes.int16,
    dtypes.int32,
    dtypes.int64,
    dtypes.uint8,
    dtypes.uint16,
    dtypes.string,
)
_OPERATIONS = {
    "intersection": operator.and_,
    "union": operator.or_,
    "a-b": operator.sub,
    "b-a": lambda a, b: b - a,
}
_ARRAY_OPERATIONS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "intersection": np.intersect1d,
    "union": np.union1d,
    "a-b": np.setdiff1d,
    "b-a": lambda a, b: np.setdiff1d(b, a),
}
# Up to this many elements, Python's sets are quicker than NumPy's.
_FEW = 256


def _check_sets(entries: Entries, ordered: bool) -> None:
    indices, _, shape = entries
    require(len(shape) >= 2, "Invalid rank {}: the input needs at least 2 axes", len(shape))
    check_entries(indices, shape, ordered)


def _row_numbers(entries: Entries, ordered: bool) -> np.ndarray:
    """For each entry, the flat position of its set."""
    _check_sets(entries, ordered)
    indices, _, shape = entries
    return (
        np.ravel_multi_index(tuple(indices[:, :-1].T), shape[:-1]) if len(indices) else np.zeros(0, np.int64)
    )


def _dense_entries(x: np.ndarray) -> Entries:
    return np.argwhere(np.ones(x.shape, bool)), x.ravel(), np.array(x.shape, np.int64)


def _combine(a: Entries, b: Entries, operation: str, validate: bool) -> Entries:
    batch = _shared_batch(a[2].tolist(), b[2].tolist())
    numbers = np.concatenate([_row_numbers(a, validate), _row_numbers(b, validate)])
    rows, row_codes = np.unique(numbers, return_inverse=True)
    members, member_codes = np.unique(np.concatenate([a[1], b[1]]), return_inverse=True)
    # One number for each pair of a set and a member, which sorts by the set first.
    first, second = np.split(row_codes * len(members) + member_codes, [len(a[1])])
    kept_rows, kept = np.divmod(_ARRAY_OPERATIONS[operation](first, second), max(len(members), 1))
    positions = np.arange(len(kept)) - np.searchsorted(kept_rows, kept_rows)
    indices = np.zeros((len(kept), len(batch) + 1), np.int64)
    if len(kept):
        indices.T[:] = *np.unravel_index(rows[kept_rows], batch), positions
    return indices, members[kept], np.array([*batch, positions.max(initial=-1) + 1], np.int64)


def _shared_batch(a: Sequence[int], b: Sequence[int]) -> Sequence[int]:
    require(a[:-1] == b[:-1], "Shapes {} and {} must match but for the last axis", a, b)
    require(len(a) >= 2, "Invalid rank {}: the input needs at least 2 axes", len(a))
    return a[:-1]


def _combine_rows(
    rows: Iterable[tuple[tuple[int, ...], list[Any], list[Any]]],
    operation: str,
    batch: Sequence[int],
    dtype: np.dtype,
) -> Entries:
    places, values, width = [], [], 0
    for row, first, second in rows:
        members = sorted(_OPERATIONS[operation](set(first), set(second)))
        places += [(*row, position) for position in range(len(members))]
        values += members
        width = max(width, len(members))
    indices = np.array(places, np.int64).reshape(-1, len(batch) + 1)
    return indices, np.array(values, dtype), np.array([*batch, width], np.int64)


def _dense_dense_shape(op: Operation) -> list[Dims]:
    first, second = (with_rank_at_least(x.dims, 2) for x in op.inputs)
    batch = merge_dims(first and first[:-1], second and second[:-1])
    return entry_shapes(None, None if batch is None else len(batch) + 1)


@define_op("DenseToDenseSetOperation", shape=_dense_dense_shape, gradient=None, effects=PURE)
def _dense_dense_kernel(a: np.ndarray, b: np.ndarray, *, set_operation: str) -> Entries:
    if a.size + b.size > _FEW:
        return _combine(_dense_entries(a), _dense_entries(b), set_operation, False)
    # Every weighted loss runs this on two shapes.
    batch = _shared_batch(a.shape, b.shape)
    lists = (x.reshape(math.prod(batch), x.shape[-1]).tolist() for x in (a, b))
    return _combine_rows(zip(itertools.product(*map(range, batch)), *lists), set_operation, batch, a.dtype)


def _dense_sparse_shape(op: Operation) -> list[Dims]:
    with_rank_at_least(op.inputs[0].dims, 2)
    return entry_shapes(None, merge_size(op.inputs[0].rank, vector_length(op.inputs[3])))


@define_op("DenseToSparseSetOperation", shape=_dense_sparse_shape, gradient=None, effects=PURE)
def _dense_sparse_kernel(
    a: np.ndarray,
    indices: np.ndarray,
    values: np.ndarray,
    shape: np.ndarray,
    *,
    set_operation: str,
    validate_indices: bool,
) -> Entries:
    return _combine(_dense_entries(a), (indices, values, shape), set_operation, validate_indices)


def _sparse_sparse_shape(op: Operation) -> list[Dims]:
    return entry_shapes(None, merge_size(vector_length(op.inputs[2]), vector_length(op.inputs[5])))


@define_op("SparseToSparseSetOperation", shape=_sparse_sparse_shape, gradient=None, effects=PURE)
def _sparse_sparse_kernel(
    a_indices: np.ndarray,
    a_values: np.ndarray,
    a_shape: np.ndarray,
    b_indices: np.ndarray,
    b_values: np.ndarray,
    b_shape: np.ndarray,
    *,
    set_operation: str,
    validate_indices: bool,
) -> Entries:
    a, b = (a_indices, a_values, a_shape), (b_indices, b_values, b_shape)
    return _combine(a, b, set_operation, validate_indices)


def _as_sets(value: Any, name: str) -> Any:
    sets = convert_to_tensor_or_sparse_tensor(value, name=name)
    if sets.dtype.base_dtype not in _ELEMENT_TYPES:
        raise TypeError(f"'{name}' invalid dtype {sets.dtype!r}. Sets hold integers or strings.")
    return sets


def _set_operation(a: Any, b: Any, operation: str, validate: bool) -> SparseTensor:
    a, b = _as_sets(a, "a"), _as_sets(b, "b")
    if a.dtype.base_dtype != b.dtype.base_dtype:
        raise TypeError(f"Types don't match, {a.dtype!r} vs {b.dtype!r}.")
    if isinstance(a, SparseTensor) and not isinstance(b, SparseTensor):
        a, b, operation = b, a, {"a-b": "b-a", "b-a": "a-b"}.get(operation, operation)
    kinds = ["Sparse" if isinstance(x, SparseTensor) else "Dense" for x in (a, b)]
    operands = [part for x in (a, b) for part in (parts(x) if isinstance(x, SparseTensor) else [x])]
    op_type = "To".join(kinds) + "SetOperation"
    return SparseTensor(*apply_op(op_type, operands, set_operation=operation, validate_indices=validate))


def set_intersection(a: TensorLike, b: TensorLike, validate_indices: bool = True) -> SparseTensor:
    """For each set along the last axis, the sorted elements that are in both `a` and `b`."""
    return _set_operation(a, b, "intersection", validate_indices)


def set_union(a: TensorLike, b: TensorLike, validate_indices: bool = True) -> SparseTensor:
    """For each set along the last axis, the sorted elements that are in `a` or `b`."""
    return _set_operation(a, b, "union", validate_indices)


def set_difference(
    a: TensorLike, b: TensorLike, aminusb: bool = True, validate_indices: bool = True
) -> SparseTensor:
    """For each set along the last axis, the sorted elements that only `a` has, or else only `b`."""
    return _set_operation(a, b, "a-b" if aminusb else "b-a", validate_indices)


@define_op("SetSize", shape=unknown_shape, gradient=None, effects=PURE)
def _set_size_kernel(
    indices: np.ndarray, values: np.ndarray, shape: np.ndarray, *, validate_indices: bool
) -> np.ndarray:
    numbers = _row_numbers((indices, values, shape), validate_indices)
    members, codes = np.unique(values, return_inverse=True)
    rows = np.unique(numbers * len(members) + codes) // max(len(members), 1)
    return np.bincount(rows, minlength=math.prod(shape[:-1])).astype(np.int32).reshape(shape[:-1])


def set_size(a: SparseTensor, validate_indices: bool = True) -> Tensor:
    """The number of distinct elements in each set along the last axis."""
    a = _as_sets(a, "a")
    if not isinstance(a, SparseTensor):
        raise TypeError(f"Expected `SparseTensor`, got {a}.")
    return apply_op("SetSize", parts(a), validate_indices=validate_indices)


def _rows(entries: Entries, ordered: bool) -> collections.defaultdict[tuple[int, ...], list[Any]]:
    """The values along the last axis, by their other coordinates."""
    _check_sets(entries, ordered)
    rows = collections.defaultdict(list)
    for place, value in zip(entries[0][:, :-1].tolist(), entries[1].tolist()):
        rows[tuple(place)].append(value)
    return rows


def _levenshtein(guess: list[Any], truth: list[Any]) -> int:
    """By Myers's method: a column of the table is two integers, with a bit for each rise and each fall."""
    places: dict[Any, int] = collections.defaultdict(int)
    for place, token in enumerate(truth):
        places[token] |= 1 << place
    column = rises = (1 << len(truth)) - 1
    falls = 0
    for token in guess:
        matches = places.get(token, 0) | falls
        free = (((matches & rises) + rises) ^ rises) | matches
        gains, losses = (falls | ~(free | rises)) << 1 | 1, (rises & free) << 1
        rises, falls = (losses | ~(free | gains)) & column, gains & free & column
    return len(guess) + rises.bit_count() - falls.bit_count()


def _edit_distance_shape(op: Operation) -> Dims:
    guess, truth = known_value(op.inputs[2]), known_value(op.inputs[5])
    if guess is None or truth is None:
        return None
    if len(guess) != len(truth):
        raise ValueError(
            f"The hypothesis and the truth must have one rank, not {len(guess)} and {len(truth)}"
        )
    return tuple(np.maximum(guess, truth)[:-1].tolist())


@define_op("EditDistance", shape=_edit_distance_shape, gradient=None, effects=PURE)
def _edit_distance_kernel(
    guess_indices: np.ndarray,
    guess_values: np.ndarray,
    guess_shape: np.ndarray,
    truth_indices: np.ndarray,
    truth_values: np.ndarray,
    truth_shape: np.ndarray,
    *,
    normalize: bool,
) -> np.ndarray:
    shape = np.maximum(guess_shape, truth_shape)
    # The last size takes no part, and programs often leave it too small.
    shape[-1] = np.iinfo(np.int64).max
    guesses = _rows((guess_indices, guess_values, shape), ordered=False)
    truths = _rows((truth_indices, truth_values, shape), ordered=False)
    distances = np.zeros(shape[:-1], np.float32)
    for row in guesses.keys() | truths.keys():
        distance = _levenshtein(guesses[row], truths[row])
        length = len(truths[row]) if normalize else 1
        distances[row] = distance / length if length else np.inf
    return distances


def edit_distance(
    hypothesis: SparseTensor, truth: SparseTensor, normalize: bool = True, name: str | None = "edit_distance"
) -> Tensor:
    """The Levenshtein distance between sequences along the last axis, by default over the truth's length."""
    for label, value in (("Hypothesis", hypothesis), ("Truth", truth)):
        if not isinstance(value, (SparseTensor, SparseTensorValue)):
            raise TypeError(f"{label} must be a SparseTensor.")
    return apply_op("EditDistance", parts(hypothesis) + parts(truth), name=name, normalize=normalize)

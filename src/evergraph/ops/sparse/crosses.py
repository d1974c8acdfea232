"""All combinations of several sparse or dense features within each row."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from evergraph import ops
from evergraph.graph import SparseTensor, Tensor, TensorLike, apply_op, dtypes
from evergraph.ops.core import PURE, UNDEFINED, define_op, require
from evergraph.ops.sparse.entries import Entries, entry_shapes
from evergraph.ops.strings.mapping import each, row_indices

_DEFAULT_HASH_KEY = 0xDECAFCAFFE
_MULTIPLIER = np.uint64(0xC6A4A7935BD1E995)


def _mix(words: np.ndarray) -> np.ndarray:
    return words ^ (words >> np.uint64(47))


def _chain_hash(states: np.ndarray, features: np.ndarray) -> np.ndarray:
    """Combine 64-bit fingerprints in the way that gives TensorFlow's buckets."""
    states = states ^ _MULTIPLIER ^ (_mix(features * _MULTIPLIER) * _MULTIPLIER)
    return _mix(_mix(states * _MULTIPLIER) * _MULTIPLIER)


def _early_hash(states: np.ndarray, features: np.ndarray) -> np.ndarray:
    """The weaker combination of the first op, which has no `hash_key`."""
    signed = states.view(np.int64)
    shifted = ((signed << 10) + (signed >> 4)).view(np.uint64)
    return states ^ (features + np.uint64(0x9E3779B97F4A7800) + shifted)


def _features(values: np.ndarray, hashed: bool) -> np.ndarray:
    if not hashed:
        return values if values.dtype == object else each(b"%d".__mod__, values)
    from evergraph.formats.fingerprints import fingerprint64

    return each(fingerprint64, values, np.uint64) if values.dtype == object else values.astype(np.uint64)


def _cross_kernel(
    combine: Callable[[np.ndarray, np.ndarray], np.ndarray],
    indices: list[np.ndarray],
    values: list[np.ndarray],
    shapes: list[np.ndarray],
    dense: list[np.ndarray],
    *,
    hashed_output: bool,
    num_buckets: int,
    hash_key: int = _DEFAULT_HASH_KEY,
) -> Entries:
    dense_shapes = [shape.tolist() for shape in shapes] + [list(x.shape) for x in dense]
    batch = dense_shapes[0][0] if dense_shapes else 0
    fits = all(len(shape) == 2 and shape[0] == batch for shape in dense_shapes)
    require(fits, "Expected matrices of one batch size, got the shapes {}", dense_shapes)
    # For each input: its features by row, and where each row starts among them.
    columns, bounds = [], np.arange(batch + 1)
    for coordinates, flat in zip(indices, values):
        order = np.argsort(coordinates[:, 0], kind="stable")
        columns.append((flat[order], np.searchsorted(coordinates[order, 0], bounds)))
    columns += [(x.reshape(-1), bounds * x.shape[1]) for x in dense]
    counts = [starts[1:] - starts[:-1] for _, starts in columns]
    places = row_indices(math.prod(counts, start=np.ones(batch, np.int64)))
    (rows, rest), chosen = places.T, list[np.ndarray]()
    # A position in a row is a number with a digit for each input. The last changes fastest.
    for (flat, starts), count in zip(columns[::-1], counts[::-1]):
        rest, digit = np.divmod(rest, count[rows])
        chosen.insert(0, _features(flat, hashed_output)[starts[rows] + digit])
    shape = np.array([batch, places[:, 1].max(initial=-1) + 1], np.int64)
    if not hashed_output:
        return places, np.array(list(map(b"_X_".join, zip(*chosen))), object), shape
    hashes = functools.reduce(combine, chosen, np.full(len(rows), hash_key % 2**64, np.uint64))
    return places, (hashes % np.uint64(num_buckets or 2**63 - 1)).astype(np.int64), shape


for _type, _combine in {
    "SparseCross": _chain_hash,
    "SparseFeatureCrossV2": _chain_hash,
    "SparseFeatureCross": _early_hash,
}.items():
    define_op(_type, shape=lambda op: entry_shapes(None, 2), gradient=UNDEFINED, effects=PURE)(
        functools.partial(_cross_kernel, _combine)
    )


def _cross(
    op_type: str,
    inputs: Sequence[Any],
    hashed: bool,
    num_buckets: int,
    hash_key: int | None,
    name: str | None,
) -> SparseTensor:
    if not isinstance(inputs, (list, tuple)) or not all(
        isinstance(x, (SparseTensor, Tensor)) for x in inputs
    ):
        raise TypeError("All inputs must be SparseTensors or Tensors, in a list")

    def feature(x: Tensor) -> Tensor:
        return x if x.dtype == dtypes.string else ops.cast(x, dtypes.int64)

    sparse = [x for x in inputs if isinstance(x, SparseTensor)]
    values = [feature(x.values) for x in sparse]
    dense = [feature(x) for x in inputs if isinstance(x, Tensor)]
    key = {} if op_type == "SparseFeatureCross" else {"hash_key": hash_key or _DEFAULT_HASH_KEY}
    result = apply_op(
        op_type,
        [[x.indices for x in sparse], values, [x.dense_shape for x in sparse], dense],
        name=name,
        hashed_output=hashed,
        num_buckets=num_buckets,
        **key,
        out_type=dtypes.int64 if hashed else dtypes.string,
        internal_type=dtypes.string
        if all(x.dtype == dtypes.string for x in values + dense)
        else dtypes.int64,
    )
    return SparseTensor(*result)


def cross(inputs: Sequence[TensorLike], name: str | None = None) -> SparseTensor:
    """In each row, every combination of one value per input, joined by "_X_". Sparse inputs come first."""
    return _cross("SparseCross", inputs, False, 0, None, name)


def cross_hashed(
    inputs: Sequence[TensorLike], num_buckets: int = 0, hash_key: int | None = None, name: str | None = None
) -> SparseTensor:
    """Like `cross`, with a hash of each combination, below `num_buckets` unless that is 0."""
    return _cross("SparseCross", inputs, True, num_buckets, hash_key, name)


def cross_with_early_hash(inputs: Sequence[TensorLike], num_buckets: int, name: str | None) -> SparseTensor:
    return _cross("SparseFeatureCross", inputs, True, num_buckets, None, name)

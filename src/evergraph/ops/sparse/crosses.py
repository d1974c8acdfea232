"""All combinations of several sparse or dense features within each row."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from evergraph import ops
from evergraph.graph import SparseTensor, Tensor, TensorLike, apply_op, dtypes
from evergraph.ops.core import PURE, UNDEFINED, define_op, require
from evergraph.ops.sparse.entries import Entries, entry_shapes

_DEFAULT_HASH_KEY = 0xDECAFCAFFE
_MULTIPLIER = 0xC6A4A7935BD1E995
_WORD = 2**64


def _mix(value: int) -> int:
    value %= _WORD
    return value ^ (value >> 47)


def _chain_hash(state: int, feature: int) -> int:
    """Combine two 64-bit fingerprints in the way that gives TensorFlow's buckets."""
    state ^= _MULTIPLIER ^ (_mix(feature * _MULTIPLIER) * _MULTIPLIER)
    return _mix(_mix(state * _MULTIPLIER) * _MULTIPLIER)


def _early_hash(state: int, feature: int) -> int:
    """The weaker combination of the first op, which has no `hash_key`."""
    signed = state - _WORD * (state >= _WORD // 2)
    return (signed ^ (feature + 0x9E3779B97F4A7800 + (signed << 10) + (signed >> 4))) % _WORD


def _features(values: np.ndarray, hashed: bool) -> list[Any]:
    if not hashed:
        return values.tolist() if values.dtype == object else [b"%d" % number for number in values.tolist()]
    from evergraph.formats.fingerprints import fingerprint64

    return list(map(fingerprint64, values)) if values.dtype == object else values.tolist()


def _cross_kernel(
    combine: Callable[[int, int], int],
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
    columns: list[Any] = []
    for coordinates, flat in zip(indices, values):
        order = np.argsort(coordinates[:, 0], kind="stable")
        columns.append(np.split(flat[order], np.searchsorted(coordinates[order, 0], np.arange(1, batch))))
    places = []
    crossed: list[int | bytes] = []
    for row in range(batch):
        choices = [_features(column[row], hashed_output) for column in columns + dense]
        for position, combination in enumerate(itertools.product(*choices)):
            places.append((row, position))
            if hashed_output:
                crossed.append(functools.reduce(combine, combination, hash_key) % (num_buckets or 2**63 - 1))
            else:
                crossed.append(b"_X_".join(combination))
    result = np.array(places, np.int64).reshape(-1, 2)
    shape = np.array([batch, result[:, 1].max(initial=-1) + 1], np.int64)
    return result, np.array(crossed, np.int64 if hashed_output else object), shape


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

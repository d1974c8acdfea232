"""Ops that join several sparse tensors: end to end, or as all combinations within each row."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from evergraph import ops
from evergraph.graph import (
    Dims,
    Operation,
    SparseTensor,
    Tensor,
    TensorLike,
    apply_op,
    constant,
    dtypes,
    renamed,
)
from evergraph.ops.array.shapes import vector_length
from evergraph.ops.core import PURE, UNDEFINED, define_op, merge_size, require, with_rank
from evergraph.ops.sparse.entries import Entries, as_sparse, entry_shapes, in_order, parts

_DEFAULT_HASH_KEY = 0xDECAFCAFFE
_MULTIPLIER = 0xC6A4A7935BD1E995
_WORD = 2**64


def _concat_shape(op: Operation) -> list[Dims]:
    count = op.attrs["N"]
    pairs = zip(op.inputs[:count], op.inputs[count : 2 * count])
    merged = (merge_size(with_rank(indices.dims, 2)[0], vector_length(values)) for indices, values in pairs)
    lengths = [n for n in merged if n is not None]
    rank = functools.reduce(merge_size, map(vector_length, op.inputs[2 * count :]))
    return entry_shapes(sum(lengths) if len(lengths) == count else None, rank)


@define_op("SparseConcat", shape=_concat_shape, gradient=None, effects=PURE)
def _concat_kernel(
    indices: list[np.ndarray], values: list[np.ndarray], shapes: list[np.ndarray], *, concat_dim: int
) -> Entries:
    total = shapes[0].copy()
    require(
        -len(total) <= concat_dim < len(total), "Concat dimension {} is not an axis of {}", concat_dim, total
    )
    total[concat_dim] = 0
    moved = []
    for part, shape in zip(indices, shapes):
        same = np.array_equal(np.delete(shape, concat_dim), np.delete(total, concat_dim))
        require(
            same, "Input shapes must match outside axis {}, but got {} and {}", concat_dim, shapes[0], shape
        )
        moved.append(part.copy())
        moved[-1][:, concat_dim] += total[concat_dim]
        total[concat_dim] += shape[concat_dim]
    joined = np.concatenate(moved)
    order = in_order(joined)
    return joined[order], np.concatenate(values)[order], total


def concat(
    axis: int,
    sp_inputs: Sequence[SparseTensor],
    name: str | None = None,
    expand_nonconcat_dim: bool = False,
    concat_dim: int | None = None,
    expand_nonconcat_dims: bool | None = None,
) -> SparseTensor:
    """Join sparse tensors along `axis`. With `expand_nonconcat_dim`, other axes grow to the largest size."""
    axis = renamed("axis", axis, "concat_dim", concat_dim)
    if not isinstance(sp_inputs, (list, tuple)):
        raise TypeError(f"Inputs must be a list or tuple of SparseTensors, not {sp_inputs!r}.")
    inputs = [as_sparse(x) for x in sp_inputs]
    if len(inputs) == 1:
        return inputs[0]
    indices, values, shapes = map(list, zip(*map(parts, inputs)))
    expand = expand_nonconcat_dim or expand_nonconcat_dims
    if expand:
        largest = ops.reduce_max(ops.stack(shapes), 0)
        shapes = [ops.concat([largest[:axis], shape[axis:][:1], largest[axis:][1:]], 0) for shape in shapes]
    result = apply_op("SparseConcat", [indices, values, shapes], name=name, concat_dim=axis)
    if expand or not all(x.shape.is_fully_defined() for x in inputs):
        return SparseTensor(*result)
    sizes = inputs[0].shape.as_list()
    sizes[axis] = sum(x.shape.as_list()[axis] for x in inputs)
    return SparseTensor(result[0], result[1], constant(sizes, dtypes.int64))


def _mix(value: int) -> int:
    value %= _WORD
    return value ^ (value >> 47)


def _chain_hash(state: int, feature: int) -> int:
    """Combine two 64-bit fingerprints in the way that gives TensorFlow's buckets."""
    state ^= _MULTIPLIER ^ (_mix(feature * _MULTIPLIER) * _MULTIPLIER)
    return _mix(_mix(state * _MULTIPLIER) * _MULTIPLIER)


def _features(values: np.ndarray, hashed: bool) -> list[Any]:
    if not hashed:
        return values.tolist() if values.dtype == object else [b"%d" % number for number in values.tolist()]
    import farmhash

    return list(map(farmhash.Fingerprint64, values)) if values.dtype == object else values.tolist()


@define_op("SparseCross", shape=lambda op: entry_shapes(None, 2), gradient=UNDEFINED, effects=PURE)
def _cross_kernel(
    indices: list[np.ndarray],
    values: list[np.ndarray],
    shapes: list[np.ndarray],
    dense: list[np.ndarray],
    *,
    hashed_output: bool,
    num_buckets: int,
    hash_key: int,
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
                crossed.append(
                    functools.reduce(_chain_hash, combination, hash_key) % (num_buckets or 2**63 - 1)
                )
            else:
                crossed.append(b"_X_".join(combination))
    result = np.array(places, np.int64).reshape(-1, 2)
    shape = np.array([batch, result[:, 1].max(initial=-1) + 1], np.int64)
    return result, np.array(crossed, np.int64 if hashed_output else object), shape


def _cross(
    inputs: Sequence[Any], hashed: bool, num_buckets: int, hash_key: int | None, name: str | None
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
    result = apply_op(
        "SparseCross",
        [[x.indices for x in sparse], values, [x.dense_shape for x in sparse], dense],
        name=name,
        hashed_output=hashed,
        num_buckets=num_buckets,
        hash_key=hash_key or _DEFAULT_HASH_KEY,
        out_type=dtypes.int64 if hashed else dtypes.string,
        internal_type=dtypes.string
        if all(x.dtype == dtypes.string for x in values + dense)
        else dtypes.int64,
    )
    return SparseTensor(*result)


def cross(inputs: Sequence[TensorLike], name: str | None = None) -> SparseTensor:
    """In each row, every combination of one value per input, joined by "_X_". Sparse inputs come first."""
    return _cross(inputs, False, 0, None, name)


def cross_hashed(
    inputs: Sequence[TensorLike], num_buckets: int = 0, hash_key: int | None = None, name: str | None = None
) -> SparseTensor:
    """Like `cross`, with a hash of each combination, below `num_buckets` unless that is 0."""
    return _cross(inputs, True, num_buckets, hash_key, name)

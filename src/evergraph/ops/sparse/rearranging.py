"""Ops that reorder a sparse tensor's entries or give them other coordinates."""

from __future__ import annotations

import math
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
    convert_to_tensor,
    dtypes,
    name_scope,
    static_dims,
    static_value,
)
from evergraph.ops.array.shapes import vector_length
from evergraph.ops.core import PURE, UNDEFINED, Ints, define_op, require, with_rank
from evergraph.ops.sparse.entries import as_sparse, in_order, parts


def _reorder_gradient(op: Operation, _: Any, grad: Tensor) -> list[Tensor | None]:
    indices, _, shape = op.inputs
    order = reorder(SparseTensor(indices, ops.range(ops.shape(indices)[0]), shape)).values
    return [None, ops.gather(grad, ops.invert_permutation(order)), None]


def _reorder_shape(op: Operation) -> list[Dims]:
    return [with_rank(op.inputs[0].dims, 2), with_rank(op.inputs[1].dims, 1)]


@define_op("SparseReorder", shape=_reorder_shape, gradient=_reorder_gradient, effects=PURE)
def _reorder_kernel(
    indices: np.ndarray, values: np.ndarray, shape: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    order = in_order(indices)
    return indices[order], values[order]


def reorder(sp_input: SparseTensor, name: str | None = None) -> SparseTensor:
    """The same entries in row-major order, which most sparse ops expect."""
    sparse = as_sparse(sp_input)
    indices, values = apply_op("SparseReorder", parts(sparse), name=name)
    known = sparse.shape.is_fully_defined()
    return SparseTensor(
        indices, values, sparse.shape.as_list() if known else ops.identity(sparse.dense_shape)
    )


def _resolved_shape(count: int, shape: Ints) -> list[int]:
    if shape.count(-1) > 1 or min(shape, default=0) < -1:
        raise ValueError(
            f"At most one dimension can be inferred (-1), and the others must be >= 0. Found: {shape}"
        )
    given = math.prod(size for size in shape if size != -1)
    resolved = [count // max(given, 1) if size == -1 else size for size in shape]
    if math.prod(resolved) != count:
        raise ValueError(
            f"Cannot reshape a tensor with {count} elements to shape {shape} ({given} elements)."
        )
    return resolved


def _reshape_shape(op: Operation) -> list[Dims]:
    rank = vector_length(op.inputs[2])
    return [(with_rank(op.inputs[0].dims, 2)[0], rank), (rank,)]


def _steps(shape: Ints) -> np.ndarray:
    return np.array([math.prod(shape[axis + 1 :]) for axis in range(len(shape))], np.int64)


@define_op("SparseReshape", shape=_reshape_shape, gradient=UNDEFINED, effects=PURE)
def _reshape_kernel(indices: np.ndarray, old: Ints, new: Ints) -> tuple[np.ndarray, np.ndarray]:
    require(
        indices.shape[1:] == (len(old),), "Indices of shape {} do not fit the shape {}", indices.shape, old
    )
    new = _resolved_shape(math.prod(old), new)
    shape = np.array(new, np.int64)
    if list(old) == new:
        return indices, shape
    # An entry beyond the shape must not wrap around to a valid place. TensorFlow divides towards zero.
    places = (indices @ _steps(old))[:, None]
    coordinates = np.sign(places) * (abs(places) // _steps(new))
    coordinates[:, 1:] = np.fmod(coordinates[:, 1:], shape[1:])
    return coordinates, shape


def reshape(sp_input: SparseTensor, shape: TensorLike, name: str | None = None) -> SparseTensor:
    """The same entries in a new dense shape. One size may be -1, for whatever is left."""
    sparse = as_sparse(sp_input)
    shape = ops.cast(shape, dtypes.int64)
    with name_scope(name, "SparseReshape", [sparse.indices]) as scope:
        indices, dense_shape = apply_op(
            "SparseReshape", [sparse.indices, sparse.dense_shape, shape], name=scope
        )
        dims, count = static_dims(shape), sparse.shape.num_elements()
        # One size that is only known in a run follows from the others, just as a -1 does.
        if (
            dims is not None
            and count is not None
            and (dims.count(None) < 2 or static_value(shape) is not None)
        ):
            dense_shape = constant(
                _resolved_shape(count, [-1 if n is None else n for n in dims]), dtypes.int64
            )
        return SparseTensor(indices, ops.identity(sparse.values), dense_shape)


def transpose(sp_input: SparseTensor, perm: TensorLike = None, name: str | None = None) -> SparseTensor:
    """Reorder the axes by `perm`, or reverse them, and put the entries back in order."""
    sparse = as_sparse(sp_input)
    with name_scope(name, "SparseTranspose", [sparse.indices]):
        if perm is None:
            rank = ops.rank(sparse)
            perm = (rank - 1) - ops.range(0, rank, 1)
        indices = ops.transpose(ops.gather(ops.transpose(sparse.indices), perm))
        order, sizes = static_value(convert_to_tensor(perm)), static_value(sparse.dense_shape)
        shape = ops.gather(sparse.dense_shape, perm) if order is None or sizes is None else sizes[order]
        return reorder(SparseTensor(indices, sparse.values, shape))


def expand_dims(sp_input: SparseTensor, axis: TensorLike = None, name: str | None = None) -> SparseTensor:
    """Insert an axis of size 1, by default at the end."""
    sparse = as_sparse(sp_input)
    with name_scope(name, "expand_dims", [sparse.indices]):
        rank = vector_length(sparse.dense_shape)
        if rank is None:
            raise ValueError("tf.sparse.expand_dims needs a known rank. Give the sparse tensor a static one.")
        axis = convert_to_tensor(-1 if axis is None else axis, dtypes.int32, name="axis")
        axis = ops.where_v2(axis >= 0, axis, axis + rank + 1)
        indices, shape = sparse.indices, sparse.dense_shape
        zeros = ops.zeros([ops.shape(indices)[0], 1], dtypes.int64)
        indices = ops.concat(
            [ops.slice(indices, [0, 0], [-1, axis]), zeros, ops.slice(indices, [0, axis], [-1, -1])], 1
        )
        shape = ops.concat([ops.slice(shape, [0], [axis]), [1], ops.slice(shape, [axis], [-1])], 0)
        return SparseTensor(indices, sparse.values, shape)


def reset_shape(sp_input: SparseTensor, new_shape: TensorLike = None) -> SparseTensor:
    """The same entries in a dense shape that is at least as large, or by default the smallest that fits."""
    sparse = as_sparse(sp_input)
    indices, values, old = (ops.identity(part) for part in parts(sparse))
    if new_shape is None:
        last = ops.reduce_max(indices, 0)
        return SparseTensor(
            indices, values, ops.maximum(ops.constant(0, dtypes.int64), last + ops.ones_like(old))
        )
    new = ops.cast(convert_to_tensor(new_shape), dtypes.int64)
    new.shape.assert_is_compatible_with(old.shape.with_rank(1))
    sizes = static_value(new)
    if sizes is not None and sparse.shape.is_fully_defined():
        if (sizes < sparse.shape.as_list()).any():
            raise ValueError(
                f"Requested new_shape should have dimension sizes >= {sparse.shape}, but is {sizes}"
            )
        return SparseTensor(indices, values, sizes)
    new = ops.with_dependencies([ops.assert_equal(ops.shape(old), ops.shape(new))], new)
    return SparseTensor(indices, values, ops.with_dependencies([ops.assert_less_equal(old, new)], new))

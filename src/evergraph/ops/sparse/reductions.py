"""Sums, maxima and softmax over a sparse tensor's entries. Missing entries take no part."""

from __future__ import annotations

from collections.abc import Callable, Sequence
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
    name_scope,
    renamed,
)
from evergraph.ops.core import (
    PURE,
    UNDEFINED,
    Ints,
    define_op,
    known_value,
    require,
    shape_of_input,
)
from evergraph.ops.sparse.entries import Entries, as_sparse, check_entries, group, parts


def _reduce_groups(combine: np.ufunc, values: np.ndarray, places: np.ndarray) -> np.ndarray:
    order = np.argsort(places, kind="stable")
    starts = np.flatnonzero(np.diff(places[order], prepend=-1))
    if combine is np.maximum and values.dtype.kind == "f":
        values = np.fmax(values, values.dtype.type(-np.inf))  # A maximum passes over NaN.
    return combine.reduceat(values[order], starts, dtype=values.dtype)


def _without_axes(vectors: np.ndarray, axes: Sequence[int], keep_dims: bool, filler: int) -> np.ndarray:
    """Shapes or coordinates with the reduced axes taken out, or replaced by `filler`."""
    rank = vectors.shape[-1]
    for axis in axes:
        require(
            -rank <= axis < rank, "Invalid reduction dimension {}, for input with {} dimensions.", axis, rank
        )
    reduced = np.isin(np.arange(rank), [axis % rank for axis in axes])
    return np.where(reduced, filler, vectors) if keep_dims else vectors[..., ~reduced]


def _dense_shape(op: Operation) -> Dims:
    shape, axes = known_value(op.inputs[2]), known_value(op.inputs[3])
    # A bad axis is an error of the run.
    if shape is None or axes is None or not np.all((-len(shape) <= axes) & (axes < len(shape))):
        return None
    return tuple(_without_axes(shape, axes.ravel().tolist(), op.attrs["keep_dims"], 1).tolist())


def _sum_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    indices, _, shape, axes = op.inputs
    kept_shape = ops.reduced_shape(shape, axes)
    grad = ops.reshape(grad, kept_shape)
    # The quotient is 0 along the axes that were summed.
    return [None, ops.gather_nd(grad, indices // (shape // ops.cast(kept_shape, dtypes.int64))), None, None]


def _define_reduction(op_type: str, combine: np.ufunc, gradient: Any) -> None:
    @define_op(op_type + "Sparse", shape=lambda op: [None] * 3, gradient=UNDEFINED, effects=PURE)
    def to_sparse(
        indices: np.ndarray, values: np.ndarray, shape: np.ndarray, axes: Ints, *, keep_dims: bool
    ) -> Entries:
        check_entries(indices, shape, ordered=False)
        groups, places = group(_without_axes(indices, axes, keep_dims, 0))
        return groups, _reduce_groups(combine, values, places), _without_axes(shape, axes, keep_dims, 1)

    @define_op(op_type, shape=_dense_shape, gradient=gradient, effects=PURE)
    def to_dense(
        indices: np.ndarray, values: np.ndarray, shape: np.ndarray, axes: Ints, *, keep_dims: bool
    ) -> np.ndarray:
        groups, reduced, sizes = to_sparse(indices, values, shape, axes, keep_dims=keep_dims)
        result = np.zeros(sizes, values.dtype)
        result.put(groups @ (np.array(result.strides, np.int64) // result.itemsize), reduced)
        return result


def reduced(
    op_type: str, sp_input: SparseTensor, axis: TensorLike, keepdims: bool | None, name: str | None = None
) -> Any:
    """One of the four reducing ops, over all axes if `axis` is None."""
    sparse = as_sparse(sp_input)
    if axis is None:
        rank = sparse.shape.ndims
        axis = ops.range(0, ops.rank(sparse)) if rank is None else constant(np.arange(rank), dtypes.int32)
    result = apply_op(op_type, [*parts(sparse), axis], name, keep_dims=keepdims)
    return SparseTensor(*result) if op_type.endswith("Sparse") else result


def _reduction(op_type: str, public_name: str, doc: str) -> Callable[..., Any]:
    def reduce(
        sp_input: SparseTensor,
        axis: TensorLike = None,
        keepdims: bool | None = None,
        reduction_axes: TensorLike = None,
        keep_dims: bool | None = None,
    ) -> Any:
        axis = renamed("axis", axis, "reduction_axes", reduction_axes)
        return reduced(op_type, sp_input, axis, renamed("keepdims", keepdims, "keep_dims", keep_dims))

    reduce.__name__ = reduce.__qualname__ = public_name
    reduce.__doc__ = doc
    return reduce


_define_reduction("SparseReduceSum", np.add, _sum_gradient)
_define_reduction("SparseReduceMax", np.maximum, UNDEFINED)

reduce_sum = _reduction("SparseReduceSum", "reduce_sum", "The dense sum of the entries along `axis`.")
reduce_max = _reduction(
    "SparseReduceMax", "reduce_max", "The dense maximum along `axis`; zero without entries."
)
reduce_sum_sparse = _reduction("SparseReduceSumSparse", "reduce_sum_sparse", "`reduce_sum`, kept sparse.")
reduce_max_sparse = _reduction("SparseReduceMaxSparse", "reduce_max_sparse", "`reduce_max`, kept sparse.")


def _softmax_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    indices, _, shape = op.inputs
    totals = apply_op("SparseReduceSum", [indices, op.outputs[0] * grad, shape, [-1]], keep_dims=True)
    return [None, apply_op("SparseDenseCwiseAdd", [indices, grad, shape, -totals]) * op.outputs[0], None]


@define_op("SparseSoftmax", shape=shape_of_input(1), gradient=_softmax_gradient, effects=PURE)
def _softmax_kernel(indices: np.ndarray, values: np.ndarray, shape: np.ndarray) -> np.ndarray:
    require(len(shape) >= 2, "Input should have rank >= 2, but received shape: {}", shape)
    _, rows = group(indices[:, :-1])
    powers = np.exp(values - _reduce_groups(np.maximum, values, rows)[rows])
    return powers / _reduce_groups(np.add, powers, rows)[rows]


def softmax(sp_input: SparseTensor, name: str | None = None) -> SparseTensor:
    """The softmax along the last axis, over the entries that are there."""
    sparse = as_sparse(sp_input)
    with name_scope(name, "SparseSoftmax", [sparse.indices, sparse.values]):
        return SparseTensor(sparse.indices, apply_op("SparseSoftmax", parts(sparse)), sparse.dense_shape)

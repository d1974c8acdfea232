"""Ops that keep some entries of a sparse tensor, or add entries to its empty rows."""

from __future__ import annotations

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
    convert_to_tensor,
    dtypes,
    name_scope,
    renamed,
)
from evergraph.ops.array.shapes import vector_length
from evergraph.ops.core import PURE, UNDEFINED, define_op, known_dims, require
from evergraph.ops.sparse.entries import Entries, as_sparse, entry_shapes, parts, values_at


def retain(sp_input: SparseTensor, to_retain: TensorLike) -> SparseTensor:
    """The entries for which the boolean vector `to_retain` is true."""
    sparse, flags = as_sparse(sp_input), convert_to_tensor(to_retain)
    flags.shape.assert_has_rank(1)
    flags.shape.assert_is_compatible_with(sparse.values.shape)
    kept = ops.reshape(ops.where(flags), [-1])
    indices, values = ops.gather(sparse.indices, kept), ops.gather(sparse.values, kept)
    return SparseTensor(indices, values, ops.identity(sparse.dense_shape))


def _slice_gradient(op: Operation, *grads: Any) -> list[Tensor | None]:
    indices, values, _, start, _ = op.inputs
    grad = apply_op("SparseSliceGrad", [grads[1], indices, start, op.outputs[0]])
    grad.set_shape(values.dims)
    return [None, grad, None, None, None]


@define_op(
    "SparseSlice",
    shape=lambda op: entry_shapes(None, vector_length(op.inputs[2])),
    gradient=_slice_gradient,
    effects=PURE,
)
def _slice_kernel(
    indices: np.ndarray, values: np.ndarray, shape: np.ndarray, start: np.ndarray, size: np.ndarray
) -> Entries:
    require(
        start.shape == size.shape == shape.shape,
        "Expected start and size to be vectors of length {}",
        len(shape),
    )
    shifted = indices - start
    inside = ((shifted >= 0) & (shifted < size)).all(axis=1)
    return shifted[inside], values[inside], np.maximum(np.minimum(size, shape - start), 0)


@define_op("SparseSliceGrad", shape=lambda op: (None,), gradient=UNDEFINED, effects=PURE)
def _slice_grad_kernel(
    grad: np.ndarray, indices: np.ndarray, start: np.ndarray, kept: np.ndarray
) -> np.ndarray:
    return values_at(indices, kept + start, grad)


def slice(
    sp_input: SparseTensor, start: TensorLike, size: TensorLike, name: str | None = None
) -> SparseTensor:
    """The entries in the box that begins at `start`. The box is cut off at the edge of the dense shape."""
    operands = parts(sp_input) + [convert_to_tensor(x, dtypes.int64) for x in (start, size)]
    return SparseTensor(*apply_op("SparseSlice", operands, name=name))


def _split_shape(op: Operation) -> list[Dims]:
    shapes = entry_shapes(None, vector_length(op.inputs[3]))
    return [dims for dims in shapes for _ in range(op.attrs["num_split"])]


@define_op("SparseSplit", shape=_split_shape, gradient=UNDEFINED, effects=PURE)
def _split_kernel(
    axis: int, indices: np.ndarray, values: np.ndarray, shape: np.ndarray, *, num_split: int
) -> tuple[list[np.ndarray], list[np.ndarray], list[np.ndarray]]:
    require(0 <= axis < len(shape), "Input dim should be between 0 and rank ({}), got {}", len(shape), axis)
    require(
        num_split <= shape[axis], "Input num_split should be between 1 and {}, got {}", shape[axis], num_split
    )
    pieces, start, size = [], np.zeros_like(shape), shape.copy()
    for i in range(num_split):
        size[axis] = shape[axis] // num_split + (i < shape[axis] % num_split)
        pieces.append(_slice_kernel(indices, values, shape, start, size))
        start[axis] += size[axis]
    all_indices, all_values, shapes = map(list, zip(*pieces))
    return all_indices, all_values, shapes


def split(
    keyword_required: None = None,
    sp_input: SparseTensor | None = None,
    num_split: int | None = None,
    axis: TensorLike = None,
    name: str | None = None,
    split_dim: TensorLike = None,
) -> list[SparseTensor]:
    """Cut along `axis` into `num_split` parts; the first ones are larger if they cannot all be equal."""
    if keyword_required is not None:
        raise ValueError("Keyword arguments are required for this function.")
    axis = renamed("axis", axis, "split_dim", split_dim)
    for label, value in (("sp_input", sp_input), ("num_split", num_split), ("axis", axis)):
        if value is None:
            raise ValueError(f"{label} is required")
    results = apply_op("SparseSplit", [axis, *parts(sp_input)], name=name, num_split=num_split)
    return [SparseTensor(*piece) for piece in zip(*results)]


def _fill_shape(op: Operation) -> list[Dims]:
    dims = known_dims(op.inputs[2])
    indices, values, _ = entry_shapes(None, vector_length(op.inputs[2]))
    return [indices, values, dims[:1] if dims else (None,), (vector_length(op.inputs[1]),)]


def _fill_gradient(op: Operation, *grads: Any) -> list[Tensor | None]:
    values, default = apply_op("SparseFillEmptyRowsGrad", [op.outputs[3], grads[1]])
    return [None, values, None, default]


@define_op("SparseFillEmptyRows", shape=_fill_shape, gradient=_fill_gradient, effects=PURE)
def _fill_kernel(
    indices: np.ndarray, values: np.ndarray, shape: np.ndarray, default: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    rows = indices[:, 0]
    if len(rows) == len(values) > 0 and rows[0] == 0 and rows[-1] == shape[0] - 1:
        rises = rows[1:] - rows[:-1]
        if not (rises >> 1).any():  # They are in order, and skip none.
            return indices, values, np.zeros(shape[0], bool), np.arange(len(rows))
    outside = rows[(rows < 0) | (rows >= shape[0])]
    require(outside.size == 0, "A row index is invalid: {} not in [0, {})", outside[:1], shape[0])
    empty = np.bincount(rows, minlength=shape[0]) == 0
    added = np.zeros((empty.sum(), len(shape)), np.int64)
    added[:, 0] = np.flatnonzero(empty)
    all_indices = np.concatenate([indices, added])
    all_values = np.concatenate([values, np.broadcast_to(default, len(added))])
    order = np.argsort(all_indices[:, 0], kind="stable")
    return all_indices[order], all_values[order], empty, np.argsort(order)[: len(indices)]


@define_op(
    "SparseFillEmptyRowsGrad", shape=lambda op: [op.inputs[0].dims, ()], gradient=UNDEFINED, effects=PURE
)
def _fill_grad_kernel(places: np.ndarray, grad: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return grad[places], np.delete(grad, places).sum(dtype=grad.dtype)


def fill_empty_rows(
    sp_input: SparseTensor, default_value: TensorLike, name: str | None = None
) -> tuple[SparseTensor, Tensor]:
    """Put `default_value` at the start of each empty row. Also returns which rows were empty."""
    sparse = as_sparse(sp_input)
    with name_scope(name, "SparseFillEmptyRows", [sparse.values]):
        default = convert_to_tensor(default_value, sparse.dtype.base_dtype)
        indices, values, empty, _ = apply_op("SparseFillEmptyRows", [*parts(sparse), default])
        return SparseTensor(indices, values, sparse.dense_shape), empty

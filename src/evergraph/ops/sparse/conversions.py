"""Making sparse tensors, and turning them into dense ones."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import torch

from evergraph import ops
from evergraph.graph import (
    IndexedSlices,
    Operation,
    SparseTensor,
    Tensor,
    TensorLike,
    apply_op,
    constant,
    convert_to_tensor,
    dtypes,
    is_tensor,
    name_scope,
)
from evergraph.ops.array.replacing import replace_rows
from evergraph.ops.core import PURE, Ints, define_op, require, shape_from_input, to_torch
from evergraph.ops.sparse.entries import as_sparse, check_entries
from evergraph.ops.sparse.rearranging import reorder


def placeholder(dtype: Any, shape: Any = None, name: str | None = None) -> SparseTensor:
    """A sparse tensor to be fed with `(indices, values, shape)`. Only a fully known `shape` is kept."""

    def part(label: str) -> str | None:
        return None if name is None else f"{name}/{label}"

    if shape is None or (not is_tensor(shape) and any(size is None for size in shape)):
        rank = None if shape is None else len(shape)
        dense_shape = ops.placeholder(dtypes.int64, [rank], part("shape"))
    else:
        dense_shape = convert_to_tensor(shape, dtypes.int64, part("shape"))
        rank = dense_shape.shape.with_rank(1)[0].value
    values = ops.placeholder(dtype, [None], part("values"))
    return SparseTensor(ops.placeholder(dtypes.int64, [None, rank], part("indices")), values, dense_shape)


def _to_dense_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    indices, shape, values, _ = op.inputs
    if indices.rank != 2:
        indices = ops.reshape(indices, [-1, ops.size(shape)])
    picked = ops.gather_nd(grad, indices)
    total, taken = ops.reduce_sum(grad), ops.reduce_sum(picked)
    rest = total - taken
    return [ops.zeros_like(op.inputs[0]), ops.zeros_like(shape), taken if values.rank == 0 else picked, rest]


@define_op("SparseToDense", shape=shape_from_input(1), gradient=_to_dense_gradient, effects=PURE)
def _to_dense_kernel(
    indices: np.ndarray, shape: Ints, values: torch.Tensor, default: torch.Tensor, *, validate_indices: bool
) -> torch.Tensor:
    indices = indices.reshape(-1, 1) if indices.ndim < 2 else indices
    check_entries(indices, shape, ordered=validate_indices)
    require(
        values.shape in ((), (len(indices),)),
        "sparse_values has incorrect shape {}, should be [] or [{}]",
        list(values.shape),
        len(indices),
    )
    require(default.ndim == 0, "default_value should be a scalar, not shape {}", list(default.shape))
    if validate_indices and values.ndim and len(indices) == math.prod(shape):
        return values.reshape(shape)
    result = default.expand(shape).clone(memory_format=torch.contiguous_format)
    offsets = to_torch(indices @ np.array(result.stride(), np.int64), result.device)
    replace_rows(result.view(-1), offsets, values.expand(len(offsets)))
    return result


def sparse_to_dense(
    sparse_indices: TensorLike,
    output_shape: TensorLike,
    sparse_values: TensorLike,
    default_value: TensorLike = 0,
    validate_indices: bool = True,
    name: str | None = None,
) -> Tensor:
    """A dense tensor with the values, or one value, at the indices, which must be in order if validated."""
    operands = [sparse_indices, output_shape, sparse_values, default_value]
    return apply_op("SparseToDense", operands, name=name, validate_indices=validate_indices)


def to_dense(
    sp_input: SparseTensor,
    default_value: TensorLike = None,
    validate_indices: bool = True,
    name: str | None = None,
) -> Tensor:
    """The dense form of a sparse tensor, whose entries must be in order if validated."""
    sparse = as_sparse(sp_input)
    if default_value is None:
        default_value = ops.zeros([], sparse.dtype)
    return sparse_to_dense(
        sparse.indices, sparse.dense_shape, sparse.values, default_value, validate_indices, name
    )


def from_dense(tensor: TensorLike, name: str | None = None) -> SparseTensor:
    """The entries of `tensor` that are not zero."""
    with name_scope(name, "dense_to_sparse", [tensor]):
        tensor = convert_to_tensor(tensor)
        indices = ops.where(ops.not_equal(tensor, constant(np.zeros((), tensor.dtype.numpy), tensor.dtype)))
        return SparseTensor(indices, ops.gather_nd(tensor, indices), ops.shape(tensor, out_type=dtypes.int64))


def eye(
    num_rows: TensorLike, num_columns: TensorLike = None, dtype: Any = dtypes.float32, name: str | None = None
) -> SparseTensor:
    """A sparse identity matrix."""
    with name_scope(name, "eye", [num_rows, num_columns]):
        rows = _as_int64(num_rows, "num_rows")
        columns = rows if num_columns is None else _as_int64(num_columns, "num_columns")
        count = ops.minimum(rows, columns)
        places = ops.range(count, dtype=dtypes.int64)
        return SparseTensor(ops.stack([places, places], 1), ops.ones(count, dtype), [rows, columns])


def _as_int64(value: TensorLike, name: str) -> Tensor:
    return ops.cast(value, dtypes.int64) if is_tensor(value) else convert_to_tensor(value, dtypes.int64, name)


def merge(
    sp_ids: Any,
    sp_values: SparseTensor,
    vocab_size: Any,
    name: str | None = None,
    already_sorted: bool = False,
) -> SparseTensor:
    """Put each of `sp_values` at its id along the last axis. A list of ids and sizes gives several axes."""
    several = isinstance(sp_ids, (list, tuple)) and not hasattr(sp_ids, "dense_shape")
    ids = [as_sparse(x) for x in (sp_ids if several else [sp_ids])]
    if several != isinstance(vocab_size, (list, tuple)):
        raise TypeError(
            f"vocab_size must be one size for one sp_ids, and a list for a list, not {vocab_size!r}"
        )
    sizes = vocab_size if several else [vocab_size]
    if len(ids) != len(sizes):
        raise ValueError(
            f"sp_ids and vocab_size have to have equal lengths, not {len(ids)} and {len(sizes)}."
        )
    with name_scope(name, "SparseMerge", [ids[0].values]):
        columns = [ops.expand_dims(ops.cast(x.values, dtypes.int64), 1) for x in ids]
        sizes = [ops.cast(size, dtypes.int64) for size in sizes]
        indices = ops.concat([ids[0].indices[:, :-1], *columns], 1)
        shape = ops.concat([ids[0].dense_shape[:-1], sizes], 0)
        merged = SparseTensor(indices, as_sparse(sp_values).values, shape)
        if already_sorted:
            return merged
        ordered = reorder(merged)
        return SparseTensor(ordered.indices, ordered.values, shape)


def to_indicator(sp_input: SparseTensor, vocab_size: TensorLike, name: str | None = None) -> Tensor:
    """A dense boolean tensor that is true, along its last axis, at each id in `sp_input`."""
    ids = as_sparse(sp_input)
    with name_scope(name, "SparseToIndicator", [ids.values]) as scope:
        count = ops.expand_dims(ops.shape(ids.indices)[0], 0)
        flags = SparseTensor(ids.indices, ops.fill(count, True), ids.dense_shape)
        return to_dense(merge(ids, flags, vocab_size), False, False, scope)


def mask(a: IndexedSlices, mask_indices: TensorLike, name: str | None = None) -> IndexedSlices:
    """The slices of `a` whose indices are not among `mask_indices`."""
    with name_scope(name, "sparse_mask", [a.values, mask_indices]) as scope:
        indices, kept = ops.setdiff1d(a.indices, mask_indices)
        return IndexedSlices(ops.gather(a.values, kept, name=scope), indices, a.dense_shape)

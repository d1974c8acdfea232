"""Joining sparse tensors end to end."""

from __future__ import annotations

import functools
from collections.abc import Sequence

import numpy as np

from evergraph import ops
from evergraph.graph import (
    Dims,
    Operation,
    SparseTensor,
    apply_op,
    constant,
    dtypes,
    renamed,
)
from evergraph.ops.array.shapes import vector_length
from evergraph.ops.core import PURE, define_op, merge_size, require, with_rank
from evergraph.ops.sparse.entries import Entries, as_sparse, entry_shapes, in_order, parts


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

"""Sorting, searching in sorted rows, and arithmetic on positions."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import torch

from evergraph import ops
from evergraph.graph import (
    Dims,
    DType,
    Operation,
    Tensor,
    TensorLike,
    apply_op,
    constant,
    convert_to_tensor,
    dtypes,
    name_scope,
    static_value,
)
from evergraph.ops.array.shapes import vector_length
from evergraph.ops.core import PURE, UNDEFINED, define_op, element_count, require, with_rank
from evergraph.ops.math.nonfinite import without_nan


def _swap_with_last(axis: int, values: Tensor, rank: Tensor) -> Tensor:
    if values.rank is None:
        pair = ops.stack([axis % rank, rank - 1])
        return ops.tensor_scatter_update(ops.range(rank), pair[:, None], pair[::-1])
    axes = list(range(values.rank))
    axes[axis], axes[-1] = axes[-1], axes[axis]
    return constant(axes, dtypes.int64, name="transposition")


def _top(values: TensorLike, axis: Any, direction: str, output: int) -> Tensor:
    """One output of TopKV2 over a whole axis. For the ascending order, the values go in negated."""
    if direction not in ("ASCENDING", "DESCENDING"):
        raise ValueError(f"{direction} should be one of ASCENDING, DESCENDING")
    fixed = static_value(convert_to_tensor(axis, name="axis"))
    if fixed is None or np.ndim(fixed):
        raise ValueError(f"axis must be a constant scalar, not {axis}")
    axis = int(fixed)
    values = convert_to_tensor(values, name="values")
    if direction == "ASCENDING":
        values = -values
    count, rank = ops.shape(values)[axis], ops.rank(values)
    if axis == -1 or axis + 1 == values.rank:
        return apply_op("TopKV2", [values, count])[output]
    swap = _swap_with_last(axis, values, rank)
    return ops.transpose(apply_op("TopKV2", [ops.transpose(values, swap), count])[output], swap)


def sort(values: TensorLike, axis: int = -1, direction: str = "ASCENDING", name: str | None = None) -> Tensor:
    """`values` in order along `axis`."""
    with name_scope(name, "sort", [values]):
        result = _top(values, axis, direction, output=0)
        return -result if direction == "ASCENDING" else result


def argsort(
    values: TensorLike,
    axis: int = -1,
    direction: str = "ASCENDING",
    stable: bool = False,
    name: str | None = None,
) -> Tensor:
    """The indices that put `values` in order along `axis`. Ties always keep their order."""
    with name_scope(name, "argsort", [values]):
        return _top(values, axis, direction, output=1)


def _bound_shape(op: Operation) -> Dims:
    with_rank(op.inputs[0].dims, 2)
    return with_rank(op.inputs[1].dims, 2)


def _define_bound(op_type: str, side: str) -> None:
    @define_op(op_type, shape=_bound_shape, gradient=UNDEFINED, effects=PURE)
    def kernel(rows: torch.Tensor, values: torch.Tensor, *, out_type: torch.dtype) -> torch.Tensor:
        require(
            len(rows) == len(values),
            "Leading dim_size of both tensors must match: {} vs. {}",
            len(rows),
            len(values),
        )
        values = without_nan(values, -math.inf) if side == "left" else values
        return torch.searchsorted(rows.contiguous(), values.contiguous(), side=side).to(out_type)


_BOUNDS = {"left": "LowerBound", "right": "UpperBound"}
for _side, _type in _BOUNDS.items():
    _define_bound(_type, _side)


def searchsorted(
    sorted_sequence: TensorLike,
    values: TensorLike,
    side: str = "left",
    out_type: DType = dtypes.int32,
    name: str | None = None,
) -> Tensor:
    """Where each value would go in the matching sorted row: before its equals, or with "right" after them."""
    if side not in _BOUNDS:
        raise ValueError(f"side must be either 'right' or 'left'.  Saw: {side}.")
    operands = (sorted_sequence, values)
    widths = [ops.shape(x)[-1] for x in operands]
    rows = [ops.reshape(x, [-1, width]) for x, width in zip(operands, widths)]
    return ops.reshape(apply_op(_BOUNDS[side], rows, name=name, out_type=out_type), ops.shape(values))


@define_op("InvertPermutation", shape=lambda op: (vector_length(op.inputs[0]),), gradient=None, effects=PURE)
def _invert_permutation_kernel(x: np.ndarray) -> np.ndarray:
    require(x.ndim == 1, "invert_permutation expects a 1D vector, not shape {}", x.shape)
    outside = x[(x < 0) | (x >= len(x))]
    if outside.size:
        raise ValueError(f"{outside[0]} is not between 0 and {len(x)}")
    counts = np.bincount(x)
    if (counts > 1).any():
        raise ValueError(f"{counts.argmax()} is duplicated in the input.")
    return np.argsort(x).astype(x.dtype)


def invert_permutation(x: TensorLike, name: str | None = None) -> Tensor:
    """The permutation `y` for which `y[x[i]] == i`."""
    return apply_op("InvertPermutation", [x], name=name)


def _unravel_index_shape(op: Operation) -> Dims:
    indices, rank = op.inputs[0].dims, vector_length(op.inputs[1])
    if indices is None:
        return None
    return (rank, element_count(indices)) if indices else (rank,)


@define_op("UnravelIndex", shape=_unravel_index_shape, gradient=UNDEFINED, effects=PURE)
def _unravel_index_kernel(indices: np.ndarray, dims: np.ndarray) -> np.ndarray:
    require(indices.ndim <= 1, "The indices can only be scalar or vector, got shape {}", indices.shape)
    require(bool((dims > 0).all()), "dims must be positive, got {}", dims)
    require(bool((indices >= 0).all()), "indices must not be negative, got {}", indices)
    # TensorFlow wraps an index that is too large.
    return np.array(np.unravel_index(indices % dims.prod(dtype=np.int64), dims), dims.dtype)


def unravel_index(indices: TensorLike, dims: TensorLike, name: str | None = None) -> Tensor:
    """The coordinates of flat indices in an array of shape `dims`, one row for each axis."""
    return apply_op("UnravelIndex", [indices, dims], name=name)

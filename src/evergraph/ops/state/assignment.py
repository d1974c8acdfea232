"""Ops that change a whole variable, or a slice of it."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch

from evergraph import errors
from evergraph.graph import Dims, Operation, Tensor, TensorLike, apply_op, merge_dims
from evergraph.ops.array.slice_keys import slice_key
from evergraph.ops.core import (
    UNDEFINED,
    Cell,
    Effect,
    Ints,
    Value,
    define_op,
    require,
    with_rank,
)
from evergraph.ops.state.writing import apply_write, define_write, is_reference, signed, variable_dims


def assign(
    ref: Any,
    value: TensorLike,
    validate_shape: bool | None = None,
    use_locking: bool | None = None,
    name: str | None = None,
) -> Any:
    """An op that stores `value` in `ref` and gives the new value. Nothing changes until it is run.

    Args:
        validate_shape: False lets the value change a reference variable's shape.
        use_locking: Whether other threads wait for the write. Here they always do.
    """
    if not is_reference(ref):
        return ref.assign(value, name=name)
    return apply_op("Assign", [ref, value], name, validate_shape=validate_shape, use_locking=use_locking)


def _define_accumulation(op_type: str, accumulate: Any) -> None:
    @define_write(op_type, op_type + "VariableOp", lambda op, dims: merge_dims(dims, op.inputs[1].dims))
    def kernel(cell: Cell, delta: Value) -> Cell:
        with cell.lock:
            buffer = cell.writable()
            require(
                buffer.shape == delta.shape,
                "Parameters and update must be the same size: their shapes must be equal, but {} has "
                "shape {} and the update {}",
                cell.name,
                buffer.shape,
                delta.shape,
            )
            accumulate(signed(buffer), signed(delta))
        return cell


_define_accumulation("AssignAdd", torch.Tensor.add_)
_define_accumulation("AssignSub", torch.Tensor.sub_)


def assign_add(ref: Any, value: TensorLike, use_locking: bool | None = None, name: str | None = None) -> Any:
    """An op that adds `value`, of the same shape, to `ref` and gives the new value."""
    if not is_reference(ref):
        return ref.assign_add(value)
    return apply_op("AssignAdd", [ref, value], name, use_locking=use_locking)


def assign_sub(ref: Any, value: TensorLike, use_locking: bool | None = None, name: str | None = None) -> Any:
    """An op that subtracts `value`, of the same shape, from `ref` and gives the new value."""
    if not is_reference(ref):
        return ref.assign_sub(value)
    return apply_op("AssignSub", [ref, value], name, use_locking=use_locking)


@define_write("StridedSliceAssign", "ResourceStridedSliceAssign", lambda op, dims: None, UNDEFINED)
def _strided_slice_assign_kernel(
    cell: Cell,
    begin: Ints,
    end: Ints,
    strides: Ints,
    value: Value,
    *,
    begin_mask: int,
    end_mask: int,
    ellipsis_mask: int,
    new_axis_mask: int,
    shrink_axis_mask: int,
) -> Cell:
    key = slice_key(begin, end, strides, begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask)
    with cell.lock:
        buffer = cell.writable()
        if 0 in (dims := key.result_dims(tuple(buffer.shape))):
            return cell  # 1.15 does not look at a value that has nowhere to go.
        if dims != value.shape:
            raise errors.UnimplementedError.of(
                f"sliced l-value shape {list(dims)} does not match r-value shape {list(value.shape)}. "
                "Assignment does not broadcast; use tf.broadcast_to."
            )
        if isinstance(buffer, np.ndarray):
            buffer[key.items] = value
        else:
            key.write(signed(buffer), signed(value).clone())  # the value may be a view of the buffer
    return cell


def strided_slice_assign(
    ref: Any,
    begin: Tensor,
    end: Tensor,
    strides: Tensor,
    value: TensorLike,
    name: str | None = None,
    **masks: int,
) -> Any:
    """The op behind `variable[...].assign(value)`. It gives the whole variable."""
    return apply_write("StridedSliceAssign", ref, [begin, end, strides, value], name, None, **masks)


def _count_up_to_shape(op: Operation) -> Dims:
    return with_rank(variable_dims(op.inputs[0]), 0)


@define_op("CountUpTo", shape=_count_up_to_shape, gradient=UNDEFINED, effects=Effect.WRITES)
@define_op("ResourceCountUpTo", shape=_count_up_to_shape, gradient=UNDEFINED, effects=Effect.WRITES)
def _count_up_to_kernel(cell: Cell, *, limit: int) -> torch.Tensor:
    with cell.lock:
        counter = cell.writable()
        before = counter.clone()
        if before >= limit:
            raise errors.OutOfRangeError.of(f"Reached limit of {limit}")
        counter.add_(1)
    return before


def count_up_to(ref: Any, limit: int, name: str | None = None) -> Tensor:
    """An op that adds one to a scalar and gives its old value, or raises `OutOfRangeError` at `limit`."""
    if is_reference(ref):
        return apply_op("CountUpTo", [ref], name, limit=limit)
    return apply_op("ResourceCountUpTo", [ref.handle], name, limit=limit, T=ref.dtype)

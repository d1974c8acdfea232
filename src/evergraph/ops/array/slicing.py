"""Slice, StridedSlice and the gradient of the latter."""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np
import torch

from evergraph import ops
from evergraph.graph import Dims, Operation, Tensor, TensorLike, apply_op
from evergraph.ops.array.shapes import vector_length
from evergraph.ops.array.slice_keys import MASKS, box_key, slice_key
from evergraph.ops.core import (
    PURE,
    Ints,
    Memory,
    define_op,
    known_dims,
    known_value,
    merge_size,
    shape_from_input,
    with_rank,
)


def _slice_shape(op: Operation) -> Dims:
    x, begin, size = op.inputs
    rank = merge_size(vector_length(begin), vector_length(size))
    rank = x.rank if rank is None else rank
    if rank is None:
        return None
    dims, sizes = with_rank(x.dims, rank), known_value(size)
    if sizes is None:
        return with_rank(known_dims(size), rank)
    result: list[int | None] = []
    for total, start, count in zip(dims, with_rank(known_dims(begin), rank), sizes.tolist()):
        if count < -1:
            raise ValueError(f"Out of bounds slicing: a size must be -1 or more, not {count}")
        if count == -1:
            count = None if total is None or start is None else total - start
            if count is not None and count < 0:
                raise ValueError(f"Negative dimension size caused by subtracting {start} from {total}")
        result.append(count)
    return tuple(result)


def _slice_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    x, begin, _ = op.inputs
    rank, kept = ops.rank(x), ops.shape(op.outputs[0], out_type=begin.dtype)
    column = ops.stack([rank, 1])
    before = ops.reshape(begin, column)
    after = ops.reshape(ops.shape(x, out_type=begin.dtype) - kept - begin, column)
    return [ops.pad(grad, ops.concat([before, after], 1)), None, None]


def _slice_on_host(x: np.ndarray, begin: Ints, size: Ints) -> np.ndarray:
    return x[box_key(x.shape, begin, size)]


@define_op(
    "Slice",
    shape=_slice_shape,
    gradient=_slice_gradient,
    effects=PURE,
    host=_slice_on_host,
    memory=Memory.ROWS,
    exact=True,
)
def _slice_kernel(x: torch.Tensor, begin: Ints, size: Ints) -> torch.Tensor:
    return x[box_key(x.shape, begin, size)]


def slice(input_: TensorLike, begin: TensorLike, size: TensorLike, name: str | None = None) -> Tensor:
    """The box that starts at `begin` and has the shape `size`, where -1 reaches to the end.

    Args:
        input_: Any tensor.
        begin, size: A number for each axis.
    """
    return apply_op("Slice", [input_, begin, size], name=name)


def _masks(op: Operation) -> dict[str, Any]:
    return {mask: op.attrs[mask] for mask in MASKS}


def _strided_slice_shape(op: Operation) -> Dims:
    x, *bounds = op.inputs
    functools.reduce(merge_size, map(vector_length, bounds))
    begin, end, strides = map(known_value, bounds)
    if x.dims is None or strides is None:
        return None
    starts, stops = ([0] * len(strides) if bound is None else bound.tolist() for bound in (begin, end))
    key = slice_key(starts, stops, strides.tolist(), *_masks(op).values())
    return key.result_dims(x.dims, bounds_known=begin is not None and end is not None)


def _strided_slice_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    x, *bounds = op.inputs
    shape = ops.shape(x, out_type=bounds[0].dtype)
    return [apply_op("StridedSliceGrad", [shape, *bounds, grad], **_masks(op)), None, None, None]


def _strided_slice_on_host(
    x: np.ndarray,
    begin: Ints,
    end: Ints,
    strides: Ints,
    *,
    begin_mask: int,
    end_mask: int,
    ellipsis_mask: int,
    new_axis_mask: int,
    shrink_axis_mask: int,
) -> np.ndarray:
    key = slice_key(begin, end, strides, begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask)
    try:
        return x[key.items]
    except IndexError:
        key.result_dims(x.shape)
        raise


@define_op(
    "StridedSlice",
    shape=_strided_slice_shape,
    gradient=_strided_slice_gradient,
    effects=PURE,
    host=_strided_slice_on_host,
    memory=Memory.ROWS,
)
def _strided_slice_kernel(
    x: torch.Tensor,
    begin: Ints,
    end: Ints,
    strides: Ints,
    *,
    begin_mask: int,
    end_mask: int,
    ellipsis_mask: int,
    new_axis_mask: int,
    shrink_axis_mask: int,
) -> torch.Tensor:
    key = slice_key(begin, end, strides, begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask)
    return key.read(x)


def _strided_slice_grad_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    return [None, None, None, None, apply_op("StridedSlice", [grad, *op.inputs[1:4]], **_masks(op))]


@define_op("StridedSliceGrad", shape=shape_from_input(0), gradient=_strided_slice_grad_gradient, effects=PURE)
def _strided_slice_grad_kernel(
    shape: Ints,
    begin: Ints,
    end: Ints,
    strides: Ints,
    grad: torch.Tensor,
    *,
    begin_mask: int,
    end_mask: int,
    ellipsis_mask: int,
    new_axis_mask: int,
    shrink_axis_mask: int,
) -> torch.Tensor:
    key = slice_key(begin, end, strides, begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask)
    if grad.numel() == math.prod(shape) and not key.flipped_axes:
        # The slice left nothing out, as in `x[..., None]`.
        return grad.reshape(shape)
    result = grad.new_zeros(shape)
    result[key.forward_items] = grad
    return result.flip(key.flipped_axes) if key.flipped_axes else result


def strided_slice(
    input_: TensorLike,
    begin: TensorLike,
    end: TensorLike,
    strides: TensorLike = None,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
    var: Any = None,
    name: str | None = None,
) -> Tensor:
    """The op behind `input_[...]`; bit i of each mask describes entry i of `begin`, `end` and `strides`.

    If `input_` is the value of the variable `var`, the result's `assign(value)` writes that part of it.
    """
    if strides is None:
        strides = ops.ones_like(begin)
    masks = dict(zip(MASKS, (begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask)))
    result = apply_op("StridedSlice", [input_, begin, end, strides], name=name, **masks)
    assign_name = name and name.rstrip("/") + "/_assign"

    def assign(value: TensorLike, name: str | None = None) -> Tensor:
        if var is None:
            raise ValueError("Sliced assignment is only supported for variables")
        return var._strided_slice_assign(begin, end, strides, value, name or assign_name, **masks)

    result.assign = assign
    return result

"""Ops that choose elements by a condition."""

from __future__ import annotations

import functools
from collections.abc import Sequence

import numpy as np
import torch

from evergraph import ops
from evergraph.graph import (
    Dims,
    DType,
    Operation,
    Tensor,
    TensorLike,
    TensorShape,
    apply_op,
    constant,
    convert_to_tensor,
    dtypes,
    merge_dims,
    name_scope,
)
from evergraph.ops.core import PURE, UNDEFINED, broadcast_dims, define_op, require
from evergraph.ops.math.broadcasting import broadcast_gradient_args, summed_to


@define_op("Where", shape=lambda op: (None, op.inputs[0].rank), gradient=UNDEFINED, effects=PURE)
def _where_kernel(condition: torch.Tensor) -> torch.Tensor:
    return condition.nonzero()


def _select_shape(op: Operation) -> Dims:
    condition, x, y = (tensor.dims for tensor in op.inputs)
    dims = merge_dims(x, y)
    if not condition or dims is None:
        return dims
    if len(condition) == 1 and dims:
        merge_dims(condition, dims[:1])
        return dims
    return merge_dims(dims, condition)


def _select_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    condition, zero = op.inputs[0], ops.zeros_like(op.inputs[1])
    return [None, where(condition, grad, zero), where(condition, zero, grad)]


def _row_condition_shape(condition: Sequence[int], x: Sequence[int], y: Sequence[int]) -> tuple[int, ...]:
    """The shape in which a scalar condition, or one with an entry for each row, broadcasts."""
    require(
        x == y and (condition == x or (len(condition) <= 1 and condition == x[: len(condition)])),
        "Inputs to operation Select must have the same size and shape, except that the condition may be a "
        "scalar or have one entry for each row. Got {}, {} and {}. To broadcast, use tf.where_v2.",
        list(condition),
        list(x),
        list(y),
    )
    return (*condition, *[1] * (len(x) - len(condition)))


def _select_on_host(condition: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    if not condition.shape == x.shape == y.shape:
        condition = condition.reshape(_row_condition_shape(condition.shape, x.shape, y.shape))
    return np.where(condition, x, y)


def _choose(condition: torch.Tensor, x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    """On a CPU `torch.where` branches for each element, so a large mask is faster as bit arithmetic."""
    is_large = condition.is_cpu and x.dtype is torch.float32 and condition.numel() >= 1 << 14
    if not is_large or x.requires_grad or y.requires_grad:
        return torch.where(condition, x, y)
    # The gradients of extremes choose between a tensor and zero.
    for kept, other in (x, y), (y, x):
        if not other.ndim and kept.shape == condition.shape and not other.view(torch.int32).item():
            mask = (condition if kept is x else ~condition).view(torch.uint8).int()
            return mask.mul_(kept.view(torch.int32)).view(torch.float32)
    others = y.view(torch.int32)
    flips = (x.view(torch.int32) ^ others) * condition.view(torch.uint8).int()
    return flips.bitwise_xor_(others).view(torch.float32)


@define_op(
    "Select",
    shape=_select_shape,
    gradient=_select_gradient,
    keeps_slices=True,
    effects=PURE,
    host=_select_on_host,
)
def _select_kernel(condition: torch.Tensor, x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    if not condition.shape == x.shape == y.shape:
        condition = condition.view(_row_condition_shape(condition.shape, x.shape, y.shape))
    return _choose(condition, x, y)


def _select_v2_shape(op: Operation) -> Dims:
    return functools.reduce(broadcast_dims, [x.dims for x in op.inputs])


def _select_v2_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    condition, x, y = op.inputs
    zero = ops.zeros([], grad.dtype)
    for_x, shape, whole = where_v2(condition, grad, zero), ops.shape(x), ops.shape(op.outputs[0])
    for_x = summed_to(for_x, shape, broadcast_gradient_args(shape, whole)[0])
    for_y, shape = where_v2(condition, zero, grad), ops.shape(y)
    return [None, for_x, summed_to(for_y, shape, broadcast_gradient_args(shape, whole)[0])]


def _select_v2_on_host(condition: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.where(condition, x, y)


@define_op(
    "SelectV2", shape=_select_v2_shape, gradient=_select_v2_gradient, effects=PURE, host=_select_v2_on_host
)
def _select_v2_kernel(condition: torch.Tensor, x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    return _choose(condition, x, y)


def _where(op_type: str, condition: TensorLike, x: TensorLike, y: TensorLike, name: str | None) -> Tensor:
    if (x is None) != (y is None):
        raise ValueError("x and y must both be non-None or both be None.")
    if x is not None:
        return apply_op(op_type, [condition, x, y], name=name)
    with name_scope(name, "Where", [condition]) as scope:
        condition = convert_to_tensor(condition, name="condition", preferred_dtype=dtypes.bool)
        return apply_op("Where", [condition], name=scope)


def where(
    condition: TensorLike, x: TensorLike = None, y: TensorLike = None, name: str | None = None
) -> Tensor:
    """`x` where the condition holds and `y` elsewhere; without them, the coordinates where it holds.

    Nothing broadcasts, but a vector condition chooses whole rows.

    Args:
        condition: Bools, shaped as `x` or as its first axis.
    """
    return _where("Select", condition, x, y, name)


def where_v2(
    condition: TensorLike, x: TensorLike = None, y: TensorLike = None, name: str | None = None
) -> Tensor:
    """Like `where`, but all three arguments broadcast by NumPy's rules."""
    return _where("SelectV2", condition, x, y, name)


def boolean_mask(
    tensor: TensorLike, mask: TensorLike, name: str | None = "boolean_mask", axis: int | None = None
) -> Tensor:
    """The slices of `tensor` where `mask` is true. The mask's axes, from `axis` on, become a single one."""
    with name_scope(name, "boolean_mask", [tensor, mask]):
        tensor = convert_to_tensor(tensor, name="tensor")
        mask = convert_to_tensor(mask, name="mask")
        if mask.rank == 0:
            raise ValueError("mask cannot be scalar.")
        if mask.rank is None:
            raise ValueError("Number of mask dimensions must be specified, as in mask.set_shape([None]).")
        first = axis or 0
        last = first + mask.rank
        masked = tensor.shape[first:last]
        masked.assert_is_compatible_with(mask.shape)
        count = apply_op("Prod", [ops.shape(tensor)[first:last], [0]])
        flat = ops.reshape(
            tensor, ops.concat([ops.shape(tensor)[:first], [count], ops.shape(tensor)[last:]], 0)
        )
        if tensor.dims is not None:
            flat.set_shape(TensorShape([*tensor.dims[:first], masked.num_elements(), *tensor.dims[last:]]))
        return ops.gather(flat, ops.squeeze(where(ops.reshape(mask, [-1])), [1]), axis=first)


def sequence_mask(
    lengths: TensorLike, maxlen: TensorLike = None, dtype: DType = dtypes.bool, name: str | None = None
) -> Tensor:
    """Add an axis of size `maxlen`, or the longest length, that is true in the first `lengths` places."""
    with name_scope(name, "SequenceMask", [lengths, maxlen]):
        lengths = convert_to_tensor(lengths)
        if maxlen is None:
            longest = ops.reduce_max(lengths)
            maxlen = ops.maximum(constant(0, longest.dtype), longest)
        maxlen = convert_to_tensor(maxlen)
        if maxlen.rank:
            raise ValueError(f"maxlen must be scalar for sequence_mask, but its shape is {maxlen.shape}")
        positions = apply_op("Range", [constant(0, maxlen.dtype), maxlen, constant(1, maxlen.dtype)])
        mask = positions < apply_op("Cast", [ops.expand_dims(lengths, -1)], DstT=maxlen.dtype.base_dtype)
        return mask if dtype is None else ops.cast(mask, dtype)

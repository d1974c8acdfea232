"""Ops that trade blocks of the spatial axes for batch entries, as dilated convolutions do."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from evergraph import ops
from evergraph.graph import (
    Dims,
    Operation,
    Tensor,
    TensorLike,
    apply_op,
    convert_to_tensor,
    dtypes,
    name_scope,
    renamed,
    static_value,
)
from evergraph.ops.array.padding import pad_with
from evergraph.ops.array.reshaping import divide_evenly
from evergraph.ops.array.shapes import vector_length
from evergraph.ops.core import (
    PURE,
    Ints,
    define_op,
    known_value,
    require,
    with_rank,
    with_rank_at_least,
)


def _to_batch_dims(dims: Sequence[Any], block: Ints, paddings: Ints | None) -> tuple[Any, ...]:
    batch, *rest = dims
    for axis, width in enumerate(block):
        if paddings is None or rest[axis] is None:
            rest[axis] = None
        else:
            rest[axis] = divide_evenly(rest[axis] + sum(paddings[2 * axis : 2 * axis + 2]), width)
    return (None if batch is None else batch * math.prod(block), *rest)


def _to_space_dims(dims: Sequence[Any], block: Ints, crops: Ints | None) -> tuple[Any, ...]:
    batch, *rest = dims
    for axis, width in enumerate(block):
        if crops is None or rest[axis] is None:
            rest[axis] = None
            continue
        rest[axis] = rest[axis] * width - sum(crops[2 * axis : 2 * axis + 2])
        if rest[axis] < 0:
            raise ValueError(f"Negative dimension size: the crops {crops} are larger than the result")
    return (None if batch is None else divide_evenly(batch, math.prod(block)), *rest)


def _check(block: Ints, margins: Ints | None) -> None:
    if min(block, default=1) < 1:
        raise ValueError(f"block_shape must be positive, not {block}")
    if margins is not None and (len(margins) != 2 * len(block) or min(margins, default=0) < 0):
        raise ValueError(f"Expected two paddings or crops >= 0 for each of {len(block)} axes, got {margins}")


def _shape(op: Operation) -> Dims:
    dims, amounts = op.inputs[0].dims, known_value(op.inputs[-1])
    if "block_size" in op.attrs:
        dims, block = with_rank(dims, 4), [op.attrs["block_size"]] * 2
    else:
        count, widths = vector_length(op.inputs[1]), known_value(op.inputs[1])
        if count is None:
            raise ValueError("block_shape must have known size.")
        dims = with_rank_at_least(dims, count + 1)
        if dims is None:
            return None
        if widths is None:
            return (None,) * (count + 1) + dims[count + 1 :]
        block = widths.tolist()
    margins = None if amounts is None else amounts.ravel().tolist()
    _check(block, margins)
    return (_to_batch_dims if op.type.startswith("Space") else _to_space_dims)(dims, block, margins)


def _gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    inverse = batch_to_space_nd if op.type.startswith("Space") else space_to_batch_nd
    block = [op.attrs["block_size"]] * 2 if "block_size" in op.attrs else op.inputs[1]
    return [inverse(grad, block, op.inputs[-1]), *[None] * (len(op.inputs) - 1)]


def _block_order(count: int) -> tuple[list[int], list[int]]:
    """Where the axes of the position in a block are while in space, and while in the batch."""
    return list(range(2, 2 * count + 1, 2)), list(range(count))


@define_op("SpaceToBatchND", shape=_shape, gradient=_gradient, effects=PURE)
def _space_to_batch_kernel(x: torch.Tensor, block: Ints, paddings: Ints) -> torch.Tensor:
    _check(block, paddings)
    require(x.ndim > len(block), "input rank should be >= {} instead of {}", len(block) + 1, x.ndim)
    sizes = _to_batch_dims(x.shape, block, paddings)
    x = pad_with(x, [0, 0, *paddings, *[0, 0] * (x.ndim - len(block) - 1)])
    for axis in range(len(block), 0, -1):
        x = x.unflatten(axis, (sizes[axis], block[axis - 1]))
    in_space, in_batch = _block_order(len(block))
    return x.movedim(in_space, in_batch).reshape(sizes)


@define_op("BatchToSpaceND", shape=_shape, gradient=_gradient, effects=PURE)
def _batch_to_space_kernel(x: torch.Tensor, block: Ints, crops: Ints) -> torch.Tensor:
    _check(block, crops)
    require(x.ndim > len(block), "input rank should be >= {} instead of {}", len(block) + 1, x.ndim)
    sizes = _to_space_dims(x.shape, block, crops)
    in_space, in_batch = _block_order(len(block))
    x = x.unflatten(0, (*block, sizes[0])).movedim(in_batch, in_space)
    for axis, start in enumerate(crops[::2], 1):
        x = x.flatten(axis, axis + 1).narrow(axis, start, sizes[axis])
    return x


@define_op("SpaceToBatch", shape=_shape, gradient=_gradient, effects=PURE)
def _square_space_to_batch_kernel(x: torch.Tensor, paddings: Ints, *, block_size: int) -> torch.Tensor:
    return _space_to_batch_kernel(x, [block_size] * 2, paddings)


@define_op("BatchToSpace", shape=_shape, gradient=_gradient, effects=PURE)
def _square_batch_to_space_kernel(x: torch.Tensor, crops: Ints, *, block_size: int) -> torch.Tensor:
    return _batch_to_space_kernel(x, [block_size] * 2, crops)


def space_to_batch_nd(
    input: TensorLike, block_shape: TensorLike, paddings: TensorLike, name: str | None = None
) -> Tensor:
    """Pad the axes after the first, cut them into blocks, and give each position in a block its own batch."""
    return apply_op("SpaceToBatchND", [input, block_shape, paddings], name=name)


def batch_to_space_nd(
    input: TensorLike, block_shape: TensorLike, crops: TensorLike, name: str | None = None
) -> Tensor:
    """The inverse of `space_to_batch_nd`."""
    return apply_op("BatchToSpaceND", [input, block_shape, crops], name=name)


def _square_move(
    op_type: str, images: TensorLike, size: int, margins: TensorLike, name: str | None
) -> Tensor:
    result = apply_op(op_type, [images, np.array([size, size], np.int64), margins], name=name)
    result.set_shape([None] * 4)
    return result


def space_to_batch(
    input: TensorLike,
    paddings: TensorLike,
    block_size: int | None = None,
    name: str | None = None,
    block_shape: int | None = None,
) -> Tensor:
    """`space_to_batch_nd` with square blocks, for NHWC images."""
    size = renamed("block_shape", block_shape, "block_size", block_size)
    return _square_move("SpaceToBatchND", input, size, paddings, name)


def batch_to_space(
    input: TensorLike,
    crops: TensorLike,
    block_size: int,
    name: str | None = None,
    block_shape: int | None = None,
) -> Tensor:
    """The inverse of `space_to_batch`."""
    size = renamed("block_shape", block_shape, "block_size", block_size)
    return _square_move("BatchToSpaceND", input, size, crops, name)


def required_space_to_batch_paddings(
    input_shape: TensorLike,
    block_shape: TensorLike,
    base_paddings: TensorLike = None,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """Paddings that extend `base_paddings` until the blocks fit, and the crops that remove the extension."""
    with name_scope(name, "required_space_to_batch_paddings", [input_shape, block_shape]):
        sizes = convert_to_tensor(input_shape, dtypes.int32, name="input_shape")
        block = convert_to_tensor(block_shape, dtypes.int32, name="block_shape")
        block.shape.assert_is_fully_defined()
        count = vector_length(block) or 0
        if count == 0:
            return ops.zeros([0, 2], dtypes.int32), ops.zeros([0, 2], dtypes.int32)
        sizes.shape.assert_is_compatible_with([count])
        if base_paddings is None:
            base = ops.zeros([count, 2], dtypes.int32)
        else:
            base = convert_to_tensor(base_paddings, dtypes.int32, name="base_paddings")
            base.shape.assert_is_compatible_with([count, 2])
        values = [static_value(x) for x in (sizes, block, base)]
        if all(value is not None for value in values):
            # The same arithmetic then runs in NumPy, and the results are constants.
            sizes, block, base = values
        before, after = base[:, 0], base[:, 1]
        extra = (block - (sizes + before + after) % block) % block
        after = after + extra
        paddings = ops.stack([[before[i], after[i]] for i in range(count)], name="paddings")
        return paddings, ops.stack([[0, extra[i]] for i in range(count)], name="crops")

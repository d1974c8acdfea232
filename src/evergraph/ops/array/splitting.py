"""Ops that cut a tensor into several along one axis."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from evergraph import ops
from evergraph.graph import Dimension, Dims, Operation, Tensor, TensorLike, apply_op, convert_to_tensor
from evergraph.ops.array.concat_stack import checked_axis, known_axis
from evergraph.ops.core import PURE, Ints, Memory, define_op, known_value, require


def _unpack_shape(op: Operation) -> list[Dims]:
    dims, count = op.inputs[0].dims, op.attrs["num"]
    if dims is None:
        return [None] * count
    axis = checked_axis(op.attrs["axis"], len(dims))
    if dims[axis] not in (None, count):
        raise ValueError(f"Dimension must be {count} but is {dims[axis]}")
    return [dims[:axis] + dims[axis + 1 :]] * count


def _unpack_gradient(op: Operation, *grads: Tensor) -> list[Tensor]:
    return [ops.stack(list(grads), op.attrs["axis"])]


def _check_unpack(sizes: Sequence[int], num: int, axis: int) -> None:
    require(sizes[axis] == num, "Input shape axis {} must equal {}, got shape {}", axis, num, sizes)


def _unpack_on_host(x: np.ndarray, *, num: int, axis: int) -> list[np.ndarray]:
    _check_unpack(x.shape, num, axis)
    rows = np.moveaxis(x, axis, 0) if axis else x
    return [rows[i, ...] for i in range(num)]


@define_op(
    "Unpack",
    shape=_unpack_shape,
    gradient=_unpack_gradient,
    effects=PURE,
    host=_unpack_on_host,
    memory=Memory.ROWS,
    exact=True,
)
def _unpack_kernel(x: torch.Tensor, *, num: int, axis: int) -> list[torch.Tensor]:
    _check_unpack(tuple(x.shape), num, axis)
    return list(x.unbind(axis))


def unstack(
    value: TensorLike, num: int | None = None, axis: int = 0, name: str | None = "unstack"
) -> list[Tensor]:
    """The slices of `value` along `axis`. Give `num` if that axis has no static size.

    Args:
        axis: The axis that the slices lack.
    """
    if num is None:
        value = convert_to_tensor(value)
        if value.dims is not None:
            num = value.dims[checked_axis(axis, len(value.dims))]
    if num is None:
        raise ValueError(f"Cannot infer num from shape {value.shape}. Pass num, or set the size of the axis.")
    return apply_op("Unpack", [value], name=name, num=int(num), axis=axis)


def _part_shapes(x: Tensor, axis: int | None, sizes: Sequence[int | None]) -> list[Dims]:
    if x.dims is None or axis is None:
        return [None if x.dims is None else (None,) * len(x.dims)] * len(sizes)
    return [(*x.dims[:axis], size, *x.dims[axis + 1 :]) for size in sizes]


def _split_shape(op: Operation) -> list[Dims]:
    x, count = op.inputs[1], op.attrs["num_split"]
    axis = known_axis(op.inputs[0], x.rank)
    total = None if x.dims is None or axis is None else x.dims[axis]
    if total is not None and total % count:
        raise ValueError(
            f"Dimension size must be evenly divisible by {count} but is {total}. "
            "Number of ways to split should evenly divide the split dimension"
        )
    return _part_shapes(x, axis, [None if total is None else total // count] * count)


def _split_gradient(op: Operation, *grads: Tensor) -> list[Tensor | None]:
    return [None, ops.concat(list(grads), op.inputs[0])]


@define_op(
    "Split", shape=_split_shape, gradient=_split_gradient, effects=PURE, memory=Memory.ROWS, exact=True
)
def _split_kernel(axis: int, x: torch.Tensor, *, num_split: int) -> list[torch.Tensor]:
    total = x.shape[axis]
    require(
        total % num_split == 0,
        "Number of ways to split should evenly divide the split dimension, "
        "but got split_dim {} (size = {}) and num_split {}",
        axis,
        total,
        num_split,
    )
    return list(x.split_with_sizes([total // num_split] * num_split, axis))


def _resolve_parts(sizes: Ints, total: int | None) -> list[Any]:
    """Check the sizes of the parts, and replace a -1 by what the others leave."""
    if sizes.count(-1) > 1:
        raise ValueError(f"There can only be one -1 in size_splits, which is {sizes}")
    if total is None:
        return [None if n == -1 else n for n in sizes]
    parts = [total - sum(sizes) - 1 if n == -1 else n for n in sizes]
    if sum(parts) != total or min(parts) < 0:
        raise ValueError(
            f"can't split axis of size {total} into pieces of size {sizes}. "
            "Determined shape must either match input shape along split_dim or leave room for a -1"
        )
    return parts


def _split_v_shape(op: Operation) -> list[Dims]:
    x, count = op.inputs[0], op.attrs["num_split"]
    sizes, axis = known_value(op.inputs[1]), known_axis(op.inputs[2], x.rank)
    if sizes is None or axis is None or x.dims is None:
        return _part_shapes(x, axis, [None] * count)
    if len(sizes) != count:
        raise ValueError(
            f"Length of size_splits should be equal to num_outputs, {count}, but is {len(sizes)}"
        )
    return _part_shapes(x, axis, _resolve_parts(sizes.tolist(), x.dims[axis]))


def _split_v_gradient(op: Operation, *grads: Tensor) -> list[Tensor | None]:
    return [ops.concat(list(grads), op.inputs[2]), None, None]


@define_op(
    "SplitV", shape=_split_v_shape, gradient=_split_v_gradient, effects=PURE, memory=Memory.ROWS, exact=True
)
def _split_v_kernel(x: torch.Tensor, sizes: Ints, axis: int, *, num_split: int) -> list[torch.Tensor]:
    require(len(sizes) == num_split, "size_splits must have {} elements, but is {}", num_split, sizes)
    return list(x.split_with_sizes(_resolve_parts(sizes, x.shape[axis]), axis))


def split(
    value: TensorLike,
    num_or_size_splits: Any,
    axis: TensorLike = 0,
    num: int | None = None,
    name: str | None = "split",
) -> list[Tensor]:
    """Cut `value` into a number of equal parts, or into parts of the given sizes, one of which may be -1.

    Args:
        value: Any tensor.
        num_or_size_splits: The number of parts, or a list of their sizes.
        axis: The axis that is cut.
        num: The number of parts, if the sizes are a tensor of unknown length.
    """
    # An even split leaves this constant unused, as in TensorFlow, whose seeds count it.
    sizes = convert_to_tensor(num_or_size_splits)
    if isinstance(num_or_size_splits, (int, Dimension)):
        return apply_op("Split", [axis, value], name=name, num_split=int(num_or_size_splits))
    if sizes.rank == 0:
        raise ValueError(
            "Rank-0 tensors are not supported as the num_or_size_splits argument to split. "
            f"Pass a Python integer instead of {num_or_size_splits!r}."
        )
    if num is None and sizes.dims is not None:
        num = sizes.dims[0]
    if num is None:
        raise ValueError(f"Cannot infer num from shape {sizes.shape} of the sizes. Pass num.")
    return apply_op("SplitV", [value, sizes, axis], name=name, num_split=num)

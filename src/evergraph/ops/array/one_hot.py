"""`one_hot`: indices as rows that are on in one place."""

from __future__ import annotations

from typing import Any

import torch

from evergraph.graph import (
    Dims,
    Operation,
    Tensor,
    TensorLike,
    apply_op,
    constant,
    convert_to_tensor,
    dtypes,
    name_scope,
)
from evergraph.ops.core import PURE, define_op, known_value, require


def _one_hot_shape(op: Operation) -> Dims:
    dims, depth, axis = op.inputs[0].dims, known_value(op.inputs[1]), op.attrs["axis"]
    if axis < -1:
        raise ValueError(f"axis must be >= -1, not {axis}")
    size = None if depth is None else depth.item()
    if size is not None and size < 0:
        raise ValueError(f"The depth must be non-negative but is {size}")
    if dims is None:
        return None
    axis = len(dims) if axis == -1 else axis
    return (*dims[:axis], size, *dims[axis:])


@define_op("OneHot", shape=_one_hot_shape, gradient=None, effects=PURE)
def _one_hot_kernel(
    indices: torch.Tensor, depth: int, on: torch.Tensor, off: torch.Tensor, *, axis: int
) -> torch.Tensor:
    require(depth >= 0, "depth must be non-negative, but got: {}", depth)
    require(on.ndim == off.ndim == 0, "on_value and off_value must be a scalar each")
    if axis == -1 and indices.numel() * depth <= 2048:
        return torch.where(indices.unsqueeze(-1) == torch.arange(depth, device=indices.device), on, off)
    indices = indices.long().unsqueeze(axis)
    sizes = list(indices.shape)
    sizes[axis] = depth
    result = off.expand(sizes).clone()
    if depth == 0:
        return result
    # An index out of range writes the off value somewhere, which leaves its row all off.
    inside = indices.clamp(0, depth - 1)
    return result.scatter_(axis, inside, torch.where(inside == indices, on, off))


def one_hot(
    indices: TensorLike,
    depth: TensorLike,
    on_value: TensorLike = None,
    off_value: TensorLike = None,
    axis: int | None = None,
    dtype: Any = None,
    name: str | None = None,
) -> Tensor:
    """Add an axis of size `depth` that is on at each index. An index out of range leaves it all off.

    Args:
        indices: Integers of any shape.
        on_value, off_value: Scalars, by default 1 and 0.
        axis: The new axis's place, by default the last.
        dtype: By default that of those values, or float32.
    """
    with name_scope(name, "one_hot", [indices, depth, on_value, off_value]) as scope:
        given = {"on_value": on_value, "off_value": off_value}
        source = "dtype parameter"
        for label, value in given.items():
            if value is None:
                continue
            found = convert_to_tensor(value).dtype.base_dtype
            if dtype is None:
                dtype, source = found, f"dtype of {label}"
            elif found != dtype:
                raise TypeError(
                    f"dtype {found!r} of {label} does not match {source} {dtypes.as_dtype(dtype)!r}"
                )
        dtype = dtypes.float32 if dtype is None else dtype
        if on_value is None:
            on_value = constant(1, dtype, name="on_value")
        if off_value is None:
            off_value = constant(0, dtype, name="off_value")
        return apply_op("OneHot", [indices, depth, on_value, off_value], name=scope, axis=axis)

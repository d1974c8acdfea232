"""Making, reshaping and indexing tensors."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from evergraph import graph, ops
from evergraph.graph import Tensor, TensorLike, as_dims, dtypes


def constant(value: Any, dtype: Any = None, shape: Any = None, name: str | None = "Const") -> Tensor:
    """With `shape`, `value` has one element or as many as the shape. Version 1 repeats the last one."""
    if shape is not None and not graph.executing_eagerly() and np.shape(value) not in ((), (1,)):
        sizes: Any = as_dims(shape)
        if np.size(value) != math.prod(sizes):
            raise TypeError(f"Expected Tensor's shape: {sizes}, got {np.shape(value)}.")
    return graph.constant(value, dtype, shape, name)


def convert_to_tensor(
    value: Any, dtype: Any = None, dtype_hint: Any = None, name: str | None = None
) -> Tensor:
    return graph.convert_to_tensor(value, dtype, name, dtype_hint=dtype_hint)


def zeros_like(input: TensorLike, dtype: Any = None, name: str | None = None) -> Tensor:
    return ops.zeros_like(input, dtype, name)


def ones_like(input: TensorLike, dtype: Any = None, name: str | None = None) -> Tensor:
    return ops.ones_like(input, dtype, name)


def shape(input: TensorLike, out_type: Any = dtypes.int32, name: str | None = None) -> Tensor:
    return ops.shape(input, name, out_type)


def size(input: TensorLike, out_type: Any = dtypes.int32, name: str | None = None) -> Tensor:
    return ops.size(input, name, out_type)


def expand_dims(input: TensorLike, axis: TensorLike, name: str | None = None) -> Tensor:
    return ops.expand_dims(input, axis, name)


def squeeze(input: TensorLike, axis: Any = None, name: str | None = None) -> Tensor:
    return ops.squeeze(input, axis, name)


def transpose(
    a: TensorLike, perm: TensorLike = None, conjugate: bool = False, name: str = "transpose"
) -> Tensor:
    return ops.transpose(a, perm, name, conjugate)


def pad(
    tensor: TensorLike,
    paddings: TensorLike,
    mode: str = "CONSTANT",
    constant_values: TensorLike = 0,
    name: str | None = None,
) -> Tensor:
    return ops.pad(tensor, paddings, mode, name, constant_values)


def reverse_sequence(
    input: TensorLike,
    seq_lengths: TensorLike,
    seq_axis: int | None = None,
    batch_axis: int | None = None,
    name: str | None = None,
) -> Tensor:
    return ops.reverse_sequence(input, seq_lengths, seq_axis, batch_axis, name)


def boolean_mask(
    tensor: TensorLike, mask: TensorLike, axis: int | None = None, name: str = "boolean_mask"
) -> Tensor:
    return ops.boolean_mask(tensor, mask, name, axis)


def gather(
    params: TensorLike,
    indices: TensorLike,
    validate_indices: bool | None = None,
    axis: TensorLike = None,
    batch_dims: int = 0,
    name: str | None = None,
) -> Tensor:
    return ops.gather(params, indices, validate_indices, name, axis, batch_dims)


def gather_nd(
    params: TensorLike, indices: TensorLike, batch_dims: int = 0, name: str | None = None
) -> Tensor:
    return ops.gather_nd(params, indices, name, batch_dims)


def space_to_batch(
    input: TensorLike, block_shape: TensorLike, paddings: TensorLike, name: str | None = None
) -> Tensor:
    return ops.space_to_batch_nd(input, block_shape, paddings, name)


def batch_to_space(
    input: TensorLike, block_shape: TensorLike, crops: TensorLike, name: str | None = None
) -> Tensor:
    """An integer `block_shape` is the side of a square."""
    blocks = np.full(2, block_shape, np.int64) if isinstance(block_shape, int) else block_shape
    return ops.batch_to_space_nd(input, blocks, crops, name)


def space_to_depth(
    input: TensorLike, block_size: int, data_format: str = "NHWC", name: str | None = None
) -> Tensor:
    return ops.space_to_depth(input, block_size, name, data_format)


def depth_to_space(
    input: TensorLike, block_size: int, data_format: str = "NHWC", name: str | None = None
) -> Tensor:
    return ops.depth_to_space(input, block_size, name, data_format)

"""Tensors that are filled with one value."""

from __future__ import annotations

import functools
import math
import operator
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
    TensorShape,
    apply_op,
    constant,
    convert_to_tensor,
    dtypes,
    executing_eagerly,
    get_default_graph,
    is_tensor,
    name_scope,
)
from evergraph.graph.composites import RaggedLike
from evergraph.ops.core import (
    PURE,
    UNDEFINED,
    Ints,
    Memory,
    define_op,
    element_count,
    known_dims,
    known_value,
    require,
    same_shape,
    shape_from_input,
    with_rank,
)

# From this many elements on, `zeros` and `ones` add a Fill rather than a constant.
_LARGE = 1000


def _fill_shape(op: Operation) -> Dims:
    dims, value = op.inputs
    with_rank(dims.dims, 1)
    with_rank(value.dims, 0)
    sizes = known_value(dims)
    if sizes is not None and (sizes < 0).any():
        raise ValueError(f"Fill dimensions must be >= 0, not {sizes.tolist()}")
    return known_dims(dims)


def _fill_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    return [None, ops.reduce_sum(grad)]


def _check_fill(dims: Ints, value_rank: int) -> None:
    require(min(dims, default=0) >= 0, "Dimension {} must be >= 0", min(dims, default=0))
    require(value_rank == 0, "value must be a scalar, but it has rank {}", value_rank)


def _fill_on_host(dims: Ints, value: np.ndarray) -> np.ndarray:
    _check_fill(dims, value.ndim)
    return np.full(dims, value, value.dtype)


@define_op(
    "Fill", shape=_fill_shape, gradient=_fill_gradient, effects=PURE, memory=Memory.NEW, host=_fill_on_host
)
def _fill_kernel(dims: Ints, value: torch.Tensor) -> torch.Tensor:
    _check_fill(dims, value.ndim)
    return value.expand(dims).clone(memory_format=torch.contiguous_format)


def fill(dims: TensorLike, value: TensorLike, name: str | None = None) -> Tensor:
    """A tensor of shape `dims` that holds the scalar `value` everywhere."""
    # The kernel gets the sizes flat, and under eager execution no shape rule has seen them.
    if executing_eagerly():
        first = dims[0] if isinstance(dims, list | tuple) and dims else None
        is_nested = isinstance(first, list | tuple) or getattr(first, "ndim", 0) > 0
        require(not is_nested and getattr(dims, "ndim", 0) < 2, "dims must be a vector, got {}", dims)
    return apply_op("Fill", [dims, value], name=name)


@define_op("Empty", shape=shape_from_input(0), gradient=UNDEFINED, effects=PURE)
def _empty_kernel(shape: Ints, *, dtype: torch.dtype, device: torch.device) -> torch.Tensor:
    return torch.zeros(shape, dtype=dtype, device=device)


def _filled(shape: Any, value: Any, dtype: DType, scope: str) -> Tensor:
    if isinstance(shape, (list, tuple)) and any(is_tensor(n) for n in shape):
        sizes = [n if is_tensor(n) else int(n) for n in shape]
        # TensorFlow's test for a small shape leaves these unused ops behind, and seeds count them.
        _ = functools.reduce(operator.mul, sizes) < _LARGE
        shape = convert_to_tensor(sizes, dtypes.int32)
    elif is_tensor(shape):
        shape = convert_to_tensor(shape)
        if not shape.rank:
            shape = ops.reshape(shape, [-1])
    else:
        sizes = _static_sizes(shape)
        if np.iterable(shape) and math.prod(sizes) < _LARGE and min(sizes, default=0) >= 0:
            return constant(value, dtype, sizes, name=scope)
        shape = constant(sizes, dtypes.int32, name="shape_as_tensor")
    return fill(shape, constant(value, dtype), name=scope)


def _static_sizes(shape: Any) -> list[int]:
    if isinstance(shape, TensorShape) and not shape.is_fully_defined():
        raise ValueError(f"Cannot convert a partially known TensorShape to a Tensor: {shape}")
    sizes = list(shape) if np.iterable(shape) else [shape]
    if any(n is None for n in sizes):
        raise TypeError(f"Expected int32, got None in the shape {shape}. Take that size from tf.shape(x).")
    return [int(n) for n in sizes]


def zeros(shape: Any, dtype: Any = dtypes.float32, name: str | None = None) -> Tensor:
    """A tensor of zeros, of False, or of empty strings.

    Args:
        shape: A list or vector of sizes.
        dtype: The result's.
    """
    dtype = dtypes.as_dtype(dtype).base_dtype
    zero = "" if dtype == dtypes.string else False if dtype.is_bool else 0
    with name_scope(name, "zeros", [shape]) as scope:
        return _filled(shape, zero, dtype, scope)


def ones(shape: Any, dtype: Any = dtypes.float32, name: str | None = None) -> Tensor:
    """A tensor of ones, or of True.

    Args:
        shape: A list or vector of sizes.
        dtype: The result's.
    """
    dtype = dtypes.as_dtype(dtype).base_dtype
    with name_scope(name, "ones", [shape]) as scope:
        return _filled(shape, True if dtype.is_bool else 1, dtype, scope)


define_op("ZerosLike", shape=same_shape, gradient=None, effects=PURE)(torch.zeros_like)
define_op("OnesLike", shape=same_shape, gradient=None, effects=PURE)(torch.ones_like)


def _shape_of(tensor: Tensor, optimize: bool) -> Tensor:
    return ops.shape(tensor) if optimize else apply_op("Shape", [tensor])


def zeros_like(
    tensor: TensorLike, dtype: Any = None, name: str | None = None, optimize: bool = True
) -> Tensor:
    """Zeros in the shape of `tensor`. With `optimize`, a known shape means that `tensor` need not run.

    Args:
        dtype: By default that of `tensor`.
    """
    if isinstance(tensor, RaggedLike):
        return tensor.with_flat_values(zeros_like(tensor.flat_values, dtype, name, optimize))
    with name_scope(name, "zeros_like", [tensor]) as scope:
        tensor = convert_to_tensor(tensor, name="tensor")
        dtype = dtypes.as_dtype(tensor.dtype if dtype is None else dtype).base_dtype
        if optimize and element_count(tensor.dims) is not None and dtype != dtypes.variant:
            return zeros(tensor.dims, dtype, scope)
        if dtype != tensor.dtype.base_dtype:
            return zeros(_shape_of(tensor, optimize), dtype, scope)
        return apply_op("ZerosLike", [tensor], name=scope)


def ones_like(
    tensor: TensorLike, dtype: Any = None, name: str | None = None, optimize: bool = True
) -> Tensor:
    """Ones in the shape of `tensor`. With `optimize`, a known shape means that `tensor` need not run.

    Args:
        dtype: By default that of `tensor`.
    """
    if isinstance(tensor, RaggedLike):
        return tensor.with_flat_values(ones_like(tensor.flat_values, dtype, name, optimize))
    with name_scope(name, "ones_like", [tensor]) as scope:
        tensor = convert_to_tensor(tensor, name="tensor")
        sizes = (
            tensor.dims
            if tensor.owning_graph is get_default_graph() and tensor.is_eager
            else _shape_of(tensor, optimize)
        )
        result = ones(sizes, tensor.dtype if dtype is None else dtype, scope)
        result.set_shape(tensor.dims)
        return result

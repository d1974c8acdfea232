"""Ops that measure a tensor, and ops that check or combine shapes."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from evergraph.graph import (
    Dims,
    DType,
    Operation,
    SparseTensor,
    SparseTensorValue,
    Tensor,
    TensorLike,
    TensorShape,
    apply_op,
    as_dims,
    constant,
    convert_to_tensor,
    dtypes,
    merge_dims,
    name_scope,
)
from evergraph.graph.composites import RaggedLike
from evergraph.ops.core import (
    PURE,
    UNDEFINED,
    Effect,
    Value,
    broadcast_dims,
    define_op,
    element_count,
    require,
    scalar_shape,
    with_rank,
)

_SPARSE = (SparseTensor, SparseTensorValue)


def _shape_vectors(op: Operation) -> list[Dims]:
    return [(x.rank,) for x in op.inputs]


def _shape_on_host(x: np.ndarray, *, out_type: DType) -> np.ndarray:
    return np.array(x.shape, out_type.numpy)


@define_op(
    "Shape",
    shape=lambda op: (op.inputs[0].rank,),
    gradient=None,
    effects=PURE,
    host=_shape_on_host,
    exact=True,
    any_device=True,
)
def _shape_kernel(x: Value, *, out_type: DType) -> np.ndarray:
    return np.array(tuple(x.shape), out_type.numpy)


@define_op("ShapeN", shape=_shape_vectors, gradient=None, effects=PURE, exact=True, any_device=True)
def _shape_n_kernel(values: list[Value], *, out_type: DType) -> list[np.ndarray]:
    return [np.array(tuple(x.shape), out_type.numpy) for x in values]


def _size_on_host(x: np.ndarray, *, out_type: DType) -> np.ndarray:
    return np.array(x.size, out_type.numpy)


@define_op(
    "Size", shape=scalar_shape, gradient=None, effects=PURE, host=_size_on_host, exact=True, any_device=True
)
def _size_kernel(x: Value, *, out_type: DType) -> np.ndarray:
    return np.array(math.prod(x.shape), out_type.numpy)


def _rank_on_host(x: np.ndarray) -> np.ndarray:
    return np.array(x.ndim, np.int32)


@define_op(
    "Rank", shape=scalar_shape, gradient=None, effects=PURE, host=_rank_on_host, exact=True, any_device=True
)
def _rank_kernel(x: Value) -> np.ndarray:
    return np.array(x.ndim, np.int32)


def shape(input: TensorLike, name: str | None = None, out_type: DType = dtypes.int32) -> Tensor:
    """The sizes of `input` as a vector: a constant if they are all known already.

    Args:
        input: A tensor or a `SparseTensor`. `input.shape` has the sizes that are known before a run.
        out_type: int32 or int64.
    """
    with name_scope(name, "Shape", [input]) as scope:
        if isinstance(input, _SPARSE):
            return apply_op("Cast", [input.dense_shape], DstT=out_type)
        input = convert_to_tensor(input)
        if element_count(input.dims) is not None:
            return constant(list(input.dims or ()), out_type, name=scope)
        return apply_op("Shape", [input], name=scope, out_type=out_type)


def shape_n(input: list[TensorLike], out_type: DType = dtypes.int32, name: str | None = None) -> list[Tensor]:
    """The shapes of several tensors of one dtype, from a single op."""
    return apply_op("ShapeN", [input], name=name, out_type=out_type)


def shape_internal(
    input: TensorLike, name: str | None = None, optimize: bool = True, out_type: DType = dtypes.int32
) -> Tensor:
    """`shape`, which without `optimize` is never a constant."""
    if optimize or isinstance(input, _SPARSE):
        return shape(input, name, out_type)
    return apply_op("Shape", [input], name=name, out_type=out_type)


def size_internal(
    input: TensorLike, name: str | None = None, optimize: bool = True, out_type: DType = dtypes.int32
) -> Tensor:
    if optimize or isinstance(input, _SPARSE):
        return size(input, name, out_type)
    return apply_op("Size", [input], name=name, out_type=out_type)


def rank_internal(input: TensorLike, name: str | None = None, optimize: bool = True) -> Tensor:
    return (
        rank(input, name) if optimize or isinstance(input, _SPARSE) else apply_op("Rank", [input], name=name)
    )


def size(input: TensorLike, name: str | None = None, out_type: DType = dtypes.int32) -> Tensor:
    """The number of elements: a constant if it is known already."""
    with name_scope(name, "Size", [input]) as scope:
        if isinstance(input, _SPARSE):
            return apply_op("Prod", [apply_op("Cast", [input.dense_shape], DstT=out_type), 0], name=scope)
        input = convert_to_tensor(input.flat_values if isinstance(input, RaggedLike) else input)
        count = element_count(input.dims)
        if count is not None:
            return constant(count, out_type, name=scope)
        return apply_op("Size", [input], name=scope, out_type=out_type)


def rank(input: TensorLike, name: str | None = None) -> Tensor:
    """The number of axes: a constant if it is known already."""
    with name_scope(name, "Rank", [input]) as scope:
        if isinstance(input, _SPARSE):
            return apply_op("Size", [input.dense_shape], name=scope)
        if isinstance(input, RaggedLike):
            known = input.shape.ndims
            return (
                rank(input.flat_values) + len(input._components()[1:]) if known is None else constant(known)
            )
        input = convert_to_tensor(input)
        if input.rank is not None:
            return constant(input.rank, dtypes.int32, name=scope)
        return apply_op("Rank", [input], name=scope)


def axis_size(x: Tensor, axis: int | Tensor) -> int | Tensor:
    """The size of one axis, as a Python integer where possible, so that it costs no ops."""
    known = x.dims[axis] if x.dims is not None and isinstance(axis, int) else None
    return shape(x)[axis] if known is None else known


def vector_length(vector: Tensor) -> int | None:
    """The static length of a tensor that must be a vector."""
    return with_rank(vector.dims, 1)[0]


def _ensure_shape_shape(op: Operation) -> Dims:
    return merge_dims(op.inputs[0].dims, op.attrs["shape"])


@define_op(
    "EnsureShape",
    shape=_ensure_shape_shape,
    gradient=lambda op, grad: [grad],
    effects=Effect.CHECKS,
    keeps_slices=True,
)
def _ensure_shape_kernel(x: Value, *, shape: Dims) -> Value:
    if shape is not None:
        require(
            len(shape) == x.ndim and all(want in (None, got) for want, got in zip(shape, x.shape)),
            "Shape of tensor {} is not compatible with expected shape {}.",
            list(x.shape),
            list(shape),
        )
    return x


def ensure_shape(x: TensorLike, shape: Any, name: str | None = None) -> Tensor:
    """`x` with `shape` merged into its static shape. Unlike `set_shape`, this is checked in each run."""
    return apply_op("EnsureShape", [x], name=name, shape=TensorShape(shape))


def _broadcast_args_shape(op: Operation) -> Dims:
    first, second = (vector_length(x) for x in op.inputs)
    return (None if first is None or second is None else max(first, second),)


@define_op("BroadcastArgs", shape=_broadcast_args_shape, gradient=UNDEFINED, effects=PURE)
def _broadcast_args_kernel(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    fits = all(a == b or 1 in (a, b) for a, b in zip(first[::-1], second[::-1]))
    require(fits, "Incompatible shapes: {} vs. {}", first.tolist(), second.tolist())
    return np.array(np.broadcast_shapes(tuple(first), tuple(second)), first.dtype)


def broadcast_dynamic_shape(shape_x: TensorLike, shape_y: TensorLike) -> Tensor:
    """The shape that two shape vectors broadcast to."""
    return apply_op("BroadcastArgs", [shape_x, shape_y])


def broadcast_static_shape(shape_x: TensorShape, shape_y: TensorShape) -> TensorShape:
    """The static shape that two static shapes broadcast to."""
    try:
        return TensorShape(broadcast_dims(as_dims(shape_x), as_dims(shape_y)))
    except ValueError:
        raise ValueError(f"Incompatible shapes for broadcasting: {shape_x} and {shape_y}") from None

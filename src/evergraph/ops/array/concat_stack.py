"""Ops that join several tensors along an old axis or a new one."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from evergraph import ops
from evergraph.graph import (
    Dims,
    IndexedSlices,
    Operation,
    Tensor,
    TensorLike,
    apply_op,
    convert_to_tensor,
    dtypes,
    get_default_graph,
    merge_dims,
    name_scope,
)
from evergraph.graph.composites import RaggedLike
from evergraph.ops.array.shapes import axis_size
from evergraph.ops.core import PURE, UNDEFINED, define_op, known_value, require, with_rank

# The gradient of a concat of more tensors than this is one split, and otherwise a slice for each.
_MOST_SLICED = 16


def known_axis(axis: Tensor, rank: int | None) -> int | None:
    """A constant axis counted from the front, or None if that cannot be told yet."""
    value = known_value(axis)
    if value is None:
        return None
    index = int(value.item())
    if rank is None:
        return index if index >= 0 else None
    if not -rank <= index < rank:
        raise ValueError(f"Shape must be at least rank {max(index + 1, -index)} but is rank {rank}")
    return index % rank


def _concat_operands(op: Operation) -> tuple[Sequence[Tensor], Tensor]:
    inputs = list(op.inputs)
    return (inputs[1:], inputs[0]) if op.type == "Concat" else (inputs[:-1], inputs[-1])


def _concat_shape(op: Operation) -> Dims:
    return joined_dims(*_concat_operands(op))


def joined_dims(values: Sequence[Tensor], axis_input: Tensor) -> Dims:
    """The static shape of a concatenation."""
    axis_input.shape.assert_has_rank(0)
    rank = next((x.rank for x in values if x.rank is not None), None)
    if rank is None:
        return None
    if rank == 0:
        raise ValueError("Can't concatenate scalars (use tf.stack instead)")
    shapes = [with_rank(x.dims, rank) for x in values]
    axis = known_axis(axis_input, rank)
    if axis is None:
        return (None,) * rank
    sizes = [size for dims in shapes if (size := dims[axis]) is not None]
    others = _common_dims([dims[:axis] + dims[axis + 1 :] for dims in shapes]) or ()
    return (*others[:axis], sum(sizes) if len(sizes) == len(shapes) else None, *others[axis:])


def _common_dims(shapes: Sequence[Dims]) -> Dims:
    return functools.reduce(merge_dims, shapes)


def _concat_gradient(op: Operation, grad: Tensor | IndexedSlices) -> list[Any]:
    values, axis = _concat_operands(op)
    known = known_axis(axis, op.outputs[0].rank)
    parts: list[Any]
    if isinstance(grad, Tensor) and get_default_graph().executes_eagerly and known is not None:
        parts = ops.split(grad, [axis_size(x, known) for x in values], known)
    else:
        if isinstance(grad, Tensor) and not grad.is_eager and not axis.is_eager and axis.op.type == "Const":
            is_elsewhere = axis.op.control_flow_context is not grad.op.control_flow_context
            axis = ops.constant(axis.op.attrs["value"]) if is_elsewhere else axis
        axis = ops.cast(axis, dtypes.int32) % ops.rank(values[0])
        if isinstance(grad, Tensor) or known is None:
            parts = _split_dense(convert_to_tensor(grad), values, axis)
        else:
            parts = (_split_rows if known == 0 else _split_columns)(grad, [*map(ops.shape, values)], axis)
    return [None, *parts] if op.type == "Concat" else [*parts, None]


def _split_dense(grad: Tensor, values: Sequence[Tensor], axis: Tensor) -> list[Tensor]:
    shapes: list[Tensor] = []
    for x in values:
        shapes.append(ops.shape(x))
        if shapes[-1].op.type != "Const":
            shapes = ops.shape_n(list(values))
            break
    if len(values) > _MOST_SLICED:
        return ops.split(grad, ops.squeeze(ops.slice(ops.stack(shapes, 1), [axis, 0], [1, -1])), axis)
    offsets = apply_op("ConcatOffset", [axis, shapes])
    return [ops.slice(grad, offset, shape) for offset, shape in zip(offsets, shapes)]


def _split_rows(grad: IndexedSlices, shapes: list[Tensor], axis: Tensor) -> list[IndexedSlices]:
    """Keep a gradient sparse, so that an embedding table behind a concat gets sparse updates."""
    parts, rows, start = [], grad.indices, ops.constant(0, grad.indices.dtype)
    for shape in shapes:
        end = start + ops.cast(ops.gather(shape, axis), rows.dtype)
        own = ops.squeeze(ops.where(ops.logical_and(rows >= start, rows < end)), [1])
        indices = ops.gather(rows, own) - start
        parts.append(IndexedSlices(ops.gather(grad.values, own), indices, shape))
        start = end
    return parts


def _split_columns(grad: IndexedSlices, shapes: list[Tensor], axis: Tensor) -> list[IndexedSlices]:
    rank = ops.shape(shapes[0])
    along = ops.concat([ops.fill(ops.expand_dims(axis, 0), 0), [1], ops.fill(rank - axis - 1, 0)], 0)
    parts, begin = [], ops.fill(rank, 0)
    for shape in shapes:
        columns = ops.slice(grad.values, begin, ops.concat([[-1], ops.slice(shape, [1], [-1])], 0))
        parts.append(IndexedSlices(columns, grad.indices, shape))
        begin = ops.add(begin, shape * along)
    return parts


def _check_concat(values: Sequence[Any], axis: int) -> None:
    first = list(values[0].shape)
    rank = len(first)
    require(
        -rank <= axis < rank,
        "ConcatOp : Expected concatenating dimensions in the range [{}, {}), but got {}",
        -rank,
        rank,
        axis,
    )
    problem = "ConcatOp : {} should match: shape[0] = {} vs. shape[{}] = {}"
    for position, x in enumerate(values):
        sizes = list(x.shape)
        require(len(sizes) == rank, problem, "Ranks of all input tensors", first, position, sizes)
        fits = all(a == b or i == axis % rank for i, (a, b) in enumerate(zip(first, sizes)))
        require(fits, problem, "Dimensions of inputs", first, position, sizes)


def _concat_on_host(values: list[np.ndarray], axis: int) -> np.ndarray:
    try:
        return np.concatenate(values, axis)
    except ValueError:
        _check_concat(values, axis)
        raise


@define_op(
    "ConcatV2",
    shape=_concat_shape,
    gradient=_concat_gradient,
    effects=PURE,
    keeps_slices=True,
    host=_concat_on_host,
    exact=True,
)
def _concat_kernel(values: list[torch.Tensor], axis: int) -> torch.Tensor:
    try:
        return torch.cat(values, axis)
    except (RuntimeError, IndexError):
        _check_concat(values, axis)
        raise


@define_op(
    "Concat", shape=_concat_shape, gradient=_concat_gradient, effects=PURE, keeps_slices=True, exact=True
)
def _old_concat_kernel(axis: int, values: list[torch.Tensor]) -> torch.Tensor:
    return _concat_kernel(values, axis)


@define_op("ConcatOffset", shape=lambda op: [x.dims for x in op.inputs[1:]], gradient=None, effects=PURE)
def _concat_offset_kernel(axis: int, shapes: list[np.ndarray]) -> list[np.ndarray]:
    for position, sizes in enumerate(shapes):
        require(sizes.ndim == 1, "input {} should be a vector, but got shape {}", position, sizes.shape)
        rank = len(shapes[0])
        require(len(sizes) == rank, "input {} should contain {} elements, not {}", position, rank, len(sizes))
        require(-rank <= axis < rank, "Concat dim is out of range: {} vs. {}", axis, rank)
        message = "All dimensions except {} must match. Input {} has shape {} and input 0 {}."
        require(not np.delete(sizes - shapes[0], axis).any(), message, axis, position, sizes, shapes[0])
    offsets = np.zeros_like(shapes)
    offsets[1:, axis] = np.cumsum([sizes[axis] for sizes in shapes[:-1]])
    return list(offsets)


def concat(values: Any, axis: TensorLike, name: str | None = "concat") -> Tensor:
    """Join tensors along an axis that they all have.

    Args:
        values: Tensors of one dtype, whose other sizes are equal.
        axis: The axis that grows. A negative one counts from the end.
    """
    if not isinstance(values, (list, tuple)):
        values = [values]
    if len(values) != 1:
        return apply_op("ConcatV2", [list(values), axis], name=name)
    with name_scope(name, "concat", values):
        convert_to_tensor(axis, dtypes.int32, name="concat_dim").shape.assert_has_rank(0)
        return ops.identity(values[0], name=name)


def _pack_shape(op: Operation) -> Dims:
    dims = _common_dims([x.dims for x in op.inputs])
    if dims is None:
        return None
    axis = checked_axis(op.attrs["axis"], len(dims) + 1)
    return (*dims[:axis], len(op.inputs), *dims[axis:])


def checked_axis(axis: int, rank: int) -> int:
    """The axis of a stack or an unstack, counted from the front."""
    if not -rank <= axis < rank:
        raise ValueError(f"axis = {axis} not in [{-rank}, {rank})")
    return axis % rank


def _pack_gradient(op: Operation, grad: Tensor) -> list[Tensor]:
    return ops.unstack(grad, len(op.inputs), op.attrs["axis"])


def _check_pack(values: Sequence[Any]) -> None:
    problem = "Shapes of all inputs must match: values[0].shape = {} != values[{}].shape = {}"
    for position, x in enumerate(values):
        require(x.shape == values[0].shape, problem, list(values[0].shape), position, list(x.shape))


def _pack_on_host(values: list[np.ndarray], *, axis: int) -> np.ndarray:
    first = values[0]
    if first.dtype != object and axis in (0, -1) and all(x.ndim == 0 for x in values):
        return np.array(values, first.dtype)
    _check_pack(values)
    return np.stack(values, axis)


@define_op("Pack", shape=_pack_shape, gradient=_pack_gradient, effects=PURE, host=_pack_on_host, exact=True)
def _pack_kernel(values: list[torch.Tensor], *, axis: int) -> torch.Tensor:
    try:
        return torch.stack(values, axis)
    except TypeError:  # Variants, such as datasets, arrive as the objects themselves.
        return np.fromiter(values, object, len(values))  # type: ignore[return-value]
    except RuntimeError:
        _check_pack(values)
        raise


def stack(values: Any, axis: int = 0, name: str | None = "stack") -> Tensor:
    """Join tensors of one shape along a new axis.

    Args:
        values: A list of tensors.
        axis: The new axis's place in the result.
    """
    if axis == 0:
        # This gives a constant where it can. What it refuses, Pack takes or explains.
        with contextlib.suppress(TypeError, ValueError):
            return convert_to_tensor(values, name=name)
    rank = None if isinstance(values[0], RaggedLike) else convert_to_tensor(values[0], name=name).rank
    if rank is not None:
        checked_axis(axis, rank + 1)
    return apply_op("Pack", [values], name=name, axis=axis)


@define_op("ParallelConcat", shape=lambda op: op.attrs["shape"], gradient=UNDEFINED, effects=PURE, exact=True)
def _parallel_concat_kernel(values: list[torch.Tensor]) -> torch.Tensor:
    return torch.cat(values)


def parallel_stack(values: Sequence[TensorLike], name: str | None = "parallel_stack") -> Tensor:
    """Like `stack` on axis 0, for fully known shapes only, and without a gradient."""
    with name_scope(name, "parallel_stack", values):
        first = convert_to_tensor(values[0])
        if not first.shape.is_fully_defined():
            raise ValueError(f"All input shapes must be fully defined, but the first is {first.shape}")
        rows = [ops.expand_dims(x, 0) for x in values]
        _common_dims([row.dims for row in rows])
        return apply_op("ParallelConcat", [rows], shape=[len(rows), *first.shape.as_list()])

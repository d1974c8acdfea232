"""Joining strings."""

from __future__ import annotations

import functools
import itertools
import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from evergraph import ops
from evergraph.graph import (
    Dims,
    Operation,
    Tensor,
    TensorLike,
    apply_op,
    convert_to_tensor,
    is_tensor,
    merge_dims,
    name_scope,
    renamed,
)
from evergraph.ops.core import (
    PURE,
    UNDEFINED,
    Ints,
    define_op,
    known_value,
    require,
)


def _string_join_shape(op: Operation) -> Dims:
    others = [tensor.dims for tensor in op.inputs if tensor.dims != ()]
    return functools.reduce(merge_dims, others) if others else ()


@define_op("StringJoin", shape=_string_join_shape, gradient=None, effects=PURE)
def _string_join_kernel(inputs: list[np.ndarray], *, separator: str) -> np.ndarray:
    shapes = {strings.shape for strings in inputs if strings.ndim}
    require(len(shapes) <= 1, "Input shapes do not match: {}", sorted(shapes))
    glue, parts = separator.encode(), np.broadcast_arrays(*inputs)
    joined = [glue.join(strings) for strings in zip(*(part.flat for part in parts))]
    return np.array(joined, object).reshape(parts[0].shape)


def string_join(inputs: Sequence[TensorLike], separator: str = "", name: str | None = None) -> Tensor:
    """Join tensors of one shape element by element. A scalar takes part in every element."""
    return apply_op("StringJoin", [inputs], name, separator=separator)


def _reduced(dims: Sequence[int | None], axes: Sequence[int], keep_dims: bool) -> tuple[Any, ...]:
    return tuple(1 if i in axes else size for i, size in enumerate(dims) if keep_dims or i not in axes)


def _reduce_join_shape(op: Operation) -> Dims:
    dims, axes, keep_dims = op.inputs[0].dims, known_value(op.inputs[1]), op.attrs["keep_dims"]
    if dims is None or axes is None:
        return (None,) * len(dims) if dims is not None and keep_dims else None
    return _reduced(dims, _distinct_axes(list(axes.flat), len(dims), False), keep_dims)


def _distinct_axes(axes: Ints, rank: int, must_differ: bool = True) -> list[int]:
    """`axes`, counted from the front."""
    found: list[int] = []
    for axis in axes:
        if not -rank <= axis < rank:
            raise ValueError(f"Invalid reduction dimension {axis} for input with {rank} dimensions")
        require(not must_differ or axis % rank not in found, "Duplicate reduction dimension {}", axis)
        found.append(int(axis) % rank)
    return found


@define_op("ReduceJoin", shape=_reduce_join_shape, gradient=None, effects=PURE)
def _reduce_join_kernel(strings: np.ndarray, axes: Ints, *, keep_dims: bool, separator: str) -> np.ndarray:
    axes = _distinct_axes(axes, strings.ndim)
    shape = _reduced(strings.shape, axes, keep_dims)
    # The first axis given is joined first, so it varies fastest.
    rows = np.moveaxis(strings, axes[::-1], range(-len(axes), 0))
    rows = rows.reshape(math.prod(shape), math.prod(strings.shape[axis] for axis in axes))
    return np.array(list(map(separator.encode().join, rows.tolist())), object).reshape(shape)


def reduce_join(
    inputs: TensorLike,
    axis: TensorLike = None,
    keep_dims: bool | None = None,
    separator: str = "",
    name: str | None = None,
    reduction_indices: TensorLike = None,
    keepdims: bool | None = None,
) -> Tensor:
    """Join along the axes in the order given, or else join everything in row-major order."""
    keep_dims = bool(renamed("keepdims", keepdims, "keep_dims", keep_dims))
    axis = renamed("axis", axis, "reduction_indices", reduction_indices)
    with name_scope(None, "ReduceJoin", [inputs, axis]):
        inputs = convert_to_tensor(inputs)
        if axis is None and inputs.rank is None:
            axis = ops.range(ops.rank(inputs) - 1, -1, -1)
        elif axis is None:
            axis = ops.constant(np.arange(inputs.rank, dtype=np.int32)[::-1])
        return apply_op("ReduceJoin", [inputs, axis], name, keep_dims=keep_dims, separator=separator)


def _segment_join_shape(op: Operation) -> Dims:
    strings, ids, count = op.inputs[0].dims, op.inputs[1].dims, known_value(op.inputs[2])
    if strings is None or ids is None:
        return None
    merge_dims(strings[: len(ids)], ids)
    return (None if count is None else int(count), *strings[len(ids) :])


@define_op("UnsortedSegmentJoin", shape=_segment_join_shape, gradient=UNDEFINED, effects=PURE)
def _segment_join_kernel(strings: np.ndarray, ids: np.ndarray, count: int, *, separator: str) -> np.ndarray:
    require(strings.shape[: ids.ndim] == ids.shape, "segment_ids {} do not fit {}", ids.shape, strings.shape)
    require(np.all((ids >= 0) & (ids < count)), "segment_ids must lie in [0, {})", count)
    inner, glue = strings.shape[ids.ndim :], separator.encode()
    columns = strings.reshape(ids.size, math.prod(inner)).T
    rows = (row for segment in range(count) for row in columns[:, ids.reshape(-1) == segment])
    # No separator follows the empty strings at a segment's start.
    joined = [glue.join(itertools.dropwhile(operator.not_, row)) for row in rows]
    return np.array(joined, object).reshape(count, *inner)


def unsorted_segment_join(
    inputs: TensorLike,
    segment_ids: TensorLike,
    num_segments: TensorLike,
    separator: str = "",
    name: str | None = None,
) -> Tensor:
    """Join the slices that have the same segment id."""
    return apply_op("UnsortedSegmentJoin", [inputs, segment_ids, num_segments], name, separator=separator)


def format(
    template: str, inputs: TensorLike, placeholder: str = "{}", summarize: int = 3, name: str | None = None
) -> Tensor:
    """One string with the tensors in place of the placeholders, as `tf.print` shows them."""
    inputs = [inputs] if is_tensor(inputs) else list(inputs)
    if (count := template.count(placeholder)) != len(inputs):
        raise ValueError(
            f"{count} placeholder(s) in template does not match {len(inputs)} tensor(s) provided as input"
        )
    attrs = {"template": template, "placeholder": placeholder, "summarize": summarize}
    return apply_op("StringFormat", [inputs], name, **attrs)

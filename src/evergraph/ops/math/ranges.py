"""Evenly spaced numbers."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from evergraph import errors, ops
from evergraph.graph import (
    Dims,
    Operation,
    Tensor,
    TensorLike,
    apply_op,
    convert_to_tensor,
    dtypes,
    name_scope,
)
from evergraph.ops.core import PURE, define_op, known_value, require, with_rank

_NARROW_TO_WIDE = [dtypes.int32, dtypes.int64, dtypes.float32, dtypes.float64]


def _range_length(start: np.ndarray, limit: np.ndarray, delta: np.ndarray) -> int:
    require(start.ndim == limit.ndim == delta.ndim == 0, "start, limit and delta must be a scalar each")
    require(bool(delta != 0), "Requires delta != 0")
    if delta > 0:
        require(bool(start <= limit), "Requires start <= limit when delta > 0: {}/{}", start, limit)
    else:
        require(bool(start >= limit), "Requires start >= limit when delta < 0: {}/{}", start, limit)
    if start.dtype.kind == "i":
        return -((int(start) - int(limit)) // int(delta))
    return math.ceil((limit - start) / delta)


def _range_shape(op: Operation) -> Dims:
    for bound in op.inputs:
        with_rank(bound.dims, 0)
    start, limit, delta = (known_value(bound) for bound in op.inputs)
    if start is None or limit is None or delta is None:
        return (None,)
    try:
        return (_range_length(start, limit, delta),)
    except errors.InvalidArgumentError as error:
        raise ValueError(error.message) from None


@define_op("Range", shape=_range_shape, gradient=None, effects=PURE)
def _range_kernel(start: np.ndarray, limit: np.ndarray, delta: np.ndarray) -> np.ndarray:
    length = _range_length(start, limit, delta)
    if start.dtype.kind == "i":
        return np.arange(int(start), int(limit), int(delta), dtype=start.dtype)
    # TensorFlow adds the step again and again, and the rounding errors show.
    steps = np.full(length, delta, start.dtype)
    steps[:1] = start
    return np.cumsum(steps, out=steps)


def range(
    start: TensorLike,
    limit: TensorLike = None,
    delta: TensorLike = 1,
    dtype: Any = None,
    name: str | None = "range",
) -> Tensor:
    """The numbers from `start` up to, but without, `limit`, in the widest dtype of the three arguments.

    Args:
        start: If it is the only bound given, it is the limit and the numbers start at 0.
        delta: The step, which may be negative.
        dtype: The result's, in place of that choice.
    """
    if limit is None:
        start, limit = 0, start
    with name_scope(name, "Range", [start, limit, delta]) as scope:
        named = {"start": start, "limit": limit, "delta": delta}
        bounds = [convert_to_tensor(value, dtype, name=label) for label, value in named.items()]
        if dtype is None:
            given = [bound.dtype.base_dtype for bound in bounds]
            if not set(given) <= set(_NARROW_TO_WIDE):
                raise TypeError(
                    f"tf.range takes 32-bit and 64-bit numbers, got {[each.name for each in given]}"
                )
            bounds = [ops.cast(bound, max(given, key=_NARROW_TO_WIDE.index)) for bound in bounds]
        return apply_op("Range", bounds, name=scope)


def _linspace_shape(op: Operation) -> Dims:
    for argument in op.inputs:
        with_rank(argument.dims, 0)
    num = known_value(op.inputs[2])
    if num is not None and num <= 0:
        raise ValueError(f"Requires num > 0: {num}")
    return (None if num is None else int(num),)


@define_op("LinSpace", shape=_linspace_shape, gradient=None, effects=PURE)
def _linspace_kernel(start: np.ndarray, stop: np.ndarray, num: int) -> np.ndarray:
    require(start.ndim == stop.ndim == 0, "start and stop must be a scalar each")
    require(num > 0, "Requires num > 0: {}", num)
    if num == 1:
        return start.reshape(1)
    points = start + (stop - start) / start.dtype.type(num - 1) * np.arange(num, dtype=start.dtype)
    points[-1] = stop
    return points


def linspace(start: TensorLike, stop: TensorLike, num: TensorLike, name: str | None = None) -> Tensor:
    """`num` evenly spaced floats, with both ends included."""
    return apply_op("LinSpace", [start, stop, num], name=name)

"""Contracting two tensors along chosen axes, as one matrix product."""

from __future__ import annotations

import math
import numbers
from typing import Any, NamedTuple

from evergraph import ops
from evergraph.graph import Dims, Tensor, TensorLike, convert_to_tensor, dtypes, name_scope

Axes = list[int] | Tensor


class _Operand(NamedTuple):
    matrix: Tensor
    free_shape: list[int] | Tensor
    free_dims: Dims


def _paired_axes(a: Tensor, axes: Any) -> tuple[Axes, Axes]:
    if isinstance(axes, numbers.Integral):
        count = int(axes)
        if count < 0:
            raise ValueError(f"'axes' must be at least 0, got {count}.")
        if a.rank is None:
            rank = ops.rank(a)
            return ops.range(rank - count, rank, dtype=dtypes.int32), ops.range(count, dtype=dtypes.int32)
        if count > a.rank:
            raise ValueError(
                f"'axes' must not be larger than the number of dimensions of tensor {a}, got {count}."
            )
        return list(range(a.rank - count, a.rank)), list(range(count))
    if not isinstance(axes, list | tuple):
        both = convert_to_tensor(axes, dtypes.int32, name="axes")
        return both[0], both[1]
    if len(axes) != 2:
        raise ValueError(f"'axes' must be an integer or have length 2, got {axes}.")
    left, right = ([int(side)] if isinstance(side, numbers.Integral) else list(side) for side in axes)
    if len(left) != len(right):
        raise ValueError(f"Different number of contraction axes 'a' and 'b', {len(left)} != {len(right)}.")
    return left, right


def _as_matrix(x: Tensor, axes: Axes, *, contracted_first: bool) -> _Operand:
    """`x` with its free axes flattened into one side of a matrix, and the contracted ones into the other."""

    def ordered(free: Any, contracted: Any) -> list[Any]:
        return [contracted, free] if contracted_first else [free, contracted]

    free_dims = None
    if x.dims is not None and isinstance(axes, list):
        summed = [axis + len(x.dims) if axis < 0 else axis for axis in axes]
        kept = [axis for axis in range(len(x.dims)) if axis not in summed]
        free_dims = tuple(x.dims[axis] for axis in kept)
        if None not in x.dims:
            sizes = [size for size in x.dims if size is not None]
            first, second = ordered(kept, summed)
            sides = [math.prod(sizes[axis] for axis in side) for side in (first, second)]
            return _Operand(
                ops.reshape(ops.transpose(x, first + second), sides), [sizes[i] for i in kept], free_dims
            )
        contracted = convert_to_tensor(summed, dtypes.int32, name="axes")
        free = convert_to_tensor(kept, dtypes.int32, name="free")
        shape = ops.shape(x)
    else:
        shape, rank = ops.shape(x), ops.rank(x)
        contracted = convert_to_tensor(axes, dtypes.int32, name="axes")
        contracted = ops.where(contracted >= 0, contracted, contracted + rank)
        free = ops.setdiff1d(ops.range(rank), contracted)[0]
    free_shape, contracted_shape = ops.gather(shape, free), ops.gather(shape, contracted)
    totals = ordered(ops.reduce_prod(free_shape), ops.reduce_prod(contracted_shape))
    order, matrix_shape = ops.concat(ordered(free, contracted), 0), ops.stack(totals)
    return _Operand(ops.reshape(ops.transpose(x, order), matrix_shape), free_shape, free_dims)


def tensordot(a: TensorLike, b: TensorLike, axes: Any, name: str | None = None) -> Tensor:
    """Sum products over pairs of axes: the last `axes` of `a` and the first of `b`, or two lists of axes."""
    with name_scope(name, "Tensordot", [a, b, axes]) as scope:
        a, b = convert_to_tensor(a, name="a"), convert_to_tensor(b, name="b")
        a_axes, b_axes = _paired_axes(a, axes)
        left, right = (
            _as_matrix(a, a_axes, contracted_first=False),
            _as_matrix(b, b_axes, contracted_first=True),
        )
        product = ops.matmul(left.matrix, right.matrix)
        if isinstance(left.free_shape, list) and isinstance(right.free_shape, list):
            return ops.reshape(product, left.free_shape + right.free_shape, scope)
        shapes = [convert_to_tensor(side.free_shape, dtypes.int32) for side in (left, right)]
        result = ops.reshape(product, ops.concat(shapes, 0), scope)
        if left.free_dims is not None and right.free_dims is not None:
            result.set_shape(left.free_dims + right.free_dims)
        return result

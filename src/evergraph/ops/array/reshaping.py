"""Ops that give the same elements another shape or another order of axes."""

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
    name_scope,
    renamed,
)
from evergraph.ops.array.shapes import vector_length
from evergraph.ops.core import (
    PURE,
    Ints,
    Memory,
    define_op,
    known_dims,
    known_value,
    merge_size,
    require,
    with_rank,
)


def _restore_shape(op: Operation, grad: Tensor) -> list[Tensor | None]:
    return [reshape(grad, ops.shape(op.inputs[0])), *[None] * (len(op.inputs) - 1)]


def reshaped_dims(op: Operation) -> Dims:
    with_rank(op.inputs[1].dims, 1)
    old, new = op.inputs[0].dims, known_dims(op.inputs[1])
    if old is None or new is None:
        return new
    have, want = (math.prod(n for n in dims if n is not None) for dims in (old, new))
    open_sizes = old.count(None), new.count(None)
    if open_sizes == (0, 0) and have != want:
        raise ValueError(
            f"Cannot reshape a tensor with {have} elements to shape {list(new)} ({want} elements)"
        )
    if open_sizes == (0, 1) and want:
        missing = divide_evenly(have, want)
        return tuple(missing if n is None else n for n in new)
    if open_sizes == (1, 0) and have:
        divide_evenly(want, have)
    return new


def divide_evenly(size: int, divisor: int) -> int:
    """Divide a static size, or raise the ValueError of a shape that cannot fit."""
    if size % divisor:
        raise ValueError(f"Dimension size must be evenly divisible by {divisor} but is {size}")
    return size // divisor


def _resolve_sizes(old: Sequence[int], new: Ints) -> list[int]:
    """Check a requested shape and replace its -1. Sizes of zero on both sides cancel."""
    require(min(new, default=0) >= -1, "Size must be non-negative, but the requested shape is {}", new)
    require(new.count(-1) <= 1, "Only one input size may be -1, but the requested shape is {}", new)
    count = math.prod(old)
    problem = "Input to reshape is a tensor with {} values, but the requested shape {} {}"
    if -1 in new:
        rest = math.prod(n for n in new if n > 0)
        total = math.prod(n for n in old if n or 0 not in new)
        require(total % rest == 0, problem, count, "requires a multiple of", rest)
        new = [total // rest if n == -1 else n for n in new]
    require(math.prod(new) == count, problem, count, "has", math.prod(new))
    return new


def _reshape_on_host(x: np.ndarray, shape: Ints) -> np.ndarray:
    return x.reshape(_resolve_sizes(x.shape, shape))


@define_op(
    "Reshape",
    shape=reshaped_dims,
    gradient=_restore_shape,
    keeps_slices=True,
    effects=PURE,
    host=_reshape_on_host,
    memory=Memory.SHARED,
    exact=True,
)
def reshape_kernel(x: torch.Tensor, shape: Ints) -> torch.Tensor:
    try:
        return torch.reshape(x, shape)
    except RuntimeError:
        return x.reshape(_resolve_sizes(x.shape, shape))


def reshape(tensor: TensorLike, shape: TensorLike, name: str | None = None) -> Tensor:
    """The same elements in a new shape. One size may be -1, for whatever is left.

    Args:
        tensor: Its elements are taken in row-major order.
        shape: A list or vector of sizes. `[]` makes a scalar.
    """
    return apply_op("Reshape", [tensor, shape], name=name)


def _expand_dims_shape(op: Operation) -> Dims:
    dims, axes = op.inputs[0].dims, known_value(op.inputs[1])
    if axes is not None and axes.size != 1:
        raise ValueError(f"'dim' input must be a tensor with a single value, not {axes.tolist()}")
    if dims is None or axes is None:
        return None
    axis, rank = axes.item(), len(dims)
    if not -rank - 1 <= axis <= rank:
        raise ValueError(f"dim {axis} not in the interval [{-rank - 1}, {rank}].")
    axis %= rank + 1
    return (*dims[:axis], 1, *dims[axis:])


def _expand_dims_on_host(x: np.ndarray, axis: int) -> np.ndarray:
    return np.expand_dims(x, axis)


@define_op(
    "ExpandDims",
    shape=_expand_dims_shape,
    gradient=_restore_shape,
    keeps_slices=True,
    effects=PURE,
    host=_expand_dims_on_host,
    memory=Memory.SHARED,
    exact=True,
)
def _expand_dims_kernel(x: torch.Tensor, axis: int) -> torch.Tensor:
    return x.unsqueeze(axis)


def expand_dims(
    input: TensorLike, axis: TensorLike = None, name: str | None = None, dim: TensorLike = None
) -> Tensor:
    """Insert an axis of size 1.

    Args:
        input: Any tensor.
        axis, dim: The new axis's place in the result, in its present and its older spelling. -1 is the last.
    """
    axis = renamed("axis", axis, "dim", dim)
    if axis is None:
        raise ValueError("Must specify an axis argument to tf.expand_dims()")
    return apply_op("ExpandDims", [input, axis], name=name)


def _squeezed(dims: Sequence[Any], axes: Ints) -> tuple[Any, ...]:
    if not axes:
        return tuple(n for n in dims if n != 1)
    rank = len(dims)
    for axis in axes:
        if not -rank <= axis < rank:
            raise ValueError(f"squeeze_dims entry {axis} not in [{-rank},{rank}).")
        if dims[axis] not in (1, None):
            raise ValueError(
                f"Can not squeeze dim[{axis % rank}], expected a dimension of 1, got {dims[axis]}"
            )
    return tuple(n for axis, n in enumerate(dims) if axis not in axes and axis - rank not in axes)


def _squeeze_shape(op: Operation) -> Dims:
    dims, axes = op.inputs[0].dims, op.attrs["squeeze_dims"]
    if dims is None or (not axes and None in dims):
        return None
    return _squeezed(dims, axes)


def _squeeze_on_host(x: np.ndarray, *, squeeze_dims: Ints) -> np.ndarray:
    return x.reshape(_squeezed(x.shape, squeeze_dims))


@define_op(
    "Squeeze",
    shape=_squeeze_shape,
    gradient=_restore_shape,
    keeps_slices=True,
    effects=PURE,
    host=_squeeze_on_host,
    memory=Memory.SHARED,
    exact=True,
)
def _squeeze_kernel(x: torch.Tensor, *, squeeze_dims: Ints) -> torch.Tensor:
    return x.view(_squeezed(x.shape, squeeze_dims))


def squeeze(input: TensorLike, axis: Any = None, name: str | None = None, squeeze_dims: Any = None) -> Tensor:
    """Remove the given axes, which must have size 1, or else every axis of size 1.

    Args:
        input: Any tensor.
        axis, squeeze_dims: An axis or a list of them, in the present and the older spelling.
    """
    axis = renamed("axis", axis, "squeeze_dims", squeeze_dims)
    return apply_op("Squeeze", [input], name=name, squeeze_dims=[axis] if np.isscalar(axis) else axis)


def _transpose_shape(op: Operation) -> Dims:
    x, perm = op.inputs
    rank = vector_length(perm)
    if x.rank is not None and rank not in (None, x.rank):
        raise ValueError(f"Dimension must be {x.rank} but is {rank}: perm needs one entry for each axis")
    rank = merge_size(rank, x.rank)
    if rank is None:
        return None
    dims, order = with_rank(x.dims, rank), known_value(perm)
    if order is None:
        return (None,) * rank
    for axis in order:
        if not -rank <= axis < rank:
            raise ValueError(f"perm dim {axis} is out of range of input rank {rank}")
    return tuple(dims[axis] for axis in order)


def _transpose_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    order = op.inputs[1]
    inverse = np.argsort(np.asarray(order)) if order.is_eager else ops.invert_permutation(order)
    return [transpose(grad, inverse, conjugate=op.type == "ConjugateTranspose"), None]


def _check_permutation(perm: Ints, rank: int) -> None:
    require(len(perm) == rank, "transpose expects a vector of size {}, but perm is {}", rank, perm)
    require(not perm or min(perm) >= 0, "{} is out of range [0 .. {})", perm, rank)


def _transpose_on_host(x: np.ndarray, perm: Ints) -> np.ndarray:
    _check_permutation(perm, x.ndim)
    return x.transpose(perm)


@define_op(
    "Transpose",
    shape=_transpose_shape,
    gradient=_transpose_gradient,
    effects=PURE,
    memory=Memory.ROWS,
    host=_transpose_on_host,
    exact=True,
)
def _transpose_kernel(x: torch.Tensor, perm: Ints) -> torch.Tensor:
    _check_permutation(perm, x.ndim)
    return torch.permute(x, perm)


@define_op("ConjugateTranspose", shape=_transpose_shape, gradient=_transpose_gradient, effects=PURE)
def _conjugate_transpose_kernel(x: torch.Tensor, perm: Ints) -> torch.Tensor:
    _check_permutation(perm, x.ndim)
    return x.permute(perm).conj_physical()


def transpose(
    a: TensorLike, perm: TensorLike = None, name: str | None = "transpose", conjugate: bool = False
) -> Tensor:
    """Reorder the axes by `perm`; by default, reverse them.

    Args:
        a: Any tensor.
        perm: The result's axis i is the input's axis `perm[i]`.
        conjugate: Also conjugate complex numbers.
    """
    with name_scope(name, "transpose", [a]) as scope:
        if perm is None or conjugate:
            a = convert_to_tensor(a, name="a")
        if perm is None and not a.rank:
            rank = apply_op("Rank", [a])
            perm = (rank - 1) - apply_op("Range", [0, rank, 1])
        elif perm is None:
            perm = np.arange(a.rank, dtype=np.int32)[::-1]
        op_type = "ConjugateTranspose" if conjugate and a.dtype.is_complex else "Transpose"
        return apply_op(op_type, [a, perm], name=scope)


def matrix_transpose(a: TensorLike, name: str | None = "matrix_transpose", conjugate: bool = False) -> Tensor:
    """Swap the last two axes."""
    with name_scope(name, "matrix_transpose", [a]):
        a = convert_to_tensor(a, name="a")
        if a.rank is None:
            rank = ops.rank(a)
            perm = ops.concat([apply_op("Range", [0, rank - 2, 1]), [rank - 1, rank - 2]], 0)
            return transpose(a, perm, conjugate=conjugate)
        if a.rank < 2:
            raise ValueError(f"Argument 'a' should be a (batch) matrix, with rank >= 2, not shape {a.shape}")
        return transpose(a, [*range(a.rank - 2), a.rank - 1, a.rank - 2], conjugate=conjugate)

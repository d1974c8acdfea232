"""Undoing a broadcast in a gradient."""

from __future__ import annotations

import numpy as np

from evergraph import ops
from evergraph.graph import Dims, DType, Operation, Tensor, TensorLike, apply_op, control_dependencies
from evergraph.ops.control_flow.contexts import loop_of
from evergraph.ops.core import PURE, Ints, define_op, require, with_rank


def _axes_shapes(op: Operation) -> list[Dims]:
    for shape in op.inputs:
        with_rank(shape.dims, 1)
    return [(None,), (None,)]


@define_op("BroadcastGradientArgs", shape=_axes_shapes, gradient=None, effects=PURE)
def _stretched_axes_kernel(s0: Ints, s1: Ints, *, T: DType) -> tuple[np.ndarray, np.ndarray]:
    if s0 == s1:
        no_axes = np.empty(0, T.numpy)
        return no_axes, no_axes
    left, right = [1] * (len(s1) - len(s0)) + s0, [1] * (len(s0) - len(s1)) + s1
    fits = all(a == b or a == 1 or b == 1 for a, b in zip(left, right))
    require(fits, "Incompatible shapes: {} vs. {}", s0, s1)
    return (
        np.array([axis for axis, size in enumerate(left) if size == 1], T.numpy),
        np.array([axis for axis, size in enumerate(right) if size == 1], T.numpy),
    )


def broadcast_gradient_args(s0: TensorLike, s1: TensorLike, name: str | None = None) -> tuple[Tensor, Tensor]:
    """For each of two shapes, the axes of their broadcast along which it has size 1."""
    return apply_op("BroadcastGradientArgs", [s0, s1], name=name)


def _stretched_axes(dims: Dims, other: Dims) -> list[int] | None:
    """The axes of the result along which `other` may repeat `dims`, or None if only a run can tell."""
    if dims is None or other is None:
        return None
    added = max(len(other) - len(dims), 0)
    aligned = (1,) * (len(dims) - len(other)) + other[added:]
    axes = list(range(added))
    for axis, (size, other_size) in enumerate(zip(dims, aligned), added):
        if other_size != 1 and size is None:
            return None
        if other_size != 1 and size == 1:
            axes.append(axis)
    return axes


def after_operands(op: Operation, grad: Tensor) -> Tensor:
    """`grad`, once both operands of `op` are computed, if one of them has an open shape.

    TensorFlow's gradient then measures both, so the effects behind them happen even if the result is fed.
    """
    if all(x.dims is not None and None not in x.dims for x in op.inputs) or loop_of(op):
        return grad
    with control_dependencies([apply_op("Shape", [x]) for x in op.inputs if x.op.type != "Const"]):
        return ops.identity(grad)


def unbroadcast(grad: Tensor, x: Tensor, other: Tensor | None = None, *, core_rank: int = 0) -> Tensor:
    """Sum `grad` over the axes along which `x` was broadcast, so that it has the shape of `x`.

    Naming the `other` operand lets static shapes settle more cases, which saves ops. The last
    `core_rank` axes took no part in the broadcast.
    """
    other = grad if other is None else other
    if other is x or other.rank == core_rank:
        return grad
    dims, other_dims = (t.dims and t.dims[: len(t.dims) - core_rank] for t in (x, other))
    if x.rank == 0 and other_dims is None:
        return ops.reduce_sum(grad)
    axes = _stretched_axes(dims, other_dims)
    if axes is None or dims is None or other_dims is None:
        shape = ops.shape(x)
        return ops.reshape(ops.reduce_sum(grad, broadcast_gradient_args(shape, ops.shape(grad))[0]), shape)
    if not axes:
        return grad
    added = max(len(other_dims) - len(dims), 0)
    if len(axes) == added:
        return ops.reduce_sum(grad, axes)
    summed = ops.reduce_sum(grad, axes, keepdims=True)
    return ops.squeeze(summed, axes[:added]) if added else summed

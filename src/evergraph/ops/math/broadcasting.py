"""Undoing a broadcast in a gradient."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from evergraph import ops
from evergraph.graph import (
    Dims,
    DType,
    IndexedSlices,
    Operation,
    Tensor,
    TensorLike,
    apply_op,
    convert_to_tensor,
    get_default_graph,
)
from evergraph.ops.core import PURE, Ints, define_op, element_count, known_value, require, with_rank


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


def _summed_now(grad: Tensor, dims: Dims) -> Tensor:
    """`grad` summed to the shape `dims`, for an eager gradient, whose ops no graph counts."""
    assert dims is not None and grad.dims is not None
    if grad.dims == dims:
        return grad
    added = len(grad.dims) - len(dims)
    inner = [axis for axis, size in enumerate(dims, added) if size == 1 != grad.dims[axis]]
    total = ops.reduce_sum(grad, [*range(added), *inner])
    return ops.reshape(total, dims) if inner else total


class _SettledAxes(dict[tuple[Dims, Dims], list[list[int]]]):
    """For each pair of static shapes that a graph has met, the axes along which each is stretched."""


class Broadcast:
    """Sums gradients, which have the shape of a result, to the shapes of its two operands.

    In a graph, making one adds the ops that measure the operands, unless their `shapes` are given.
    """

    def __init__(self, x: Tensor, y: Tensor, shapes: Sequence[Tensor] = ()) -> None:
        self._operands, self._is_eager = (x, y), get_default_graph().executes_eagerly
        if not self._is_eager:
            self._shapes: Sequence[TensorLike] = shapes or self._measured(x, y)
            self._axes: Sequence[TensorLike] = self._stretched(*self._shapes)

    def _measured(self, x: Tensor, y: Tensor) -> Sequence[TensorLike]:
        return ops.shape(x), ops.shape(y)

    def _stretched(self, first: TensorLike, second: TensorLike) -> Sequence[TensorLike]:
        return broadcast_gradient_args(first, second)

    def undo(self, side: int, grad: Tensor) -> Tensor:
        """The gradient of the first or second operand."""
        if self._is_eager:
            return _summed_now(convert_to_tensor(grad), self._operands[side].dims)
        return ops.reshape(ops.reduce_sum(grad, self._axes[side]), self._shapes[side])


class StaticBroadcast(Broadcast):
    """The form for the commonest ops: where both shapes are known, only a stretched operand costs ops."""

    def __init__(self, x: Tensor, y: Tensor, grad: Tensor | IndexedSlices) -> None:
        self._is_known = isinstance(grad, Tensor) and None not in (
            element_count(x.dims),
            element_count(y.dims),
        )
        self._result_dims = grad.dims if isinstance(grad, Tensor) else None
        self._is_sparse = isinstance(grad, IndexedSlices)
        super().__init__(x, y)

    def _measured(self, x: Tensor, y: Tensor) -> Sequence[TensorLike]:
        if self._is_sparse:
            return super()._measured(x, y)
        return (x.dims, y.dims) if self._is_known else (apply_op("Shape", [x]), apply_op("Shape", [y]))

    def _stretched(self, first: TensorLike, second: TensorLike) -> Sequence[TensorLike]:
        if not self._is_known:
            return broadcast_gradient_args(first, second)
        settled = get_default_graph().extension(_SettledAxes)
        if (first, second) not in settled:
            pair = broadcast_gradient_args(first, second)
            settled[first, second] = [np.asarray(known_value(axes)).tolist() for axes in pair]
        return settled[first, second]

    def undo(self, side: int, grad: Tensor) -> Tensor:
        is_whole = self._is_known and self._operands[side].dims == self._result_dims
        return grad if is_whole else super().undo(side, grad)


def is_unstretched(x: Tensor, y: Tensor, grad: Tensor | IndexedSlices) -> bool:
    """Whether all three are known to have one shape."""
    return isinstance(grad, Tensor) and x.dims == y.dims == grad.dims and element_count(x.dims) is not None


class BatchBroadcast(Broadcast):
    """For stacks of matrices, whose last two axes took no part."""

    def _stretched(self, first: TensorLike, second: TensorLike) -> Sequence[TensorLike]:
        return broadcast_gradient_args(first[:-2], second[:-2])


def summed_to(grad: Tensor, shape: Tensor, axes: Tensor) -> Tensor:
    """`grad` summed over the stretched `axes` of an operand with that `shape`."""
    return ops.reshape(ops.reduce_sum(grad, axes, keepdims=True), shape)

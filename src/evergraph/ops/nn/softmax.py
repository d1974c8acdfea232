"""Softmax and its logarithm, along any axis."""

from __future__ import annotations

import torch

from evergraph import errors, ops
from evergraph.graph import (
    Dims,
    Operation,
    Tensor,
    TensorLike,
    apply_op,
    convert_to_tensor,
    is_tensor,
    renamed,
)
from evergraph.ops.core import PURE, Memory, define_op, require, with_rank_at_least


def _shape(op: Operation) -> Dims:
    return with_rank_at_least(op.inputs[0].dims, 1)


def through_softmax(grad: Tensor, probabilities: Tensor) -> Tensor:
    """Carry a gradient from the result of a softmax back to its logits."""
    return (grad - ops.reduce_sum(grad * probabilities, -1, keepdims=True)) * probabilities


def _softmax_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    return [through_softmax(grad, op.outputs[0])]


@define_op(
    "Softmax", shape=_shape, gradient=_softmax_gradient, effects=PURE, keeps_slices=True, memory=Memory.NEW
)
def _softmax_kernel(logits: torch.Tensor) -> torch.Tensor:
    require(logits.ndim > 0, "logits must have >= 1 dimension")
    return logits.softmax(-1)


def _log_softmax_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    shares = ops.exp(op.outputs[0])
    return [grad - ops.reduce_sum(grad, -1, keepdims=True) * shares]


@define_op("LogSoftmax", shape=_shape, gradient=_log_softmax_gradient, effects=PURE, keeps_slices=True)
def _log_softmax_kernel(logits: torch.Tensor) -> torch.Tensor:
    require(logits.ndim > 0, "logits must have >= 1 dimension")
    return logits.log_softmax(-1)


def _swap_with_last(x: Tensor, axis: TensorLike, rank: Tensor, name: str | None = None) -> Tensor:
    last = ops.subtract(rank, 1)
    order = ops.concat([ops.range(axis), [last], ops.range(axis + 1, last), [axis]], 0)
    return ops.transpose(x, order, name=name)


def _along(op_type: str, logits: TensorLike, axis: TensorLike, name: str | None) -> Tensor:
    """The ops work on the last axis, so any other trades places with it."""
    logits = convert_to_tensor(logits)
    rank, fixed = logits.rank, not is_tensor(axis)
    if axis is None or (fixed and axis in (-1, None if rank is None else rank - 1)):
        return apply_op(op_type, [logits], name=name)
    if fixed and rank is not None and not -rank <= axis < rank:
        raise errors.InvalidArgumentError.of(
            f"Dimension ({axis}) must be in the range [{-rank}, {rank}) for logits of shape {logits.shape}."
        )
    count = ops.rank(logits)
    if not fixed:
        axis = ops.where(axis < 0, axis + count, axis)
    elif axis < 0:
        axis = axis + count
    count = ops.rank(logits)
    if rank is not None:
        axis = axis % rank
    result = _swap_with_last(apply_op(op_type, [_swap_with_last(logits, axis, count)]), axis, count, name)
    result.set_shape(logits.shape)
    return result


def softmax(
    logits: TensorLike, axis: TensorLike = None, name: str | None = None, dim: TensorLike = None
) -> Tensor:
    """Exponentiate, and scale to a sum of one along `axis`, by default the last.

    Args:
        logits: Floats of any size. The largest is subtracted first, so nothing overflows.
        axis, dim: The axis of the classes, in its present and its older spelling.
    """
    return _along("Softmax", logits, renamed("axis", axis, "dim", dim), name)


def log_softmax(
    logits: TensorLike, axis: TensorLike = None, name: str | None = None, dim: TensorLike = None
) -> Tensor:
    """The logarithm of `softmax`, accurate for tiny probabilities too."""
    return _along("LogSoftmax", logits, renamed("axis", axis, "dim", dim), name)

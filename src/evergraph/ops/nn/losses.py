"""The logistic and Poisson losses, and `l2_loss`."""

from __future__ import annotations

import math

import torch

from evergraph import ops
from evergraph.graph import (
    Operation,
    Tensor,
    TensorLike,
    apply_op,
    constant,
    convert_to_tensor,
    name_scope,
    renamed,
)
from evergraph.ops.core import PURE, define_op, scalar_shape
from evergraph.ops.nn.cross_entropy import require_named


def _same_shaped(**pair: TensorLike) -> tuple[Tensor, Tensor]:
    """Convert two named values. Broadcasting them would hide a common mistake, so it is refused."""
    first, second = (convert_to_tensor(value, name=name) for name, value in pair.items())
    if not first.shape.is_compatible_with(second.shape):
        raise ValueError(f"{' and '.join(pair)} must have the same shape ({first.shape} vs {second.shape})")
    return first, second


def sigmoid_cross_entropy_with_logits(
    _sentinel: object = None, labels: TensorLike = None, logits: TensorLike = None, name: str | None = None
) -> Tensor:
    """The cross entropy of `sigmoid(logits)` against the probabilities `labels`, without overflow.

    Args:
        labels, logits: Of one shape and dtype, which the result has too. Both must be given by name.
    """
    require_named("sigmoid_cross_entropy_with_logits", _sentinel, labels, logits)
    with name_scope(name, "logistic_loss", [logits, labels]) as scope:
        logits, labels = _same_shaped(logits=logits, labels=labels)
        # Selecting by one mask, where relu and abs would do, keeps the slope right at zero.
        zeros = ops.zeros_like(logits)
        positive = logits >= zeros
        hinge, decay = ops.where(positive, logits, zeros), ops.where(positive, -logits, logits)
        return ops.add(hinge - logits * labels, ops.log1p(ops.exp(decay)), name=scope)


def weighted_cross_entropy_with_logits(
    labels: TensorLike = None,
    logits: TensorLike = None,
    pos_weight: TensorLike = None,
    name: str | None = None,
    targets: TensorLike = None,
) -> Tensor:
    """The sigmoid cross entropy, with the term for positive labels multiplied by `pos_weight`."""
    labels = renamed("labels", labels, "targets", targets)
    with name_scope(name, "logistic_loss", [logits, labels]) as scope:
        logits, labels = _same_shaped(logits=logits, labels=labels)
        weight = 1 + (pos_weight - 1) * labels
        linear = (1 - labels) * logits
        softplus = ops.log1p(ops.exp(-ops.abs(logits))) + ops.relu(-logits)
        return ops.add(linear, weight * softplus, name=scope)


def log_poisson_loss(
    targets: TensorLike, log_input: TensorLike, compute_full_loss: bool = False, name: str | None = None
) -> Tensor:
    """Minus the log likelihood of counts. The full loss adds Stirling's estimate of `log(targets!)`."""
    with name_scope(name, "log_poisson_loss", [log_input, targets]):
        log_input, targets = _same_shaped(log_input=log_input, targets=targets)
        loss = ops.exp(log_input) - log_input * targets
        if not compute_full_loss:
            return loss
        half, tau = constant(0.5, targets.dtype.base_dtype), constant(math.tau, targets.dtype.base_dtype)
        stirling = targets * ops.log(targets) - targets + half * ops.log(tau * targets)
        zeros, ones = ops.zeros_like(targets), ops.ones_like(targets)
        return loss + ops.where(ops.logical_and(targets >= zeros, targets <= ones), zeros, stirling)


def _l2_loss_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    return [op.inputs[0] * grad]


@define_op("L2Loss", shape=scalar_shape, gradient=_l2_loss_gradient, effects=PURE)
def _l2_loss_kernel(t: torch.Tensor) -> torch.Tensor:
    # A dot product needs no temporary, but a very long one rounds worse than a sum.
    if t.is_contiguous() and t.numel() <= 1 << 20:
        flat = t.view(-1)
        return flat.dot(flat).mul_(0.5)
    return (t * t).sum().mul_(0.5)


def l2_loss(t: TensorLike, name: str | None = None) -> Tensor:
    """Half the sum of squares. Despite the name, no root is taken.

    Args:
        t: Any floating-point tensor. The result is a scalar.
    """
    return apply_op("L2Loss", [t], name=name)

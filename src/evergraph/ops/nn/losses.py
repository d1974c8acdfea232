"""`l2_loss` and `log_poisson_loss`."""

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
    name_scope,
)
from evergraph.ops.core import PURE, define_op, scalar_shape
from evergraph.ops.nn.cross_entropy import same_shaped


def log_poisson_loss(
    targets: TensorLike, log_input: TensorLike, compute_full_loss: bool = False, name: str | None = None
) -> Tensor:
    """Minus the log likelihood of counts. The full loss adds Stirling's estimate of `log(targets!)`."""
    with name_scope(name, "log_poisson_loss", [log_input, targets]):
        log_input, targets = same_shaped(log_input=log_input, targets=targets)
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

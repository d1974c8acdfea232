"""The arithmetic of each optimizer. Numbers are named as in the ops' signatures."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Sequence

import torch
from torch import Tensor

from evergraph.ops.core import Cell
from evergraph.ops.updates.family import require_alike, update_rule

# At such a step torch's bias corrections are 1, so TensorFlow's corrected rate can take their place.
_LATE_STEP = torch.tensor(1e9)


@update_rule("GradientDescent")
def _descent(var: Tensor, grad: Tensor, *, alpha: float) -> None:
    var.sub_(grad, alpha=alpha)


@update_rule("Momentum")
def _momentum(
    var: Tensor, accum: Tensor, grad: Tensor, *, lr: float, momentum: float, use_nesterov: bool
) -> None:
    torch.add(grad, accum, alpha=momentum, out=accum)
    var.sub_(grad.add(accum, alpha=momentum) if use_nesterov else accum, alpha=lr)


@update_rule("KerasMomentum")
def _velocity(
    var: Tensor, accum: Tensor, grad: Tensor, *, lr: float, momentum: float, use_nesterov: bool
) -> None:
    accum.mul_(momentum).sub_(grad, alpha=lr)
    var.add_(accum.mul(momentum).sub_(grad, alpha=lr) if use_nesterov else accum)


def _adam_rate(lr: float, beta1_power: float, beta2_power: float) -> float:
    return lr * math.sqrt(1 - beta2_power) / (1 - beta1_power) if beta1_power != 1 else math.nan


def _fused_adam(
    state: Sequence[list[Tensor]],
    grads: list[Tensor],
    rate: float,
    beta1: float,
    beta2: float,
    epsilon: float,
) -> None:
    """`state` has a list of the variables, one for each moment, and for AMSGrad one of the peaks."""
    variables, first, second, *peaks = state
    steps = [_LATE_STEP.to(grads[0].device)] * len(grads)
    # The fused kernel ignores strides.
    tensors = variables, [grad.contiguous() for grad in grads], first, second, peaks and peaks[0], steps
    torch._fused_adam_(
        *tensors,
        lr=rate,
        beta1=beta1,
        beta2=beta2,
        weight_decay=0.0,
        eps=epsilon,
        amsgrad=bool(peaks),
        maximize=False,
    )


def adam_for_all(
    variables: list[Cell], first: list[Cell], second: list[Cell], grads: list[Tensor], *numbers: float
) -> None:
    """Several ApplyAdam ops that share their numbers."""
    beta1_power, beta2_power, lr, *rest = numbers
    with contextlib.ExitStack() as locks:
        # One order for all threads, so that two steps never wait for each other.
        for cell in sorted(variables, key=id):
            locks.enter_context(cell.lock)
        state = [[cell.writable() for cell in cells] for cells in (variables, first, second)]
        for var, m, v, grad in zip(*state, grads):
            require_alike(var, m, v, grad)
        _fused_adam(state, grads, _adam_rate(lr, beta1_power, beta2_power), *rest)


@update_rule("Adam", "AdamWithAmsgrad")
def _adam(
    *tensors: Tensor,
    beta1_power: float,
    beta2_power: float,
    lr: float,
    beta1: float,
    beta2: float,
    epsilon: float,
    use_nesterov: bool = False,
) -> None:
    state, grad, rate = tensors[:-1], tensors[-1], _adam_rate(lr, beta1_power, beta2_power)
    _fused_adam([[tensor] for tensor in state], [grad], 0.0 if use_nesterov else rate, beta1, beta2, epsilon)
    if use_nesterov:
        var, m, v = state
        var.addcdiv_(torch.lerp(grad, m, beta1), v.sqrt().add_(epsilon), value=-rate)


@update_rule("AdaMax")
def _adamax(
    var: Tensor,
    m: Tensor,
    v: Tensor,
    grad: Tensor,
    *,
    beta1_power: float,
    lr: float,
    beta1: float,
    beta2: float,
    epsilon: float,
) -> None:
    m.lerp_(grad, 1 - beta1)
    torch.maximum(v.mul_(beta2), grad.abs(), out=v)
    var.addcdiv_(m, v + epsilon, value=-lr / (1 - beta1_power))


@update_rule("Adagrad", "AdagradV2")
def _adagrad(
    var: Tensor, accum: Tensor, grad: Tensor, *, lr: float, update_slots: bool, epsilon: float = 0.0
) -> None:
    if update_slots:
        accum.addcmul_(grad, grad)
    var.addcmul_(grad, accum.sqrt().add_(epsilon).reciprocal_() if epsilon else accum.rsqrt(), value=-lr)


@update_rule("Adadelta")
def _adadelta(
    var: Tensor, accum: Tensor, accum_update: Tensor, grad: Tensor, *, lr: float, rho: float, epsilon: float
) -> None:
    accum.mul_(rho).addcmul_(grad, grad, value=1 - rho)
    step = (accum_update + epsilon).sqrt_().mul_((accum + epsilon).rsqrt_()).mul_(grad)
    var.sub_(step, alpha=lr)
    accum_update.mul_(rho).addcmul_(step, step, value=1 - rho)


@update_rule("RMSProp", "CenteredRMSProp")
def _rmsprop(*tensors: Tensor, lr: float, rho: float, momentum: float, epsilon: float) -> None:
    var, *centre, mean_square, velocity, grad = tensors
    spread = mean_square.mul_(rho).addcmul_(grad, grad, value=1 - rho) + epsilon
    for mean in centre:
        mean.lerp_(grad, 1 - rho)
        spread.addcmul_(mean, mean, value=-1)
    var.sub_(velocity.mul_(momentum).addcmul_(grad, spread.rsqrt_(), value=lr))


def _shrunk(x: Tensor, amount: Tensor | float) -> Tensor:
    """`x` moved towards zero by `amount`, and stopping there."""
    return x.sign() * (x.abs() - amount).clamp_(min=0)


@update_rule("ProximalGradientDescent")
def _proximal_descent(var: Tensor, grad: Tensor, *, alpha: Tensor | float, l1: float, l2: float) -> None:
    var.copy_(_shrunk(var - alpha * grad, alpha * l1) / (1 + alpha * l2))


@update_rule("ProximalAdagrad")
def _proximal_adagrad(var: Tensor, accum: Tensor, grad: Tensor, *, lr: float, l1: float, l2: float) -> None:
    _proximal_descent(var, grad, alpha=lr * accum.addcmul_(grad, grad).rsqrt(), l1=l1, l2=l2)


@update_rule("AdagradDA")
def _dual_averaging(
    var: Tensor,
    total: Tensor,
    squares: Tensor,
    grad: Tensor,
    *,
    lr: float,
    l1: float,
    l2: float,
    global_step: float,
) -> None:
    total.add_(grad)
    squares.addcmul_(grad, grad)
    var.copy_(-lr * _shrunk(total, l1 * global_step) / (l2 * global_step * lr + squares.sqrt()))


@update_rule("Ftrl", "FtrlV2")
def _ftrl(
    var: Tensor,
    accum: Tensor,
    linear: Tensor,
    grad: Tensor,
    *,
    lr: float,
    l1: float,
    l2: float,
    lr_power: float,
    l2_shrinkage: float = 0.0,
) -> None:
    before = accum.pow(-lr_power)
    after = accum.addcmul_(grad, grad).pow(-lr_power)
    linear.add_(grad + (2 * l2_shrinkage - (after - before) / lr) * var)
    var.copy_(torch.where(linear.abs() > l1, -_shrunk(linear, l1) / (after / lr + 2 * l2), 0))


def _agreement(m: Tensor, grad: Tensor, beta: float) -> Tensor:
    return m.lerp_(grad, 1 - beta).sign() * grad.sign()


@update_rule("AddSign")
def _add_sign(
    var: Tensor, m: Tensor, grad: Tensor, *, lr: float, alpha: float, sign_decay: float, beta: float
) -> None:
    var.addcmul_(alpha + sign_decay * _agreement(m, grad, beta), grad, value=-lr)


@update_rule("PowerSign")
def _power_sign(
    var: Tensor, m: Tensor, grad: Tensor, *, lr: float, logbase: float, sign_decay: float, beta: float
) -> None:
    var.addcmul_(torch.exp(logbase * sign_decay * _agreement(m, grad, beta)), grad, value=-lr)

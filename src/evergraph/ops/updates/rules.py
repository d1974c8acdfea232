"""The arithmetic of each optimizer. Numbers are named as in the ops' signatures."""

from __future__ import annotations

import math

import torch
from torch import Tensor

from evergraph.ops.updates.family import update_rule

Tensors = list[Tensor]

# At such a step torch's bias corrections are 1, so TensorFlow's corrected rate can take their place.
_LATE_STEP = torch.tensor(1e9)


def _has_fused_kernels(like: Tensor) -> bool:
    return like.is_cpu and like.dtype in (torch.float32, torch.float64)


def _repeated(number: float, like: Tensors) -> Tensors:
    """The `_foreach` kernels would wrap and convert a Python number anew for each tensor."""
    return [like[0].new_full((), number)] * len(like)


@update_rule("GradientDescent", joint=True)
def _descent(variables: Tensors, grads: Tensors, *, alpha: float) -> None:
    torch._foreach_sub_(variables, grads, alpha=alpha)


@update_rule("Momentum", joint=True)
def _momentum(
    variables: Tensors, accums: Tensors, grads: Tensors, *, lr: float, momentum: float, use_nesterov: bool
) -> None:
    if momentum > 0 and _has_fused_kernels(grads[0]):
        torch._fused_sgd_(
            variables,
            grads,
            accums,
            weight_decay=0.0,
            momentum=momentum,
            lr=lr,
            dampening=0.0,
            nesterov=use_nesterov,
            maximize=False,
            is_first_step=False,
        )
        return
    for var, accum, grad in zip(variables, accums, grads):
        torch.add(grad, accum, alpha=momentum, out=accum)
        var.sub_(grad.add(accum, alpha=momentum) if use_nesterov else accum, alpha=lr)


@update_rule("KerasMomentum")
def _velocity(
    var: Tensor, accum: Tensor, grad: Tensor, *, lr: float, momentum: float, use_nesterov: bool
) -> None:
    accum.mul_(momentum).sub_(grad, alpha=lr)
    var.add_(accum.mul(momentum).sub_(grad, alpha=lr) if use_nesterov else accum)


@update_rule("Adam", "AdamWithAmsgrad", joint=True)
def _adam(
    *tensors: Tensors,
    beta1_power: float,
    beta2_power: float,
    lr: float,
    beta1: float,
    beta2: float,
    epsilon: float,
    use_nesterov: bool = False,
) -> None:
    variables, first, second, *peaks, grads = tensors
    is_defined = beta1_power != 1 and beta2_power <= 1
    rate = lr * math.sqrt(1 - beta2_power) / (1 - beta1_power) if is_defined else math.nan
    if max(abs(beta1), abs(beta2)) >= 1:
        # The fused kernel's own correction, which a late step makes 1, is then zero or infinite.
        for var, m, v, *peak, grad in zip(*tensors):
            m.lerp_(grad, 1 - beta1)
            v.lerp_(grad.square(), 1 - beta2)
            root = (torch.maximum(peak[0], v, out=peak[0]) if peak else v).sqrt().add_(epsilon)
            var.sub_((torch.lerp(grad, m, beta1) if use_nesterov else m) * rate / root)
        return
    torch._fused_adam_(
        variables,
        grads,
        first,
        second,
        peaks[0] if peaks else [],
        [_LATE_STEP.to(grads[0].device)] * len(grads),
        lr=0.0 if use_nesterov else rate,
        beta1=beta1,
        beta2=beta2,
        weight_decay=0.0,
        eps=epsilon,
        amsgrad=bool(peaks),
        maximize=False,
    )
    for var, m, v, grad in zip(*tensors) if use_nesterov else ():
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


@update_rule("Adagrad", "AdagradV2", joint=True)
def _adagrad(
    variables: Tensors,
    accums: Tensors,
    grads: Tensors,
    *,
    lr: float,
    update_slots: bool,
    epsilon: float = 0.0,
) -> None:
    if update_slots and _has_fused_kernels(grads[0]):
        steps = [_LATE_STEP] * len(grads)
        torch._fused_adagrad_(
            variables,
            grads,
            accums,
            steps,
            lr=lr,
            lr_decay=0.0,
            weight_decay=0.0,
            eps=epsilon,
            maximize=False,
        )
        return
    for var, accum, grad in zip(variables, accums, grads):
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


@update_rule("RMSProp", "CenteredRMSProp", joint=True)
def _rmsprop(*tensors: Tensors, lr: float, rho: float, momentum: float, epsilon: float) -> None:
    variables, *centre, mean_squares, velocities, grads = tensors
    torch._foreach_mul_(mean_squares, _repeated(rho, grads))
    torch._foreach_addcmul_(mean_squares, grads, grads, 1 - rho)
    spreads = torch._foreach_add(mean_squares, _repeated(epsilon, grads))
    for means in centre:
        torch._foreach_lerp_(means, grads, 1 - rho)
        torch._foreach_addcmul_(spreads, means, means, -1)
    torch._foreach_rsqrt_(spreads)
    torch._foreach_mul_(velocities, _repeated(momentum, grads))
    torch._foreach_addcmul_(velocities, grads, spreads, lr)
    torch._foreach_sub_(variables, velocities)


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

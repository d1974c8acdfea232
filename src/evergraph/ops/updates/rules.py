"""The arithmetic of each optimizer. Numbers are named as in the ops' signatures."""

from __future__ import annotations

import math

import torch
from torch import Tensor

from evergraph.ops.updates.family import update_rule

Tensors = list[Tensor]

# At such a step torch's bias corrections are 1, so TensorFlow's corrected rate can take their place.
_LATE = 1e9
_LATE_STEP = torch.tensor(_LATE)


def _has_fused_kernels(like: Tensor) -> bool:
    return like.dtype in (torch.float32, torch.float64)


def _late_steps(like: Tensors) -> Tensors:
    first = like[0]
    return [_LATE_STEP if first.is_cpu else first.new_full((), _LATE, dtype=torch.float32)] * len(like)


def _repeated(number: float, like: Tensors) -> Tensors | float:
    """A CPU's `_foreach` kernels convert a number anew for each tensor. A GPU's join only for a number."""
    return [like[0].new_full((), number)] * len(like) if like[0].is_cpu else number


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
    torch._foreach_mul_(accums, _repeated(momentum, grads))
    torch._foreach_add_(accums, grads)
    steps = torch._foreach_add(grads, accums, alpha=momentum) if use_nesterov else accums
    torch._foreach_sub_(variables, steps, alpha=lr)


@update_rule("KerasMomentum", joint=True)
def _velocity(
    variables: Tensors, accums: Tensors, grads: Tensors, *, lr: float, momentum: float, use_nesterov: bool
) -> None:
    steps, factor = accums, _repeated(momentum, grads)
    torch._foreach_mul_(accums, factor)
    torch._foreach_sub_(accums, grads, alpha=lr)
    if use_nesterov:
        torch._foreach_sub_(steps := [*torch._foreach_mul(accums, factor)], grads, alpha=lr)
    torch._foreach_add_(variables, steps)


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
        _late_steps(grads),
        lr=0.0 if use_nesterov else rate,
        beta1=beta1,
        beta2=beta2,
        weight_decay=0.0,
        eps=epsilon,
        amsgrad=bool(peaks),
        maximize=False,
    )
    if use_nesterov:
        torch._foreach_add_(roots := torch._foreach_sqrt(second), _repeated(epsilon, grads))
        torch._foreach_addcdiv_(variables, torch._foreach_lerp(grads, first, beta1), roots, -rate)


@update_rule("AdaMax", joint=True)
def _adamax(
    variables: Tensors,
    means: Tensors,
    peaks: Tensors,
    grads: Tensors,
    *,
    beta1_power: float,
    lr: float,
    beta1: float,
    beta2: float,
    epsilon: float,
) -> None:
    torch._foreach_lerp_(means, grads, 1 - beta1)
    torch._foreach_mul_(peaks, _repeated(beta2, grads))
    torch._foreach_maximum_(peaks, torch._foreach_abs(grads))
    divisors = torch._foreach_add(peaks, _repeated(epsilon, grads))
    torch._foreach_addcdiv_(variables, means, divisors, -lr / (1 - beta1_power))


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
    if update_slots and grads[0].is_cpu and _has_fused_kernels(grads[0]):
        torch._fused_adagrad_(
            variables,
            grads,
            accums,
            _late_steps(grads),
            lr=lr,
            lr_decay=0.0,
            weight_decay=0.0,
            eps=epsilon,
            maximize=False,
        )
        return
    if update_slots:
        torch._foreach_addcmul_(accums, grads, grads)
    torch._foreach_add_(roots := torch._foreach_sqrt(accums), _repeated(epsilon, grads))
    torch._foreach_addcdiv_(variables, grads, roots, -lr)


@update_rule("Adadelta", joint=True)
def _adadelta(
    variables: Tensors,
    accums: Tensors,
    step_accums: Tensors,
    grads: Tensors,
    *,
    lr: float,
    rho: float,
    epsilon: float,
) -> None:
    decay, floor = _repeated(rho, grads), _repeated(epsilon, grads)
    torch._foreach_mul_(accums, decay)
    torch._foreach_addcmul_(accums, grads, grads, 1 - rho)
    torch._foreach_sqrt_(steps := torch._foreach_add(step_accums, floor))
    torch._foreach_rsqrt_(inverses := torch._foreach_add(accums, floor))
    torch._foreach_mul_(steps, inverses)
    torch._foreach_mul_(steps, grads)
    torch._foreach_sub_(variables, steps, alpha=lr)
    torch._foreach_mul_(step_accums, decay)
    torch._foreach_addcmul_(step_accums, steps, steps, 1 - rho)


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

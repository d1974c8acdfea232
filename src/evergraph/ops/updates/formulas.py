"""The optimizers' updates of one element, for the compiler. Operands are named as in the signatures."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from evergraph.ops.core import Element

State = tuple[Element, ...]


class UpdateFormula(NamedTuple):
    """`formula` gives the variable and its slots anew. `prepare` makes its `rate` from some numbers, once."""

    formula: Callable[..., State]
    prepare: Callable[..., Element] | None = None
    # An operand that the formula does not take, and the one value of it for which the formula holds.
    assumes: tuple[str, float] | None = None


def _descent(var: Element, alpha: Element, grad: Element) -> State:
    return (var - alpha * grad,)


def _momentum(
    var: Element, accum: Element, lr: Element, grad: Element, momentum: Element, use_nesterov: bool
) -> State:
    accum = accum * momentum + grad
    return var - lr * (grad + accum * momentum if use_nesterov else accum), accum


def _velocity(
    var: Element, accum: Element, lr: Element, grad: Element, momentum: Element, use_nesterov: bool
) -> State:
    accum = accum * momentum - grad * lr
    return var + (accum * momentum - grad * lr if use_nesterov else accum), accum


def _adam_rate(lr: Element, beta1_power: Element, beta2_power: Element) -> Element:
    return lr * (1 - beta2_power).sqrt() / (1 - beta1_power)


def _adam(
    var: Element,
    m: Element,
    v: Element,
    rate: Element,
    beta1: Element,
    beta2: Element,
    epsilon: Element,
    grad: Element,
    use_nesterov: bool,
) -> State:
    m, v = m + (grad - m) * (1 - beta1), v + (grad * grad - v) * (1 - beta2)
    step = grad + (m - grad) * beta1 if use_nesterov else m
    return var - step * rate / (v.sqrt() + epsilon), m, v


def _adagrad(
    var: Element,
    accum: Element,
    lr: Element,
    grad: Element,
    update_slots: bool,
    epsilon: Element | float = 0.0,
) -> State:
    accum = accum + grad * grad if update_slots else accum
    return var - lr * grad / (accum.sqrt() + epsilon), accum


def _adadelta(
    var: Element,
    accum: Element,
    accum_update: Element,
    lr: Element,
    rho: Element,
    epsilon: Element,
    grad: Element,
) -> State:
    accum = accum * rho + grad * grad * (1 - rho)
    step = (accum_update + epsilon).sqrt() / (accum + epsilon).sqrt() * grad
    return var - lr * step, accum, accum_update * rho + step * step * (1 - rho)


def _rmsprop(
    var: Element,
    ms: Element,
    mom: Element,
    lr: Element,
    rho: Element,
    momentum: Element,
    epsilon: Element,
    grad: Element,
    mg: Element | None = None,
) -> State:
    ms = ms * rho + grad * grad * (1 - rho)
    means = [] if mg is None else [mg + (grad - mg) * (1 - rho)]
    spread = ms + epsilon - means[0] * means[0] if means else ms + epsilon
    mom = mom * momentum + lr * grad / spread.sqrt()
    return var - mom, *means, ms, mom


def _ftrl(
    var: Element,
    accum: Element,
    linear: Element,
    grad: Element,
    lr: Element,
    l1: Element,
    l2: Element,
    l2_shrinkage: Element | float = 0.0,
) -> State:
    total = accum + grad * grad
    linear = linear + (grad + (2 * l2_shrinkage - (total.sqrt() - accum.sqrt()) / lr) * var)
    shrunk = (linear > 0).where(l1 - linear, -l1 - linear)
    return (abs(linear) > l1).where(shrunk / (total.sqrt() / lr + 2 * l2), 0), total, linear


FORMULAS = {
    "GradientDescent": UpdateFormula(_descent),
    "Momentum": UpdateFormula(_momentum),
    "KerasMomentum": UpdateFormula(_velocity),
    "Adam": UpdateFormula(_adam, _adam_rate),
    "Adagrad": UpdateFormula(_adagrad),
    "AdagradV2": UpdateFormula(_adagrad),
    "Adadelta": UpdateFormula(_adadelta),
    "Ftrl": UpdateFormula(_ftrl, assumes=("lr_power", -0.5)),
    "FtrlV2": UpdateFormula(_ftrl, assumes=("lr_power", -0.5)),
    "RMSProp": UpdateFormula(_rmsprop),
    "CenteredRMSProp": UpdateFormula(_rmsprop),
}

"""Layers that programs spell out op by op, each with the kernels for its value and its gradients.

A forward kernel returns the value, and after it what the backward kernel needs besides the operands.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from evergraph.runtime.program import Slot
from evergraph.runtime.rewrites.patterns import Either, Match, Op, Pattern, number, scalar

_aten = torch.ops.aten


class Formula(NamedTuple):
    name: str
    # An op type without which there is no need to look.
    clue: str
    pattern: Pattern
    operands: Sequence[Pattern]
    forward: Callable[..., Any]
    backward: Callable[..., Any]
    kept: int = 0
    # The kernels' keywords, or None if the match is not this formula after all.
    settings: Callable[[Match], dict[str, Any] | None] = lambda match: {}


_x = Pattern()


def _products(a: Pattern | float, b: Pattern, c: Pattern) -> Pattern:
    return Either(a * b * c, a * (b * c), b * (a * c))


# Layer normalization


_epsilon, _scale, _offset = scalar(), Pattern(), Pattern()


def _is_over_last_axis(slot: Slot) -> bool:
    value, axes = slot.node.inputs
    return bool(value.dims) and number(axes) in (-1, len(value.dims or ()) - 1)


def _mean_of(value: Pattern) -> Pattern:
    return Op("Mean", value, Pattern(), keep_dims=True, where=_is_over_last_axis)


_mean = _mean_of(_x)
# Stopping this gradient changes nothing, since the variance is flat at the mean.
_squares = Op("SquaredDifference", _x, _mean | Op("StopGradient", _mean))
_spread = _mean_of(Either(_squares, Op("Square", _x - _mean), Op("Pow", _x - _mean, 2))) + _epsilon
_root, _inverse = Op("Sqrt", _spread) | Op("Pow", _spread, 0.5), Op("Rsqrt", _spread)
_centred = _x - _mean
_NORMALIZED = _centred * _inverse | _centred / _root
_gain = _inverse * _scale
_AFFINE = Either(
    Either(_NORMALIZED * _scale, _scale * _centred / _root, _centred * _gain) + _offset,
    _x * _gain + (_offset - _mean * _gain),
)


def _layer_norm_settings(match: Match) -> dict[str, Any] | None:
    features = (match[_x].dims or ())[-1:]
    fits = all(match[vector].dims == features for vector in (_scale, _offset) if vector in match)
    return {"epsilon": number(match[_epsilon])} if fits and features[0] else None


def _layer_norm(x: Tensor, *affine: Tensor, epsilon: float) -> tuple[Tensor, ...]:
    return torch.native_layer_norm(x, x.shape[-1:], *(affine or (None, None)), epsilon)


def _layer_norm_gradients(
    grad: Tensor, mean: Tensor, inverse: Tensor, x: Tensor, *affine: Tensor, epsilon: float
) -> Any:
    wanted = [True, bool(affine), bool(affine)]
    backward = _aten.native_layer_norm_backward.default
    grads = backward(grad, x, x.shape[-1:], mean, inverse, *(affine or (None, None)), wanted)
    return grads if affine else grads[0]


# GELU and its relatives

_LINEAR, _CUBIC = math.sqrt(2 / math.pi), 0.044715
_cube = Either(Op("Pow", _x, 3), _x * _x * _x, Op("Square", _x) * _x)
_TANH_GELU = _products(0.5, _x, 1 + Op("Tanh", _LINEAR * (_x + _CUBIC * _cube)))
_ERF_GELU = _products(0.5, _x, 1 + Op("Erf", _x / math.sqrt(2) | _x * math.sqrt(0.5)))


def _odd_cubic(x: Tensor, cubic: float) -> Tensor:
    return torch.addcmul(x.new_full((), 2 * _LINEAR), x, x, value=2 * _LINEAR * cubic).mul_(x)


def _tanh_gelu(x: Tensor) -> tuple[Tensor, Tensor]:
    """(1 + tanh z) / 2 is the sigmoid of 2 z. PyTorch's own kernel for this form is slower."""
    gate = _odd_cubic(x, _CUBIC).sigmoid_()
    return x * gate, gate


def _tanh_gelu_gradient(grad: Tensor, gate: Tensor, x: Tensor) -> Tensor:
    # Far out the gate is flat, and an infinite slope would make that NaN.
    slope = _odd_cubic(x.clamp(-1e6, 1e6), 3 * _CUBIC)
    return _aten.sigmoid_backward.grad_input(slope, gate, grad_input=slope).add_(gate).mul_(grad)


# Leaky ReLU

_leak = scalar()
_LEAKY = Op("Maximum", _x, _leak * _x)


def _leaky_settings(match: Match) -> dict[str, Any] | None:
    leak = number(match[_leak]) or 0
    return (
        {"leak": leak, "steep_at_zero": match[_LEAKY].node.inputs[0] is match[_x]} if 0 < leak < 1 else None
    )


def _leaky(x: Tensor, *, leak: float, steep_at_zero: bool) -> Tensor:
    return torch.nn.functional.leaky_relu(x, leak)


def _leaky_gradient(grad: Tensor, x: Tensor, *, leak: float, steep_at_zero: bool) -> Tensor:
    """On a tie, a maximum's gradient goes to its first operand."""
    steep = x * leak
    if steep_at_zero:
        torch.ge(x, steep, out=steep)
    else:
        torch.ge(steep, x, out=steep).neg_().add_(1)
    return _aten.leaky_relu_backward.grad_input(grad, steep, leak, False, grad_input=steep)


# A formula comes before those that are part of it.
FORMULAS = [
    Formula(
        "LayerNorm",
        "Mean",
        _AFFINE,
        [_x, _scale, _offset],
        _layer_norm,
        _layer_norm_gradients,
        2,
        _layer_norm_settings,
    ),
    Formula(
        "LayerNorm", "Mean", _NORMALIZED, [_x], _layer_norm, _layer_norm_gradients, 2, _layer_norm_settings
    ),
    Formula("TanhGelu", "Tanh", _TANH_GELU, [_x], _tanh_gelu, _tanh_gelu_gradient, 1),
    Formula("Gelu", "Erf", _ERF_GELU, [_x], torch.nn.functional.gelu, _aten.gelu_backward.default),
    Formula(
        "Swish",
        "Sigmoid",
        _x * Op("Sigmoid", _x),
        [_x],
        torch.nn.functional.silu,
        _aten.silu_backward.default,
    ),
    Formula("LeakyRelu", "Maximum", _LEAKY, [_x], _leaky, _leaky_gradient, settings=_leaky_settings),
]

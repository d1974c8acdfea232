"""Rectifiers and their smooth relatives."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F

from evergraph import ops
from evergraph.graph import Operation, Tensor, TensorLike, apply_op, convert_to_tensor, dtypes, name_scope
from evergraph.ops.core import PURE, Element, Memory, define_op, merged_shape, same_shape
from evergraph.ops.math.nonfinite import is_surely_finite, without_nan

_SELU_SCALE = 1.0507009873554805
_SELU_FLOOR = 1.7580993408473768

_aten = torch.ops.aten
_leaky_relu_backward = _aten.leaky_relu_backward.default


def _define(
    op_type: str,
    kernel: Callable[..., torch.Tensor],
    grad_kernel: Callable[..., torch.Tensor],
    *,
    formulas: tuple[Callable[..., Element], Callable[..., Element]],
    from_output: bool,
    curvature: Callable[[Tensor, Tensor, Tensor], Tensor] | None = None,
) -> None:
    """Define an activation and its op `<op_type>Grad(grad, at)`, which multiplies by the slope.

    `at` is the activation's output or its input, and `curvature(grad, first, at)` is that op's gradient
    for it, where `first` was its other input.
    """

    def times_slope(op: Operation, grad: Tensor, at: Tensor) -> Tensor:
        attrs = {"alpha": op.attrs["alpha"]} if "alpha" in op.attrs else {}
        return apply_op(f"{op_type}Grad", [grad, at], **attrs)

    def gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
        if op_type == "Softplus":
            return [grad * ops.sigmoid(op.inputs[0])]
        return [times_slope(op, grad, op.outputs[0] if from_output else op.inputs[0])]

    def second_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
        first, at = op.inputs
        for_first = times_slope(op, grad, at)
        return [for_first, curvature(grad, first, at) if curvature else ops.zeros(ops.shape(at), at.dtype)]

    define_op(
        op_type, shape=same_shape, gradient=gradient, effects=PURE, memory=Memory.NEW, formula=formulas[0]
    )(kernel)
    define_op(
        f"{op_type}Grad",
        shape=merged_shape,
        gradient=second_gradient,
        effects=PURE,
        memory=Memory.NEW,
        formula=formulas[1],
    )(grad_kernel)


def _relu_grad(grad: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    # A product with the slope, not a choice: a gradient that is not finite becomes NaN at a dead unit.
    return _leaky_relu_backward(grad, y, 0, False) if y.is_floating_point() else grad * (y > 0)


def _relu6(x: torch.Tensor) -> torch.Tensor:
    return x.clamp(0, 6)


def _relu6_grad(grad: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    if y.is_floating_point() and is_surely_finite(grad) and is_surely_finite(y):
        return _aten.hardtanh_backward.default(grad, y, 0, 6)
    return grad * ((y > 0) & (y < 6))


def _leaky_relu(x: torch.Tensor, *, alpha: float) -> torch.Tensor:
    return F.leaky_relu(x, alpha)


def _leaky_relu_grad(grad: torch.Tensor, x: torch.Tensor, *, alpha: float) -> torch.Tensor:
    return _leaky_relu_backward(grad, x, alpha, False)


def _elu(x: torch.Tensor) -> torch.Tensor:
    return F.elu(x)


def _elu_grad(grad: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    return _aten.elu_backward.default(grad, 1, 1, 1, True, without_nan(y, math.inf))


def _selu_grad(grad: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    # Torch's own kernel takes the left slope at zero, and TensorFlow the right one.
    return torch.where(y < 0, y + _SELU_FLOOR, _SELU_SCALE).mul_(grad)


def _exponential_curvature(grad: Tensor, first: Tensor, y: Tensor) -> Tensor:
    return ops.where(y < 0, grad * first, ops.zeros_like(y))


def _softplus(x: torch.Tensor) -> torch.Tensor:
    # Torch's default threshold for returning x itself is too low for float64.
    return F.softplus(x, threshold=40)


def _softplus_grad(grad: torch.Tensor, x: torch.Tensor) -> torch.Tensor:
    return x.sigmoid().mul_(grad)


def _softplus_curvature(grad: Tensor, first: Tensor, x: Tensor) -> Tensor:
    return grad * first / (ops.exp(-x) + 2 + ops.exp(x))


def _softsign(x: torch.Tensor) -> torch.Tensor:
    return x / x.abs().add_(1)


def _softsign_grad(grad: torch.Tensor, x: torch.Tensor) -> torch.Tensor:
    return grad / x.abs().add_(1).square_()


def _softsign_curvature(grad: Tensor, first: Tensor, x: Tensor) -> Tensor:
    return -2 * grad * first * ops.sign(x) / (1 + ops.abs(x)) ** 3


_define(
    "Relu",
    torch.relu,
    _relu_grad,
    formulas=(lambda x: x.larger(0), lambda grad, y: (y > 0).where(grad, grad * 0)),
    from_output=True,
)
_define(
    "Relu6",
    _relu6,
    _relu6_grad,
    formulas=(lambda x: x.larger(0).smaller(6), lambda grad, y: ((y > 0) & (y < 6)).where(grad, grad * 0)),
    from_output=True,
)
_define(
    "LeakyRelu",
    _leaky_relu,
    _leaky_relu_grad,
    formulas=(
        lambda x, alpha: (x > 0).where(x, x * alpha),
        lambda grad, x, alpha: (x > 0).where(grad, grad * alpha),
    ),
    from_output=False,
)
_define(
    "Elu",
    _elu,
    _elu_grad,
    formulas=(lambda x: (x > 0).where(x, x.expm1()), lambda grad, y: (y <= 0).where(grad * (y + 1), grad)),
    from_output=True,
    curvature=_exponential_curvature,
)
_define(
    "Selu",
    torch.selu,
    _selu_grad,
    formulas=(
        lambda x: (x > 0).where(x * _SELU_SCALE, x.expm1() * _SELU_FLOOR),
        lambda grad, y: (y < 0).where(y + _SELU_FLOOR, _SELU_SCALE) * grad,
    ),
    from_output=True,
    curvature=_exponential_curvature,
)
_define(
    "Softplus",
    _softplus,
    _softplus_grad,
    formulas=(lambda x: x.larger(0) + (-abs(x)).exp().log1p(), lambda grad, x: grad / (1 + (-x).exp())),
    from_output=False,
    curvature=_softplus_curvature,
)
_define(
    "Softsign",
    _softsign,
    _softsign_grad,
    formulas=(lambda x: x / (abs(x) + 1), lambda grad, x: grad / ((abs(x) + 1) * (abs(x) + 1))),
    from_output=False,
    curvature=_softsign_curvature,
)


def relu(features: TensorLike, name: str | None = None) -> Tensor:
    """`max(features, 0)`. The slope at zero is zero.

    Args:
        features: Any real tensor.
    """
    return apply_op("Relu", [features], name=name)


def relu6(features: TensorLike, name: str | None = None) -> Tensor:
    """Clip to the range from 0 to 6."""
    return apply_op("Relu6", [features], name=name)


def leaky_relu(features: TensorLike, alpha: Any = 0.2, name: str | None = None) -> Tensor:
    """Scale negative values by the number `alpha`. Integers are cast to float32."""
    with name_scope(name, "LeakyRelu", [features]) as scope:
        features = convert_to_tensor(features, name="features")
        if features.dtype.is_integer:
            features = ops.cast(features, dtypes.float32)
        if features.dtype.base_dtype is dtypes.float16:  # 1.15's kernel rounds the slope as well.
            alpha = float(np.float16(alpha))
        return apply_op("LeakyRelu", [features], name=scope, alpha=alpha)


def elu(features: TensorLike, name: str | None = None) -> Tensor:
    """`exp(features) - 1` below zero, and `features` above."""
    return apply_op("Elu", [features], name=name)


def selu(features: TensorLike, name: str | None = None) -> Tensor:
    """`elu`, scaled so that zero mean and unit variance carry over from layer to layer."""
    return apply_op("Selu", [features], name=name)


def softplus(features: TensorLike, name: str | None = None) -> Tensor:
    """`log(1 + exp(features))`, without overflow."""
    return apply_op("Softplus", [features], name=name)


def softsign(features: TensorLike, name: str | None = None) -> Tensor:
    """`features / (1 + abs(features))`."""
    return apply_op("Softsign", [features], name=name)


def crelu(features: TensorLike, name: str | None = None, axis: int = -1) -> Tensor:
    """The positive parts and then the negative parts, which doubles the size of `axis`."""
    with name_scope(name, "CRelu", [features]) as scope:
        features = convert_to_tensor(features, name="features")
        return relu(ops.concat([features, -features], axis, name=scope))


def swish(features: TensorLike) -> Tensor:
    """`features * sigmoid(features)`."""
    features = convert_to_tensor(features)
    product = features * ops.sigmoid(features)
    # As with TensorFlow's custom gradient, the sigmoid is computed again and need not be kept.
    ops.identity(product)
    result = ops.identity_n([product, features])[0]
    if not result.is_eager:
        result.op.own_gradient = _swish_gradient
    return result


def _swish_gradient(op: Operation, grad: Tensor, _: Tensor) -> list[Tensor | None]:
    x = op.inputs[1]
    share = ops.sigmoid(x)
    return [None, grad * (share * (1 + x * (1 - share)))]

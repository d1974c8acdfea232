"""Powers, exponentials, logarithms, and the circular and hyperbolic functions."""

from __future__ import annotations

from collections.abc import Callable

import torch

from evergraph import ops
from evergraph.graph import Operation, Tensor, TensorLike, apply_op, convert_to_tensor, name_scope
from evergraph.ops.core import PURE, Element, Memory, define_op, merged_shape, require
from evergraph.ops.math.broadcasting import Broadcast
from evergraph.ops.math.elementwise import (
    Kernel,
    UnaryBuilder,
    UnaryRule,
    define_binary,
    define_unary,
    unary,
    undone,
)

_tanh_backward = torch.ops.aten.tanh_backward.default
_sigmoid_backward = torch.ops.aten.sigmoid_backward.default


def _fused_rule(op_type: str, kernel: Kernel, formula: Kernel, for_y: UnaryRule) -> UnaryRule:
    """Define the op `dy * f(y)`, a function's gradient in terms of its result.

    Its own gradient for `y` is `for_y(grad, y, dy)`. The kernels of the first two below leave it to the
    caller to conjugate `y`, and the others do that themselves.
    """

    def gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
        y, dy = op.inputs
        y = ops.conj(y)
        if op_type in ("TanhGrad", "SigmoidGrad"):
            return [for_y(grad, y, ops.conj(dy)), apply_op(op_type, [y, grad])]
        return [for_y(ops.conj(grad), y, dy), apply_op(op_type.replace("Inv", "Reciprocal"), [y, grad])]

    define_op(
        op_type, shape=merged_shape, gradient=gradient, effects=PURE, memory=Memory.NEW, formula=formula
    )(kernel)
    return lambda grad, _, y: apply_op(op_type.replace("Inv", "Reciprocal"), [y, grad])


def _times_minus_two_y(grad: Tensor, y: Tensor, dy: Tensor) -> Tensor:
    return grad * -2 * dy * y


def _sigmoid_curvature(grad: Tensor, y: Tensor, dy: Tensor) -> Tensor:
    both = grad * dy
    return both - 2 * both * y


def _sqrt_grad_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    ratio = grad / op.inputs[0]
    return [-ops.conj(ratio) * op.outputs[0], 0.5 * ratio]


def _tanh_grad_kernel(y: torch.Tensor, dy: torch.Tensor) -> torch.Tensor:
    return _tanh_backward(dy, y.conj())


def _sigmoid_grad_kernel(y: torch.Tensor, dy: torch.Tensor) -> torch.Tensor:
    return _sigmoid_backward(dy, y.conj())


def _where_needed(result: torch.Tensor, dy: torch.Tensor) -> torch.Tensor:
    # An element that nothing depends on gets zero even at a pole. Masked distances rely on this.
    return result.masked_fill_(dy == 0, 0)


def _sqrt_grad_kernel(y: torch.Tensor, dy: torch.Tensor) -> torch.Tensor:
    return _where_needed((dy / y.conj()).mul_(0.5), dy)


def _sqrt_grad_formula(y: Element, dy: Element) -> Element:
    return dy.equals(0).where(0, dy / y * 0.5)


def _rsqrt_grad_kernel(y: torch.Tensor, dy: torch.Tensor) -> torch.Tensor:
    y = y.conj()
    return _where_needed((dy * y).mul_(y * y).mul_(-0.5), dy)


def _rsqrt_grad_formula(y: Element, dy: Element) -> Element:
    return dy.equals(0).where(0, dy * y * (y * y) * -0.5)


def _reciprocal_grad_kernel(y: torch.Tensor, dy: torch.Tensor) -> torch.Tensor:
    y = y.conj()
    return _where_needed((dy * y).mul_(y).neg_(), dy)


def _reciprocal_grad_formula(y: Element, dy: Element) -> Element:
    return dy.equals(0).where(0, -(dy * y * y))


def _reciprocal_kernel(x: torch.Tensor) -> torch.Tensor:
    require(
        x.is_floating_point() or x.is_complex(),
        "No OpKernel takes the reciprocal of integers. Cast them first.",
    )
    return x.reciprocal()


define_unary(
    "Tanh",
    torch.tanh,
    _fused_rule("TanhGrad", _tanh_grad_kernel, lambda y, dy: dy * (1 - y * y), _times_minus_two_y),
    conjugate="result",
    formula=lambda x: x.tanh(),
)
define_unary(
    "Sigmoid",
    torch.sigmoid,
    _fused_rule("SigmoidGrad", _sigmoid_grad_kernel, lambda y, dy: dy * (1 - y) * y, _sigmoid_curvature),
    conjugate="result",
    formula=lambda x: 1 / (1 + (-x).exp()),
)
define_unary(
    "Sqrt",
    torch.sqrt,
    lambda grad, _, y: apply_op("SqrtGrad", [y, grad]),
    conjugate="neither",
    formula=lambda x: x.sqrt(),
)
define_op(
    "SqrtGrad",
    shape=merged_shape,
    gradient=_sqrt_grad_gradient,
    effects=PURE,
    memory=Memory.NEW,
    formula=_sqrt_grad_formula,
)(_sqrt_grad_kernel)
define_unary(
    "Rsqrt",
    torch.rsqrt,
    _fused_rule(
        "RsqrtGrad", _rsqrt_grad_kernel, _rsqrt_grad_formula, lambda grad, y, dy: -1.5 * grad * dy * square(y)
    ),
    conjugate="neither",
    formula=lambda x: 1 / x.sqrt(),
)
for _op_type in ("Reciprocal", "Inv"):
    _rule = _fused_rule(
        f"{_op_type}Grad", _reciprocal_grad_kernel, _reciprocal_grad_formula, _times_minus_two_y
    )
    define_unary(_op_type, _reciprocal_kernel, _rule, conjugate="neither", formula=lambda x: 1 / x)


Elementwise = Callable[[torch.Tensor], torch.Tensor]


def _hyperbolic_kernel(function: Elementwise, is_odd: bool) -> Elementwise:
    """torch's vector code overflows where `exp` does, though the result is only half as large."""

    def kernel(x: torch.Tensor) -> torch.Tensor:
        y = function(x)
        if x.is_complex():
            return y
        root = (x.abs() / 2).exp()
        large = root * (root / 2)
        return torch.where(y.isinf(), large.copysign(x) if is_odd else large, y)

    return kernel


def _square_rule(grad: Tensor, x: Tensor, _: Tensor) -> Tensor:
    return ops.multiply(grad, ops.multiply(x, ops.constant(2, x.dtype)))


def _one_minus_square(x: Tensor) -> Tensor:
    squared = square(x)
    return ops.subtract(ops.constant(1, x.dtype), squared)


def _acos_rule(grad: Tensor, x: Tensor, _: Tensor) -> Tensor:
    slope = reciprocal(sqrt(_one_minus_square(x)))
    return -grad * slope


def _atan_rule(grad: Tensor, x: Tensor, _: Tensor) -> Tensor:
    squared = square(x)
    return grad * reciprocal(ops.add(ops.constant(1, x.dtype), squared))


define_unary("Square", torch.square, _square_rule, formula=lambda x: x * x)
define_unary("Exp", torch.exp, lambda grad, _, y: grad * y, "result", formula=lambda x: x.exp())
define_unary("Expm1", torch.expm1, lambda grad, x, _: grad * exp(x), formula=lambda x: x.expm1())
define_unary("Log", torch.log, lambda grad, x, _: grad * reciprocal(x), formula=lambda x: x.log())
define_unary("Log1p", torch.log1p, lambda grad, x, _: grad * reciprocal(1 + x), formula=lambda x: x.log1p())
define_unary("Sin", torch.sin, lambda grad, x, _: grad * cos(x), formula=lambda x: x.sin())
define_unary("Cos", torch.cos, lambda grad, x, _: -grad * sin(x), formula=lambda x: x.cos())
define_unary("Tan", torch.tan, lambda grad, x, _: square(reciprocal(cos(x))) * grad)
define_unary("Asin", torch.asin, lambda grad, x, _: grad * reciprocal(sqrt(_one_minus_square(x))))
define_unary("Acos", torch.acos, _acos_rule)
define_unary("Atan", torch.atan, _atan_rule)
define_unary("Sinh", _hyperbolic_kernel(torch.sinh, True), lambda grad, x, _: grad * cosh(x))
define_unary("Cosh", _hyperbolic_kernel(torch.cosh, False), lambda grad, x, _: grad * sinh(x))
define_unary("Asinh", torch.asinh, lambda grad, _, y: grad / cosh(y), "result")
define_unary("Acosh", torch.acosh, lambda grad, _, y: grad / sinh(y), "result")
define_unary("Atanh", torch.atanh, lambda grad, x, _: grad * reciprocal(_one_minus_square(x)))


def _atan2_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    y, x = op.inputs
    scaled = grad / (square(x) + square(y))
    slopes = [x * scaled, -y * scaled]
    # TensorFlow leaves the sums out, and so fails if an operand was stretched.
    if x.dims == y.dims:
        return [*slopes]
    return undone(op, Broadcast(y, x), slopes)


define_binary("Atan2", torch.atan2, gradient=_atan2_gradient)

square: UnaryBuilder = unary("square", "Square", "`x * x`.")
sqrt: UnaryBuilder = unary("sqrt", "Sqrt", "The square root.")
rsqrt: UnaryBuilder = unary("rsqrt", "Rsqrt", "One over the square root.")
reciprocal: UnaryBuilder = unary("reciprocal", "Reciprocal", "`1 / x`.")
exp: UnaryBuilder = unary("exp", "Exp", "e to the power of `x`.")
expm1: UnaryBuilder = unary("expm1", "Expm1", "`exp(x) - 1`, accurate near zero.")
log: UnaryBuilder = unary("log", "Log", "The natural logarithm.")
log1p: UnaryBuilder = unary("log1p", "Log1p", "`log(1 + x)`, accurate near zero.")
sigmoid: UnaryBuilder = unary("sigmoid", "Sigmoid", "`1 / (1 + exp(-x))`.")
sin: UnaryBuilder = unary("sin", "Sin", "The sine of an angle in radians.")
cos: UnaryBuilder = unary("cos", "Cos", "The cosine of an angle in radians.")
tan: UnaryBuilder = unary("tan", "Tan", "The tangent of an angle in radians.")
asin: UnaryBuilder = unary("asin", "Asin", "The inverse sine.")
acos: UnaryBuilder = unary("acos", "Acos", "The inverse cosine.")
atan: UnaryBuilder = unary("atan", "Atan", "The inverse tangent.")
sinh: UnaryBuilder = unary("sinh", "Sinh", "The hyperbolic sine.")
cosh: UnaryBuilder = unary("cosh", "Cosh", "The hyperbolic cosine.")
tanh: UnaryBuilder = unary("tanh", "Tanh", "The hyperbolic tangent.")
asinh: UnaryBuilder = unary("asinh", "Asinh", "The inverse hyperbolic sine.")
acosh: UnaryBuilder = unary("acosh", "Acosh", "The inverse hyperbolic cosine.")
atanh: UnaryBuilder = unary("atanh", "Atanh", "The inverse hyperbolic tangent.")


def atan2(y: TensorLike, x: TensorLike, name: str | None = None) -> Tensor:
    """The angle of the point (x, y), from -pi to pi."""
    return apply_op("Atan2", [y, x], name=name)


def log_sigmoid(x: TensorLike, name: str | None = None) -> Tensor:
    """`log(sigmoid(x))`, without underflow."""
    with name_scope(name, "LogSigmoid", [x]) as scope:
        return ops.negative(ops.softplus(-convert_to_tensor(x, name="x")), scope)

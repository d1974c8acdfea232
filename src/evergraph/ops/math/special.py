"""The gamma, beta, zeta, error and Bessel functions."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator

import numpy as np
import torch

from evergraph import ops
from evergraph.graph import (
    Dims,
    DType,
    Operation,
    Tensor,
    TensorLike,
    apply_op,
    convert_to_tensor,
    dtypes,
    merge_dims,
    name_scope,
)
from evergraph.ops.core import PURE, UNDEFINED, define_op, require
from evergraph.ops.math.broadcasting import Broadcast
from evergraph.ops.math.elementwise import (
    BinaryBuilder,
    Kernel,
    UnaryBuilder,
    binary,
    define_binary,
    define_unary,
    unary,
    undone,
)

_ERF_SLOPE = 2 / math.sqrt(math.pi)


def _digamma_kernel(x: torch.Tensor) -> torch.Tensor:
    return x.digamma().masked_fill_((x <= 0) & (x == x.floor()), math.inf)


def _bessel_i1e_rule(grad: Tensor, x: Tensor, y: Tensor) -> Tensor:
    # The formula divides by x, and its limit at zero is a half.
    tiny, zeros = float(np.finfo(x.dtype.numpy).eps), ops.zeros_like(x)
    is_large = ops.abs(x) > tiny
    safe = ops.where(is_large, x, tiny + zeros)
    slope = bessel_i0e(safe) - y * (ops.sign(safe) + ops.reciprocal(safe))
    return grad * ops.where(is_large, slope, 0.5 + zeros)


def _bell_rule(height: float, grad: Tensor, x: Tensor, _: Tensor) -> Tensor:
    return grad * ops.constant(height, x.dtype) * ops.exp(-ops.square(x))


define_unary(
    "Erf",
    torch.erf,
    functools.partial(_bell_rule, _ERF_SLOPE),
    formula=lambda x: x.erf(),
)
define_unary("Erfc", torch.erfc, functools.partial(_bell_rule, -_ERF_SLOPE))
define_unary("Lgamma", torch.lgamma, lambda grad, x, _: grad * digamma(x))
define_unary("Digamma", _digamma_kernel, lambda grad, x, _: grad * polygamma(ops.constant(1, x.dtype), x))
define_unary("BesselI0e", torch.special.i0e, lambda grad, x, y: grad * (bessel_i1e(x) - ops.sign(x) * y))
define_unary("BesselI1e", torch.special.i1e, _bessel_i1e_rule)


def _polygamma_kernel(order: torch.Tensor, x: torch.Tensor) -> torch.Tensor:
    higher = (-1) ** (order + 1) * (order + 1).lgamma().exp() * torch.special.zeta(order + 1, x)
    return torch.where(order == 0, _digamma_kernel(x), higher)


define_binary("Polygamma", _polygamma_kernel, lambda grad, order, x: (None, polygamma(order + 1, x) * grad))
define_binary("Zeta", torch.special.zeta, lambda grad, x, q: (None, -x * zeta(x + 1, q) * grad))


def _incomplete_gamma_kernel(function: Kernel, at_zero: float) -> Kernel:
    def kernel(a: torch.Tensor, x: torch.Tensor) -> torch.Tensor:
        return function(a, x).masked_fill_(a <= 0, math.nan).masked_fill_(x == 0, at_zero)

    return kernel


def _igamma_slope_kernel(a: np.ndarray, x: np.ndarray) -> np.ndarray:
    """The derivative in `a`, from a fourth-order difference of whichever tail is the smaller."""
    from scipy import special

    center, point = a.astype(np.float64), x.astype(np.float64)

    def difference(offset: np.ndarray) -> np.ndarray:
        lower = special.gammainc(center + offset, point) - special.gammainc(center - offset, point)
        upper = special.gammaincc(center - offset, point) - special.gammaincc(center + offset, point)
        return np.where(point > center, upper, lower)

    with np.errstate(all="ignore"):
        step = 1e-3 * np.minimum(center, np.sqrt(center))
        return np.asarray((8 * difference(step) - difference(2 * step)) / (12 * step), a.dtype)


def _scaled(grad: Tensor, *slopes: Tensor) -> Iterator[Tensor]:
    return (slope * grad for slope in slopes)


def _igamma_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    a, x = op.inputs
    broadcast = Broadcast(a, x)
    slopes = apply_op("IgammaGradA", [a, x]), ops.exp(-x + (a - 1) * ops.log(x) - lgamma(a))
    grads = undone(op, broadcast, _scaled(grad, *slopes))
    return grads if op.type == "Igamma" else [None if each is None else -each for each in grads]


define_binary("Igamma", _incomplete_gamma_kernel(torch.igamma, 0), gradient=_igamma_gradient)
define_binary("Igammac", _incomplete_gamma_kernel(torch.igammac, 1), gradient=_igamma_gradient)
define_binary("IgammaGradA", _igamma_slope_kernel, UNDEFINED)


def _betainc_shape(op: Operation) -> Dims:
    shapes = [operand.dims for operand in op.inputs if operand.dims != ()]
    return functools.reduce(merge_dims, shapes) if shapes else ()


def _betainc_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    a, b, x = op.inputs
    broadcast = Broadcast(a, x)
    log_beta = lgamma(a) + lgamma(b) - lgamma(a + b)
    density = ops.exp((b - 1) * ops.log(1 - x) + (a - 1) * ops.log(x) - log_beta)
    return [None, None, broadcast.undo(1, density * grad)]


@define_op("Betainc", shape=_betainc_shape, gradient=_betainc_gradient, effects=PURE)
def _betainc_kernel(a: np.ndarray, b: np.ndarray, x: np.ndarray) -> np.ndarray:
    from scipy import special

    shapes = [a.shape, b.shape, x.shape]
    require(len(set(shapes) - {()}) <= 1, "Shapes of a, b and x are inconsistent: {}", shapes)
    return np.asarray(np.where((a > 0) & (b > 0), special.betainc(a, b, x), np.nan), a.dtype)


def _xlogy_kernel(x: torch.Tensor, y: torch.Tensor, *, T: DType) -> torch.Tensor:
    # A float16 arrives widened, and 1.15 rounds its logarithm.
    return (x * (y.log().half() if T is dtypes.float16 else y.log())).masked_fill_(x == 0, 0)


def _xdivy_kernel(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    return (x / y).masked_fill_(x == 0, 0)


def _is_nonzero(x: Tensor) -> Tensor:
    return ops.cast(ops.not_equal(x, ops.cast(0.0, x.dtype)), x.dtype)


define_binary("Xlogy", _xlogy_kernel, lambda grad, x, y: _scaled(grad, xlogy(_is_nonzero(x), y), xdivy(x, y)))
define_binary(
    "Xdivy", _xdivy_kernel, lambda grad, x, y: _scaled(grad, xdivy(_is_nonzero(x), y), xdivy(-x, y**2))
)

erf: UnaryBuilder = unary("erf", "Erf", "The error function.")
erfc: UnaryBuilder = unary("erfc", "Erfc", "`1 - erf(x)`, accurate for large `x`.")
lgamma: UnaryBuilder = unary("lgamma", "Lgamma", "The logarithm of the gamma function's magnitude.")
digamma: UnaryBuilder = unary("digamma", "Digamma", "The derivative of `lgamma`.")
bessel_i0e: UnaryBuilder = unary("bessel_i0e", "BesselI0e", "`exp(-abs(x)) * bessel_i0(x)`.")
bessel_i1e: UnaryBuilder = unary("bessel_i1e", "BesselI1e", "`exp(-abs(x)) * bessel_i1(x)`.")
xlogy: BinaryBuilder = binary("xlogy", "Xlogy", "`x * log(y)`, but zero wherever `x` is zero.")
xdivy: BinaryBuilder = binary("xdivy", "Xdivy", "`x / y`, but zero wherever `x` is zero.")


def bessel_i0(x: TensorLike, name: str | None = None) -> Tensor:
    """The modified Bessel function of the first kind and order 0."""
    with name_scope(name, "bessel_i0", [x]):
        return ops.exp(ops.abs(x)) * bessel_i0e(x)


def bessel_i1(x: TensorLike, name: str | None = None) -> Tensor:
    """The modified Bessel function of the first kind and order 1."""
    with name_scope(name, "bessel_i1", [x]):
        return ops.exp(ops.abs(x)) * bessel_i1e(x)


def polygamma(a: TensorLike, x: TensorLike, name: str | None = None) -> Tensor:
    """Derivative number `a` of `digamma`."""
    return apply_op("Polygamma", [a, x], name=name)


def zeta(x: TensorLike, q: TensorLike, name: str | None = None) -> Tensor:
    """The Hurwitz zeta function: the sum of `(q + n) ** -x` over all n from 0."""
    return apply_op("Zeta", [x, q], name=name)


def igamma(a: TensorLike, x: TensorLike, name: str | None = None) -> Tensor:
    """The regularized lower incomplete gamma function."""
    return apply_op("Igamma", [a, x], name=name)


def igammac(a: TensorLike, x: TensorLike, name: str | None = None) -> Tensor:
    """The regularized upper incomplete gamma function."""
    return apply_op("Igammac", [a, x], name=name)


def betainc(a: TensorLike, b: TensorLike, x: TensorLike, name: str | None = None) -> Tensor:
    """The regularized incomplete beta function. Only `x` gets a gradient."""
    return apply_op("Betainc", [a, b, x], name=name)


def lbeta(x: TensorLike, name: str | None = None) -> Tensor:
    """The logarithm of the multivariate beta function of the last axis."""
    with name_scope(name, "lbeta", [x]):
        x = convert_to_tensor(x, name="x")
        return ops.reduce_sum(lgamma(x), [-1]) - lgamma(ops.reduce_sum(x, [-1]))

"""Elementwise ops: those that ONNX has, those with a `formula`, and the rest as simpler ones."""

from __future__ import annotations

import functools
import inspect
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.special

from evergraph import ops
from evergraph.graph import Operation, Tensor, dtypes
from evergraph.ops.core import DEFINITIONS, broadcast_dims
from evergraph.runtime.backends.onnx.builder import LOWERINGS, Builder, lowers
from evergraph.runtime.backends.onnx.lowering import random
from evergraph.runtime.backends.onnx.lowering.operands import rank_of, with_trailing_axes
from evergraph.runtime.backends.onnx.nodes import Unsupported, value_of

_SAME_NAME = (
    "Abs Acos Acosh Add Asin Asinh Atan Atanh BitwiseAnd BitwiseOr BitwiseXor Ceil Cos Cosh Div Elu Equal "
    "Erf Exp Floor Greater Less Log Mul Neg Pow Round Selu Sigmoid Sin Sinh Softplus Softsign Sqrt Sub Tan "
    "Tanh"
)
_DIRECT = {name: name for name in _SAME_NAME.split()} | {
    "AddV2": "Add",
    "GreaterEqual": "GreaterOrEqual",
    "Invert": "BitwiseNot",
    "IsNan": "IsNaN",
    "LessEqual": "LessOrEqual",
    "LogicalAnd": "And",
    "LogicalNot": "Not",
    "LogicalOr": "Or",
    "Maximum": "Max",
    "Minimum": "Min",
    "RealDiv": "Div",
    "Rint": "Round",
    "SelectV2": "Where",
    "TruncateDiv": "Div",
}
# onnxruntime has these only in float32. None stands for the op's formula.
_FOR_FLOAT64: dict[str, Callable[[Tensor], Tensor] | None] = {
    **dict.fromkeys(["Elu", "Selu", "Softplus", "Softsign"]),
    "Tan": lambda x: ops.sin(x) / ops.cos(x),
    "Sinh": lambda x: (ops.expm1(x) - ops.expm1(-x)) / 2,
    "Cosh": lambda x: (ops.exp(x) + ops.exp(-x)) / 2,
    "Erf": lambda x: 1 - ops.erfc(x),
}


@lowers(*_DIRECT)
def _direct(b: Builder, op: Operation) -> Tensor:
    dtype = op.outputs[0].dtype
    if op.type in ("Round", "Rint") and dtype.is_integer:
        return op.inputs[0]
    if op.inputs[-1].dtype is dtypes.string and op.type != "SelectV2":
        raise Unsupported("does not convert for strings")
    if not op.attrs.get("incompatible_shape_error", True):
        # Shapes that are known not to fit give one answer. Open ones are taken to fit.
        try:
            broadcast_dims(op.inputs[0].dims, op.inputs[1].dims)
        except ValueError:
            return b.constant(False, dtypes.bool)
    if dtype is dtypes.float64 and op.type in _FOR_FLOAT64:
        function = _FOR_FLOAT64[op.type]
        return function(*op.inputs) if function else by_formula(b, op)
    if (settled := random.settled(b, op)) is not None:
        return settled
    return b.emit(
        _DIRECT[op.type], *op.inputs, dtype=dtype if dtype.is_bool and op.type != "SelectV2" else None
    )


def _method(function: Callable[..., Tensor]) -> Callable[..., Any]:
    def method(self: _Element, *others: Any) -> _Element:
        return _Element(function(self.tensor, *(self.like(other).tensor for other in others)))

    return method


class _Element:
    """What a `formula` computes with, here a whole tensor."""

    def __init__(self, tensor: Tensor) -> None:
        self.tensor = tensor

    def like(self, other: Any) -> _Element:
        return other if isinstance(other, _Element) else _Element(ops.constant(other, self.tensor.dtype))

    def where(self, chosen: Any, otherwise: Any) -> _Element:
        model = chosen if isinstance(chosen, _Element) else otherwise
        return _Element(ops.where_v2(self.tensor, model.like(chosen).tensor, model.like(otherwise).tensor))

    __add__ = __radd__ = _method(ops.add)
    __mul__ = __rmul__ = _method(ops.multiply)
    __sub__, __rsub__ = _method(ops.subtract), _method(lambda x, y: y - x)
    __truediv__, __rtruediv__ = _method(ops.realdiv), _method(lambda x, y: ops.realdiv(y, x))
    __neg__, __abs__, __invert__ = _method(ops.negative), _method(ops.abs), _method(ops.logical_not)
    __lt__, __le__ = _method(ops.less), _method(ops.less_equal)
    __gt__, __ge__ = _method(ops.greater), _method(ops.greater_equal)
    __and__, __or__ = _method(ops.logical_and), _method(ops.logical_or)
    equals, differs = _method(ops.equal), _method(lambda x, y: ops.logical_not(ops.equal(x, y)))
    larger, smaller = _method(ops.maximum), _method(ops.minimum)
    sqrt, exp, expm1, log, log1p = map(_method, (ops.sqrt, ops.exp, ops.expm1, ops.log, ops.log1p))
    tanh, sin, cos, erf = map(_method, (ops.tanh, ops.sin, ops.cos, ops.erf))
    floor, ceil, rint = map(_method, (ops.floor, ops.ceil, ops.rint))


def by_formula(b: Builder, op: Operation) -> Tensor:
    """The lowering of every op that has none of its own."""
    definition = DEFINITIONS.get(op.type)
    if definition is None or definition.formula is None or definition.effects:
        raise Unsupported("has no counterpart in ONNX")
    names = list(inspect.signature(definition.formula).parameters)[len(op.inputs) :]
    return definition.formula(*map(_Element, op.inputs), **{name: op.attrs[name] for name in names}).tensor


def _as_simpler(op_type: str, function: Callable[..., Tensor]) -> None:
    LOWERINGS[op_type] = lambda b, op: function(*op.inputs)


def _log1p(x: Tensor) -> Tensor:
    # The factor undoes the rounding of the sum, which would otherwise cost small arguments their digits.
    total = x + 1
    exact = ops.where_v2(ops.equal(total, 1), x, ops.log(total) * (x / (total - 1)))
    return ops.where_v2(x > 1, ops.log(total), exact)


def _expm1(x: Tensor) -> Tensor:
    half = ops.tanh(x * 0.5)
    return ops.where_v2(ops.abs(x) < 0.5, half * 2 / (1 - half), ops.exp(x) - 1)


def _erfc(x: Tensor) -> Tensor:
    # 1 - erf would lose the tail. With t = 2 / (2 + |x|), the logarithm of erfcx / t is smooth enough to fit.
    def smooth(t: np.ndarray) -> np.ndarray:
        return np.log(scipy.special.erfcx(2 / t - 2) / t)

    fit = np.polynomial.Chebyshev.interpolate(smooth, 26 if x.dtype is dtypes.float64 else 11, [0, 1])
    t = 2 / (2 + ops.abs(x))
    factors = [ops.constant(each, x.dtype) for each in np.polynomial.chebyshev.cheb2poly(fit.coef)[::-1]]
    tail = t * ops.exp(ops.polyval(factors, 2 * t - 1) - x * x)
    return ops.where_v2(x < 0, 2 - tail, tail)


def _atan2(y: Tensor, x: Tensor) -> Tensor:
    # A reciprocal shows the sign of a zero.
    is_left, is_below = ((z < 0) | (1 / z < 0) for z in (x, y))
    angle = ops.atan(ops.where_v2(ops.equal(y, 0), y, y / x))
    half_turn = ops.where_v2(is_below, ops.constant(-math.pi, y.dtype), math.pi)
    return ops.where_v2(is_left, angle + half_turn, angle)


def _unless_zero(x: Tensor, otherwise: Tensor) -> Tensor:
    return ops.where_v2(ops.equal(x, 0), ops.constant(0, x.dtype), otherwise)


_as_simpler("Log1p", _log1p)
_as_simpler("Expm1", _expm1)
_as_simpler("Atan2", _atan2)
_as_simpler("Erfc", _erfc)
_as_simpler("Xlogy", lambda x, y: _unless_zero(x, x * ops.log(y)))
_as_simpler("Xdivy", lambda x, y: _unless_zero(x, x / y))
_as_simpler("ClipByValue", lambda x, low, high: ops.maximum(ops.minimum(x, high), low))
_as_simpler("AddN", lambda *terms: functools.reduce(ops.add, terms))
_as_simpler("AccumulateNV2", lambda *terms: functools.reduce(ops.add, terms))
_as_simpler("BiasAddV1", ops.add)


@lowers("Relu")
def _relu(b: Builder, op: Operation) -> Tensor:
    return b.emit("Relu", *op.inputs) if op.inputs[0].dtype.is_floating else by_formula(b, op)


@lowers("Relu6")
def _relu6(b: Builder, op: Operation) -> Tensor:
    (x,) = op.inputs
    return b.emit("Clip", x, b.constant(0, x.dtype), b.constant(6, x.dtype))


@lowers("LeakyRelu")
def _leaky_relu(b: Builder, op: Operation) -> Tensor:
    if op.inputs[0].dtype is dtypes.float64 or op.attrs["alpha"] > 1:
        return by_formula(b, op)
    return b.emit("LeakyRelu", *op.inputs, alpha=op.attrs["alpha"])


@lowers("BiasAdd")
def _bias_add(b: Builder, op: Operation) -> Tensor:
    x, bias = op.inputs
    return x + with_trailing_axes(bias, rank_of(x) - 2 if op.attrs["data_format"] == "NCHW" else 0)


@lowers("ApproximateEqual")
def _approximate_equal(b: Builder, op: Operation) -> Tensor:
    return ops.abs(op.inputs[0] - op.inputs[1]) < op.attrs["tolerance"]


@lowers("Mod", "TruncateMod", "FloorMod")
def _remainder(b: Builder, op: Operation) -> Tensor:
    x, y = op.inputs
    if x.dtype.is_integer:
        # With `fmod`, onnxruntime would take large integers through floats.
        return b.emit("Mod", x, y) if op.type == "FloorMod" else x - ops.truncatediv(x, y) * y
    rest = b.emit("Mod", x, y, fmod=1, dims=op.outputs[0].dims)
    if op.type != "FloorMod":
        return rest
    return ops.where_v2(ops.not_equal(rest, 0) & ops.not_equal(rest < 0, y < 0), rest + y, rest)


@lowers("FloorDiv")
def _floor_div(b: Builder, op: Operation) -> Tensor:
    x, y = op.inputs
    if not x.dtype.is_integer:
        return by_formula(b, op)
    quotient = ops.truncatediv(x, y)
    return quotient - ops.cast(ops.not_equal(quotient * y, x) & ops.not_equal(x < 0, y < 0), x.dtype)


@lowers("Cast")
def _cast(b: Builder, op: Operation) -> Tensor:
    (x,), dtype = op.inputs, op.outputs[0].dtype
    source = b.source_of(x).op
    # Sizes are int64 in ONNX and int32 here, and would go to and fro.
    if source.type == "onnx.Cast" and source.inputs[0].op.type == "onnx.Shape" and x.dtype is dtypes.int32:
        x = source.inputs[0]
    return x if x.dtype is dtype else b.emit("Cast", x, dtype=dtype, to=dtype)


@lowers("Select")
def _select(b: Builder, op: Operation) -> Tensor:
    condition, x, y = op.inputs
    if (value := value_of(condition)) is not None and (value.all() or not value.any()):
        return x if value.all() else y
    if condition.rank == 1 and op.outputs[0].rank is not None:
        condition = with_trailing_axes(condition, op.outputs[0].rank - 1)
    elif condition.rank in (1, None):
        ones = ops.ones(ops.reshape(ops.rank(x) - ops.rank(condition), [1]), dtypes.int32)
        condition = ops.reshape(condition, ops.concat([ops.shape(condition), ones], 0))
    return b.emit("Where", condition, x, y)


@lowers("FakeQuantWithMinMaxArgs", "FakeQuantWithMinMaxVars", "FakeQuantWithMinMaxVarsPerChannel")
def _fake_quant(b: Builder, op: Operation) -> Tensor:
    x, *limits = op.inputs
    low, high = limits or (b.constant(op.attrs[name], x.dtype) for name in ("min", "max"))
    is_set = ops.not_equal(low, 0) | ops.not_equal(high, 0)
    first, last = float(op.attrs["narrow_range"]), 2.0 ** op.attrs["num_bits"] - 1
    step = ops.where_v2(is_set, (high - low) / (last - first), 1.0)
    zero = ops.floor(ops.clip_by_value(first - low / step, first, last) + 0.5)
    low, high = (first - zero) * step, (last - zero) * step
    levels = ops.floor((ops.maximum(ops.minimum(x, high), low) - low) / step + 0.5)
    return (levels * step + low) * ops.cast(is_set, x.dtype)

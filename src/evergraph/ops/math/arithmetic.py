"""Sums, differences, products, powers and extremes of two tensors."""

from __future__ import annotations

import operator
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch

from evergraph import ops
from evergraph.graph import (
    IndexedSlices,
    Operation,
    Tensor,
    TensorLike,
    apply_op,
    convert_to_tensor,
    dtypes,
    name_scope,
)
from evergraph.ops.core import require
from evergraph.ops.math.broadcasting import (
    Broadcast,
    StaticBroadcast,
    is_unstretched,
)
from evergraph.ops.math.elementwise import BinaryBuilder, binary, define_binary, undone
from evergraph.ops.math.nonfinite import larger, smaller

Pair = tuple[Tensor, Tensor]


def _has_unwanted_scalar(op: Operation) -> bool:
    """Whether the first operand alone needs a gradient, and has the result's shape for certain."""
    return 1 in op.skip_input_indices and op.inputs[1].rank == 0


def _add_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    x, y = op.inputs
    if _has_unwanted_scalar(op):
        return [grad, None]
    return (
        [grad, grad] if is_unstretched(x, y, grad) else undone(op, StaticBroadcast(x, y, grad), [grad, grad])
    )


def _add_on_host(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    # Joining two scalar strings gives plain bytes.
    return np.asarray(x + y, x.dtype)


define_binary("Add", torch.add, gradient=_add_gradient, host=_add_on_host, formula=operator.add)
define_binary("AddV2", torch.add, gradient=_add_gradient, host=operator.add, formula=operator.add)


def _both_signs(grad: Tensor) -> Iterator[Tensor]:
    yield grad
    yield -grad


def _subtract_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    x, y = op.inputs
    if _has_unwanted_scalar(op) or is_unstretched(x, y, grad):
        return [grad, None if 1 in op.skip_input_indices else -grad]
    return undone(op, StaticBroadcast(x, y, grad), _both_signs(grad))


def _products(op_type: str, grad: Tensor, x: Tensor, y: Tensor) -> Iterator[Tensor]:
    yield apply_op(op_type, [grad, y])
    yield apply_op(op_type, [x, grad])


def _multiply_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    x, y = op.inputs
    if _has_unwanted_scalar(op):
        return [multiply(grad, ops.conj(y)), None]
    if is_unstretched(x, y, grad) and x.dtype.base_dtype is dtypes.float32:
        return [
            None if side in op.skip_input_indices else multiply(grad, other)
            for side, other in enumerate([y, x])
        ]
    return undone(op, StaticBroadcast(x, y, grad), _products("Mul", grad, ops.conj(x), ops.conj(y)))


define_binary("Sub", torch.sub, gradient=_subtract_gradient, host=operator.sub, formula=operator.sub)
define_binary("Mul", torch.mul, gradient=_multiply_gradient, host=operator.mul, formula=operator.mul)


def _multiply_no_nan_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    x, y = op.inputs
    products = _products("MulNoNan", grad, ops.conj(x), ops.conj(y))
    return [*products] if is_unstretched(x, y, grad) else undone(op, Broadcast(x, y), products)


def _multiply_no_nan_kernel(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    return (x * y).masked_fill_(y == 0, 0)


define_binary(
    "MulNoNan",
    _multiply_no_nan_kernel,
    gradient=_multiply_no_nan_gradient,
    formula=lambda x, y: y.equals(0).where(0, x * y),
)


def _squared_difference_kernel(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    difference = x - y
    return difference * difference.conj() if difference.is_complex() else difference.square_()


def _squared_difference_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    x, y = op.inputs
    slope = scalar_mul(2, grad) * (x - y)
    if is_unstretched(x, y, grad):
        return [slope, -slope]
    for_x, for_y = undone(op, StaticBroadcast(x, y, grad), [slope, slope])
    return [for_x, None if for_y is None else -for_y]


define_binary(
    "SquaredDifference",
    _squared_difference_kernel,
    gradient=_squared_difference_gradient,
    formula=lambda x, y: (x - y) * (x - y),
)


def _pow_kernel(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    if not (x.is_floating_point() or x.is_complex()):
        require(
            not (y < 0).any(),
            "Integers to negative integer powers are not allowed. Cast them to floats first.",
        )
    # With a Python exponent torch multiplies out small powers, which is many times faster.
    return x.pow(y.item() if y.ndim == 0 and y.is_cpu and not y.requires_grad else y)


def _power_slopes(grad: Tensor, x: Tensor, y: Tensor, result: Tensor) -> Iterator[Tensor]:
    yield grad * y * pow(x, y - 1)
    result = ops.conj(result)
    # A base with no logarithm gives the exponent a gradient of zero rather than NaN.
    has_log = ops.not_equal(x, 0) if x.dtype.is_complex else x > 0
    log_x = ops.where(has_log, ops.log(ops.where(has_log, x, ops.ones_like(x))), ops.zeros_like(x))
    yield grad * result * log_x


def _pow_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    x, y = op.inputs
    return undone(
        op, StaticBroadcast(x, y, grad), _power_slopes(grad, ops.conj(x), ops.conj(y), op.outputs[0])
    )


define_binary("Pow", _pow_kernel, gradient=_pow_gradient)


def _extreme_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    """The gradient goes to the operand that was chosen, and in a tie to the first."""
    x, y = op.inputs
    shapes = ops.shape(x), ops.shape(y)
    zeros = ops.zeros(ops.shape(grad), grad.dtype)
    is_first = x >= y if op.type == "Maximum" else x <= y
    routed = (ops.where(is_first, *pair) for pair in [(grad, zeros), (zeros, grad)])
    return undone(op, Broadcast(x, y, shapes), routed)


def _next_after_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    x, y = op.inputs
    shapes = ops.shape(x), ops.shape(y)
    broadcast = Broadcast(x, y, shapes)
    slopes = ops.ones(shapes[0], x.dtype), ops.zeros(shapes[1], y.dtype)
    return undone(op, broadcast, (slope * grad for slope in slopes))


define_binary(
    "Maximum",
    larger,
    gradient=_extreme_gradient,
    host=np.maximum,
    formula=lambda x, y: x.larger(y),
)
define_binary(
    "Minimum",
    smaller,
    gradient=_extreme_gradient,
    host=np.minimum,
    formula=lambda x, y: x.smaller(y),
)
define_binary("NextAfter", torch.nextafter, gradient=_next_after_gradient)

add: BinaryBuilder = binary("add", "Add", "`x + y`. Strings are joined.")
add_v2: BinaryBuilder = binary("add_v2", "AddV2", "`x + y`, for numbers only.")
subtract: BinaryBuilder = binary("subtract", "Sub", "`x - y`.")
multiply: BinaryBuilder = binary("multiply", "Mul", "`x * y`.")
squared_difference: BinaryBuilder = binary(
    "squared_difference", "SquaredDifference", "The squared magnitude of `x - y`."
)
pow: BinaryBuilder = binary("pow", "Pow", "`x` to the power of `y`.")
maximum: BinaryBuilder = binary(
    "maximum",
    "Maximum",
    "The larger of `x` and `y`, or `x` if either is NaN. In a tie `x` gets the gradient.",
)
minimum: BinaryBuilder = binary(
    "minimum",
    "Minimum",
    "The smaller of `x` and `y`, or `x` if either is NaN. In a tie `x` gets the gradient.",
)


def nextafter(x1: TensorLike, x2: TensorLike, name: str | None = None) -> Tensor:
    """The float next to `x1` in the direction of `x2`."""
    return apply_op("NextAfter", [x1, x2], name=name)


def convert_operands(x: TensorLike, y: TensorLike) -> Pair:
    """Both operands as tensors, `y` in the dtype of `x`."""
    x = convert_to_tensor(x, name="x")
    return x, convert_to_tensor(y, x.dtype.base_dtype, name="y")


def multiply_no_nan(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """`x * y`, but zero wherever `y` is zero, even if `x` is not finite."""
    with name_scope(name, "multiply_no_nan", [x, y]) as scope:
        return apply_op("MulNoNan", convert_operands(x, y), name=scope)


def scalar_mul(scalar: TensorLike, x: TensorLike, name: str | None = None) -> Any:
    """`scalar * x`, where IndexedSlices stay sparse."""
    scalar = convert_to_tensor(scalar, x.dtype.base_dtype, name="scalar")
    if scalar.rank != 0:
        raise ValueError(f"Only scalar multiply works, got shape {scalar.shape}. Use tf.multiply.")
    if isinstance(x, IndexedSlices):
        return IndexedSlices(multiply(scalar, x.values, name), x.indices, x.dense_shape)
    return multiply(scalar, x, name)


def polyval(coeffs: Sequence[TensorLike], x: TensorLike, name: str | None = None) -> Tensor:
    """The polynomial with these coefficients, highest power first, at `x`."""
    with name_scope(name, "polyval", [*coeffs, x]) as scope:
        x = convert_to_tensor(x, name="x")
        terms = [convert_to_tensor(coeff, name=f"coeff_{i}") for i, coeff in enumerate(coeffs)]
        if not terms:
            return ops.zeros_like(x, name=scope)
        value = terms[0]
        for term in terms[1:]:
            value = term + value * x
        return value

"""The kinds of quotient and remainder."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, apply_op, convert_to_tensor, dtypes, name_scope
from evergraph.ops.core import UNDEFINED, require
from evergraph.ops.math.arithmetic import convert_operands
from evergraph.ops.math.elementwise import BinaryBuilder, BinaryRule, Kernel, binary, define_binary

_BY_ZERO = "Integer division by zero"
# The float type that true division gives each integer type.
_QUOTIENT_DTYPES = {
    **dict.fromkeys([dtypes.int8, dtypes.uint8, dtypes.int16, dtypes.uint16], dtypes.float32),
    **dict.fromkeys([dtypes.int32, dtypes.int64], dtypes.float64),
}


def _kernel(for_floats: Kernel, for_integers: Kernel) -> Kernel:
    def kernel(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
        if x.is_floating_point() or x.is_complex():
            return for_floats(x, y)
        require(bool(y.all()) or not x.numel(), _BY_ZERO)
        # The processor traps on the lowest integer over -1.
        if y.is_signed() and y.itemsize >= 4 and bool((y == -1).any()):
            one = torch.where(y == -1, 1, y)
            return torch.where(y == -1, -for_integers(x, one), for_integers(x, one))
        return for_integers(x, y)

    return kernel


def _host_kernel(divide: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Kernel:
    def kernel(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        require(bool(y.all() if y.ndim else y) or not x.size, _BY_ZERO)
        return divide(x, y)

    return kernel


def _truncated(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    return torch.div(x, y, rounding_mode="trunc")


def _floor_of_quotient(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    # The rounded quotient is floored, so 1 // 0.1 is 10, where Python gives 9.
    return (x / y).floor_()


def _divide_no_nan_kernel(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    # Every loss ends in a division by one number.
    if not y.ndim and y.is_cpu and y.detach().item():
        return x / y
    return (x / y).masked_fill_(y == 0, 0)


def _quotient_rule(divide: Callable[[Tensor, Tensor], Tensor]) -> BinaryRule:
    def rule(grad: Tensor, x: Tensor, y: Tensor) -> Iterator[Tensor]:
        yield divide(grad, y)
        yield grad * divide(divide(-x, y), y)

    return rule


def _remainder_rule(grad: Tensor, x: Tensor, y: Tensor) -> Iterator[Tensor]:
    quotient = floor_div(x, y)
    yield grad
    yield grad * -quotient


realdiv: BinaryBuilder = binary("realdiv", "RealDiv", "`x / y`, for floats and complex numbers.")
floor_div: BinaryBuilder = binary("floor_div", "FloorDiv", "`x / y`, rounded down.")
truncatediv: BinaryBuilder = binary(
    "truncatediv", "TruncateDiv", "The quotient of integers, rounded towards zero."
)
floormod: BinaryBuilder = binary("floormod", "FloorMod", "The remainder with the sign of `y`, as in Python.")
truncatemod: BinaryBuilder = binary(
    "truncatemod", "TruncateMod", "The remainder with the sign of `x`, as in C."
)
mod = floormod


def div_no_nan(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """`x / y`, but zero wherever `y` is zero."""
    with name_scope(name, "div_no_nan", [x, y]) as scope:
        return apply_op("DivNoNan", convert_operands(x, y), name=scope)


define_binary("RealDiv", _kernel(torch.div, _truncated), _quotient_rule(realdiv), formula=operator.truediv)
define_binary(
    "Div",
    _kernel(torch.div, _truncated),
    _quotient_rule(operator.truediv),
    formula=operator.truediv,
)
define_binary(
    "DivNoNan",
    _divide_no_nan_kernel,
    _quotient_rule(div_no_nan),
    formula=lambda x, y: y.equals(0).where(0, x / y),
)
define_binary("TruncateDiv", _kernel(torch.div, _truncated), None)
define_binary(
    "FloorDiv",
    _kernel(_floor_of_quotient, torch.floor_divide),
    None,
    host=_host_kernel(operator.floordiv),
    formula=lambda x, y: (x / y).floor(),
)
define_binary(
    "FloorMod",
    _kernel(torch.remainder, torch.remainder),
    _remainder_rule,
    host=_host_kernel(operator.mod),
)
for _op_type in ("Mod", "TruncateMod"):
    define_binary(_op_type, _kernel(torch.fmod, torch.fmod), UNDEFINED)


def truediv(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """`x / y` as in Python 3: integers are cast to floats first."""
    with name_scope(name, "truediv", [x, y]) as scope:
        x, y = convert_to_tensor(x, name="x"), convert_to_tensor(y, name="y")
        dtype = x.dtype.base_dtype
        if dtype != y.dtype.base_dtype:
            raise TypeError(
                f"x and y must have the same dtype, got {dtype!r} != {y.dtype.base_dtype!r}. Use tf.cast."
            )
        if dtype in _QUOTIENT_DTYPES:
            x, y = ops.cast(x, _QUOTIENT_DTYPES[dtype]), ops.cast(y, _QUOTIENT_DTYPES[dtype])
        return realdiv(x, y, scope)


def divide(x: TensorLike, y: TensorLike, name: str | None = None) -> Any:
    """`x / y`. Without a name this is the operator itself, so two Python numbers give a Python number."""
    return x / y if name is None else truediv(x, y, name)


def div(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """`x / y` as in Python 2: the quotient of integers is rounded down.

    Args:
        x, y: They have one dtype, and broadcast.
    """
    with name_scope(name, "div", [x, y]) as scope:
        x, y = convert_operands(x, y)
        return (realdiv if x.dtype.is_floating or x.dtype.is_complex else floor_div)(x, y, scope)


def floordiv(x: TensorLike, y: TensorLike, name: str | None = None) -> Tensor:
    """`x // y`."""
    with name_scope(name, "floordiv", [x, y]) as scope:
        return floor_div(x, y, scope)


def reciprocal_no_nan(x: TensorLike, name: str | None = None) -> Tensor:
    """`1 / x`, but zero wherever `x` is zero."""
    with name_scope(name, "reciprocal_no_nan", [x]) as scope:
        x = convert_to_tensor(x, name="x")
        return apply_op("DivNoNan", [ops.constant(1, x.dtype.base_dtype, name="one"), x], name=scope)

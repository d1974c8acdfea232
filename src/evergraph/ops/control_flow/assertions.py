"""`Assert`, and the assertions about values."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from evergraph import errors, ops
from evergraph.graph import (
    Operation,
    Tensor,
    TensorLike,
    apply_op,
    convert_n_to_tensor,
    convert_to_tensor,
    dtypes,
    executing_eagerly,
    name_scope,
    static_value,
)
from evergraph.ops.control_flow.cond import cond
from evergraph.ops.control_flow.excerpts import leading_elements
from evergraph.ops.core import UNDEFINED, Effect, define_op, no_outputs, require

Data = Sequence[TensorLike] | None


@define_op("Assert", shape=no_outputs, gradient=UNDEFINED, effects=Effect.CHECKS)
def _assert_kernel(condition: np.ndarray, data: list[np.ndarray], *, summarize: int) -> None:
    require(condition.ndim == 0, "In[0] should be a scalar: {}", list(condition.shape))
    if not condition:
        shown = " ".join(f"[{leading_elements(np.asarray(item), summarize)}]" for item in data)
        raise errors.InvalidArgumentError.of(f"assertion failed: {shown}")


def Assert(
    condition: TensorLike, data: Sequence[TensorLike], summarize: int | None = None, name: str | None = None
) -> Operation:
    """An op that fails the run, and shows `data`, unless `condition` holds."""
    with name_scope(name, "Assert", [condition, *data]):

        def check() -> Operation:
            return apply_op("Assert", [condition, list(data)], summarize=summarize)

        if executing_eagerly() or all(
            tensor.dtype in (dtypes.int32, dtypes.string) for tensor in convert_n_to_tensor(data)
        ):
            return check()
        # Other data may be on a GPU, so it is brought to the host only on failure.
        condition = convert_to_tensor(condition, name="Condition")
        return cond(condition, ops.no_op, check, name="AssertGuard").op


def _comparison(name: str, symbol: str, holds: Callable[[Any, Any], Any]) -> Callable[..., Operation]:
    """The assertion that uses the op builder `name`."""

    def assertion(
        x: TensorLike,
        y: TensorLike,
        data: Data = None,
        summarize: int | None = None,
        message: str | None = None,
        name: str | None = None,
    ) -> Operation:
        with name_scope(name, default_name, [x, y, *(data or ())]):
            x, y = convert_to_tensor(x, name="x"), convert_to_tensor(y, name="y")
            condition = ops.reduce_all(getattr(ops, builder)(x, y))
            if data is None:
                data = [
                    f"Condition x {symbol} y did not hold element-wise:",
                    f"x ({x.label}) = ",
                    x,
                    f"y ({y.label}) = ",
                    y,
                ]
            data = list(data) if message is None else [message, *data]
            known_x, known_y = static_value(x), static_value(y)
            if known_x is not None and known_y is not None and not np.all(holds(known_x, known_y)):
                raise errors.InvalidArgumentError.of(" ".join(map(_static_text, data)))
            return Assert(condition, data, summarize)

    builder, default_name = name, "assert_" + name.replace("not_", "none_")
    assertion.__name__ = assertion.__qualname__ = default_name
    assertion.__doc__ = f"Fails unless `x {symbol} y` holds for all elements; at once, if both are constants."
    return assertion


def _static_text(item: TensorLike) -> str:
    value = static_value(item) if isinstance(item, Tensor) else None
    return str(item if value is None else value)


_assert_equal = _comparison("equal", "==", operator.eq)
assert_none_equal = _comparison("not_equal", "!=", operator.ne)
assert_less = _comparison("less", "<", operator.lt)
assert_less_equal = _comparison("less_equal", "<=", operator.le)
assert_greater = _comparison("greater", ">", operator.gt)
assert_greater_equal = _comparison("greater_equal", ">=", operator.ge)


def assert_equal(
    x: TensorLike,
    y: TensorLike,
    data: Data = None,
    summarize: int | None = None,
    message: str | None = None,
    name: str | None = None,
) -> Operation:
    """Fails unless `x == y` holds for all elements; at once, if both are constants."""
    with name_scope(name, "assert_equal", [x, y]):
        if x is y:
            return ops.no_op()
    return _assert_equal(x, y, data, summarize, message, name)


def _sign(default_name: str, symbol: str) -> Callable[..., Operation]:
    def assertion(
        x: TensorLike,
        data: Data = None,
        summarize: int | None = None,
        message: str | None = None,
        name: str | None = None,
    ) -> Operation:
        with name_scope(name, default_name, [x, *(data or ())]):
            x = convert_to_tensor(x, name="x")
            if data is None:
                data = [f"Condition x {symbol} 0 did not hold element-wise:", f"x ({x.label}) = ", x]
                message = message or ""
                if symbol == "<=":  # 1.15 has this one's two texts as one.
                    data[:2] = ["".join(data[:2])]
            zero = convert_to_tensor(0, x.dtype)
            compare = assert_less_equal if "=" in symbol else assert_less
            return compare(*((x, zero) if "<" in symbol else (zero, x)), data, summarize, message)

    assertion.__name__ = assertion.__qualname__ = default_name
    assertion.__doc__ = f"Fails unless `x {symbol} 0` holds for all elements; at once, if `x` is a constant."
    return assertion


assert_negative = _sign("assert_negative", "<")
assert_non_positive = _sign("assert_non_positive", "<=")
assert_positive = _sign("assert_positive", ">")
assert_non_negative = _sign("assert_non_negative", ">=")


def assert_near(
    x: TensorLike,
    y: TensorLike,
    rtol: TensorLike = None,
    atol: TensorLike = None,
    data: Data = None,
    summarize: int | None = None,
    message: str | None = None,
    name: str | None = None,
) -> Operation:
    """Fails unless `|x - y| < atol + rtol * |y|`. The tolerances default to ten times the dtype's epsilon."""
    with name_scope(name, "assert_near", [x, y, rtol, atol]):
        x = convert_to_tensor(x, name="x")
        y = convert_to_tensor(y, x.dtype, "y")
        default = 10 * np.finfo(x.dtype.numpy).eps
        rtol = convert_to_tensor(default if rtol is None else rtol, x.dtype.real_dtype, "rtol")
        atol = convert_to_tensor(default if atol is None else atol, x.dtype.real_dtype, "atol")
        if data is None:
            claim = f"x and y not equal to tolerance rtol = {rtol}, atol = {atol}"
            data = [message or "", claim, f"x ({x.label}) = ", x, f"y ({y.label}) = ", y]
        tolerance = atol + rtol * ops.abs(y)
        return Assert(ops.reduce_all(ops.less(ops.abs(x - y), tolerance)), data, summarize)


def _steps(x: TensorLike) -> Tensor:
    flat = ops.reshape(x, [-1])
    return flat[1:] - flat[:-1]


def is_non_decreasing(x: TensorLike, name: str | None = None) -> Tensor:
    """Whether no element of `x`, in row-major order, is less than the one before."""
    with name_scope(name, "is_non_decreasing", [x]):
        return ops.reduce_all(_steps(x) >= 0)


def is_strictly_increasing(x: TensorLike, name: str | None = None) -> Tensor:
    """Whether each element of `x`, in row-major order, is greater than the one before."""
    with name_scope(name, "is_strictly_increasing", [x]):
        return ops.reduce_all(_steps(x) > 0)

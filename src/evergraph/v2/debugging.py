"""Assertions. They take no `data`, and most take `message` before `summarize`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from evergraph import ops
from evergraph.graph import Operation, Tensor, TensorLike
from evergraph.v2.naming import named_after

Assertion = Callable[..., Operation]


def _of_one(original: Assertion) -> Assertion:
    @named_after(original)
    def check(
        x: TensorLike, message: str | None = None, summarize: int | None = None, name: str | None = None
    ) -> Operation:
        return original(x, None, summarize, message, name)

    return check


def _of_two(original: Assertion) -> Assertion:
    @named_after(original)
    def check(
        x: TensorLike,
        y: TensorLike,
        message: str | None = None,
        summarize: int | None = None,
        name: str | None = None,
    ) -> Operation:
        return original(x, y, None, summarize, message, name)

    return check


assert_negative = _of_one(ops.assert_negative)
assert_non_negative = _of_one(ops.assert_non_negative)
assert_non_positive = _of_one(ops.assert_non_positive)
assert_positive = _of_one(ops.assert_positive)
assert_equal = _of_two(ops.assert_equal)
assert_greater = _of_two(ops.assert_greater)
assert_greater_equal = _of_two(ops.assert_greater_equal)
assert_less = _of_two(ops.assert_less)
assert_less_equal = _of_two(ops.assert_less_equal)


def assert_none_equal(
    x: TensorLike,
    y: TensorLike,
    summarize: int | None = None,
    message: str | None = None,
    name: str | None = None,
) -> Operation:
    return ops.assert_none_equal(x, y, None, summarize, message, name)


def assert_near(
    x: TensorLike,
    y: TensorLike,
    rtol: TensorLike = None,
    atol: TensorLike = None,
    message: str | None = None,
    summarize: int | None = None,
    name: str | None = None,
) -> Operation:
    return ops.assert_near(x, y, rtol, atol, None, summarize, message, name)


def assert_all_finite(x: TensorLike, message: str, name: str | None = None) -> Tensor:
    return ops.verify_tensor_all_finite(x, message, name)


def assert_rank(
    x: TensorLike, rank: TensorLike, message: str | None = None, name: str | None = None
) -> Operation:
    return ops.assert_rank(x, rank, message=message, name=name)


def assert_rank_at_least(
    x: TensorLike, rank: TensorLike, message: str | None = None, name: str | None = None
) -> Operation:
    return ops.assert_rank_at_least(x, rank, message=message, name=name)


def assert_rank_in(
    x: TensorLike, ranks: Any, message: str | None = None, name: str | None = None
) -> Operation:
    return ops.assert_rank_in(x, ranks, message=message, name=name)


# These four return nothing in version 2.


def assert_integer(x: TensorLike, message: str | None = None, name: str | None = None) -> None:
    ops.assert_integer(x, message, name)


def assert_type(
    tensor: TensorLike, tf_type: Any, message: str | None = None, name: str | None = None
) -> None:
    ops.assert_type(tensor, tf_type, message, name)


def assert_scalar(tensor: TensorLike, message: str | None = None, name: str | None = None) -> None:
    ops.assert_scalar(tensor, name, message)


def assert_shapes(
    shapes: Any,
    data: Any = None,
    summarize: int | None = None,
    message: str | None = None,
    name: str | None = None,
) -> None:
    ops.assert_shapes(shapes, data, summarize, message, name)

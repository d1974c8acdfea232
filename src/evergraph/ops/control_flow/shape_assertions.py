"""Assertions about ranks and shapes. They raise ValueError at once if the static shapes show a failure."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from typing import Any

from evergraph import ops
from evergraph.graph import (
    Operation,
    Tensor,
    TensorLike,
    control_dependencies,
    convert_to_tensor,
    dtypes,
    name_scope,
    static_value,
)
from evergraph.ops.control_flow.assertions import Assert, Data
from evergraph.ops.control_flow.dependencies import group, with_dependencies
from evergraph.ops.control_flow.type_assertions import assert_type

_ANY_SIZE = (None, ".")
_ANY_AXES = (..., "*")


def _assert_rank(
    x: TensorLike,
    ranks: Sequence[TensorLike],
    relation: str,
    data: Data,
    summarize: int | None,
    message: str | None,
) -> Operation:
    """Fails unless the rank of `x` stands in `relation` to one of `ranks`."""
    holds: Callable[[Any, Any], Any] = operator.ge if relation == "rank at least" else operator.eq
    x = convert_to_tensor(x, name="x")
    wanted = [convert_to_tensor(rank, name="rank") for rank in ranks]
    claim = f"Tensor {x.label} must have {relation}"
    if data is None:
        data = [message or "", claim, *wanted, "Received shape: ", ops.shape(x)]
    for rank in wanted:
        assert_type(rank, dtypes.int32)
    known = [static_value(rank) for rank in wanted]
    if any(rank is not None and rank.ndim for rank in known):
        raise ValueError("Rank must be a scalar.")
    values = [int(rank) for rank in known if rank is not None]
    if x.rank is not None and len(values) == len(known):
        if not any(holds(x.rank, rank) for rank in values):
            listed = ", ".join(map(str, values))
            raise ValueError(f"{message or ''}.  {claim} {listed}.  Received rank {x.rank}, shape {x.shape}")
        return ops.no_op("static_checks_determined_all_ok")
    compare = ops.greater_equal if holds is operator.ge else ops.equal
    actual = ops.rank(x)
    condition = reduce(ops.logical_or, (compare(actual, rank) for rank in wanted))
    for rank, value in zip(wanted, known):
        if value is None:
            is_scalar = assert_rank(rank, 0, data=["Rank must be a scalar. Received rank: ", rank])
            condition = with_dependencies([is_scalar], condition)
    return Assert(condition, data, summarize)


def assert_rank(
    x: TensorLike,
    rank: TensorLike,
    data: Data = None,
    summarize: int | None = None,
    message: str | None = None,
    name: str | None = None,
) -> Operation:
    """Fails unless `x` has exactly `rank` axes."""
    with name_scope(name, "assert_rank", [x, rank]):
        return _assert_rank(x, [rank], "rank", data, summarize, message)


def assert_rank_at_least(
    x: TensorLike,
    rank: TensorLike,
    data: Data = None,
    summarize: int | None = None,
    message: str | None = None,
    name: str | None = None,
) -> Operation:
    """Fails unless `x` has `rank` axes or more."""
    with name_scope(name, "assert_rank_at_least", [x, rank]):
        return _assert_rank(x, [rank], "rank at least", data, summarize, message)


def assert_rank_in(
    x: TensorLike,
    ranks: Sequence[TensorLike],
    data: Data = None,
    summarize: int | None = None,
    message: str | None = None,
    name: str | None = None,
) -> Operation:
    """Fails unless the rank of `x` is one of `ranks`."""
    with name_scope(name, "assert_rank_in", [x, *ranks]):
        return _assert_rank(x, ranks, "rank in", data, summarize, message)


def assert_scalar(tensor: TensorLike, name: str | None = None, message: str | None = None) -> Tensor:
    """`tensor`, if its static shape says that it is a scalar."""
    with name_scope(name, "assert_scalar", [tensor]) as scope:
        tensor = convert_to_tensor(tensor, name=scope)
    if tensor.rank != 0:
        raise ValueError(
            f"{message or ''}Expected scalar shape for {tensor.label}, saw shape: {tensor.shape}."
        )
    return tensor


def assert_shapes(
    shapes: Any,
    data: Data = None,
    summarize: int | None = None,
    message: str | None = None,
    name: str | None = None,
) -> Operation:
    """Fails unless each (tensor, pattern) pair fits.

    In a pattern, a number is a size, None or "." is any size, a leading ... or "*" is any number of axes,
    and any other symbol is a size that must be the same wherever it occurs. A scalar counts as shape [1].
    """
    pairs = list(shapes.items() if isinstance(shapes, Mapping) else shapes)
    with name_scope(name, "assert_shapes", [tensor for tensor, _ in pairs]):
        patterns = [(convert_to_tensor(x), *_parse(pattern)) for x, pattern in pairs if pattern is not None]
        rank_checks = [_check_rank(*pattern, data, summarize, message) for pattern in patterns]
        size_checks = []
        symbols: dict[Any, tuple[Any, str]] = {}
        for x, pattern, is_open in patterns:
            for axis, symbol in enumerate(
                pattern if pattern or is_open else [1], -len(pattern) if is_open else 0
            ):
                if symbol in _ANY_SIZE:
                    continue
                with control_dependencies(rank_checks):
                    size = _size(x, axis)
                here = f"Tensor {x.label} dimension {axis}"
                if str(symbol).isdigit():
                    wanted, origin = int(symbol), "explicitly"
                else:
                    wanted, origin = symbols.setdefault(symbol, (size, f"by t{here[1:]}"))
                claim = f"{message + '.  ' if message else ''}Specified {origin}.  {here} must have size"
                if isinstance(size, Tensor) or isinstance(wanted, Tensor):
                    shown = data or [claim, wanted, "Received shape: ", ops.shape(x)]
                    size_checks.append(Assert(ops.equal(size, wanted), shown, summarize))
                elif size != wanted:
                    raise ValueError(f"{claim} {wanted}.  Received size {size}, shape {x.shape}")
        return group(rank_checks, size_checks)


def _parse(pattern: Any) -> tuple[list[Any], bool]:
    """The symbols for the last axes, and whether other axes may come before them."""
    if not isinstance(pattern, Iterable):
        raise ValueError(f"Specified shape must be an iterable, not {pattern!r}")
    symbols = [getattr(symbol, "value", symbol) for symbol in pattern]
    if any(symbol in _ANY_AXES for symbol in symbols[1:]):
        raise ValueError(f"`...` or `*` is only allowed as the first entry of a shape, unlike in {pattern!r}")
    is_open = bool(symbols) and symbols[0] in _ANY_AXES
    return symbols[is_open:], is_open


def _check_rank(x: Tensor, pattern: list[Any], is_open: bool, *report: Any) -> Operation:
    if len(pattern) <= 1:
        return ops.no_op() if is_open else assert_rank_in(x, [0, 1], *report)
    return (assert_rank_at_least if is_open else assert_rank)(x, len(pattern), *report)


def _size(x: Tensor, axis: int) -> int | Tensor:
    if x.dims is None:
        # A scalar's empty shape gives way to the 1.
        padded = [ops.shape(x), [1]] if axis >= 0 else [[1], ops.shape(x)]
        return ops.concat(padded, 0)[axis]
    size = (x.dims or (1,))[axis]
    return ops.shape(x)[axis] if size is None else size

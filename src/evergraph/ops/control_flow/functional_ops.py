"""`If`, `While` and `For`: control flow over functions of a list of tensors, such as those of `Defun`."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

from evergraph import errors, ops
from evergraph.graph import (
    Tensor,
    TensorLike,
    TensorShape,
    apply_op,
    control_dependencies,
    convert_to_tensor,
    dtypes,
    name_scope,
    nest,
)
from evergraph.ops.core import require

Function = Callable[..., Any]


def _truth(value: TensorLike) -> Tensor:
    """A scalar holds unless it is zero or empty, and any other tensor if it has elements."""
    tensor = convert_to_tensor(value)
    if tensor.rank:
        return ops.size(tensor) > 0
    is_text = tensor.dtype is dtypes.string
    holds = ops.not_equal(tensor, "") if is_text else ops.cast(tensor, dtypes.bool)
    if tensor.rank == 0:
        return holds
    return ops.where(ops.equal(ops.rank(tensor), 0), ops.reduce_all(holds), ops.size(tensor) > 0)


def _results(function: Function, *inputs: Tensor) -> list[Tensor]:
    return [each for each in nest.flatten(function(*inputs)) if isinstance(each, Tensor)]


def _next_values(loop: str, body: Function, indices: int, *inputs: Tensor) -> list[Tensor]:
    results, count = _results(body, *inputs), len(inputs) - indices
    require(
        len(results) == count, "{} loop body returned {} arguments. Expected: {}", loop, len(results), count
    )
    return results


def If(
    cond: TensorLike,
    inputs: Sequence[TensorLike],
    then_branch: Function,
    else_branch: Function,
    name: str | None = None,
) -> list[Tensor]:
    """The results of one of the two functions for `inputs`."""
    with name_scope(name, "If"):
        tensors = [convert_to_tensor(each) for each in inputs]
        return ops.cond(
            _truth(cond),
            lambda: _results(then_branch, *tensors),
            lambda: _results(else_branch, *tensors),
            strict=True,
        )


def While(
    input_: Sequence[TensorLike], cond: Function, body: Function, name: str | None = None, hostmem: Any = None
) -> list[Tensor]:
    """Repeat `body` while `cond` holds. The values may change their shapes."""

    def goes_on(*values: Tensor) -> Tensor:
        results = nest.flatten(cond(*values))
        require(len(results) == 1, "Expected a single scalar from cond, but got {} tensors.", len(results))
        return _truth(results[0])

    with name_scope(name, "While") as scope:
        shapes = [TensorShape(None)] * len(input_)
        step = functools.partial(_next_values, "While", body, 0)
        last = ops.while_loop(goes_on, step, list(input_), shapes, return_same_structure=True)
        return apply_op("IdentityN", [last], scope)


def For(
    start: TensorLike,
    limit: TensorLike,
    delta: TensorLike,
    inputs: Sequence[TensorLike],
    body: Function,
    name: str | None = None,
    hostmem: Any = None,
    rewrite_with_while: bool | None = None,
) -> list[Tensor]:
    """Repeat `inputs = body(index, *inputs)` for each index in a range."""
    with name_scope(name, "While" if rewrite_with_while else "For") as scope:
        try:
            indices = ops.range(start, limit, delta, dtypes.int32)
        except ValueError as error:
            raise errors.InvalidArgumentError.of(
                f"Invalid start/limit/delta; each must be a scalar. {error}"
            ) from None
        last = While(
            [0, *inputs],
            lambda turn, *_: turn < ops.size(indices),
            lambda turn, *values: [
                turn + 1,
                *_next_values("For", body, 1, ops.gather(indices, turn), *values),
            ],
        )
        # The op that programs fetch by name. It waits for the loop even if that has no results.
        with control_dependencies(last[:1]):
            if not inputs:
                ops.no_op(scope)
            return apply_op("IdentityN", [last[1:]], scope) if inputs else []

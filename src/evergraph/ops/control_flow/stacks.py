"""Stacks, which take a loop's values to the loop that computes its gradient. They last for one run."""

from __future__ import annotations

from typing import Any

from evergraph import errors
from evergraph.graph import Dims, Operation
from evergraph.ops.core import (
    Effect,
    Value,
    define_op,
    no_outputs,
    shape_of_input,
    unknown_shape,
)


class Stack(list[Any]):
    """The values pushed so far. A negative `limit` means that there is none."""

    limit: int


def _handle_shape(op: Operation) -> Dims:
    return (2,)


@define_op("StackV2", shape=_handle_shape, gradient=None, effects=Effect.SCRATCH)
def _new_stack_kernel(max_size: int) -> Stack:
    stack = Stack()
    stack.limit = max_size
    return stack


@define_op("StackPushV2", shape=shape_of_input(1), gradient=None, effects=Effect.SCRATCH)
def _push_kernel(stack: Stack, elem: Value) -> Value:
    if len(stack) == stack.limit:
        raise errors.InvalidArgumentError.of(f"Stack overflowed its max_size ({stack.limit})")
    stack.append(elem)
    return elem


@define_op("StackPopV2", shape=unknown_shape, gradient=None, effects=Effect.SCRATCH)
def _pop_kernel(stack: Stack) -> Value:
    if not stack:
        raise errors.InvalidArgumentError.of("Stack is empty when calling Pop().")
    return stack.pop()


@define_op("StackCloseV2", shape=no_outputs, gradient=None, effects=Effect.SCRATCH)
def _close_kernel(stack: Stack) -> None:
    stack.clear()

"""Carries a function's program order through conditionals and loops, as one more value."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from evergraph import ops
from evergraph.graph import (
    IndexedSlices,
    Operation,
    Tensor,
    TensorLike,
    TensorShape,
    constant,
    control_dependencies,
    convert_to_tensor,
    get_default_graph,
    nest,
)
from evergraph.graph.program_order import ProgramOrder
from evergraph.ops.core import Effect, effects_of

# Data edges order these already, or nothing else can see when they happen.
_UNORDERED = Effect.HOLDS | Effect.DRAWS | Effect.SCRATCH


def _is_ordered(op: Operation) -> bool:
    """As in TensorFlow, only what it calls stateful runs though nothing uses it."""
    if Effect.WRITES in effects_of(op.type) and op.op_def and any(each.is_ref for each in op.op_def.inputs):
        raise TypeError(
            f"'{op.type}' Op requires that input 'ref' be a mutable tensor. A tf.function can read a "
            "reference variable, but not change it. Make the variable with use_resource=True."
        )
    return bool(op.op_def and op.op_def.is_stateful) and effects_of(op.type) not in _UNORDERED


def current_order() -> ProgramOrder | None:
    return get_default_graph().surroundings.current_order()


@contextlib.contextmanager
def in_program_order(after: Operation | None = None) -> Iterator[ProgramOrder]:
    """Chain the stateful ops that are made inside. Running `last` of the result runs them all."""
    graph = get_default_graph()
    order = ProgramOrder(graph.control_flow_context, _is_ordered, after)
    with graph.surroundings.changed(program_order=order):
        yield order


def after(order: ProgramOrder, value: TensorLike) -> Tensor:
    """`value`, once all the effects so far have happened."""
    value = convert_to_tensor(value)
    with control_dependencies([order.last] if order.last else []):
        return ops.identity(value)


def _unordered() -> contextlib.AbstractContextManager[None]:
    return get_default_graph().surroundings.changed(program_order=None)


def ordered_cond(
    order: ProgramOrder, pred: TensorLike, functions: tuple[Callable[[], Any], ...], name: str | None
) -> Any:
    """`cond`, with the effects of the branch that is taken in their place. A result may be None."""
    results = []

    def branch(function: Callable[[], Any]) -> Any:
        with in_program_order() as inner:
            results.append(function())
        nest.assert_same_structure(results[0], results[-1], check_types=False)
        for index, (a, b) in enumerate(zip(nest.flatten(results[0]), nest.flatten(results[-1]))):
            if isinstance(a, IndexedSlices) != isinstance(b, IndexedSlices):
                raise TypeError(f"Cannot reconcile tf.cond {index}-th outputs: {a} and {b}")
        return [leaf for leaf in nest.flatten(results[-1]) if leaf is not None], after(inner, True)

    with _unordered():
        leaves, done = ops.cond(
            after(order, pred), lambda: branch(functions[0]), lambda: branch(functions[1]), True, name
        )
    order.last, merged = done.op, iter(leaves)
    return nest.map_structure(lambda leaf: None if leaf is None else next(merged), results[0])


def ordered_loop(
    order: ProgramOrder,
    cond: Callable[..., TensorLike],
    body: Callable[..., Any],
    loop_vars: Any,
    shape_invariants: Any,
    **options: Any,
) -> Any:
    """`while_loop`, in which each iteration's effects follow those of the one before."""

    def keep_going(token: Tensor, values: Any) -> Tensor:
        with in_program_order(token.op) as inner:
            return after(inner, cond(*values))

    def step(token: Tensor, values: Any) -> Any:
        with in_program_order(token.op) as inner:
            result = body(*values)
        result = result if nest.is_sequence(result) else [result]
        nest.assert_same_structure(list(values), list(result), check_types=False)
        return after(inner, token), nest.pack_sequence_as(values, nest.flatten(result))

    invariants = None if shape_invariants is None else (TensorShape([]), shape_invariants)
    with _unordered():
        start = (after(order, constant(True)), loop_vars)
        done, result = ops.while_loop(
            keep_going, step, start, invariants, return_same_structure=True, **options
        )
    order.last = done.op
    return result

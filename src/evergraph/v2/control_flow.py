"""Conditionals, loops and gradients. A list of one result stays a list."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from evergraph import autodiff, ops
from evergraph.autodiff import UnconnectedGradients
from evergraph.graph import TensorLike

Function = Callable[..., Any]


def cond(
    pred: TensorLike,
    true_fn: Function | None = None,
    false_fn: Function | None = None,
    name: str | None = None,
) -> Any:
    return ops.cond(pred, true_fn, false_fn, True, name)


def case(
    pred_fn_pairs: Any,
    default: Function | None = None,
    exclusive: bool = False,
    strict: bool = False,
    name: str = "case",
) -> Any:
    return ops.case(pred_fn_pairs, default, exclusive, strict, name)


def while_loop(
    cond: Function,
    body: Function,
    loop_vars: Any,
    shape_invariants: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    maximum_iterations: TensorLike = None,
    name: str | None = None,
) -> Any:
    options = parallel_iterations, back_prop, swap_memory, name, maximum_iterations
    return ops.while_loop(cond, body, loop_vars, shape_invariants, *options, return_same_structure=True)


def tuple(tensors: Any, control_inputs: Any = None, name: str | None = None) -> list[Any]:
    return ops.tuple(tensors, name, control_inputs)


def gradients(
    ys: Any,
    xs: Any,
    grad_ys: Any = None,
    name: str = "gradients",
    gate_gradients: bool = False,
    aggregation_method: Any = None,
    stop_gradients: Any = None,
    unconnected_gradients: Any = UnconnectedGradients.NONE,
) -> list[Any]:
    return autodiff.gradients(
        ys, xs, grad_ys, name, True, gate_gradients, aggregation_method, stop_gradients, unconnected_gradients
    )


def hessians(
    ys: Any, xs: Any, gate_gradients: bool = False, aggregation_method: Any = None, name: str = "hessians"
) -> list[Any]:
    return autodiff.hessians(ys, xs, name, False, gate_gradients, aggregation_method)

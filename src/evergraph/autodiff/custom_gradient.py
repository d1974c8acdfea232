"""Functions that bring their own gradient."""

from __future__ import annotations

import functools
import inspect
import itertools
from collections.abc import Callable
from typing import Any

from evergraph import ops
from evergraph.autodiff.paths import is_differentiable
from evergraph.autodiff.tape import GradientTape
from evergraph.graph import (
    GraphKeys,
    Operation,
    Tensor,
    apply_op,
    control_dependencies,
    convert_to_tensor,
    executing_eagerly,
    get_collection,
    get_default_graph,
    nest,
)
from evergraph.graph.recording import ExecutedOperation, report_operation, reporting_to, variables_read
from evergraph.graph.walks import reachable
from evergraph.ops.core import RegisterGradient

_numbers = itertools.count()


def custom_gradient(f: Callable[..., Any]) -> Callable[..., Any]:
    """Decorates a function that returns `(result, grad_fn)`, so that `grad_fn` gives its gradient.

    `grad_fn(*result_grads)` returns the gradients of the arguments. If `f` reads trainable variables, it
    also takes `variables=`, and returns `(argument_grads, variable_grads)`.
    """

    @functools.wraps(f)
    def decorated(*args: Any, **kwargs: Any) -> Any:
        return (call_eagerly if executing_eagerly() else call_in_graph)(f, *args, **kwargs)

    return decorated


def call_in_graph(f: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    if kwargs:
        raise ValueError(
            f"custom_gradient supports keywords arguments only in eager mode, got {list(kwargs)}."
        )
    arguments = [convert_to_tensor(arg) for arg in args]
    existing = set(map(id, get_collection(GraphKeys.GLOBAL_VARIABLES)))
    with variables_read() as read:
        result, grad_fn = f(*arguments)
    for variable in get_collection(GraphKeys.GLOBAL_VARIABLES):
        if id(variable) not in existing and not hasattr(variable, "handle"):
            raise TypeError(
                "All variables used by a function wrapped with @custom_gradient must be "
                f"`ResourceVariable`s. Make {variable.name} with use_resource=True."
            )
    results = [ops.identity(value) for value in nest.flatten(result)]
    variables = (
        list(read) if get_default_graph().building_function else _variables_between(arguments, results)
    )
    _check_takes(grad_fn, variables)
    name = f"CustomGradient-{next(_numbers)}"
    RegisterGradient(name)(functools.partial(_gradient, grad_fn, len(results), variables))
    with get_default_graph().gradient_override_map({"IdentityN": name}):
        outputs = apply_op("IdentityN", [[*results, *arguments, *variables]])
    return nest.pack_sequence_as(result, outputs[: len(results)])


def call_eagerly(f: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    with variables_read() as read:
        result, grad_fn = f(*args, **kwargs)
    given = set(map(id, [*args, *kwargs.values()]))
    variables = [variable for variable in read if id(variable) not in given]
    _check_takes(grad_fn, variables)
    results = [convert_to_tensor(value) for value in nest.flatten(result)]
    inputs = [*results, *map(convert_to_tensor, [*args, *variables])]
    with reporting_to():
        outputs = [ops.identity(value) for value in results]
    rule = functools.partial(_gradient, grad_fn, len(results), variables)
    report_operation(ExecutedOperation(f.__name__, inputs, outputs, {}, rule))
    return nest.pack_sequence_as(result, outputs)


def _gradient(
    grad_fn: Callable[..., Any], count: int, variables: list[Any], op: Operation, *grads: Any
) -> list[Any]:
    if not variables:
        return [None] * count + nest.flatten(grad_fn(*grads[:count]))
    argument_grads, variable_grads = grad_fn(*grads[:count], variables=variables)
    if len(variable_grads) != len(variables):
        raise ValueError(
            f"Must return gradient for each variable from @custom_gradient grad_fn: {len(variables)} "
            f"variables, but {len(variable_grads)} gradients."
        )
    return [None] * count + nest.flatten(argument_grads) + list(variable_grads)


def _variables_between(arguments: list[Tensor], results: list[Tensor]) -> list[Any]:
    """The trainable variables that reach `results` other than through `arguments`."""
    given = set(arguments)

    def producers(op: Operation) -> list[Operation]:
        return [tensor.op for tensor in op.inputs if tensor not in given and is_differentiable(tensor)]

    upstream = set(reachable((tensor.op for tensor in results), producers))
    return [variable for variable in get_collection(GraphKeys.TRAINABLE_VARIABLES) if variable.op in upstream]


def _check_takes(grad_fn: Callable[..., Any], variables: list[Any]) -> None:
    parameters = inspect.signature(grad_fn).parameters.values()
    if variables and not any(p.name == "variables" or p.kind is p.VAR_KEYWORD for p in parameters):
        raise TypeError(
            "If using @custom_gradient with a function that uses variables, then grad_fn must accept a "
            f"keyword argument 'variables'. It reads {[variable.name for variable in variables]}."
        )


def recompute_grad(f: Callable[..., Any]) -> Callable[..., Any]:
    """`f`, with a gradient that computes its intermediate values again instead of keeping them."""

    @functools.wraps(f)
    @custom_gradient
    def recomputing(*args: Tensor) -> Any:
        def grad_fn(*grads: Any, variables: list[Any] | None = None) -> Any:
            with control_dependencies([grad for grad in grads if grad is not None]):
                copies = [ops.identity(arg) for arg in args]
            with GradientTape() as tape:
                tape.watch(copies + (variables or []))
                results = nest.flatten(f(*copies))
            found = tape.gradient(results, copies + (variables or []), list(grads))
            return (found[: len(args)], found[len(args) :]) if variables else found

        return f(*args), grad_fn

    return recomputing


def grad_pass_through(f: Callable[..., Any]) -> Callable[..., Any]:
    """`f`, with the gradient of the identity. Variables that it reads get none."""

    @functools.wraps(f)
    @custom_gradient
    def passing(*args: Tensor) -> Any:
        def grad_fn(*grads: Any, variables: list[Any] | None = None) -> Any:
            return (grads, [None] * len(variables)) if variables else grads

        return f(*args), grad_fn

    return passing

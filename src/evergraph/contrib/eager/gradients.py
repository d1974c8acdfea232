"""Gradients as functions of a function's arguments, or of the variables that it reads."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from evergraph import ops
from evergraph.autodiff import GradientTape

Function = Callable[..., Any]


def _differentiable(f: Function, value: Any) -> Any:
    if value is None:
        name = getattr(f, "__name__", repr(f))
        raise ValueError(f"Cannot differentiate a function that returns None; did {name} forget its return?")
    return value


def _positions(f: Function, params: Sequence[int | str] | None, count: int) -> Sequence[int]:
    if params is None:
        return range(count)
    if all(isinstance(param, str) for param in params):
        names = list(inspect.signature(f).parameters)
        return [names.index(str(param)) for param in params]
    if all(isinstance(param, int) for param in params):
        return list(map(int, params))
    raise ValueError(f"params must be all strings or all integers; got {params}.")


def value_and_gradients_function(f: Function, params: Sequence[int | str] | None = None) -> Function:
    """A function that gives `f`'s value and its gradients by `params`. Its keyword `dy` weights the value."""

    def both(*args: Any, dy: Any = None, **kwargs: Any) -> tuple[Any, list[Any]]:
        if kwargs:
            raise ValueError(
                f"Functions to be differentiated cannot receive keyword arguments: {list(kwargs)}"
            )
        arguments, positions = list(args), _positions(f, params, len(args))
        with GradientTape() as tape:
            for position in positions:
                # A copy for each, so that one tensor in two places gets two gradients.
                arguments[position] = ops.identity(arguments[position])
                tape.watch(arguments[position])
            value = _differentiable(f, f(*arguments))
        return value, tape.gradient(value, [arguments[position] for position in positions], dy)

    return both


def gradients_function(f: Function, params: Sequence[int | str] | None = None) -> Function:
    """Like `value_and_gradients_function`, without the value."""
    both = value_and_gradients_function(f, params)
    return lambda *args, **kwargs: both(*args, **kwargs)[1]


def implicit_value_and_gradients(f: Function) -> Function:
    """A function that gives `f`'s value, and a (gradient, variable) pair for each trainable variable read."""

    def both(*args: Any, **kwargs: Any) -> tuple[Any, list[tuple[Any, Any]]]:
        with GradientTape() as tape:
            value = _differentiable(f, f(*args, **kwargs))
        if not (variables := tape.watched_variables()):
            raise ValueError("No trainable variables were accessed while the function was being computed.")
        return value, list(zip(tape.gradient(value, variables), variables))

    return both


def implicit_gradients(f: Function) -> Function:
    """Like `implicit_value_and_gradients`, without the value."""
    both = implicit_value_and_gradients(f)
    return lambda *args, **kwargs: both(*args, **kwargs)[1]

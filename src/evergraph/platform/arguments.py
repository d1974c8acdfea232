"""Which arguments a user's function takes."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any


def fn_args(fn: Callable[..., Any]) -> tuple[str, ...]:
    """The names of the arguments that a call can still give."""
    fixed = fn.keywords if isinstance(fn, functools.partial) else ()
    named = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
    parameters = inspect.signature(fn).parameters.values()
    return tuple(each.name for each in parameters if each.kind in named and each.name not in fixed)


def has_kwargs(fn: Callable[..., Any]) -> bool:
    return any(each.kind is each.VAR_KEYWORD for each in inspect.signature(fn).parameters.values())


def call_with_named(fn: Callable[..., Any], **offered: Any) -> Any:
    """Call `fn` with those of the offered arguments that it names."""
    names = fn_args(fn)
    return fn(**{name: value for name, value in offered.items() if name in names})


def has_arg(fn: Callable[..., Any], name: str, accept_all: bool = False) -> bool:
    """Whether `fn` names the argument, or with `accept_all` takes any keyword."""
    return name in fn_args(fn) or (accept_all and has_kwargs(fn))


def get_func_name(func: Callable[..., Any]) -> str:
    """A function's name, `Class.method` for a method, or else the type of the callable."""
    if not callable(func):
        raise ValueError(f"Argument must be callable, but is {func!r}")
    if inspect.ismethod(func):
        return f"{type(func.__self__).__name__}.{func.__name__}"
    return func.__name__ if inspect.isfunction(func) else str(type(func))

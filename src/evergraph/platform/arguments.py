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

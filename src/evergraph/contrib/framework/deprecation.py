"""Decorators with which a library warns that a function, an argument or a value will go."""

from __future__ import annotations

import contextlib
import functools
import inspect
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from evergraph.platform import logging

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

_warns = True


@contextlib.contextmanager
def silence() -> Iterator[None]:
    """Hold back the warnings of these decorators."""
    global _warns
    before, _warns = _warns, False
    try:
        yield
    finally:
        _warns = before


def _warning(
    date: str | None, instructions: str, once: bool, outdated: Callable[[Mapping[str, Any]], list[str]]
) -> Decorator:
    """`outdated` says, from the arguments of a call, what to warn of."""
    if not instructions:
        raise ValueError("A deprecation needs instructions for the conversion.")

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        signature, reported = inspect.signature(function), set()

        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            for what in outdated({**signature.bind(*args, **kwargs).arguments, **kwargs}):
                if _warns and not (once and what in reported):
                    reported.add(what)
                    when = f"after {date}" if date else "in a future version"
                    message = "%s%s is deprecated and will be removed %s. %s"
                    logging.warning(message, function.__qualname__, what, when, instructions)
            return function(*args, **kwargs)

        return call

    return decorate


def deprecated(date: str | None, instructions: str, warn_once: bool = True) -> Decorator:
    """Warn when the function is called."""
    return _warning(date, instructions, warn_once, lambda given: [""])


def _is(value: Any, expected: Any) -> bool:
    # Arrays and tensors do not compare as one value.
    return value is expected or (isinstance(value, (str, int, float)) and value == expected)


def deprecated_args(date: str | None, instructions: str, *names: Any, warn_once: bool = True) -> Decorator:
    """Warn when one of these arguments is given. A pair names an argument and a value that is still fine."""
    fine: dict[str, Any] = dict(
        name if isinstance(name, tuple) else (name, inspect.Parameter.empty) for name in names
    )

    def outdated(given: Mapping[str, Any]) -> list[str]:
        return [f" with {name}" for name in fine if name in given and not _is(given[name], fine[name])]

    return _warning(date, instructions, warn_once, outdated)


def deprecated_arg_values(
    date: str | None, instructions: str, warn_once: bool = True, **values: Any
) -> Decorator:
    """Warn when an argument is given with its value in `values`."""

    def outdated(given: Mapping[str, Any]) -> list[str]:
        return [
            f" with {name}={old}" for name, old in values.items() if name in given and _is(given[name], old)
        ]

    return _warning(date, instructions, warn_once, outdated)


def deprecated_alias(deprecated_name: str, name: str, func_or_class: Any, warn_once: bool = True) -> Any:
    """A function or a subclass that says, when called, that it is now `name`."""
    warning = deprecated(None, f"Use {name} in place of {deprecated_name}.", warn_once)
    if not inspect.isclass(func_or_class):
        return warning(func_or_class)
    return type(func_or_class.__name__, (func_or_class,), {"__init__": warning(func_or_class.__init__)})


def deprecated_endpoints(*args: str) -> Decorator:
    """Note which of a function's exported names are outdated."""

    def note(function: Any) -> Any:
        function._tf_deprecated_api_names = args
        return function

    return note


def rewrite_argument_docstring(old_doc: str, old_argument: str, new_argument: str) -> str:
    return old_doc.replace(f"`{old_argument}`", f"`{new_argument}`").replace(
        f"{old_argument}:", f"{new_argument}:"
    )

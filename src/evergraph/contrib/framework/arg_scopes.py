"""`arg_scope`: default keywords for chosen functions, for the length of a block."""

from __future__ import annotations

import contextlib
import functools
import inspect
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

ArgScope = dict[str, dict[str, Any]]
Function = TypeVar("Function", bound=Callable[..., Any])

# One stack for all threads, as in TensorFlow.
_scopes: list[ArgScope] = [{}]
_keywords: dict[str, tuple[str, ...]] = {}


def arg_scope_func_key(op: Any) -> str:
    """The key of a function in a scope. A wrapper that copies `_key_op` shares the function's defaults."""
    return getattr(op, "_key_op", str(op))


def current_arg_scope() -> ArgScope:
    """The defaults now in force, by function."""
    return _scopes[-1]


def has_arg_scope(func: Any) -> bool:
    """Whether `add_arg_scope` has decorated `func`."""
    return arg_scope_func_key(func) in _keywords


def arg_scoped_arguments(func: Any) -> tuple[str, ...]:
    """The names of the parameters of a decorated function that have defaults."""
    _require_decorated(func)
    return _keywords[arg_scope_func_key(func)]


def _require_decorated(func: Any) -> None:
    if not has_arg_scope(func):
        raise ValueError(f"{getattr(func, '__name__', func)} is not decorated with @add_arg_scope")


def add_arg_scope(func: Function) -> Function:
    """Let `arg_scope` set defaults for `func`."""
    key = arg_scope_func_key(func)
    parameters = inspect.signature(func).parameters.values()
    _keywords[key] = tuple(each.name for each in parameters if each.default is not each.empty)

    @functools.wraps(func)
    def with_defaults(*args: Any, **kwargs: Any) -> Any:
        return func(*args, **(current_arg_scope().get(key, {}) | kwargs))

    vars(with_defaults)["_key_op"] = key
    return cast(Function, with_defaults)


@contextlib.contextmanager
def arg_scope(list_ops_or_scope: Any, **kwargs: Any) -> Iterator[ArgScope]:
    """Add `kwargs` to the defaults of each listed function, or replace all defaults by an earlier scope."""
    if isinstance(list_ops_or_scope, dict):
        if kwargs:
            raise ValueError(f"To re-use a scope by giving its dictionary, kwargs must be empty: {kwargs}")
        scope = dict(list_ops_or_scope)
    elif isinstance(list_ops_or_scope, list | tuple):
        scope = dict(current_arg_scope())
        for func in list_ops_or_scope:
            _require_decorated(func)
            key = arg_scope_func_key(func)
            scope[key] = scope.get(key, {}) | kwargs
    else:
        raise TypeError(
            f"list_ops_or_scope must either be a list/tuple or reused scope (a dict): {list_ops_or_scope!r}"
        )
    _scopes.append(scope)
    try:
        yield scope
    finally:
        _scopes.pop()

"""Decorators that keep what they wrap visible to `tf_inspect`."""

from __future__ import annotations

import contextlib
import functools
import sys
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

T = TypeVar("T")


class TFDecorator:
    """A record of one decoration. Calling it calls the target."""

    def __init__(
        self, decorator_name: str, target: Any, decorator_doc: str = "", decorator_argspec: Any = None
    ) -> None:
        self.decorated_target = target
        self.decorator_name = decorator_name
        self.decorator_doc = decorator_doc
        self.decorator_argspec = decorator_argspec
        for name in ("__name__", "__qualname__"):
            if hasattr(target, name):
                setattr(self, name, getattr(target, name))
        self.__doc__ = decorator_doc or getattr(target, "__doc__", None) or ""

    def __get__(self, instance: object, owner: type) -> Any:
        return self.decorated_target.__get__(instance, owner)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.decorated_target(*args, **kwargs)


def make_decorator(
    target: Any,
    decorator_func: Any,
    decorator_name: str | None = None,
    decorator_doc: str = "",
    decorator_argspec: Any = None,
) -> Any:
    """`decorator_func`, named like `target` and marked as its wrapper."""
    name = sys._getframe(1).f_code.co_name if decorator_name is None else decorator_name
    record = TFDecorator(name, target, decorator_doc, decorator_argspec)
    functools.update_wrapper(decorator_func, target, ("__module__", "__name__", "__qualname__"), ())
    for key, value in getattr(target, "__dict__", {}).items():
        vars(decorator_func).setdefault(key, value)
    decorator_func._tf_decorator, decorator_func.__doc__ = record, record.__doc__
    decorator_func.__original_wrapped__ = target
    return decorator_func


def _record(value: Any) -> TFDecorator | None:
    record = value if isinstance(value, TFDecorator) else getattr(value, "_tf_decorator", None)
    return record if isinstance(record, TFDecorator) else None


def unwrap(maybe_tf_decorator: Any) -> tuple[list[TFDecorator], Any]:
    """The decorations from the outside in, and what lies under them."""
    records, target = [], maybe_tf_decorator
    while (record := _record(target)) is not None:
        records.append(record)
        target = record.decorated_target
    return records, target


def rewrap(decorator_func: T, previous_target: Any, new_target: Any) -> T:
    """Put `new_target` in place of `previous_target`, for wrappers that call their `__wrapped__`."""
    wrapper: Any = decorator_func
    while (record := _record(wrapper)) is not None:
        if record.decorated_target is previous_target or _record(record.decorated_target) is None:
            record.decorated_target = getattr(wrapper, "__func__", wrapper).__wrapped__ = new_target
            break
        wrapper = record.decorated_target
    return decorator_func


def contextmanager(target: Callable[..., Iterator[T]]) -> Callable[..., contextlib.AbstractContextManager[T]]:
    """`contextlib.contextmanager`, through which `tf_inspect` sees."""
    return make_decorator(target, contextlib.contextmanager(target), "contextmanager")

"""How each variable came to be, for errors and for the variable report."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import threading
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from evergraph.graph import Origin, user_line
from evergraph.variables.request import Function


class Hook(NamedTuple):
    """One of the program's custom getters or creators."""

    kind: str
    name: str
    defined_at: str | None


class Provenance(NamedTuple):
    """What a variable's constructor was asked, and the hooks that the request met, in that order."""

    name: str | None
    chose_collections: bool
    hooks: tuple[Hook, ...]


class MadeVariables(list[Any]):
    """All the variables of one graph, whether or not a collection has them."""


class _Trail(threading.local):
    origin: Origin | None = None
    hooks: tuple[Hook, ...] = ()


_trail = _Trail()


def asking_line() -> Origin:
    """The line that asked for the variable at hand, and not a getter's that passed the request on."""
    return _trail.origin or user_line()


def hooks_passed() -> tuple[Hook, ...]:
    return _trail.hooks


@contextlib.contextmanager
def passing_through(kind: str, functions: Iterable[Function]) -> Iterator[None]:
    """Variables that are made in the block have passed through `functions`."""
    before = _trail.origin, _trail.hooks
    _trail.origin = asking_line()
    _trail.hooks += tuple(hook for function in functions for hook in _described(kind, function))
    try:
        yield
    finally:
        _trail.origin, _trail.hooks = before


@dataclasses.dataclass(frozen=True)
class ChainedGetter:
    """One custom getter in which `inner` runs first, and finds `outer` as its `getter`."""

    inner: Function
    outer: Function

    def __call__(self, getter: Function, *args: Any, **kwargs: Any) -> Any:
        return self.inner(functools.partial(self.outer, getter), *args, **kwargs)


def _described(kind: str, function: Any) -> list[Hook]:
    if isinstance(function, ChainedGetter):
        return _described(kind, function.inner) + _described(kind, function.outer)
    if isinstance(function, functools.partial):
        return _described(kind, function.func)
    # Layers and cells have getters of their own, which tell the user nothing.
    if str(getattr(function, "__module__", "")).startswith("evergraph."):
        return []
    code = getattr(function, "__code__", None)
    name = getattr(function, "__name__", type(function).__name__)
    return [Hook(kind, name, code and f"{code.co_filename}:{code.co_firstlineno}")]

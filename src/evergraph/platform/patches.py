"""Functions that programs replace in TensorFlow's internal modules, to change what the library does."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

# The attributes of each internal module that a program has imported, by its path under `tensorflow`.
NAMESPACES: dict[str, Mapping[str, object]] = {}


def patchable(path: str, function: Callable[P, T]) -> Callable[P, T]:
    """What the library calls in place of `function`: the module's attribute of that name, as it is now."""

    @functools.wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        current = NAMESPACES.get(path, {}).get(function.__name__)
        return (current if callable(current) else function)(*args, **kwargs)

    return call

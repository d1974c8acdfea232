"""Names for functions that a factory makes."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


def named_after(original: Callable[..., Any]) -> Callable[[Function], Function]:
    """Give a function the name and docstring of `original`, but leave it its own signature."""

    def rename(function: Function) -> Function:
        functools.update_wrapper(function, original, ("__name__", "__qualname__", "__doc__"), ())
        del vars(function)["__wrapped__"]
        return function

    return rename

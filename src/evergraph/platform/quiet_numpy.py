"""Calling a kernel with NumPy's floating-point warnings off, in less time than `np.errstate` takes."""

from __future__ import annotations

import contextvars
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")

# NumPy 1 keeps the setting with the thread.
_IS_IN_CONTEXT = not np.__version__.startswith("1.")
_QUIET = contextvars.Context()
if _IS_IN_CONTEXT:
    _QUIET.run(np.seterr, all="ignore")


def quietly(function: Callable[..., T], *arguments: Any) -> T:
    """The function sees none of the caller's context variables, so it must not run the user's code."""
    if _IS_IN_CONTEXT:
        return _QUIET.copy().run(function, *arguments)
    with np.errstate(all="ignore"):
        return function(*arguments)

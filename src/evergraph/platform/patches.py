"""Functions that programs replace in TensorFlow's internal modules, to change what the library does."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


def patchable(path: str, function: Callable[P, T]) -> Callable[P, T]:
    """What the library calls in place of `function`: the attribute of that name in `tensorflow.PATH`."""

    @functools.wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        # A module that no program has imported holds no replacement.
        current = getattr(sys.modules.get(f"evergraph.tf.{path}"), function.__name__, function)
        return current(*args, **kwargs)

    return call

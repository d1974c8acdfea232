"""Until Numba 0.59, `@jit` ran a function that it could not compile with Python's own objects."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any

from evergraph.legacy.project import is_of_the_day
from evergraph.legacy.shims.reporting import tell


def _uncompiled(function: FunctionType, omitted: type[Any], *folded: Any) -> object:
    """Numba passes one value for each parameter: a default in a wrapper, and `*args` as a tuple."""
    values = [each.value if isinstance(each, omitted) else each for each in folded]
    signature = inspect.signature(function)
    bound = inspect.BoundArguments(signature, dict(zip(signature.parameters, values, strict=True)))
    return function(*bound.args, **bound.kwargs)


def fall_back_on_python(dispatchers: ModuleType) -> None:
    """That also serves `@njit` code with a name that NumPy has removed, which only Python gets shimmed."""
    compile_for = dispatchers.Dispatcher._compile_for_args

    def _compile_for_args(self: Any, *args: object) -> Callable[..., object]:
        if not getattr(self, "_runs_as_python", False):
            try:
                return compile_for(self, *args)
            except Exception:  # Only the compiler has run, and its errors have no common class.
                if not is_of_the_day(self.py_func.__code__.co_filename):
                    raise
            self._runs_as_python = True
            tell(f"Today's Numba cannot compile {self.py_func.__name__}, so it runs as plain Python.")
        return functools.partial(_uncompiled, self.py_func, dispatchers.OmittedArg)

    dispatchers.Dispatcher._compile_for_args = _compile_for_args

"""NumPy 1's scalars: the two places where their values chose a result's type, and how they were printed."""

from __future__ import annotations

import inspect
import operator
import sys
from collections.abc import Callable
from types import FrameType, ModuleType
from typing import Any

import numpy as np

from evergraph.legacy import callers
from evergraph.legacy.shims.stand_ins import is_go_between, replace

_SMALL_INTEGERS = (np.int8, np.uint8, np.int16, np.uint16, np.uint32)
_OUR_LOGGING = "evergraph.platform.logging"


def _leaves_type(other: object) -> bool:
    return isinstance(other, np.ndarray) and other.ndim > 0 and other.dtype.kind in "fc"


class WeakScalar(np.float64):
    """A float64 that does not widen an array, so `weights / np.sqrt(fan_in)` stays float32."""

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: object, **options: object) -> object:
        plain = float if any(map(_leaves_type, inputs)) else np.float64
        given = (plain(each) if isinstance(each, WeakScalar) else each for each in inputs)
        return _weakened(getattr(ufunc, method)(*given, **options))

    def __neg__(self) -> WeakScalar:
        return WeakScalar(-float(self))

    def __repr__(self) -> str:
        return repr(np.float64(float(self)))


def _weakened(value: object) -> object:
    return WeakScalar(value) if type(value) is np.float64 else value


def _weak_operator(operate: Callable[[Any, Any], object], is_reflected: bool) -> Callable[..., object]:
    def method(self: WeakScalar, other: object) -> object:
        plain = float(self) if _leaves_type(other) else np.float64(float(self))
        other = np.float64(float(other)) if isinstance(other, WeakScalar) else other
        return _weakened(operate(other, plain) if is_reflected else operate(plain, other))

    return method


for _name in ("add", "sub", "mul", "truediv", "pow"):
    setattr(WeakScalar, f"__{_name}__", _weak_operator(getattr(operator, _name), False))
    setattr(WeakScalar, f"__r{_name}__", _weak_operator(getattr(operator, _name), True))


def giving_weak_scalar(current: Callable[..., object], *args: object, **options: object) -> object:
    return _weakened(current(*args, **options))


def _widening(name: str, todays: Callable[..., object]) -> Callable[..., object]:
    def method(self: np.integer, other: object, *modulus: object) -> object:
        is_todays = type(other) is not int or sys._getframe(1).f_code.co_filename in callers.TODAYS_FILES
        if is_todays or not callers.is_old(callers.calling_frame(1)):
            return todays(self, other, *modulus)
        return getattr(np.int64(self), name)(other, *modulus)

    return method


def _bare_repr(todays: Callable[[Any], str], bare: Callable[[Any], str]) -> Callable[[Any], str]:
    def method(self: np.generic) -> str:
        frame: FrameType | None = sys._getframe().f_back
        while frame and (is_go_between(frame) or frame.f_globals.get("__name__") == _OUR_LOGGING):
            frame = frame.f_back
        return bare(self) if frame and callers.is_old(frame) else todays(self)

    return method


def adapt(numpy: ModuleType) -> None:
    if numpy.__version__.startswith("1."):
        return
    # A pixel and a Python integer gave an int64, so `total += pixel` did not wrap at 256.
    for kind in _SMALL_INTEGERS:
        for stem in ("add", "sub", "mul", "floordiv", "mod", "pow", "lshift"):
            for name in (f"__{stem}__", f"__r{stem}__"):
                replace(kind, name, _widening(name, getattr(kind, name)))
    # A list of losses was printed as `[4.0]`, and programs parse what they wrote that way.
    numbers = {
        np.dtype(code).type: str for code in "?" + np.typecodes["AllInteger"] + np.typecodes["AllFloat"]
    }
    for scalar, bare in (numbers | {np.str_: str.__repr__, np.bytes_: bytes.__repr__}).items():
        replace(scalar, "__repr__", _bare_repr(inspect.getattr_static(scalar, "__repr__"), bare))

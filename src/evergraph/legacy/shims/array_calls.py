"""Forms of call that NumPy no longer takes. Each function gets today's, and the arguments it refused."""

from __future__ import annotations

import numbers
import os
import sys
from collections.abc import Callable, Generator, Iterator, ValuesView
from typing import Any

import numpy as np

Function = Callable[..., Any]


def fromstring(current: Function, string: Any, dtype: Any = float, count: int = -1, sep: str = "") -> Any:
    if sep:
        return NotImplemented
    return np.frombuffer(string.encode() if isinstance(string, str) else string, dtype, count).copy()


def only_element(current: Callable[[np.ndarray], Any], array: np.ndarray) -> Any:
    """`int` and `float` used to take an array of any rank that has one element."""
    return current(np.asarray(array).reshape(())) if array.ndim and array.size == 1 else NotImplemented


def array(current: Function, object: Any, dtype: Any = None, copy: Any = True, **options: Any) -> Any:
    """`copy=False` meant "only if needed"."""
    options["copy"] = bool(copy) or None
    try:
        return current(object, dtype, **options)
    except (ValueError, OverflowError):
        return asarray(current, object, dtype, **options)


def asarray(current: Function, a: Any, dtype: Any = None, *args: Any, **options: Any) -> Any:
    """Rows of unequal length made an array of objects, and integers wrapped around to fit."""
    if dtype is None:
        return current(a, np.object_, *args, **options)
    if isinstance(sys.exception(), OverflowError) and np.dtype(dtype).kind in "iu":
        return current(a, np.int64, *args, **options).astype(dtype)
    return NotImplemented


def _as_array(value: object) -> object:
    if not isinstance(value, (list, tuple)):
        return value
    try:
        return np.asanyarray(value)
    except ValueError:
        return np.fromiter(value, np.object_, len(value))


def with_objects(current: Function, a: object, *args: object, **options: object) -> object:
    """Rows of unequal length were the elements of a vector."""
    return current(_as_array(a), *args, **options) if isinstance(a, list | tuple) else NotImplemented


def save(current: Function, *args: object, **options: object) -> object:
    """A list of unequal arrays, such as a model's weights, was stored as an array of objects."""
    return current(*map(_as_array, args), **{name: _as_array(value) for name, value in options.items()})


def truncated(size: Any) -> Any:
    """An index or a size, or several, with each float cut to an integer."""
    if type(size) in (list, tuple):
        return type(size)(map(truncated, size))
    return int(size) if isinstance(size, float | np.floating) else size


def with_shape(current: Function, shape: Any, *args: object, **options: object) -> object:
    return current(truncated(shape.tolist() if isinstance(shape, np.ndarray) else shape), *args, **options)


def full(current: Function, shape: Any, fill_value: Any, *args: object, **options: object) -> object:
    """An integer wrapped around to fit."""
    return with_shape(current, shape, np.asarray(fill_value), *args, **options)


def full_like(current: Function, a: object, fill_value: Any, *args: object, **options: object) -> object:
    return current(a, np.asarray(fill_value), *args, **options)


def with_counts(current: Function, a: object, *args: object, **options: object) -> object:
    return current(a, *truncated(args), **options)


def with_sizes(current: Function, *sizes: float) -> object:
    return current(*truncated(sizes))


def reshape(
    current: Function, a: object, *args: object, newshape: object = None, **options: object
) -> object:
    return with_counts(current, a, *(args if newshape is None else (newshape, *args)), **options)


def expand_dims(current: Function, a: Any, axis: Any) -> object:
    """An axis past the end meant the end."""
    is_past_the_end = isinstance(axis, numbers.Integral) and int(axis) > np.ndim(a)
    return current(a, -1) if is_past_the_end else NotImplemented


def linspace(current: Function, start: Any, stop: Any, num: Any = 50, *args: Any, **options: Any) -> Any:
    if not isinstance(num, numbers.Real):
        return NotImplemented
    return current(start, stop, int(float(num)), *args, **options)


def with_list(current: Function, arrays: object = None, *args: object, **options: object) -> object:
    """The stacking functions took generators and dictionary views."""
    is_lazy = isinstance(arrays, (Iterator, ValuesView))
    return current(list(arrays), *args, **options) if is_lazy else NotImplemented  # type: ignore[call-overload]


def sum_of_generator(current: Function, a: object, *args: object, **options: object) -> object:
    return sum(a) if isinstance(a, Generator) else NotImplemented


def set_printoptions(current: Function, *args: object, threshold: Any = None, **options: object) -> object:
    """NaN, or any text, was the way to ask for every element."""
    is_endless = isinstance(threshold, str) or threshold != threshold
    return current(*args, threshold=sys.maxsize, **options) if is_endless else NotImplemented


def unique(current: Function, ar: Any, *args: object, **options: object) -> object:
    """Without an axis the inverse was flat, whatever the input's shape."""
    is_flat = type(ar) is np.ndarray and len(args) < 4 and options.get("axis") is None
    return current(ar.ravel() if is_flat else ar, *args, **options)


def loadtxt(
    current: Callable[..., Any], fname: Any, dtype: Any = float, *args: object, **options: Any
) -> object:
    """A line could be one field, and integers could be written as floats."""
    if options.get("delimiter") == "\n":  # ASCII's unit separator stands in, which text does not hold.
        return current(fname, dtype, *args, **options | {"delimiter": "\x1f"})
    # The failed attempt has read part of an open file, so only a path can be read again.
    if (
        np.dtype(dtype).kind not in "iu"
        or "converters" in options
        or not isinstance(fname, str | os.PathLike)
    ):
        return NotImplemented
    return current(fname, dtype, *args, converters=_integer, **options)


def _integer(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        return int(float(text))


def delete(current: Callable[..., Any], arr: object, obj: Any, axis: int | None = None) -> object:
    """Indices could be floats, as those are that a program appends to `np.array([])`."""
    is_floats = isinstance(obj, np.ndarray) and obj.dtype.kind == "f"
    return current(arr, obj.astype(np.intp) if is_floats else obj, axis)

"""Until 1.24, NumPy's functions took lists whose rows differ in length, as arrays of objects."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import DTypeLike

Function = Callable[..., object]


def _as_objects(value: object) -> object:
    """`value` itself, unless its rows are unequal."""
    if not isinstance(value, list | tuple):
        return value
    try:
        np.asarray(value)
    except ValueError:
        return np.array(value, np.object_)
    return value


def as_first(current: Function, a: object = None, *args: object, **options: object) -> object:
    rows = _as_objects(a)
    return NotImplemented if rows is a else current(rows, *args, **options)


def as_either(current: Function, a: object, values: object, *args: object, **options: object) -> object:
    rows, more = _as_objects(a), _as_objects(values)
    return NotImplemented if rows is a and more is values else current(rows, more, *args, **options)


def as_parts(current: Function, arrays: object = None, *args: object, **options: object) -> object:
    if not isinstance(arrays, list | tuple):
        return NotImplemented
    parts = [_as_objects(part) for part in arrays]
    is_same = all(new is old for new, old in zip(parts, arrays))
    return NotImplemented if is_same else current(parts, *args, **options)


def as_numbers(current: Function, a: object, dtype: DTypeLike | None = None, **options: object) -> object:
    """Beside plain numbers, an array of one element counted as a number."""
    if dtype is None or np.dtype(dtype).kind != "f" or (numbers := _as_floats(a)) is a:
        return NotImplemented
    return current(numbers, dtype, **options)


def as_points(current: Function, *args: object, **options: object) -> object:
    """The same for `plot`, where forecasts often follow a run of None."""
    points = [_as_floats(each) for each in args]
    is_same = all(new is old for new, old in zip(points, args))
    return NotImplemented if is_same else current(*points, **options)


def _as_floats(value: object) -> object:
    """`value` itself, unless it mixes scalars and arrays of one element."""
    rows = _as_objects(value)
    if rows is value or not isinstance(rows, np.ndarray):
        return value
    if any(type(each) in (list, tuple) or np.size(each) != 1 for each in rows.flat):
        return value
    return np.array([np.ravel(each)[0] for each in rows.flat], float).reshape(rows.shape)

"""Arguments of NumPy's functions that today are refused or mean something else."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

Function = Callable[..., object]
_UNIT_SEPARATOR = "\x1f"  # Text does not hold it.


def solve(current: Function, a: ArrayLike, b: ArrayLike) -> object:
    """With one axis fewer than `a`, `b` was a stack of vectors. Today it is a matrix."""
    if np.ndim(b) == np.ndim(a) - 1 > 1:
        return np.asarray(current(a, np.asarray(b)[..., None]))[..., 0]
    return current(a, b)


def of_scalar(current: Function, condition: ArrayLike, *choices: object) -> object:
    """`where` and `nonzero` took a scalar as a vector."""
    return NotImplemented if choices or np.ndim(condition) else current(np.atleast_1d(condition))


def with_long_delimiter(
    current: Function, fname: object, *args: object, delimiter: object = None, **options: object
) -> object:
    """`loadtxt` split at text of any length, such as "::"."""
    if not (isinstance(delimiter, str) and len(delimiter) > 1):
        return NotImplemented
    if isinstance(fname, str | os.PathLike):
        encoding = options.get("encoding")
        fname = Path(fname).read_text(encoding if isinstance(encoding, str) else None).split("\n")
    lines = (line.decode() if isinstance(line, bytes) else line for line in fname)  # type: ignore[attr-defined]
    separated = (line.replace(delimiter, _UNIT_SEPARATOR) for line in lines)
    return np.loadtxt(separated, *args, delimiter=_UNIT_SEPARATOR, **options)  # type: ignore[call-overload]


def inner1d(a: ArrayLike, b: ArrayLike) -> np.ndarray:
    return np.einsum("...i,...i", np.asarray(a), np.asarray(b))

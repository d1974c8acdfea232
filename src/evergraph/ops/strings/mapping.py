"""Applying a Python function to each element of an array, which is how most string kernels work."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np


def each(function: Callable[[Any], Any], items: np.ndarray, dtype: Any = object) -> np.ndarray:
    """The results in an array of the same shape."""
    return np.fromiter(map(function, items.reshape(-1).tolist()), dtype, items.size).reshape(items.shape)


def shown(text: bytes) -> str:
    """The start of a string, for an error message."""
    return text[:200].decode(errors="backslashreplace")

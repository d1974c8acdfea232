"""TensorFlow's two ways to show a tensor as short text."""

from __future__ import annotations

from typing import Any

import numpy as np

_DIGITS = {
    2: (6, 9),
    4: (6, 9),
    8: (15, 17),
}  # By item size: the digits to try, and those that always suffice.
_ESCAPES = str.maketrans({'"': '\\"', "'": "\\'", "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"})


def _element(value: Any, quote: str = "") -> str:
    if isinstance(value, bytes):
        text = value.decode("latin-1").translate(_ESCAPES)
        return quote + "".join(c if " " <= c <= "~" else f"\\{ord(c):03o}" for c in text) + quote
    if isinstance(value, np.complexfloating):
        return f"({value.real:g},{value.imag:g})"
    if isinstance(value, np.floating):
        short, full = (f"{value:.{digits}g}" for digits in _DIGITS[value.itemsize])
        return short if type(value)(short) == value else full
    return str(int(value) if isinstance(value, np.bool_ | bool) else value)


def leading_elements(array: np.ndarray, limit: int) -> str:
    """The first `limit` elements, or all for a negative one, as `Assert` and `Print` show them."""
    limit = array.size if limit < 0 else min(limit, array.size)
    remaining = limit

    def show(part: np.ndarray, is_outermost: bool = False) -> str:
        nonlocal remaining
        if part.ndim <= 1:
            shown = part.reshape(-1)[:remaining]
            remaining -= len(shown)
            return " ".join(map(_element, shown)) + (
                "..." if len(shown) < part.size and not is_outermost else ""
            )
        return "".join(f"[{show(row)}]" for row in part if remaining)

    return show(array, is_outermost=True) + ("..." if limit < array.size else "")


def edge_elements(array: np.ndarray, limit: int, depth: int = 0) -> str:
    """The `limit` entries at both ends of each axis, or all for a negative one, as `tf.print` shows them."""
    if array.ndim == 0:
        return _element(array[()], quote='"')
    if array.size == 0:
        return "[]"
    count = len(array)
    is_cut = 0 <= 2 * limit < count
    positions = [*range(limit), None, *range(count - limit, count)] if is_cut else range(count)
    parts = ["..." if i is None else edge_elements(array[i, ...], limit, depth + 1) for i in positions]
    gap = " " if array.ndim == 1 else "\n" * (array.ndim - 1) + " " * (depth + 1)
    return f"[{gap.join(parts)}]"

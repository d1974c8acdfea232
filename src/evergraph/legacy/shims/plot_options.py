"""Options of Matplotlib's drawing calls that it once took more loosely."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import matplotlib.colors
import numpy as np

from evergraph.legacy.shims.reporting import removed

Function = Callable[..., Any]
_COLORS = ("c", "color", "edgecolor", "edgecolors", "facecolor", "facecolors")


def in_any_case(current: Function, *args: object, **options: object) -> object:
    """Properties could be spelled as in MATLAB, such as `LineWidth`."""
    if all(name.islower() for name in options):
        return current(*args, **options)
    removed("A property in capitals, in Matplotlib,", "in lower case")
    return current(*args, **{name.lower(): value for name, value in options.items()})


def _color(value: object) -> object:
    if not isinstance(value, str) or matplotlib.colors.is_color_like(value):
        return value
    letters = list(value.lower())
    if not set(letters) <= matplotlib.colors.BASE_COLORS.keys():
        return value
    return letters if len(letters) > 1 else value.lower() or "none"


def with_old_colors(current: Function, *args: object, **options: object) -> object:
    """An empty text meant no colour, "R" red, and "rgb" three colours."""
    for name in () if "data" in options else options.keys() & _COLORS:  # With `data`, a text names a column.
        if (color := _color(options[name])) is not options[name]:
            removed(f"The colour {options[name]!r} of Matplotlib", repr(color))
            options[name] = color
    return current(*args, **options)


def imshow(current: Function, *args: object, **options: Any) -> object:
    """Any origin but "upper" was "lower", and `vmin` and `vmax` set the limits of a given norm."""
    if options.get("origin") not in (None, "upper"):
        options["origin"] = "lower"
    if isinstance(options.get("norm"), matplotlib.colors.Normalize):
        for name in ("vmin", "vmax"):
            if (limit := options.pop(name, None)) is not None:
                setattr(options["norm"], name, limit)
    return current(*args, **options)


def barh(current: Function, *args: object, **options: object) -> object:
    return current(*args, y=options.pop("bottom"), **options) if "bottom" in options else NotImplemented


def with_points(current: Function, line: object, *values: object) -> object:
    """`set_data` and its relatives took one point as scalars."""
    return current(line, *([each] if np.isscalar(each) else each for each in values))

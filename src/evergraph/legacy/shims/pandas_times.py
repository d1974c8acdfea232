"""What pandas has changed about dates and durations."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

Function = Callable[..., Any]


def to_datetime(current: Function, arg: object, **options: object) -> object:
    """Each text was parsed by itself, and a format in ISO's order took any such date."""
    given = options.get("format")
    if given is not None and not re.match(r"%Y([-/ .])%m\1%d", str(given)):
        return NotImplemented
    return current(arg, **options | {"format": "mixed" if given is None else "ISO8601"})


def date_range(current: Function, *args: object, **options: object) -> object:
    if "closed" not in options:
        return NotImplemented
    return current(*args, inclusive=options.pop("closed") or "both", **options)


def astype(current: Function, series: pd.Series, dtype: object = None, **options: Any) -> object:
    """Coarse units rounded down, and a duration became a count of them. Categories were options."""
    if isinstance(dtype, str) and dtype == "category" and options.keys() & {"categories", "ordered"}:
        return current(series, pd.CategoricalDtype(**options))
    if dtype is np.datetime64 or str(dtype) == "datetime64":
        return current(series, "datetime64[ns]")
    if not (found := re.fullmatch(r"(datetime|timedelta)64\[([YMWDhm])\]", str(dtype))):
        return NotImplemented
    if found[1] == "timedelta":
        return (series // np.timedelta64(1, found[2]).astype("timedelta64[s]")).astype(float)  # type: ignore[arg-type]
    rounded = pd.to_datetime(series).to_numpy().astype(found[0]).astype("datetime64[ns]")
    return pd.Series(rounded, series.index, name=series.name)


week = property(lambda index: pd.Index(index.isocalendar().week.to_numpy("int64")))

"""How pandas used to sum up tables: by a level of the index, and passing over columns of text."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

Function = Callable[..., Any]
Table: TypeAlias = pd.DataFrame | pd.Series
_FOR_NUMBERS = {"mean", "median", "sem", "std", "var"}


def by_level(current: Function, table: Table, axis: int | str = 0, **options: object) -> object:
    if (level := options.pop("level", None)) is None or axis not in (0, "index"):
        return NotImplemented
    return getattr(table.groupby(level=level, sort=False), current.__name__)(**options)


def mad(table: Table, axis: int = 0) -> object:
    numbers = table.select_dtypes(["number", "bool"]) if isinstance(table, pd.DataFrame) else table
    return numbers.sub(numbers.mean(axis=axis), axis=(1 - axis) % table.ndim).abs().mean(axis=axis)


def ptp(series: pd.Series) -> object:
    return series.max() - series.min()


def _name_of(function: object) -> object:
    return getattr(function, "__name__", None) if function in (np.mean, np.median) else function


def of_number_columns(current: Function, groups: object, func: object, **options: object) -> object:
    """`agg("mean")` and its like."""
    name = _name_of(func)
    is_for_numbers = isinstance(name, str) and name in _FOR_NUMBERS
    return current(groups, name, numeric_only=True, **options) if is_for_numbers else NotImplemented


def pivot_table(current: Function, data: pd.DataFrame, **options: object) -> object:
    """Without `values`, it took the columns of numbers."""
    name = _name_of(options.get("aggfunc", "mean"))
    if options.get("values") is not None or not (isinstance(name, str) and name in _FOR_NUMBERS):
        return NotImplemented
    given = (options.get("index"), options.get("columns"))
    keys = [key for each in given for key in (each if isinstance(each, list) else [each])]
    numbers = data.select_dtypes(["number", "bool"]).columns
    kept = [column for column in data if column in numbers or any(column == key for key in keys)]
    return current(data[kept], **options)


def with_new_names(current: Function, groups: object, *args: object, **options: object) -> object:
    """For one column, the keys of a dictionary named the results."""
    if len(args) == 1 and isinstance(functions := args[0], dict) and not options:
        return current(groups, list(functions.items()))
    return current(groups, *args, **options)


def value_counts(current: Function, series: pd.Series, *args: object, **options: object) -> pd.Series:
    """The counts had the series' name, so `reset_index` gave the columns "index" and that name."""
    counts = current(series, *args, **options).rename(series.name)
    return counts if isinstance(counts.index, pd.MultiIndex) else counts.rename_axis(None)


def resample(
    current: Function, table: Table, *args: object, how: Hashable = None, **options: object
) -> object:
    if how is None:
        return NotImplemented
    numbers = table.select_dtypes(["number", "bool"]) if table.ndim == 2 and how in _FOR_NUMBERS else table
    return current(numbers, *args, **options).agg(how)

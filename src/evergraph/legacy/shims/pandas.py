"""What pandas has removed or changed."""

from __future__ import annotations

import numbers
import warnings
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from evergraph.legacy.shims.pandas_columns import concat

Function = Callable[..., Any]
Table: TypeAlias = pd.DataFrame | pd.Series


def as_matrix(table: Table, columns: list[Hashable] | None = None) -> np.ndarray:
    values = np.asarray(table if columns is None else table[columns])
    return values if values.flags.writeable else values.copy()


get_values = as_matrix


def append(table: Table, other: Any, ignore_index: bool = False, **options: Any) -> Table:
    parts = other if isinstance(other, list) else [other]
    if isinstance(table, pd.DataFrame) and not all(isinstance(part, pd.DataFrame) for part in parts):
        parts = [pd.DataFrame(parts)]
    return concat(pd.concat, [table, *parts], ignore_index=ignore_index, **options)


def get_value(table: Table, *labels: Hashable) -> object:
    return table.at[labels if table.ndim == 2 else labels[0]]


def set_value(table: Table, *labels_and_value: Any) -> Table:
    *labels, value = labels_and_value
    table.at[tuple(labels) if table.ndim == 2 else labels[0]] = value
    return table


def _as_labels(key: Any, axis: pd.Index) -> Any:
    """Integers are positions, unless the axis has integers for labels."""
    parts = (
        (key.start, key.stop) if isinstance(key, slice) else key if pd.api.types.is_list_like(key) else [key]
    )
    given = [part for part in parts if part is not None]
    are_integers = all(isinstance(part, numbers.Integral) and not isinstance(part, bool) for part in given)
    return axis[key] if given and are_integers and axis.inferred_type != "integer" else key


class _LabelsOrPositions:
    def __init__(self, table: Table) -> None:
        self._table = table

    def _labels(self, key: Any) -> Any:
        keys = tuple(map(_as_labels, key if isinstance(key, tuple) else (key,), self._table.axes))
        return keys if len(keys) > 1 else keys[0]

    def __getitem__(self, key: object) -> object:
        return self._table.loc[self._labels(key)]

    def __setitem__(self, key: object, value: object) -> None:
        self._table.loc[self._labels(key)] = value


ix = property(_LabelsOrPositions)


def fillna(current: Function, table: Table, *args: object, method: str = "", **options: object) -> object:
    fills = {"ffill": table.ffill, "pad": table.ffill, "bfill": table.bfill, "backfill": table.bfill}
    return fills[method](**options) if method in fills else NotImplemented


def of_numbers(current: Function, frame: pd.DataFrame, *args: object, **options: object) -> object:
    """Columns of text were left out."""
    return (
        NotImplemented if "numeric_only" in options else current(frame, *args, numeric_only=True, **options)
    )


@dataclass(frozen=True)
class _Hidden:
    name: Hashable


def by_column(current: Function, *args: object, **options: object) -> object:
    """A name that both a column and the index have meant the column."""
    frames = [
        each
        for each in (*args, *options.values())
        if isinstance(each, pd.DataFrame) and any(name in each.columns for name in each.index.names)
    ]
    if not frames:
        return NotImplemented
    result = None
    try:
        for frame in frames:
            names = [_Hidden(name) if name in frame.columns else name for name in frame.index.names]
            frame.index = frame.index.set_names(names)
        result = current(*args, **options)
    finally:
        for frame in (*frames, result) if isinstance(result, pd.DataFrame) else frames:
            names = [name.name if isinstance(name, _Hidden) else name for name in frame.index.names]
            frame.index = frame.index.set_names(names)
    return result


def replace_text(current: Function, strings: object, pat: object, *args: object, **options: object) -> object:
    """A pattern was a regular expression, unless it was one character."""
    if len(args) < 5 and not isinstance(pat, dict):
        repl = args[0] if args else options.get("repl")
        options.setdefault("regex", callable(repl) or not (isinstance(pat, str) and len(pat) == 1))
    return current(strings, pat, *args, **options)


def read_csv(current: Function, *args: object, **options: object) -> object:
    whole_lines = [name for name in ("sep", "delimiter") if options.get(name) == "\n"]
    removed = {
        "delim_whitespace",
        "error_bad_lines",
        "warn_bad_lines",
        "squeeze",
        "prefix",
        "mangle_dupe_cols",
    }
    if not whole_lines and options.get("header") != -1 and options.keys().isdisjoint(removed):
        return NotImplemented
    options.update(dict.fromkeys(whole_lines, "\x1f"))  # ASCII's unit separator, which text does not hold
    if options.get("header") == -1:
        options["header"] = None
    if options.pop("delim_whitespace", False):
        options["sep"] = r"\s+"
    lenient = "warn" if options.pop("warn_bad_lines", True) else "skip"
    options["on_bad_lines"] = "error" if options.pop("error_bad_lines", True) else lenient
    if options.get("mangle_dupe_cols"):  # It was never possible to turn this off.
        del options["mangle_dupe_cols"]
    squeezes, prefix = options.pop("squeeze", False), options.pop("prefix", None)
    frame = current(*args, **options)
    if prefix and pd.api.types.is_integer_dtype(frame.columns):
        frame = frame.add_prefix(prefix)
    return frame.squeeze("columns") if squeezes else frame


def value_counts(values: Any, **options: Any) -> pd.Series:
    return pd.Series(values).value_counts(**options)


def _on_table(values: Any, compute: Callable[[Table], Table]) -> Table | np.ndarray:
    if isinstance(values, Table):
        return compute(values)
    return as_matrix(compute(pd.Series(values) if np.ndim(values) == 1 else pd.DataFrame(values)))


def rolling_mean(arg: Any, window: int, min_periods: int | None = None, center: bool = False) -> object:
    return _on_table(arg, lambda table: table.rolling(window, min_periods, center).mean())


def rolling_std(arg: Any, window: int, min_periods: int | None = None, center: bool = False) -> object:
    return _on_table(arg, lambda table: table.rolling(window, min_periods, center).std())


def ewma(arg: Any, *args: Any, **options: Any) -> object:
    return _on_table(arg, lambda table: table.ewm(*args, **options).mean())


def reshape(series: pd.Series, *shape: Any) -> np.ndarray:
    return as_matrix(series).reshape(*shape)


def nonzero(series: pd.Series) -> tuple[np.ndarray, ...]:
    return np.nonzero(series.to_numpy())


def with_new_axis(current: Function, series: pd.Series, key: Any) -> object:
    """`series[:, None]` gave an array."""
    has_new_axis = isinstance(key, tuple) and any(part is None for part in key)
    return as_matrix(series)[key] if has_new_axis else NotImplemented


def with_listed_columns(current: Function, groups: object, key: object) -> object:
    return current(groups, list(key)) if isinstance(key, tuple) else NotImplemented


def sort(frame: pd.DataFrame, columns: Any = None, **options: Any) -> pd.DataFrame | None:
    return frame.sort_index(**options) if columns is None else frame.sort_values(columns, **options)


def sort_index(current: Function, frame: pd.DataFrame, by: object = None, **options: Any) -> object:
    return NotImplemented if by is None else frame.sort_values(by, **options)


def reindex_axis(frame: pd.DataFrame, labels: object, axis: Any = 0, **options: Any) -> pd.DataFrame:
    return frame.reindex(labels, axis=axis, **options)


@staticmethod  # type: ignore[misc]
def from_csv(path: Any, **options: Any) -> pd.DataFrame:
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # The index need not hold dates.
        return pd.read_csv(path, **{"index_col": 0, "parse_dates": True, **options})


def to_dict(current: Function, frame: pd.DataFrame, orient: str = "dict", **options: object) -> object:
    """Only the first letters counted, so "record" was common."""
    named = {"d": "dict", "i": "index", "l": "list", "r": "records", "s": "series", "sp": "split"}
    full = named.get(orient[:2].lower()) or named.get(orient[:1].lower())
    return current(frame, full, **options) if full else NotImplemented


def set_option(current: Function, *args: object, **options: object) -> object:
    """The styler has since taken these names too, and -1 meant no limit."""
    pairs = list(args)
    for at in range(0, len(pairs) - 1, 2):
        if pairs[at] in ("max_columns", "max_rows", "precision"):
            pairs[at] = f"display.{pairs[at]}"
        if str(pairs[at]).endswith("max_colwidth") and pairs[at + 1] == -1:
            pairs[at + 1] = None
    return current(*pairs, **options)


weekofyear = property(
    lambda dates: dates.isocalendar().week.astype("float64" if dates.year.hasnans else "int64")
)
weekday_name = property(lambda dates: dates.day_name())


def with_lists(current: Function, *args: object, **options: object) -> object:
    """A set could give the columns or the index."""
    if not any(isinstance(each, set) for each in (*args[1:], options.get("columns"), options.get("index"))):
        return NotImplemented

    def listed(value: object) -> object:
        return list(value) if isinstance(value, set) else value

    return current(*map(listed, args), **{name: listed(value) for name, value in options.items()})


def union(current: Function, index: pd.Index, other: Any) -> pd.Index:
    return index.union(other)


def intersection(current: Function, index: pd.Index, other: Any) -> pd.Index:
    return index.intersection(other)


def contains(index: pd.Index, key: Hashable) -> bool:
    return key in index


def between(
    current: Function, series: pd.Series, left: object, right: object, inclusive: object = ""
) -> object:
    if not isinstance(inclusive, bool):
        return NotImplemented
    return current(series, left, right, "both" if inclusive else "neither")


def clip_lower(table: Table, threshold: Any, **options: Any) -> Table | None:
    return table.clip(lower=threshold, **options)


def clip_upper(table: Table, threshold: Any, **options: Any) -> Table | None:
    return table.clip(upper=threshold, **options)


def lookup(frame: pd.DataFrame, row_labels: Any, col_labels: Any) -> np.ndarray:
    return np.array([frame.at[pair] for pair in zip(row_labels, col_labels, strict=True)])


def convert_objects(table: Table, convert_numeric: bool = False) -> Table:
    """In a column with any number, the other texts became NaN."""
    if isinstance(table, pd.DataFrame):
        return table.apply(convert_objects, convert_numeric=convert_numeric)
    if convert_numeric and table.dtype.kind == "O":
        converted = pd.to_numeric(table, errors="coerce")
        return converted if converted.notna().any() else table
    return table.infer_objects()


@staticmethod  # type: ignore[misc]
def from_items(items: Any, columns: Any = None, orient: Any = "columns") -> pd.DataFrame:
    return pd.DataFrame(dict(items), columns=columns) if orient == "columns" else _rows(items, columns)


def _rows(items: Any, columns: Any) -> pd.DataFrame:
    labels, rows = zip(*items)
    return pd.DataFrame(list(rows), index=list(labels), columns=columns)


def dropna(current: Function, frame: pd.DataFrame, *args: object, **options: object) -> object:
    """`thresh` went before `how`."""
    if not options.keys() >= {"how", "thresh"}:
        return NotImplemented
    del options["thresh" if options["thresh"] is None else "how"]
    return current(frame, *args, **options)


def set_axis(current: Function, table: Table, labels: Any, axis: Any = 0, inplace: object = None) -> object:
    if not inplace:
        return NotImplemented if inplace is None else current(table, labels, axis=axis)
    setattr(table, "index" if axis in (0, "index") else "columns", labels)
    return None


def join_axes(
    current: Function, objs: object, *, join_axes: Any = None, axis: Any = 0, **options: Any
) -> object:
    if join_axes is None:
        return NotImplemented
    return current(objs, axis=axis, **options).reindex(join_axes[0], axis=int(axis in (0, "index")))

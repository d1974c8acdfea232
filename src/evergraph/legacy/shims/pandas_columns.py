"""The order of a frame's columns, for a program that shows a pandas which sorted them.

Dictionaries gave sorted columns until 0.22, lists of them until 0.24, and unlike frames until 0.25.
Both orders were common, and a program that takes columns by position needs its own. So there must be a sign.
"""

from __future__ import annotations

import functools
import html
import re
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from evergraph.legacy import era
from evergraph.legacy.shims.reporting import tell
from evergraph.legacy.tensorflow.documents import requirement_lines

Function = Callable[..., Any]
# The last minor release of 0.x that sorted each.
_DICTIONARY, _RECORDS, _UNLIKE_FRAMES = 22, 24, 25
_PIN = re.compile(r"""(?i)(?<![-\w])pandas["']?\s*(?:=\s*["'])?[=<]?=\s*0\.(\d+)""")


@functools.cache
def _pinned(root: Path) -> int | None:
    return max((int(minor) for line in requirement_lines(root) for minor in _PIN.findall(line)), default=None)


@functools.cache
def _saved_headers(entry: Path | None) -> list[list[str]]:
    """The columns of the tables among a notebook's saved outputs."""
    if entry is None or entry.suffix.lower() != ".ipynb":
        return []
    heads = re.findall(r"(?s)<thead>(.*?)</tr>", entry.read_text("utf-8", "replace"))
    return [[html.unescape(name) for name in re.findall(r"<th>([^<]+)</th>", head)] for head in heads]


def _old_order(columns: Iterable[Hashable], last_minor: int) -> list[Any] | None:
    """None if today's order holds."""
    today: list[Any] = list(columns)
    try:
        old = sorted(today)
    except TypeError:
        return None
    if old == today:
        return None
    program = era.of_process()
    headers, pinned = _saved_headers(program.entry), _pinned(program.root)
    if program.python.version == 2:
        sign = "it is Python 2"
    elif pinned is not None and pinned <= last_minor:
        sign = f"it asks for pandas 0.{pinned}"
    elif list(map(str, old)) in headers and list(map(str, today)) not in headers:
        sign = "a table in its saved output has that order"
    else:
        return None
    tell(f"pandas used to sort these columns. evergraph does so for this program, since {sign}.")
    return old


def _is_unordered(data: object) -> bool:
    return isinstance(data, dict) and not isinstance(data, OrderedDict)


def _sorted(frame: Any, last_minor: int) -> Any:
    order = _old_order(frame.columns, last_minor) if isinstance(frame, pd.DataFrame) else None
    return frame if order is None else frame.sort_index(axis=1)


def construct(current: Function, frame: object, data: Any = None, *args: object, **options: object) -> object:
    if len(args) < 2 and options.get("columns") is None:
        if _is_unordered(data) and (order := _old_order(data, _DICTIONARY)):
            data = {key: data[key] for key in order}
        elif isinstance(data, list) and data and all(map(_is_unordered, data)):
            options["columns"] = _old_order(dict.fromkeys(key for row in data for key in row), _RECORDS)
    return current(frame, data, *args, **options)


def read_json(current: Function, *args: object, **options: object) -> object:
    frame = current(*args, **options)
    if options.get("orient") in ("split", "table", "values"):
        return frame
    has_records = isinstance(getattr(frame, "index", None), pd.RangeIndex)
    return _sorted(frame, _RECORDS if has_records else _DICTIONARY)


def concat(current: Function, objs: Any, *args: object, **options: object) -> Any:
    objs = objs if isinstance(objs, dict | pd.DataFrame | pd.Series) else list(objs)
    joined = current(objs, *args, **options)
    is_stacking = options.get("axis", 0) in (0, "index") and options.get("join", "outer") == "outer"
    if args or "sort" in options or not is_stacking or not isinstance(joined, pd.DataFrame):
        return joined
    parts = objs.values() if isinstance(objs, dict) else objs
    orders = {tuple(part.columns) for part in parts if isinstance(part, pd.DataFrame) and len(part.columns)}
    return _sorted(joined, _UNLIKE_FRAMES) if len(orders) > 1 else joined

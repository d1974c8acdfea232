"""Putting the table's rows in place, each as its module is imported."""

from __future__ import annotations

import functools
import inspect
import re
from collections import defaultdict
from collections.abc import Callable
from types import ModuleType
from typing import Any

from evergraph.legacy.callers import outside_frame
from evergraph.legacy.tensorflow import reporting, table
from evergraph.legacy.tensorflow.probes import is_probe
from evergraph.legacy.tensorflow.rows import Call, Change, Name, load
from evergraph.legacy.watching import after_import

Row = Name | Call | Change
Function = Callable[..., Any]
# A module, then a class if there is one, then the attribute.
_PLACE = re.compile(r"(.+?)(?:\.(_?[A-Z]\w*|\w+(?=\.__)))?\.(\w+)")
# Several namespaces export one function or class, which gets one stand-in.
_adapted: dict[object, Any] = {}


def _is_served(row: Name) -> bool:
    if is_probe(outside_frame()) and not (reporting.is_own_call() and reporting.behaves_as(row.last)):
        return False
    name = "FLAGS._parse_flags" if row is table.PARSE_FLAGS else row.name
    reporting.report(name, row.last, row.repair, row.is_older)
    return True


class _RemovedMember:
    """Stands in for an attribute of a class."""

    def __init__(self, row: Name) -> None:
        self._row = row

    def __get__(self, instance: object, owner: type) -> object:
        if not _is_served(self._row):
            raise AttributeError(f"{owner.__name__!r} has no attribute {self._row.name.rpartition('.')[2]!r}")
        return load(self._row.source).__get__(instance, owner)


def _is_old_form(row: Call, args: tuple[object, ...], kwargs: dict[str, object]) -> bool:
    if row.is_plainly_old(args, kwargs):
        return True
    return (
        row.is_ambiguous
        and reporting.is_written_for(row.last)
        and row.is_old(args)
        and reporting.is_own_call()
        and reporting.behaves_as(row.last)
    )


def _in_todays_form(
    row: Call, current: Function, args: tuple[object, ...], kwargs: dict[str, object]
) -> dict[str, object]:
    """All arguments by keyword. Those after the old order's end are in today's."""
    later = [name for name in inspect.signature(current).parameters if name not in (*row.order, "_sentinel")]
    order = [*row.order, *later]
    if len(args) > len(order):
        raise TypeError(f"{row.name} takes at most {len(order)} positional arguments, and got {len(args)}.")
    keywords = dict(zip(order, args))
    for old, value in kwargs.items():
        if (name := row.keywords.get(old, old)) in keywords:
            raise TypeError(f"{row.name} got multiple values for argument {old!r}.")
        keywords[name] = value
    return {name: value for name, value in keywords.items() if name[:1] not in ("", "-")}


def _with_old_form(row: Call, function: Function, is_method: bool) -> Function:
    def call(*args: Any, **kwargs: Any) -> Any:
        own, given = args[:is_method], args[is_method:]
        if not _is_old_form(row, given, kwargs):
            return function(*args, **kwargs)
        current = functools.partial(function, *own)
        keywords = _in_todays_form(row, current, given, kwargs)
        reporting.report(f"This form of {row.name}", row.last, row.repair)
        return load(row.source)(current, **keywords) if row.source else current(**keywords)

    return call


def _with_change(row: Change, function: Function) -> Function:
    replacement = functools.cache(functools.partial(load, row.source))
    return lambda *args, **kwargs: replacement()(function, *args, **kwargs)


def _stand_in(row: Call | Change, function: Function, is_method: bool) -> Function:
    call = _with_old_form(row, function, is_method) if isinstance(row, Call) else _with_change(row, function)
    functools.update_wrapper(call, function)
    call.__signature__ = inspect.signature(function)  # type: ignore[attr-defined]
    return call


def _adapt_constructor(row: Call | Change, cls: Any) -> None:
    """A form with a source of its own gives something other than an instance, as only `__new__` can."""
    if issubclass(cls, tuple):
        cls.__new__ = _stand_in(row, cls.__new__, True)
    elif row.source:
        cls.__new__ = _stand_in(row, lambda cls, *args, **kwargs: object.__new__(cls), True)
        cls.__new__.__signature__ = inspect.signature(cls.__init__)
    else:
        cls.__init__ = _stand_in(row, cls.__init__, True)


def _adapt(row: Row, value: Any) -> Any:
    """What a module exports in place of `value`. Classes are changed in place."""
    module, owner, name = _place_of(row)
    if isinstance(row, Name):
        setattr(value, name, _RemovedMember(row))
    elif owner:
        setattr(value, name, _stand_in(row, getattr(value, name), True))
    elif value in _adapted:
        return _adapted[value]
    elif isinstance(value, type):
        _adapt_constructor(row, value)
        _adapted[value] = value
    else:
        _adapted[value] = stand_in = _stand_in(row, value, False)
        _adapted[stand_in] = stand_in
        stand_in.__module__, stand_in.__qualname__ = module, name  # where pickle finds it
        return stand_in
    return value


def _place_of(row: Row) -> tuple[str, str | None, str]:
    match = _PLACE.fullmatch(re.sub(r"^tf\b", "evergraph.tf", row.name))
    assert match
    return match[1], match[2], match[3]


def _apply(rows: list[Row], module: ModuleType) -> None:
    removed: dict[str, Name] = {}
    waiting: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        _, owner, name = _place_of(row)
        if isinstance(row, Name) and not owner:
            removed[name] = row
        else:
            waiting[owner or name].append(row)

    def export(name: str, value: object) -> object:
        for row in waiting.pop(name):
            value = _adapt(row, value)
        setattr(module, name, value)
        return value

    def find(name: str) -> object:
        try:
            value = find_own(name)
        except AttributeError:
            if name not in removed or not _is_served(removed[name]):
                raise
            return load(removed[name].source)
        return export(name, value) if name in waiting else value

    for name in list(waiting):
        try:  # This leaves alone the names that a namespace loads late.
            loaded = object.__getattribute__(module, name)
        except AttributeError:
            continue
        export(name, loaded)
    if removed or waiting:
        find_own = module.__getattr__
        module.__getattr__ = find  # type: ignore[method-assign]


def _choose_flags(module: ModuleType) -> None:
    if reporting.is_written_for(table.V1_4):
        module.FLAGS = load(".flags:OLD_FLAGS")  # type: ignore[attr-defined]


def install() -> None:
    """For when `evergraph.tf` has been imported."""
    by_module: dict[str, list[Row]] = defaultdict(list)
    every_row: list[Row] = [*table.NAMES, table.PARSE_FLAGS, *table.CALLS, *table.CHANGES]
    for row in every_row:
        by_module[_place_of(row)[0]].append(row)
    for module, rows in by_module.items():
        after_import(module, functools.partial(_apply, rows))
    after_import("evergraph.tf.flags", _choose_flags)

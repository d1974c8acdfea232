"""Judging one dotted name that a program uses."""

from __future__ import annotations

import contextlib
import difflib
import functools
import importlib
import importlib.util
import inspect
import re
import warnings
from typing import Any

from evergraph.inspection.check import library_releases
from evergraph.inspection.check.findings import Finding, Verdict
from evergraph.inspection.requirements import releases
from evergraph.inspection.requirements.packages import SERVED_BY
from evergraph.legacy.hook import module_for
from evergraph.legacy.shims import vendored
from evergraph.legacy.shims.rows import Kind, Shim, module
from evergraph.legacy.shims.table import SHIMS
from evergraph.legacy.tensorflow import lookup
from evergraph.legacy.tensorflow.rows import Call, Name
from evergraph.platform.left_out import other_route

_SHIMS = {shim.name: shim for shim in SHIMS if shim.kind in (Kind.NAME, Kind.MODULE)}
_ABSENT: Any = object()


def short(name: str) -> str:
    return re.sub(r"^tensorflow(\.compat\.v1)?\.", "tf.", name)


def shimmed(name: str, shim: Shim) -> Finding:
    return Finding(
        Verdict.SHIMMED, name, f"{shim.fate}, and evergraph supplies it", f"Today it is {shim.repair}."
    )


def earlier(name: str, fate: str, row: Name | Call) -> Finding:
    when = "before" if isinstance(row, Name) and row.is_older else "after"
    problem = f"{fate} {when} TensorFlow {row.last}, and evergraph supplies it"
    return Finding(Verdict.SHIMMED, name, problem, f"Today: {row.repair}.")


@functools.cache
def _still_exists(name: str) -> bool:
    """Asked only about names from our own table, so only well-known libraries are imported."""
    owner, _, attribute = name.rpartition(".")
    try:
        with warnings.catch_warnings(action="ignore"):
            if name in vendored.COPIES or _SHIMS[name].kind is Kind.MODULE:
                return importlib.util.find_spec(name) is not None
            return hasattr(importlib.import_module(owner), attribute)
    except ImportError:
        return False


@functools.cache
def resolve_tensorflow(name: str) -> tuple[Any, str, Any]:
    """The object behind as much of `name` as can be checked, that part of it, and the object's parent."""
    parts = name.split(".")
    parent = None
    found: Any = module_for(parts[0])
    for count, part in enumerate(parts[1:], 1):
        if not (inspect.ismodule(found) or inspect.isclass(found)):
            return None, ".".join(parts[:count]), parent  # An instance's attributes may come at run time.
        parent, found = found, getattr(found, part, _ABSENT)
        # A function can hide a module of its own name, which `from ... import` still reaches.
        if found is _ABSENT or (inspect.isfunction(found) and "python" in parts and count < len(parts) - 1):
            with contextlib.suppress(ModuleNotFoundError):
                found = module_for(".".join(parts[: count + 1]))
        if found is _ABSENT:
            return _ABSENT, ".".join(parts[: count + 1]), parent
    return found, name, parent


def _judge_tensorflow(name: str) -> Finding | None:
    found, reached, parent = resolve_tensorflow(name)
    if found is not _ABSENT:
        return None
    if row := lookup.removed_name(reached.replace(".compat.v1", "")):
        return earlier(short(reached), "was removed", row)
    near = difflib.get_close_matches(reached.rpartition(".")[2], dir(parent), n=2, cutoff=0.75)
    repair = f"The nearest names are {' and '.join(near)}." if near else "See docs/coverage.md."
    repair = other_route(reached).removeprefix(". ") or repair
    return Finding(Verdict.MISSING, short(reached), "is not in evergraph", repair)


def _dropped_copy(copy: str) -> Finding:
    package = vendored.COPIES[copy]
    if importlib.util.find_spec(package):
        return shimmed(copy, module(copy, package))
    problem = f"was removed, and {package}, which takes its place, is not installed here"
    return Finding(Verdict.BROKEN, copy, problem, "`evergraph requirements` lists it.")


def _not_in_shim(shim: Shim, name: str) -> Finding | None:
    """A package that evergraph supplies whole has only the names that programs mostly use."""
    member = name.removeprefix(f"{shim.name}.").partition(".")[0]
    if not shim.name.startswith(tuple(SERVED_BY)):
        return None
    with contextlib.suppress(ImportError):  # The package that serves it has its own finding.
        if not hasattr(shim.load(), member):
            return Finding(Verdict.MISSING, f"{shim.name}.{member}", "is not in evergraph", "Do without it.")
    return None


@functools.cache
def judge(name: str) -> Finding | None:
    """What is wrong with a name, given in full with its import alias resolved."""
    parts = name.split(".")
    if parts[0] == "tensorflow":
        return _judge_tensorflow(name)
    if parts[0] in releases.TITLES:
        return library_releases.judge_name(name)
    if (copy := vendored.copy_in(name)) and not _still_exists(copy):
        return _dropped_copy(copy)
    for prefix in (".".join(parts[:count]) for count in range(len(parts), 0, -1)):
        if prefix in _SHIMS and not _still_exists(prefix):
            if prefix != name and (missing := _not_in_shim(_SHIMS[prefix], name)):
                return missing
            return shimmed(prefix, _SHIMS[prefix])
    return None

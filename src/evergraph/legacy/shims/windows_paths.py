"""Paths that a program reads and that only Windows would find: with backslashes, or in another case."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Iterator

from evergraph.legacy.shims.reporting import tell
from evergraph.legacy.shims.wrapping import call_through

_READERS = re.compile(r"open|listdir|imread|genfromtxt|fromfile|read_\w+|load(txt|mat|_img|_model|_weights)?")


def on_windows(path: str) -> str | None:
    """The one file or folder that a path would name there."""
    if not path or path[0] == "\\":
        return None
    found = "/" if path[0] == "/" else ""
    for part in filter(None, re.split(r"[\\/]", path)):
        if not os.path.lexists(os.path.join(found, part)):
            try:
                [part] = [name for name in os.listdir(found or ".") if name.lower() == part.lower()]
            except (OSError, ValueError):
                return None
        found = os.path.join(found, part)
    return found


def _other_spelling(path: str) -> str | None:
    return None if os.path.isabs(path) or os.path.lexists(path) else on_windows(path)


def spelled_as_on_disk(path: str) -> str:
    """Asked when the call runs, since the program may have written the file by then."""
    if (found := _other_spelling(path)) is None:
        return path
    tell(f"The path {path} is spelled {found} on disk, and evergraph allows for that. Correct it.")
    return found


def _only_reads(call: ast.Call) -> bool:
    name = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
    modes = (*call.args[1:2], *(each.value for each in call.keywords if each.arg == "mode"))
    is_reading = all(isinstance(x, ast.Constant) and re.fullmatch("[rbtU]+", str(x.value)) for x in modes)
    return bool(_READERS.fullmatch(name)) and (name != "open" or is_reading)


def reads(tree: ast.Module) -> Iterator[ast.Call]:
    for node in ast.walk(tree):
        match node:
            case ast.Call(_, [ast.Constant(str(path)), *_]) if _only_reads(node) and _other_spelling(path):
                yield node


def rewritten(tree: ast.Module) -> ast.Module:
    """The same tree, changed in place."""
    call_through(tree, {call.args[0]: spelled_as_on_disk for call in reads(tree)})
    return tree

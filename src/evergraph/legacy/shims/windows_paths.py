"""Paths that a program reads and that only Windows would find: with backslashes, or in another case."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Iterator

from evergraph.legacy.shims.reporting import tell

_READERS = re.compile(r"open|listdir|imread|genfromtxt|fromfile|read_\w+|load(txt|mat|_img|_model|_weights)?")


def _on_windows(path: str) -> str | None:
    """The one file that a missing relative path would name there."""
    if not path or os.path.isabs(path) or path[0] == "\\" or os.path.lexists(path):
        return None
    found = ""
    for part in filter(None, re.split(r"[\\/]", path)):
        try:
            names = [".", "..", *os.listdir(found or ".")]
        except OSError:
            return None
        alike = [part] if part in names else [name for name in names if name.lower() == part.lower()]
        if len(alike) != 1:
            return None
        found = os.path.join(found, alike[0])
    return found


def spelled_as_on_disk(path: str) -> str:
    """Asked when the call runs, since the program may have written the file by then."""
    if (found := _on_windows(path)) is None:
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
            case ast.Call(_, [ast.Constant(str(path)), *_]) if _only_reads(node) and _on_windows(path):
                yield node


def rewritten(tree: ast.Module) -> ast.Module:
    """The same tree, changed in place."""
    for call in list(reads(tree)):
        path = call.args[0]
        text = f"__import__({__name__!r}, None, None, ['reads']).spelled_as_on_disk({ast.unparse(path)})"
        call.args[0] = ast.parse(text, mode="eval").body
        for node in ast.walk(call.args[0]):
            ast.copy_location(node, path)
    return tree

"""Paths that a program builds with backslashes, as Windows allows.

They are respelled where they are made, so that reads, writes and listings all mean the same place.
"""

from __future__ import annotations

import ast
import itertools
import os
import re
from collections.abc import Iterator

from evergraph.legacy.shims.reporting import tell
from evergraph.legacy.shims.windows_paths import on_windows
from evergraph.legacy.shims.wrapping import call_through

_PATH_PIECE = re.compile(r"[\w .,:%{}*/=-]*\\[\w .,:%{}*/=\\-]*")
_REGEX_ESCAPE = re.compile(r"\\([bBdDsSwW](?![\w\\]|\.\w)|\.(?![.\\]))")
_WILDCARD = re.compile(r"[*%{]")
# These look for their argument in a text, such as a line of a table that was written on Windows.
_SEARCHES = re.compile(r"r?(split|find|index|partition)|[lr]?strip|(starts|ends)with|replace|count")
_REGEX_CALLS = re.compile(r"compile|(full)?match|search|subn?|find(all|iter)")
_MOST_FOLDERS = 4096

# Each folder that a path was led to, and how the program wrote it.
_as_written: dict[str, str] = {}


def with_slashes(path: object) -> object:
    """Only a path whose folder exists changes. One that is on disk with its backslashes stays."""
    if type(path) is not str or "\\" not in path or os.path.lexists(path):
        return path
    if "\\" in os.path.dirname(path) and os.path.isdir(os.path.dirname(path)):
        return path
    parts = re.split(r"[\\/]", path)
    plain = list(itertools.takewhile(lambda part: not _WILDCARD.search(part), parts[:-1]))
    written = path[: len("/".join(plain))]
    if (folder := on_windows(written)) is None or not os.path.isdir(folder):
        return path
    tell("This path has backslashes, which evergraph takes for slashes. Today it is os.path.join.")
    if len(_as_written) < _MOST_FOLDERS:
        _as_written[folder] = written
    return os.path.join(folder, *parts[len(plain) :])


def with_backslashes(path: object) -> object:
    """What Windows would have listed, for a program that takes a name or a label from a respelled path."""
    if type(path) is str and _as_written:
        for end in reversed([slash.start() for slash in re.finditer("/", path)]):
            if written := _as_written.get(path[:end]):
                return written + path[end:].replace("/", "\\")
    return path


def _is_piece(node: ast.AST) -> bool:
    text = node.value if isinstance(node, ast.Constant) else None
    return isinstance(text, str) and bool(_PATH_PIECE.fullmatch(text)) and not _REGEX_ESCAPE.search(text)


def _builds_path(node: ast.AST) -> bool:
    match node:
        case ast.BinOp(left, ast.Add(), right):
            return _builds_path(left) or _builds_path(right)
        case ast.BinOp(template, ast.Mod()) | ast.Call(ast.Attribute(template, "format")):
            return _builds_path(template)
        case ast.JoinedStr(parts) | ast.Call(ast.Attribute(ast.Attribute(_, "path"), "join"), parts):
            return any(map(_builds_path, parts))
        case ast.Call(ast.Attribute(ast.Constant("\\"), "join")):
            return True
    return _is_piece(node)


def _paths(node: ast.AST) -> Iterator[ast.expr]:
    """The outermost expressions that put a backslash into a path."""
    children = list(ast.iter_child_nodes(node))
    match node:
        case ast.Expr(ast.Constant()) | ast.MatchValue() | ast.Call(ast.Attribute(_, "spelled_as_on_disk")):
            children = []
        case ast.Compare():
            children = [child for child in children if not _is_piece(child)]
        case ast.Call(ast.Attribute(owner, name)) if _SEARCHES.fullmatch(name) or _REGEX_CALLS.fullmatch(
            name
        ):
            children = [owner]
        case ast.Constant("\\"):
            pass
        case ast.expr() if _builds_path(node):
            yield node
            return
    for child in children:
        yield from _paths(child)


def _split_paths(tree: ast.Module) -> Iterator[ast.expr]:
    for node in ast.walk(tree):
        match node:
            case ast.Call(
                ast.Attribute(path, "split" | "rsplit" | "rfind" | "rindex"), [ast.Constant("\\"), *_]
            ):
                if ast.unparse(path) != "re":
                    yield path


def places(tree: ast.Module) -> Iterator[ast.expr]:
    if os.sep == "/":
        yield from itertools.chain(_paths(tree), _split_paths(tree))


def rewritten(tree: ast.Module) -> ast.Module:
    """The same tree, changed in place."""
    if any(places(tree)):
        helpers = dict.fromkeys(_paths(tree), with_slashes) | dict.fromkeys(
            _split_paths(tree), with_backslashes
        )
        call_through(tree, helpers)
    return tree

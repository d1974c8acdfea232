"""The changes to a Python 3 program's source that no shim of a library can make, applied as it is loaded.

A file that needs none is loaded as it is.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from evergraph.legacy.shims import backslashes, subscripts, version_checks, windows_paths
from evergraph.legacy.shims.reporting import removed
from evergraph.legacy.shims.wrapping import call_through


def _may_stop(node: ast.AST) -> bool:
    match node:
        case ast.Raise(ast.Name("StopIteration") | ast.Call(ast.Name("StopIteration"))):
            return True
        case ast.Call(ast.Name("next"), [_]) | ast.Call(ast.Attribute(_, "next" | "__next__"), []):
            return True
    return False


def _stopping_generators(tree: ast.Module) -> Iterator[ast.FunctionDef]:
    """Until Python 3.7, StopIteration ended a generator. Today it is an error."""
    for function in (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)):
        nodes = list(subscripts.own_nodes(function))
        if any(isinstance(node, ast.Yield | ast.YieldFrom) for node in nodes) and any(map(_may_stop, nodes)):
            yield function


def _universal_modes(tree: ast.Module) -> Iterator[ast.Constant]:
    """`open(path, "rU")`, which Python 3.11 refuses. It meant what "r" does."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and ast.unparse(node.func) in ("open", "io.open", "codecs.open"):
            for mode in (*node.args[1:2], *(each.value for each in node.keywords if each.arg == "mode")):
                if isinstance(mode, ast.Constant) and re.fullmatch("[rbt]*U[rbt]*", str(mode.value)):
                    yield mode


def _added_to_bytes(tree: ast.Module) -> Iterator[ast.expr]:
    """Code for both Pythons that was only tried on Python 2 has lines such as `b"source: " + text`."""
    for node in ast.walk(tree):
        match node:
            case ast.BinOp(ast.Constant(bytes()), ast.Add(), other) | ast.BinOp(
                other, ast.Add(), ast.Constant(bytes())
            ):
                yield other


def as_bytes(value: object) -> object:
    if not isinstance(value, str):
        return value
    removed("Adding text to bytes", "text.encode()")
    return value.encode()


def is_needed(tree: ast.Module) -> bool:
    finders = (
        _stopping_generators,
        _universal_modes,
        _added_to_bytes,
        version_checks.refusals,
        windows_paths.reads,
        backslashes.places,
    )
    return subscripts.are_on() and (subscripts.is_needed(tree) or any(any(find(tree)) for find in finders))


def for_both_pythons(tree: ast.Module) -> ast.Module:
    """The changes that Python 2's source gets too, before it is translated."""
    if not subscripts.are_on():
        return tree
    return backslashes.rewritten(windows_paths.rewritten(version_checks.rewritten(tree)))


def rewritten(tree: ast.Module) -> ast.Module:
    """The same tree, changed in place if shims are on."""
    if not subscripts.are_on():
        return tree
    for function in list(_stopping_generators(tree)):
        start = ast.get_docstring(function) is not None
        handler = ast.ExceptHandler(ast.Name("StopIteration", ast.Load()), None, [ast.Return(None)])
        function.body[start:] = [ast.Try(function.body[start:], [handler], [], [])]
    for mode in _universal_modes(tree):
        mode.value = "r" + re.sub("[rU]", "", str(mode.value))
    call_through(tree, dict.fromkeys(_added_to_bytes(tree), as_bytes))
    return ast.fix_missing_locations(subscripts.rewritten(for_both_pythons(tree)))


class Cells(ast.NodeTransformer):
    def visit_Module(self, node: ast.Module) -> ast.Module:
        return rewritten(node)

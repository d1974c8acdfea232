"""Refusals of a release that compare its version as text, by which "1.15.5" comes before "1.4".

They were right until the tenth minor release. A program now goes on if its test passes by text or by number.
A test that only chooses a branch is left alone, so the program takes the branch that it takes on 1.15.5.
"""

from __future__ import annotations

import ast
import copy
import operator
import re
from collections.abc import Callable, Iterator

_EXITS = {"exit", "quit", "sys.exit", "os._exit"}


def _numbers(version: object) -> list[int]:
    start = re.match(r"\d+(\.\d+)*", str(version))
    return [int(part) for part in start[0].split(".")] if start else []


def _by_number(compare: Callable[[list[int], list[int]], bool]) -> Callable[[object, object], bool]:
    return lambda version, other: compare(_numbers(version), _numbers(other))


class Numbered(str):
    __lt__, __le__ = _by_number(operator.lt), _by_number(operator.le)
    __gt__, __ge__ = _by_number(operator.gt), _by_number(operator.ge)


def _refuses(steps: list[ast.stmt]) -> bool:
    match steps:
        case [*_, ast.Raise()]:
            return True
        case [*_, ast.Expr(ast.Call(function))]:
            return ast.unparse(function) in _EXITS
    return False


def _versions(test: ast.expr) -> set[ast.expr]:
    return {
        side
        for node in ast.walk(test)
        if isinstance(node, ast.Compare)
        and any(isinstance(op, ast.Lt | ast.LtE | ast.Gt | ast.GtE) for op in node.ops)
        for side in (node.left, *node.comparators)
        if isinstance(side, ast.Attribute)
        and (side.attr == "__version__" or ast.unparse(side) == "tf.VERSION")
    }


def refusals(tree: ast.Module) -> Iterator[ast.If | ast.Assert]:
    for node in ast.walk(tree):
        if not isinstance(node, ast.If | ast.Assert):
            continue
        is_refusal = isinstance(node, ast.Assert) or _refuses(node.body) != _refuses(node.orelse)
        if is_refusal and _versions(node.test):
            yield node


def _with_numbers(test: ast.expr) -> ast.expr:
    test = copy.deepcopy(test)
    versions = _versions(test)
    numbered = ast.parse(f"__import__({__name__!r}, None, None, ['Numbered']).Numbered", mode="eval").body
    for node in (node for node in ast.walk(test) if isinstance(node, ast.Compare)):
        node.left, *node.comparators = (
            ast.Call(copy.deepcopy(numbered), [side], []) if side in versions else side
            for side in (node.left, *node.comparators)
        )
    for part in ast.walk(test):
        ast.copy_location(part, test)
    return test


def rewritten(tree: ast.Module) -> ast.Module:
    """The same tree, changed in place."""
    for node in list(refusals(tree)):
        refuses_if_true = isinstance(node, ast.If) and _refuses(node.body)
        both = ast.BoolOp(ast.And() if refuses_if_true else ast.Or(), [node.test, _with_numbers(node.test)])
        node.test = ast.copy_location(both, node.test)
    return tree

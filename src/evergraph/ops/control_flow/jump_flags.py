"""Turning `break` and `continue` into flags, so that a loop's body can become a function."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Sequence

_LOOPS = (ast.For, ast.While)
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)


def _has(nodes: Sequence[ast.AST], kinds: tuple[type, ...], opaque: tuple[type, ...] = _SCOPES) -> bool:
    return any(
        isinstance(node, kinds)
        or (not isinstance(node, opaque) and _has(list(ast.iter_child_nodes(node)), kinds, opaque))
        for node in nodes
    )


def _jumps(nodes: Sequence[ast.AST]) -> bool:
    return _has(nodes, (ast.Break, ast.Continue), _SCOPES + _LOOPS)


def _parsed(text: str, origin: ast.AST) -> list[ast.stmt]:
    tree = ast.parse(text)
    for node in ast.walk(tree):
        ast.copy_location(node, origin)
    return tree.body


def _flagged(statements: Sequence[ast.stmt], stop: str, skip: str) -> list[ast.stmt]:
    """The block with flags for its jumps, and what follows a jump under `if not skip`."""
    result: list[ast.stmt] = []
    for position, node in enumerate(statements):
        if isinstance(node, ast.Break | ast.Continue):
            return result + _parsed(
                f"{stop} = {skip} = True" if isinstance(node, ast.Break) else f"{skip} = True", node
            )
        result.append(node)
        if isinstance(node, ast.If | ast.With) and _jumps([node]):
            node.body = _flagged(node.body, stop, skip)
            if isinstance(node, ast.If):
                node.orelse = _flagged(node.orelse, stop, skip)
            if rest := _flagged(statements[position + 1 :], stop, skip):
                test = ast.UnaryOp(ast.Not(), ast.Name(skip, ast.Load()))
                result.append(ast.fix_missing_locations(ast.copy_location(ast.If(test, rest, []), node)))
            return result
    return result


class JumpFlags(ast.NodeTransformer):
    """Rewrites the loops of one function that have no `return`, `try`, `match` or `else`.

    A `while` tests its flag itself. For a `for`, the flag's name is in `stops`.
    """

    def __init__(self) -> None:
        self.stops: dict[ast.AST, str] = {}
        self._numbers = itertools.count()

    def visit(self, node: ast.AST) -> ast.AST | list[ast.stmt]:
        if isinstance(node, _SCOPES):
            return node
        self.generic_visit(node)
        if not isinstance(node, _LOOPS) or node.orelse or not _jumps(node.body):
            return node
        has_else = any(isinstance(inner, _LOOPS) and inner.orelse for inner in ast.walk(node))
        if has_else or _has(node.body, (ast.Return, ast.Try, ast.Match)):
            return node
        number = next(self._numbers)
        stop, skip = f"_evergraph_stop_{number}", f"_evergraph_skip_{number}"
        node.body = _parsed(f"{skip} = False", node) + _flagged(node.body, stop, skip)
        if isinstance(node, ast.While):
            going = ast.BoolOp(ast.And(), [ast.UnaryOp(ast.Not(), ast.Name(stop, ast.Load())), node.test])
            node.test = ast.fix_missing_locations(ast.copy_location(going, node.test))
        else:
            self.stops[node] = stop
        return [*_parsed(f"{stop} = False", node), node]

"""Passing some expressions of a program's source through a function of ours."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping


def call_through(tree: ast.Module, helpers: Mapping[ast.expr, Callable[..., object]]) -> None:
    """Make each of these expressions the argument of its helper, in place."""

    class Calls(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            self.generic_visit(node)
            if not isinstance(node, ast.expr) or (helper := helpers.get(node)) is None:
                return node
            text = f"__import__({helper.__module__!r}, None, None, [{helper.__name__!r}]).{helper.__name__}"
            call = ast.Call(ast.parse(text, mode="eval").body, [], [])
            for part in ast.walk(call):
                ast.copy_location(part, node)
            call.args.append(node)
            return call

    if helpers:
        Calls().visit(tree)

"""The base that libraries derive their own source transformers from, as they do in AutoGraph."""

from __future__ import annotations

import ast
from collections.abc import Iterable


class Base(ast.NodeTransformer):
    def __init__(self, ctx: object) -> None:
        self.ctx = ctx

    def visit_block(self, nodes: Iterable[ast.AST]) -> list[ast.AST]:
        """Transform statements, each of which may become none or several."""
        results = (self.visit(node) for node in nodes)
        return [
            node for each in results if each for node in (each if isinstance(each, list | tuple) else [each])
        ]

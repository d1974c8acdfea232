"""Control edges that make stateful ops run in the order in which a function's code made them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from evergraph.graph.operation import Operation


@dataclass
class ProgramOrder:
    """The chain of stateful ops directly in one function, branch or loop body."""

    context: Any
    takes_part: Callable[[Operation], bool]
    last: Operation | None = None

    def add(self, op: Operation) -> None:
        if self.takes_part(op):
            op.add_control_inputs([self.last] if self.last else [])
            self.last = op

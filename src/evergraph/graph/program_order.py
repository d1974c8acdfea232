"""Control edges that make stateful ops run in the order in which a function's code made them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from evergraph.graph.operation import Operation

# Marked stateful, but either ordered by data edges already or free of effects that others could see.
_UNORDERED = ("Stack", "TensorArray", "Random", "Truncated", "Multinomial", "VariableShape", "VarHandleOp")


@dataclass
class ProgramOrder:
    """The chain of stateful ops directly in one function, branch or loop body."""

    context: Any
    last: Operation | None = None

    def add(self, op: Operation) -> None:
        if op.op_def and op.op_def.is_stateful and not op.type.startswith(_UNORDERED):
            op.add_control_inputs([self.last] if self.last else [])
            self.last = op

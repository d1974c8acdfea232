"""What cannot be part of a PyTorch module."""

from __future__ import annotations

from collections.abc import Iterable

from evergraph.graph import Operation
from evergraph.ops.core import Effect, effects_of

_VARIABLES = ("Variable", "VariableV2", "VarHandleOp")
_REASONS = {
    Effect.WAITS: "waits for something outside the graph",
    Effect.CALLS: "calls Python",
    Effect.WRITES: "changes a variable, or other state of the session",
    Effect.HOLDS: "keeps state in the session",
}


def is_variable(op: Operation) -> bool:
    return op.type in _VARIABLES


def obstacles(operations: Iterable[Operation], allowed: Effect) -> list[str]:
    return [f"{op.name} ({op.type}, {op.origin}) {why}" for op in operations if (why := _why(op, allowed))]


def _why(op: Operation, allowed: Effect) -> str | None:
    if op.type == "Placeholder":
        return "is not among the inputs"
    if is_variable(op):
        return "holds strings" if op.attrs["dtype"].name == "string" else None
    return next((why for effect, why in _REASONS.items() if effect in effects_of(op.type) & ~allowed), None)


def refuse(problems: list[str]) -> None:
    if problems:
        raise ValueError(
            "These cannot go into a PyTorch module:\n  " + "\n  ".join(problems) + "\n"
            "Choose inputs after them or outputs before them, or build the model for inference."
        )

"""The registry of ops."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from evergraph.graph import Operation
from evergraph.graph.graph import SHAPE_RULES
from evergraph.ops.core.effects import EVERY_EFFECT, Effect, Memory

K = TypeVar("K")

# As a gradient: asking for one is an error, as it is in TensorFlow.
UNDEFINED: Any = object()


@dataclass(frozen=True)
class OpDefinition:
    type: str
    kernel: Callable[..., Any] | None
    gradient: Callable[..., Any] | None
    effects: Effect = EVERY_EFFECT
    memory: Memory = Memory.VIEW
    host: Callable[..., Any] | None = None
    formula: Callable[..., Any] | None = None
    keeps_slices: bool = False
    exact: bool = False
    once: bool = False
    posts: bool = False
    gives_back: bool = False
    releases_gil: bool = False
    optimizes: bool = False
    sure_shape: bool = True
    host_inputs: tuple[int, ...] = ()
    any_device: bool = False
    check: Callable[[list[Operation]], None] | None = None


# The ops of the modules that have been imported. `evergraph.all_ops` imports them all.
DEFINITIONS: dict[str, OpDefinition] = {}


def effects_of(op_type: str) -> Effect:
    """What ops of this type do. Nothing can be ruled out for a type without a definition."""
    definition = DEFINITIONS.get(op_type)
    return definition.effects if definition else EVERY_EFFECT


def define_op(
    op_type: str, *, shape: Callable[[Operation], Any], gradient: Callable[..., Any] | None, **options: Any
) -> Callable[[K], K]:
    """Register the decorated kernel with its rules. `options` are OpDefinition's remaining fields."""

    def register(kernel: Any) -> Any:
        if op_type in DEFINITIONS:
            raise ValueError(f"The op {op_type} is defined twice")
        DEFINITIONS[op_type] = OpDefinition(op_type, kernel, gradient, **options)
        SHAPE_RULES[op_type] = shape
        return kernel

    return register

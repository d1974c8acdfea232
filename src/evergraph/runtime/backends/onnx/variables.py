"""Variables that a run changes. One that the outputs need becomes an input, and its new value an output."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from evergraph.graph import Operation, Tensor
from evergraph.ops.core import Cell, KernelContext, to_numpy
from evergraph.ops.core.binding import bind
from evergraph.ops.core.context import Store
from evergraph.runtime.program import Node, Slot

VARIABLES = ("Variable", "VariableV2", "VarHandleOp")


@dataclass(eq=False)
class State:
    """A changed variable during a conversion."""

    op: Operation
    first: Tensor
    now: Tensor
    is_assigned: bool = False
    # The writes whose results a model cannot hand back.
    hidden_writes: list[Operation] = field(default_factory=list)


def held_by(op: Operation, store: Store) -> Cell:
    """The storage of a variable or a table."""
    return bind(op, KernelContext(op, store))([])[0]


def array_in(cell: Cell) -> np.ndarray:
    value = cell.read()
    return value if isinstance(value, np.ndarray) else to_numpy(value)


def variable_behind(slot: Slot) -> Operation | None:
    """The variable whose reference or handle this is."""
    node: Node = slot.node
    while node.type not in VARIABLES:
        shared = (x for at, x in enumerate(node.inputs) if slot in node.sharing(at) or node.type == "Enter")
        if (source := next((x for x in shared if x.node.type != "NextIteration"), None)) is None:
            return None
        slot, node = source, source.node
    return node.op


@contextlib.contextmanager
def restoring(cells: Iterable[Cell]) -> Iterator[None]:
    """Leave variables as they were, whatever the block runs."""
    saved = {
        cell: value.copy() if isinstance(value := cell.read(), np.ndarray) else value.clone()
        for cell in cells
    }
    try:
        yield
    finally:
        for cell, value in saved.items():
            cell.assign(value)

"""Finding the ops that others need."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable
from typing import TypeVar

from evergraph.graph.operation import Operation
from evergraph.graph.tensor import Tensor

T = TypeVar("T")


def reachable(start: Iterable[T], neighbours: Callable[[T], Iterable[T]]) -> list[T]:
    """`start` and all that can be reached from it, in an order that is the same each time."""
    found = list(dict.fromkeys(start))
    seen = set(found)
    for op in found:
        for neighbour in neighbours(op):
            if neighbour not in seen:
                seen.add(neighbour)
                found.append(neighbour)
    return found


def predecessors(op: Operation, fed: Container[Tensor] = ()) -> list[Operation]:
    """The ops that must run before `op`, through its inputs that are not `fed` and its control inputs."""
    controls = (
        each for each in op.control_inputs if each.type != "Placeholder" or each.outputs[0] not in fed
    )
    return [*(tensor.op for tensor in op.inputs if tensor not in fed), *controls]


def ancestors(results: Iterable[Tensor | Operation], fed: Iterable[Tensor] = ()) -> list[Operation]:
    """The ops that a run of `results` executes, their own included, oldest first."""
    given = set(fed)
    roots = (each.op if isinstance(each, Tensor) else each for each in results if each not in given)
    return sorted(reachable(roots, lambda op: predecessors(op, given)), key=lambda op: op._id)

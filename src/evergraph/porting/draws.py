"""The random numbers of one call, kept so that its gradients see the same ones."""

from __future__ import annotations

import contextlib
import contextvars
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from evergraph.graph import Operation
from evergraph.ops.core import Effect, KernelContext, effects_of

# For each op, what it gave each time that it ran.
Draws = Mapping[Operation, list[Any]]

_current: contextvars.ContextVar[tuple[dict[Operation, list[Any]], Counter[Operation]]] = (
    contextvars.ContextVar("draws")
)


def happens_once(op: Operation) -> bool:
    """Whether a second run of `op` could give other results, or would be noticed."""
    effects = effects_of(op.type)
    if op.attrs.get("dropout") == 0:
        effects &= ~Effect.DRAWS
    reads_variable = any(
        tensor.dtype.name == "resource" or tensor.dtype._is_ref_dtype for tensor in op.inputs
    )
    once = Effect.DRAWS | Effect.PRINTS | Effect.CALLS
    return bool(effects & once) or (Effect.READS in effects and not reads_variable)


@contextlib.contextmanager
def continuing(earlier: Draws) -> Iterator[Draws]:
    """In the block, ops give their `earlier` results again. It yields those, with the new ones."""
    draws = defaultdict(list, {op: list(results) for op, results in earlier.items()})
    token = _current.set((draws, Counter()))
    try:
        yield draws
    finally:
        _current.reset(token)


def replayed(kernel: Callable[..., Any], *inputs: Any, context: KernelContext) -> Any:
    """What the op gave at this turn in an earlier run of the call, or else what `kernel` gives."""
    (draws, turns), op = _current.get(), context.op
    if turns[op] == len(draws[op]):
        draws[op].append(kernel(*inputs))
    turns[op] += 1
    return draws[op][turns[op] - 1]

"""Running an op on the CPU when its GPU has no kernel for it, or none for its dtype.

There is no list of such ops: it differs between devices and releases of PyTorch. The device is asked.
"""

from __future__ import annotations

import collections
import copy
import functools
from collections.abc import Callable, Iterable
from typing import Any

import torch

from evergraph.ops.core import Cell, Effect
from evergraph.ops.core.binding import Kernel
from evergraph.ops.core.transfers import to_device
from evergraph.ops.core.values import CPU

# For each op type, how often a GPU has left it to the CPU.
FALLBACKS: collections.Counter[str] = collections.Counter()

# A refusal is one of these, by PyTorch's release and backend. MPS refuses float64 with a TypeError.
_REFUSALS = (RuntimeError, TypeError)
_DEVICE_FAILURES = (torch.OutOfMemoryError, torch.AcceleratorError)
_REPEATABLE = Effect.CHECKS | Effect.READS | Effect.WRITES


def mapped(function: Callable[[Any], Any], values: Any) -> Any:
    """`function` of each value in a kernel's arguments or results, which are nested in lists and tuples."""
    if type(values) is list or type(values) is tuple:
        return type(values)(mapped(function, value) for value in values)
    return function(values)


def moved(values: Any, device: torch.device) -> Any:
    """A kernel's arguments or results, with their tensors on `device`."""
    return mapped(lambda x: to_device(x, device) if isinstance(x, torch.Tensor) else x, values)


def _cells_in(arguments: Iterable[Any]) -> list[Cell]:
    flat = (item for value in arguments for item in (value if type(value) is list else [value]))
    return [item for item in flat if isinstance(item, Cell) and isinstance(item.value, torch.Tensor)]


def _versions(cells: list[Cell]) -> list[int]:
    return [cell.value._version for cell in cells]


def _on_copies(function: Callable[..., Any], arguments: tuple[Any, ...], writes: bool) -> Any:
    """Call `function` on the CPU, with a copy there of each variable."""
    twins = {cell: copy.copy(cell) for cell in _cells_in(arguments)}
    for cell, twin in twins.items():
        twin.device, twin.value = CPU, cell.value.to(CPU)
    results = function(
        *mapped(lambda x: twins.get(x, x) if isinstance(x, Cell) else x, moved(arguments, CPU))
    )
    for cell, twin in twins.items() if writes else ():
        cell.assign(twin.value)
    originals = {twin: cell for cell, twin in twins.items()}
    return mapped(lambda x: originals.get(x, x) if isinstance(x, Cell) else x, results)


def with_cpu_fallback(
    op_type: str, effects: Effect, kernel: Kernel, device: torch.device, for_cpu: Callable[[], Kernel]
) -> Kernel:
    """`kernel`, or if `device` refuses it, the one that `for_cpu` makes. An error is then the CPU's own.

    Only what can be repeated is: not a draw, a wait or a call, nor a write that has changed anything.
    """
    if effects not in _REPEATABLE:
        return kernel
    function, for_cpu, writes = kernel.function, functools.cache(for_cpu), Effect.WRITES in effects

    def run(*arguments: Any) -> Any:
        cells = _cells_in(arguments) if writes else []
        before = _versions(cells)
        try:
            return function(*arguments)
        except _REFUSALS as error:
            if isinstance(error, _DEVICE_FAILURES) or (writes and (not cells or before != _versions(cells))):
                raise
        if cells:
            with cells[0].lock:
                results = _on_copies(for_cpu().function, arguments, writes)
        else:
            results = _on_copies(for_cpu().function, arguments, writes)
        FALLBACKS[op_type] += 1
        return moved(results, device)

    return kernel._replace(function=run)

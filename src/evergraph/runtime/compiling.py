"""When a plan is compiled to native code. That depends on counts and sizes alone, never on the clock, so a
seeded program gives the same bits in every run.

`EVERGRAPH_COMPILE=off` never compiles, and `always` compiles each plan for its first run.
"""

from __future__ import annotations

import math
import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from evergraph.platform.switches import WORDS
from evergraph.runtime import ir
from evergraph.runtime.program import Slot
from evergraph.runtime.rewrites import all_are_skipped

# In rough microseconds: compiling, and what a compiled run saves.
_FIXED_COST, _COST_PER_OP = 250_000, 300
_SAVED_PER_RUN, _SAVED_PER_OP, _SAVED_PER_ELEMENT = 5, 4, 0.001
_TYPICAL_SIZE = 32


def _setting() -> str:
    text = os.environ.get("EVERGRAPH_COMPILE", "").strip().lower() or "on"
    if text not in (*WORDS, "always"):
        raise ValueError(f"EVERGRAPH_COMPILE is {text!r}. Give on, off or always.")
    return text


def is_on() -> bool:
    return WORDS.get(_setting(), True) and not all_are_skipped()


def is_forced() -> bool:
    return _setting() == "always"


class _Guess(NamedTuple):
    """For the sizes that the graph leaves open: that of a first axis, and that of any other."""

    rows: int
    inner: int

    @classmethod
    def from_feeds(cls, feeds: Sequence[Slot], fed: Sequence[Any]) -> _Guess:
        shapes = [
            (slot.dims or (), value.shape) for slot, value in zip(feeds, fed) if getattr(value, "ndim", 0)
        ]
        inner = (size for dims, shape in shapes for known, size in zip(dims[1:], shape[1:]) if known is None)
        rows = max((shape[0] for _, shape in shapes), default=_TYPICAL_SIZE)
        return cls(rows, max(min(inner, default=0), _TYPICAL_SIZE))

    def elements(self, slot: Slot) -> int:
        return math.prod(
            size or (self.inner if axis else self.rows) for axis, size in enumerate(slot.dims or ())
        )


def _saving(block: Sequence[ir.Instruction], times: int, turns: Mapping[str, int], guess: _Guess) -> float:
    """What compiling would have saved in a block that ran so many `times`."""
    total = 0.0
    for instruction in block:
        if isinstance(instruction, ir.Loop):
            total += _saving(instruction.head + instruction.body, turns[instruction.going], turns, guess)
        elif isinstance(instruction, ir.Call) and (node := instruction.node).inputs:
            made = sum(map(guess.elements, node.outputs)) if node.allocates else 0
            total += times * (_SAVED_PER_OP + _SAVED_PER_ELEMENT * made)
    return total


class Heat:
    """Counts a plan's runs, until they have lost about as much time as compiling takes."""

    def __init__(self, function: ir.Function, turns: Mapping[str, int]) -> None:
        self._function, self._turns, self.is_forced = function, turns, is_forced()
        self._runs, self._needed, self._next_estimate = 0, 3.0, 3
        self._shapes: list[Any] | None = None
        # Where the feeds' shapes change, one run does not show which other sizes change with them.
        self.runs_to_observe = 1

    def _runs_needed(self, fed: Sequence[Any]) -> float:
        body, guess = self._function.body, _Guess.from_feeds(self._function.feeds, fed)
        nodes = list(ir.calls_in(body))
        finished = self._runs - 1
        saving = _SAVED_PER_RUN + _saving(body, finished, self._turns, guess) / finished
        runs = (_FIXED_COST + _COST_PER_OP * len(nodes)) / saving
        # A plan that trains is likely to go on for long.
        return max(runs / 4 if any(node.writes for node in nodes) else runs, 3)

    def is_hot_after(self, fed: Sequence[Any]) -> bool:
        self._runs += 1
        if self._runs >= self._next_estimate:
            # Batches and loops may be short at first.
            self._needed, self._next_estimate = self._runs_needed(fed), 4 * self._runs
        if self._runs + 4 > self._needed:
            shapes = [getattr(value, "shape", None) for value in fed]
            self.runs_to_observe = 2 if self._shapes not in (None, shapes) else self.runs_to_observe
            self._shapes = shapes
        return self.is_forced or self._runs >= self._needed

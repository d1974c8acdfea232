"""What some runs on the Python back end have shown. The compiler assumes it, behind checks."""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import torch

from evergraph.graph import Dims
from evergraph.ops.core import Cell, Effect, KernelContext
from evergraph.ops.core.binding import Kernel, bind
from evergraph.ops.core.cell import ResourceCell
from evergraph.ops.core.context import Store
from evergraph.ops.core.values import Form
from evergraph.ops.random.philox import Philox
from evergraph.ops.random.seeds import Stream, op_stream
from evergraph.runtime.backends.native.runs import Run
from evergraph.runtime.backends.python.emit import Observer
from evergraph.runtime.program import Node, Slot
from evergraph.runtime.proved_shapes import common_dims

# Ops that are lowered with their place in `op_stream`. Their kernels must go by that place too.
_DRAWS_BY_PLACE = {"RandomUniform", "RandomStandardNormal", "LogUniformCandidateSampler"}
# The operands whose zeros a product can skip.
_FACTORS = {"MatMul": (0, 1), "Conv2DBackpropFilter": (2,), "Conv2DBackpropInput": (2,)}
# Further runs count as a part of the last one.
_MOST_RUNS = 16
_HARMLESS = Effect.CHECKS | Effect.SCRATCH


class _Current(threading.local):
    run: Run
    # Whether the run is only for looking, and will be taken back.
    is_rehearsal = False


def is_variable(thing: object) -> bool:
    """Tables are cells too, but their state is not in `value`."""
    return type(thing) is Cell or type(thing) is ResourceCell


class _RunsStream(Stream):
    """An op's stream as the present run sees it. Even without a seed, a repetition gets the same numbers."""

    def __init__(self, stream: Stream, current: _Current) -> None:
        self._stream, self._current = stream, current

    @property
    def seeded(self) -> bool:
        return True

    def reserve(self, blocks: int) -> Philox:
        return self._current.run.reserve(self._stream, blocks)


class Observations(Observer):
    def __init__(self, store: Store) -> None:
        self._store = store
        self.current = _Current()
        # The kernel of each op, which replays its results in a run that is repeated.
        self.kernels: dict[Node, Kernel] = {}
        # For each slot, its shape in each of the observed runs, by their number.
        self._shapes: dict[Slot, dict[int, Dims]] = defaultdict(dict)
        self._runs = 0
        self.sides: dict[str, set[bool]] = defaultdict(set)
        # For each of those, the largest share of its elements that was not zero.
        self.densities: dict[Slot, float] = {}
        self.written: set[Cell] = set()
        self.variable_ops: set[Node] = set()
        # For a fed handle, the variable that it has always been, or None.
        self.fed_variables: dict[Slot, Cell | None] = {}

    def start(self, feeds: Sequence[Slot], values: Sequence[Any]) -> None:
        self._runs = min(self._runs + 1, _MOST_RUNS)
        for slot, value in zip(feeds, values):
            self._note(slot, value)
            if is_variable(value) and self.fed_variables.setdefault(slot, value) is not value:
                self.fed_variables[slot] = None

    def _note(self, slot: Slot, value: Any) -> None:
        shapes, shape = self._shapes[slot], getattr(value, "shape", ())
        if (earlier := shapes.setdefault(self._runs, shape)) != shape:
            shapes[self._runs] = common_dims([earlier, tuple(shape)])

    def _note_density(self, slot: Slot, value: torch.Tensor) -> None:
        if (earlier := self.densities.get(slot, 0)) < 0.5 and value.numel():
            self.densities[slot] = max(earlier, int(value.count_nonzero()) / value.numel())

    def has_seen(self, slot: Slot) -> bool:
        return slot in self._shapes

    def dims(self, slot: Slot) -> Dims:
        """What all runs agreed on."""
        if slot not in self._shapes:
            return slot.dims
        return common_dims([None if each is None else tuple(each) for each in [*self._shapes[slot].values()]])

    def history(self, slot: Slot, axis: int) -> tuple[int | None, ...]:
        """A size in each run, with None where it changed during the run."""
        shapes = self._shapes.get(slot, {})
        return tuple(shape[axis] if (shape := shapes.get(run + 1)) else None for run in range(self._runs))

    def test(self, test: Callable[[Any], bool], flag: str) -> Callable[[Any], bool]:
        sides = self.sides[flag]

        def observed(predicate: Any) -> bool:
            sides.add(side := test(predicate))
            return side

        return observed

    def _replaying(self, function: Callable[..., Any], node: Node) -> Callable[..., Any]:
        current = self.current

        def replaying(*arguments: Any) -> Any:
            run = current.run
            # Variables are put back, so their ops run again.
            if cells := [each for each in arguments if is_variable(each)]:
                self.variable_ops.add(node)
                for cell in cells if node.writes else ():
                    self.written.add(cell)
                    if current.is_rehearsal:
                        run.save(cell)
                return function(*arguments)
            return run.once(node, function, *arguments)

        return replaying

    def _drawing(self, node: Node) -> Callable[..., Any]:
        stream, own = op_stream(KernelContext(node.op, self._store)), KernelContext(node.op, Store())
        own.state(lambda: _RunsStream(stream, self.current))
        return bind(node, own).function

    def kernel(self, kernel: Kernel, node: Node) -> Kernel:
        function = kernel.function
        if node.type in _DRAWS_BY_PLACE:
            function = self._drawing(node)
        elif node.effects not in _HARMLESS:
            function = self._replaying(function, node)
        self.kernels[node] = kernel._replace(function=function)
        noted = [
            (i, node.outputs[i]) for i, form in enumerate(kernel.outputs) if form in (Form.TENSOR, Form.ARRAY)
        ]

        # The kernel for a dtype that PyTorch lacks takes its inputs as one list.
        factors = () if any(kernel.input_groups) else _FACTORS.get(node.type, ())

        def observed(*arguments: Any) -> Any:
            results = function(*arguments)
            flat = kernel.flattened(results)
            for index, slot in noted:
                self._note(slot, flat[index])
            for position in factors:
                self._note_density(node.inputs[position], arguments[position])
            return results

        return kernel._replace(function=observed if noted else function)

"""A counted loop's body, restated on whole sequences: one layer after another, not one turn after another."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from evergraph.graph import Dims, DType, dtypes
from evergraph.ops.core import Effect, torch_dtype
from evergraph.ops.core.known import is_pure
from evergraph.ops.core.values import Form, natural_form
from evergraph.ops.random.turns import uniform_turns
from evergraph.runtime.program import Node, Slot
from evergraph.runtime.rewrites.editing import fused, is_real
from evergraph.runtime.rewrites.recurrence import kernels
from evergraph.runtime.rewrites.recurrence.cells import Cell, cell_behind
from evergraph.runtime.rewrites.recurrence.counted import READS, CountedLoop, Variable, expect

# What dropout and residual connections are made of.
_ELEMENTWISE = {"Add", "AddV2", "Sub", "Mul", "RealDiv", "GreaterEqual", "Cast", "Floor"}


class Stage(NamedTuple):
    """A cell, the loop variables that hold its states, and the node that runs its layer."""

    cell: Cell
    variables: list[Variable]
    node: Node


def outside(blamed: Node, dtype: DType, dims: Dims) -> Slot:
    """A model for a new slot, without the control edges that hold `blamed` in its loop."""
    return Node(blamed.type, blamed.op, {}).add_output(dtype, dims)


def step(
    name: str,
    function: Callable[..., Any],
    inputs: Sequence[Slot],
    blamed: Node,
    *outputs: tuple[DType, Dims],
    **attrs: Any,
) -> list[Slot]:
    """A node outside the loop that stands for `blamed`. Counts are numbers, and flows stay on the host."""

    def form(slot: Slot) -> Form:
        return Form.SCALAR if slot.dims == () and slot.dtype.is_integer else natural_form(slot.dtype)

    like = [outside(blamed, *output) for output in outputs]
    forms = list(map(form, inputs))
    results = [Form.ARRAY if slot.dims == () and slot.dtype.is_floating else form(slot) for slot in like]
    return fused(
        name,
        function,
        inputs,
        like,
        forms=forms,
        results=results,
        allocates=False,
        effects=Effect.SCRATCH,
        **attrs,
    )


def over_turns(slot: Slot) -> tuple[DType, Dims]:
    """No size is sure, since a sequence without turns has no element to take them from."""
    return slot.dtype, slot.dims and (None,) * (len(slot.dims) + 1)


class Sequences:
    """Makes nodes outside the loop, without changing the program. `results` replace the loop's exits."""

    def __init__(self, loop: CountedLoop, for_gradients: bool) -> None:
        self.loop, self._for_gradients = loop, for_gradients
        # The body's slots that are the same in each turn, and those that are not, in the order of computing.
        self.invariants: dict[Slot, Slot] = {}
        self.sequences: dict[Slot, Slot] = {}
        self.stages: dict[Slot, Stage] = {}
        self.writes: dict[Variable, Slot] = {}
        self._cells: dict[Slot, tuple[Cell, list[Variable]]] = {}
        self._lengths = self._find_cells()
        self._hoist()
        limits, blamed = [self.invariant(limit) for limit in loop.limits], loop.enters[0]
        expect(all(limit.dims == () for limit in limits))
        (self.turns,) = step("_CountTurns", kernels.count_turns, limits, blamed, (limits[0].dtype, ()))
        self.turns.node.controls = list(loop.awaited)
        self.results = {node: self.result(variable) for node, variable in loop.exits.items()}

    def _unmasked(self, variable: Variable) -> tuple[Slot, Slot | None]:
        """The variable's next value, and the lengths after which it keeps its old one."""
        following, lengths = variable.following, self.loop.lengths_behind(variable.following)
        if lengths is not None and variable.is_now(following.node.inputs[1]):
            return following.node.inputs[2], lengths
        return following, None

    def _find_cells(self) -> Slot | None:
        lengths: set[Slot | None] = set()
        for variable in self.loop.variables:
            output, _ = self._unmasked(variable)
            if is_real(output) and (cell := cell_behind(output)):
                holders = [self.loop.variable_at(state) for state in cell.before]
                updates = [self._unmasked(holder) for holder in holders]
                expect([value for value, _ in updates] == cell.after)
                lengths.update(each for _, each in updates)
                self._cells[output] = cell, holders
        expect(len(lengths) == 1)
        found = lengths.pop()
        expect(found is None or len(found.dims or ()) == 1)
        return found

    def _hoist(self) -> None:
        """Copy what depends on no loop variable. Nothing in the loop writes, so reads are among that."""
        for node in self.loop.nodes:
            if node.type == "Enter":
                if node.attrs["is_constant"]:
                    self.invariants[node.outputs[0]] = node.inputs[0]
            elif (node.type in READS or is_pure(node)) and all(s in self.invariants for s in node.inputs):
                copy = Node.defined(
                    node.type, node.op, node.attrs, [self.invariants[slot] for slot in node.inputs]
                )
                copy.controls = list(self.loop.awaited) if node.type in READS else []
                self.invariants.update((s, copy.add_output(s.dtype, s.dims)) for s in node.outputs)

    def invariant(self, slot: Slot) -> Slot:
        expect(slot in self.invariants)
        return self.invariants[slot]

    def result(self, variable: Variable) -> Slot:
        """The variable's value after the last turn."""
        if variable in self.writes:
            return self.writes[variable]
        if variable.is_counter:
            expect(variable.merged.dtype is self.turns.dtype)
            return self.turns
        for output, (_, holders) in self._cells.items():
            if variable in holders:
                self._sequence(output)
                return self.stages[output].node.outputs[2 + holders.index(variable)]
        write = variable.following.node
        expect(write.type == "TensorArrayWriteV3")
        array, index, value, flow = write.inputs
        expect(self.loop.is_turn(index) and variable.is_now(flow))
        # Past its length a row's state is not the loop's, so nothing that is made from it may be kept.
        expect(self._lengths is None or self.loop.lengths_behind(value) is self._lengths)
        inputs = [self.invariant(array), variable.enter.inputs[0], self._sequence(value)]
        (written,) = step(
            "_WriteTurns", kernels.write_turns, inputs, write, (flow.dtype, ()), dtype=value.dtype
        )
        self.writes[variable] = written
        return written

    def operand(self, slot: Slot) -> Slot:
        """A sequence, or a value that broadcasts against one as it did against each turn."""
        if slot not in self.invariants:
            return self._sequence(slot)
        value = self.invariants[slot]
        if value.dims is None:
            return step("_ForEachTurn", kernels.for_each_turn, [value], slot.node, (value.dtype, None))[0]
        expect(len(value.dims) <= 2)
        return value

    def _sequence(self, slot: Slot) -> Slot:
        if slot not in self.sequences:
            expect(slot not in self.invariants)
            self.sequences[slot] = self._layer(slot) if slot in self._cells else self._restated(slot)
        return self.sequences[slot]

    def _layer(self, output: Slot) -> Slot:
        cell, holders = self._cells[output]
        firsts = [holder.enter.inputs[0] for holder in holders]
        fixed = cell.parameters if self._lengths is None else [*cell.parameters, self._lengths]
        results = step(
            "_RecurrentLayer",
            kernels.run_layer,
            [self._sequence(cell.x), *firsts, *map(self.invariant, fixed)],
            output.node,
            (dtypes.variant, ()),
            over_turns(output),
            *((state.dtype, state.dims) for state in cell.before),
            layer=cell.layer,
            states=len(holders),
            masked=self._lengths is not None,
            for_gradients=self._for_gradients,
        )
        self.stages[output] = Stage(cell, holders, results[0].node)
        return results[1]

    def _shape(self, shape: Slot) -> Slot:
        if shape in self.invariants:
            return self.invariants[shape]
        expect(shape.node.type == "Shape")
        inputs = [self._sequence(shape.node.inputs[0])]
        return fused(
            "_TurnShape",
            kernels.turn_shape,
            inputs,
            [outside(shape.node, shape.dtype, shape.dims)],
            results=[Form.INTS],
        )[0]

    def _restated(self, slot: Slot) -> Slot:
        node, result = slot.node, over_turns(slot)
        if node.type == "TensorArrayReadV3":
            array, index, flow = node.inputs
            expect(
                self.loop.is_turn(index) and slot.dims is not None and len(slot.dims) == 2 and is_real(slot)
            )
            inputs = [self.invariant(array), self.invariant(flow), self.turns]
            return step("_ReadTurns", kernels.read_turns, inputs, node, result, dtype=slot.dtype)[0]
        if node.type == "RandomUniform":
            expect(node.inputs[0].dims == (2,) and is_real(slot))
            inputs = [self._shape(node.inputs[0]), self.turns]
            like, forms = [outside(node, *result)], [Form.INTS, Form.SCALAR]
            (drawn,) = fused(
                "_DrawTurns",
                uniform_turns,
                inputs,
                like,
                (),
                forms,
                effects=Effect.DRAWS,
                dtype=torch_dtype(slot.dtype),
            )
            drawn.node.needs_context = True
            return drawn
        if (lengths := self.loop.lengths_behind(slot)) is not None:
            expect(lengths is self._lengths)
            inputs = [self.invariant(lengths), self.invariant(node.inputs[1]), self._sequence(node.inputs[2])]
            return step("_Pad", kernels.pad, inputs, node, result)[0]
        expect(node.type in _ELEMENTWISE)
        copy = Node.defined(node.type, node.op, node.attrs, list(map(self.operand, node.inputs)))
        return copy.add_output(*result)

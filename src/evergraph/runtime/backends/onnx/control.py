"""Walking the structured form. Guards become `If` nodes where their sides meet, and loops `Loop` nodes."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Hashable, Sequence

from evergraph import ops
from evergraph.graph import Operation, Tensor, dtypes
from evergraph.ops.core import DEFINITIONS, Cell, Effect
from evergraph.runtime import ir
from evergraph.runtime.backends.onnx import regions
from evergraph.runtime.backends.onnx.builder import Builder
from evergraph.runtime.backends.onnx.nodes import Guard, Unsupported, value_of
from evergraph.runtime.backends.onnx.regions import Values
from evergraph.runtime.backends.onnx.variables import held_by, variable_behind
from evergraph.runtime.program import Node, Slot

# These count even where no result depends on them. Checks and prints are left out of the model.
_OBSTACLES = {
    Effect.CALLS: "calls Python",
    Effect.WAITS: "waits for a queue, an iterator or another process",
    Effect.WRITES: "changes the session's state",
}
_ASSIGNMENTS: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "AssignVariableOp": lambda old, new: new,
    "AssignAddVariableOp": ops.add,
    "AssignSubVariableOp": ops.subtract,
}
# A loop is built several times for each time that the one around it is.
_DEEPEST_LOOP = 8
_HANDED_ON = ("NextIteration", "Identity", "Switch")

# The conditions of a case in the order in which they can be tested, and its values.
Case = tuple[list[tuple[Tensor, bool]], Values]


def _is_unchanged(carried: ir.Carried) -> bool:
    slot = carried.following
    while slot.node.type in _HANDED_ON:
        slot = slot.node.inputs[0]
    return slot is carried.current


def _run_of(instruction: ir.Instruction) -> Hashable:
    """Equal for the Merges of one conditional, which share an `If`."""
    return (instruction.guard, *instruction.cases) if isinstance(instruction, ir.Choice) else id(instruction)


class Walk:
    def __init__(self, b: Builder, values: dict[Slot, Tensor]) -> None:
        self.b, self.values = b, values
        self.obstacles: dict[Operation, str] = {}
        self.written: dict[Cell, Operation] = {}
        # Of the loops around the present instruction.
        self._depth = 0
        # A flag in a branch that is never taken is absent.
        self._flags: dict[str, Tensor] = {}
        self._order: dict[str, int] = {}

    def conditions(self, guard: ir.Guard) -> list[tuple[Tensor, bool]] | None:
        """Those that are open until the model runs, outermost first, or None if one never holds."""
        found = []
        for flag, side in sorted(guard, key=lambda condition: self._order.get(condition.flag, 0)):
            predicate = self._flags.get(flag)
            if predicate is None:
                return None
            if (known := value_of(predicate)) is None:
                found.append((predicate, side))
            elif bool(known) is not side:
                return None
        return found

    def run(self, instructions: Sequence[ir.Instruction]) -> None:
        for _, group in itertools.groupby(instructions, _run_of):
            first, *others = group
            if isinstance(first, (ir.Test, ir.Either)):
                self._flags.pop(first.flag, None)
                self._order.setdefault(first.flag, len(self._order))
            if (conditions := self.conditions(first.guard)) is not None:
                with self.b.guarded(self.b.guard.union(conditions)):
                    self._step(first, others)

    def _step(self, instruction: ir.Instruction, others: Sequence[ir.Instruction]) -> None:
        match instruction:
            case ir.Call(_, node):
                self._call(node)
            case ir.Forward(_, node):
                self._define(node, [self.values[node.inputs[0]]] * len(node.outputs))
            case ir.Test(_, node, flag, predicate):
                self.b.blamed, value = node.op, self.values[predicate]
                self._flags[flag] = value if value.dims == () else ops.reshape(value, [])
            case ir.Either(_, flag, options):
                yes, no = ([self.b.constant(side, dtypes.bool)] for side in (True, False))
                cases = [(found, yes) for each in options if (found := self.conditions(each)) is not None]
                self._flags[flag] = self._choose([*cases, ([], no)])[0]
            case ir.Choice(_, _, cases):
                self._merge(
                    [each.node for each in (instruction, *others) if isinstance(each, ir.Choice)], cases
                )
            case ir.Loop():
                self._depth += 1
                if self._depth > _DEEPEST_LOOP:
                    self.b.blamed = instruction.carried[0].current.node.op
                    raise Unsupported(f"is in more than {_DEEPEST_LOOP} nested loops")
                self._loop(instruction)
                self._depth -= 1

    def _define(self, node: Node, results: Values) -> None:
        self.b.blamed = node.op
        for slot, result in zip(node.outputs, results):
            # Sizes from `set_shape` or from a file may be untrue. Only a missing rank is taken.
            if result.dims is None and slot.dims is not None:
                result = self.b.with_dims(result, (None,) * len(slot.dims))
            self.values[slot] = result

    def _call(self, node: Node) -> None:
        self.b.blamed = node.op
        inputs = [self._input(slot) for slot in node.inputs]
        if node.type not in DEFINITIONS:
            self.obstacles[node.op] = "is an op that evergraph does not have"
        elif node.writes and (variables := self._variables_of(node)):
            self._write(node, variables, inputs)
        elif reason := next((why for effect, why in _OBSTACLES.items() if effect in node.effects), None):
            self.obstacles[node.op] = reason
        if types := [slot.dtype.base_dtype for slot in node.outputs]:
            self._define(node, self.b.make_op(node.type, inputs, types, attrs=node.attrs).outputs)

    def _input(self, slot: Slot) -> Tensor:
        """A handle gives the variable's present value."""
        variable = variable_behind(slot) if self.b.states and slot.dtype is dtypes.resource else None
        state = variable and self.b.states.get(held_by(variable, self.b.store))
        return state.now if state else self.values[slot]

    def _variables_of(self, node: Node) -> dict[Cell, Operation]:
        """What a write may change, if that is only variables with values."""
        held = [x for x in node.inputs if x.dtype._is_ref_dtype or x.dtype is dtypes.resource]
        found = {held_by(op, self.b.store): op for op in map(variable_behind, held) if op is not None}
        is_known = all(map(variable_behind, held)) and all(cell.value is not None for cell in found)
        return found if is_known else {}

    def _write(self, node: Node, variables: dict[Cell, Operation], inputs: Values) -> None:
        self.written |= variables
        for state in (self.b.states[cell] for cell in variables if cell in self.b.states):
            if node.type in _ASSIGNMENTS and not self.b.guard and not self._depth:
                state.now, state.is_assigned = _ASSIGNMENTS[node.type](*inputs), True
            else:
                state.hidden_writes.append(node.op)

    def _merge(self, merges: Sequence[Node], guards: Sequence[ir.Guard]) -> None:
        self.b.blamed, cases = merges[0].op, []
        for position, guard in enumerate(guards):
            if (conditions := self.conditions(guard)) is not None:
                values = [self.values[merge.inputs[position]] for merge in merges]
                cases.append((conditions, [*values, self.b.constant(position, dtypes.int32)]))
        *chosen, index = self._choose(cases)
        for merge, value in zip(merges, chosen):
            self._define(merge, [value, index])

    def _choose(self, cases: Sequence[Case]) -> Values:
        """The values of the first case that holds. One of them must."""
        known: Guard = self.b.guard
        cases = [case for case in cases if not any((x, not side) in known for x, side in case[0])] or cases
        conditions, values = cases[0]
        predicate = next((x for x, side in conditions if known.isdisjoint({(x, side), (x, not side)})), None)
        if predicate is None or len(cases) == 1:
            return values
        sides = []
        for side in (True, False):
            with self.b.guarded(known | {(predicate, side)}):
                sides.append(self._choose(cases))
        return regions.either(self.b, predicate, *sides)

    def _loop(self, loop: ir.Loop) -> None:
        changing = [each for each in loop.carried if not _is_unchanged(each)]
        self.values.update((each.current, self.values[each.first]) for each in loop.carried)

        def test(values: Values) -> Tensor:
            for carried, value in zip(changing, values):
                self._define(carried.current.node, [value])
            self.run(loop.head)
            return self._flags[loop.going]

        def body(values: Values) -> Values:
            test(values)
            self.run(loop.body)
            return [self.values[each.following] for each in changing]

        test(regions.loop(self.b, [self.values[each.first] for each in changing], test, body))
        for node in loop.exits:
            self._define(node, [self.values[node.inputs[0]]])

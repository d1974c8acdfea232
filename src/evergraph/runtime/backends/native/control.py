"""Lowering a plan's branches and loops. A branch that no observed run took is left out, behind a check."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from evergraph.ops.core.context import Store
from evergraph.ops.core.values import Form
from evergraph.runtime import ir
from evergraph.runtime.backends.native import calls
from evergraph.runtime.backends.native.builder import Builder, Declined, Learned, Region, Tensor, Unsupported
from evergraph.runtime.backends.native.calls import Known, Opaque
from evergraph.runtime.backends.native.carrying import Holder, as_scalars, holder_for, move, words_for
from evergraph.runtime.backends.native.llvm.function import Target, routine
from evergraph.runtime.backends.native.lowering.registry import Reads
from evergraph.runtime.backends.native.lowering.sums import Total
from evergraph.runtime.backends.native.observations import Observations
from evergraph.runtime.backends.native.routines import objects
from evergraph.runtime.backends.native.runs import Run
from evergraph.runtime.backends.native.sizes import Size, equal, product, symbols_in
from evergraph.runtime.backends.native.steps import Invoke, Leave, Map, Repeat, Step, Sweep, all_steps
from evergraph.runtime.backends.native.tracing import Tracer
from evergraph.runtime.backends.native.views import OBJECT, Scalars, View, weight
from evergraph.runtime.program import Slot


def work_of(steps: Sequence[Step]) -> int:
    """Rough nanoseconds, with each loop's steps counted once."""
    total = 0
    for step in all_steps(steps):
        if isinstance(step, Map | Sweep):
            total += weight((step.result if isinstance(step, Map) else step.stores[0].target).sizes) // 8
        total += 20 + (step.work + 5000 * step.calls if isinstance(step, Invoke) else 0)
    return total


def _poll(store: Store, run: Run) -> list[Any]:
    try:
        store.check_cancelled()
        if run.hold:
            run.hold.end_turn()
    except BaseException:
        # All writes before a loop are saved, so a run that ends here has made none.
        run.take_back()
        raise
    return []


class Lowered(NamedTuple):
    steps: list[Step]
    tracer: Tracer
    # For each result, the form of a Python object, or else the rank of an array.
    results: list[Form | int]


class _Walk:
    def __init__(self, tracer: Tracer, function: ir.Function, store: Store) -> None:
        self._tracer, self._b, self._values = tracer, tracer.b, tracer.values
        self._function, self._store = function, store
        # Each flag as 1 or 0. One that no run sets is missing.
        self._flags: dict[str, Size] = {}

    def _conditions(self, guard: ir.Guard) -> tuple[Size, ...] | None:
        """None if the guard never holds."""
        if any(flag not in self._flags for flag, _ in guard):
            return None
        truths = [self._flags[flag] if side else 1 - self._flags[flag] for flag, side in sorted(guard)]
        return None if 0 in truths else tuple(truth for truth in truths if truth != 1)

    def block(self, instructions: Sequence[ir.Instruction]) -> None:
        b = self._b
        outer = b.regions[-1].conditions
        for instruction in instructions:
            if (conditions := self._conditions(instruction.guard)) is None:
                continue
            b.node = getattr(instruction, "node", None)
            if isinstance(instruction, ir.Call) and instruction.node.writes:
                self._tracer.variables.begin_writes()
            with b.under(outer + conditions):
                self._instruction(instruction, outer)

    def _instruction(self, instruction: ir.Instruction, outer: tuple[Size, ...]) -> None:
        match instruction:
            case ir.Call(node=node):
                self._tracer.call(node)
            case ir.Forward(node=node):
                self._tracer.forward(node)
            case ir.Test(flag=flag, predicate=predicate):
                self._flags[flag] = self._test(flag, predicate)
            case ir.Either(flag=flag, options=options):
                possible = [each for each in map(self._conditions, options) if each is not None]
                self._flags[flag] = 1 - product(1 - product(each) for each in possible)
            case ir.Choice():
                self._choice(instruction, outer)
            case ir.Loop() if True in self._tracer.observations.sides[instruction.going]:
                self._loop(instruction)
            case ir.Loop():
                self._values.update(
                    {current: self._values[first] for first, current, _ in instruction.carried}
                )
                self.block(instruction.head)
                if self._flags.get(instruction.going) != 0:
                    raise Unsupported("a loop that no observed run has entered")
                self._values.update(
                    {node.outputs[0]: self._values[node.inputs[0]] for node in instruction.exits}
                )

    def _test(self, flag: str, predicate: Slot) -> Size:
        truth = self._b.size(self._tracer.value_of(predicate))
        sides = self._tracer.observations.sides[flag]
        # A loop's test is True on the way to False, however few turns were seen.
        is_open = len(sides) != 1 or (True in sides and predicate.node.type == "LoopCond")
        if isinstance(truth, int) or is_open:
            return truth
        self._b.require(truth if True in sides else 1 - truth)
        return int(True in sides)

    def _carriable(self, slot: Slot) -> Any:
        value = self._tracer.lasting_value_of(slot)
        if isinstance(value, Known) and value.form is Form.ARRAY:
            calls.call(self._b, lambda _: [value.value])
            calls.take(self._b, 0, buffer := self._b.buffer(OBJECT))
            return Opaque(buffer, value.form)
        return value

    def _choice(self, choice: ir.Choice, outer: tuple[Size, ...]) -> None:
        b, (output, position) = self._b, choice.node.outputs
        cases = {
            number: outer + conditions
            for number, conditions in enumerate(map(self._conditions, choice.cases))
            if conditions is not None
        }
        if not cases:
            raise Unsupported("a Merge of which no input is alive")
        # The first input wins where several are alive.
        index: Size = max(cases)
        for number in sorted(cases, reverse=True)[1:]:
            index += product(cases[number][len(outer) :]) * (number - index)
        self._values[position] = Scalars.of(index, position.dtype.numpy)
        held = [self._values[choice.node.inputs[number]] for number in cases]
        if all(value is held[0] for value in held):
            self._values[output] = held[0]
            return
        values = {}
        for number, conditions in cases.items():
            with b.under(conditions):
                values[number] = as_scalars(b, self._carriable(choice.node.inputs[number]))
        model = next(iter(values.values()))
        open_axes: list[int] = []
        if all(isinstance(value, Tensor) for value in values.values()):
            if any(isinstance(value, View) or value.sizes != model.sizes for value in values.values()):
                model = View.dense(b.buffer(model.dtype), model.sizes)
            shapes = zip(*(value.sizes for value in values.values()))
            open_axes = [axis for axis, sizes in enumerate(shapes) if len(set(sizes)) > 1]
        holder = holder_for(b, model, open_axes)
        for number in sorted(cases, reverse=True):
            with b.under(cases[number]):
                move(b, holder, words_for(b, holder, values[number]))
        self._values[output] = holder.value

    def _following(self, carried: ir.Carried, holder: Holder) -> list[Size]:
        """The words for the next turn. A loop variable is taken to keep its sizes until it has not."""
        b, value, model = self._b, self._carriable(carried.following), holder.value
        if isinstance(model, Scalars) and getattr(value, "sizes", None) != model.sizes:
            raise Learned((carried.current, None))
        words = words_for(b, holder, value)
        for axis, size in enumerate(model.sizes if isinstance(model, View) else ()):
            if axis not in holder.open_axes:
                if equal(size, value.sizes[axis]) == 0:
                    raise Learned((carried.current, axis))
                b.same_size(size, value.sizes[axis], lesson=(carried.current, axis))
        return words

    def _next_turn(self, holders: dict[ir.Carried, Holder]) -> None:
        b, current = self._b, {symbol for holder in holders.values() for symbol in holder.symbols}
        moves = []
        for carried, holder in holders.items():
            words = self._following(carried, holder)
            others = current.difference(holder.symbols if isinstance(holder.value, Scalars) else ())
            # No variable may be set while the value of another still has to be read from it.
            if any(symbol in others for word in words for symbol in symbols_in(word)):
                move(b, between := holder_for(b, holder.value, holder.open_axes), words)
                words = [symbol.value for symbol in between.symbols]
            moves.append((holder, words))
        for holder, words in moves:
            move(b, holder, words)

    def _is_total(self, loop: ir.Loop, carried: ir.Carried) -> bool:
        """Whether each turn only adds to the loop variable, and nothing sees it before the loop ends."""
        add, reads = carried.following.node.inputs[0].node, self._tracer.reads
        if add.type not in ("Add", "AddV2") or ir.Call(ir.ALWAYS, add) not in loop.body:
            return False
        during = add.inputs[0]
        if during.node.inputs[:1] != [carried.current] or len(during.node.outputs) != 2:
            return False
        is_read_once = all(len(reads[slot]) == 1 for slot in (carried.current, during, add.outputs[0]))
        exits = [node for node in loop.exits if node.inputs[0] is during.node.outputs[0]]
        return is_read_once and len(exits) == 1 and not reads[during.node.outputs[0]]

    def _loop(self, loop: ir.Loop) -> None:
        b, repeat = self._b, Repeat()
        inside = Region(repeat.steps, repeat, phase=b.regions[-1].phase)
        holders: dict[ir.Carried, Holder] = {}
        for carried in loop.carried:
            first = self._carriable(carried.first)
            if (
                isinstance(first, View)
                and first.rank
                and carried not in b.lessons
                and self._is_total(loop, carried)
            ):
                self._values[carried.current] = Total(b, first, carried)
                continue
            first = b.view(first) if (carried.current, None) in b.lessons else as_scalars(b, first)
            b.regions.append(inside)
            open_axes = [
                lesson[1]
                for lesson in b.lessons
                if isinstance(lesson, tuple) and lesson[0] is carried.current
            ]
            holders[carried] = holder = holder_for(b, first, open_axes)
            b.regions.pop()
            if holder.symbols and not isinstance(holder.value, Scalars):
                holder.value.buffer.is_carried = True
            move(b, holder, words_for(b, holder, first))
            self._values[carried.current] = holder.value

        b.regions.append(inside)
        self.block(loop.head)
        going = self._flags[loop.going]
        self._flags[loop.going] = 1
        totals = {
            node: value for node in loop.exits if isinstance(value := self._values[node.inputs[0]], Total)
        }
        for node in loop.exits:
            if node not in totals:
                self._leave(node.inputs[0], node.outputs[0], going)
        b.add(Leave(going))
        self.block(loop.body)
        if any(carried.following not in self._values for carried in holders):
            raise Unsupported("a loop variable that has no next value")
        poll = b.address_of(functools.partial(_poll, self._store))
        b.invoke(routine(objects.poll), work_of(repeat.steps), poll, 0, can_miss=True, calls=True)
        self._next_turn(holders)
        b.regions.pop()
        b.add(repeat).is_needed = True
        self._values.update({node.outputs[0]: total.result() for node, total in totals.items()})

    def _leave(self, source: Slot, output: Slot, going: Size) -> None:
        b, value = self._b, self._tracer.lasting_value_of(source)
        inside = b.regions.pop()
        if value.depth <= b.depth:
            self._values[output] = value
            b.regions.append(inside)
            return
        inner = [
            a for a, size in enumerate(value.sizes if isinstance(value, View) else ()) if b.is_deeper(size)
        ]
        holder = holder_for(b, value, inner)
        b.regions.append(inside)
        with b.under((1 - going,)):
            move(b, holder, words_for(b, holder, value))
        self._values[output] = holder.value

    def results(self) -> list[Form | int]:
        b, values = self._b, []
        for slot, guard in zip(self._function.results, self._function.guards):
            if (conditions := self._conditions(guard)) is None:
                raise Unsupported("a fetch in a branch that does not run")
            b.require(product(conditions))
            values.append(self._tracer.passable(self._tracer.value_of(slot), slot))
        if any(not isinstance(value, View) and value.form is Form.CELL for value in values):
            raise Unsupported("a fetched variable that only Python kernels can read")
        b.node = None
        calls.call(b, None, values)
        return [value.rank if isinstance(value, View) else value.form for value in values]


def _reads(function: ir.Function) -> Reads:
    reads: Reads = defaultdict(list)
    for slot in function.results:
        reads[slot].append(None)
    for block in (function.body, *(loop.head + loop.body for loop in ir.loops_in(function.body))):
        for instruction in block:
            if isinstance(instruction, ir.Call | ir.Forward | ir.Choice):
                for slot in instruction.node.inputs:
                    reads[slot].append(instruction.node)
    return reads


def lower(
    function: ir.Function, observations: Observations, store: Store, target: Target, lessons: set[object]
) -> Lowered:
    """`lessons` gains the guesses that turn out wrong on the way."""
    reads = _reads(function)
    while True:
        b = Builder(target, lessons)
        tracer = Tracer(b, observations, store, reads)
        walk = _Walk(tracer, function, store)
        try:
            for position, slot in enumerate(function.feeds):
                tracer.feed(position, slot)
            walk.block(function.body)
            results = walk.results()
        except Learned as learned:
            if lessons.issuperset(learned.args):
                raise Unsupported("a guess that cannot be corrected") from None
            lessons.update(learned.args)
        except Declined:
            raise Unsupported(
                f"a value that control flow cannot carry, at {b.node and b.node.op.name}"
            ) from None
        else:
            return Lowered([step for region in b.regions for step in region.steps], tracer, results)

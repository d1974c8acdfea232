"""Turning scheduled nodes into statements: kernel calls, `if` for Switch and Merge, `while` for frames."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from evergraph import errors
from evergraph.graph import dtypes
from evergraph.ops.core import DEFINITIONS, Effect, KernelContext, Memory
from evergraph.ops.core.binding import Grouping, bind, prefers_host, regroup
from evergraph.ops.core.context import Store
from evergraph.ops.core.values import CPU, HOST_FORMS, Form, natural_form
from evergraph.runtime.devices import Placement
from evergraph.runtime.interrupts import HoldPoints, hold_points
from evergraph.runtime.program import FEED, FENCE, Node, Program, Slot
from evergraph.runtime.registers import Place, Register, Registers
from evergraph.runtime.schedule import Frame, schedule
from evergraph.runtime.source import (
    ALWAYS,
    Compiled,
    Condition,
    Guard,
    Statement,
    compile_statements,
    guard_text,
)
from evergraph.runtime.verifier import verified

_HOLD = "hold"
_FORWARDING = {"Identity", "StopGradient", "PreventGradient", "PlaceholderWithDefault", "RefIdentity", FENCE}


@dataclasses.dataclass
class _Blocks:
    """Where a frame's statements go. Those that need `going` follow the loop's test; the rest precede it."""

    head: list[Statement]
    body: list[Statement]
    going: Condition | None = None
    is_past_test: bool = False

    def place(self, guard: Guard) -> Place:
        if self.going in guard:
            return Place(self.body, guard - {self.going})
        return Place(self.head, guard)


def _snapshot(result: torch.Tensor, source: torch.Tensor) -> torch.Tensor:
    return result.clone() if torch._C._is_alias_of(result, source) else result


def _rows_or_snapshot(result: torch.Tensor, source: torch.Tensor) -> torch.Tensor:
    """TensorFlow shares all of a buffer, or a run of whole rows if each row starts on a 64-byte boundary."""
    if result.is_contiguous() and result.numel():
        row = source.shape[1:].numel()
        if result.numel() == source.numel() or not (result.numel() % row or row * source.itemsize % 64):
            return result
    return _snapshot(result, source)


def _dead(name: str) -> None:
    raise errors.InvalidArgumentError.of(
        f"Retval[0] does not have value: {name} is in a branch that did not run"
    )


def _grouped(registers: Sequence[Register], grouping: Grouping) -> str:
    groups = regroup([register.name for register in registers], grouping)
    return ", ".join(group if isinstance(group, str) else f"[{', '.join(group)}]" for group in groups)


class Emitter:
    """Emits one program. A slot's guard says when it has a value; several slots may share a register."""

    def __init__(self, store: Store, placement: Placement | None, verifies: bool = False) -> None:
        self._store, self._placement = store, placement
        self._registers = Registers()
        self._held: dict[Slot, Register] = {}
        self._guards: dict[Slot | Node, Guard] = {}
        self._flags: dict[Register, str] = {}
        self._used: set[Slot] = set()
        self._has_writes = False
        self._verifies = verifies
        self._hold: HoldPoints | None = None

    def compile(self, program: Program, feed_forms: Sequence[Form]) -> tuple[Compiled, list[Form]]:
        """The program as a function of its feeds, and the form in which it returns each fetch.

        If `Compiled.holds`, the function takes an `interrupts.Hold` before them.
        """
        nodes = program.nodes()
        self._used = {slot for node in nodes for slot in node.inputs}.union(program.fetches)
        self._has_writes = any(Effect.WRITES in node.effects for node in nodes)
        top = _Blocks([], [])
        start = top.place(ALWAYS)
        for slot, form in zip(program.feeds, feed_forms):
            self._held[slot] = self._registers.new(form, slot.dtype, start)
        root = schedule(nodes)
        self._hold = hold_points(root)
        self._frame(root, top)
        results = [self._result(slot, start) for slot in program.fetches]
        parameters = [_HOLD] * bool(self._hold) + [self._held[slot].name for slot in program.feeds]
        compiled = compile_statements(parameters, top.head, [r.name for r in results], self._registers.bound)
        return compiled._replace(holds=bool(self._hold)), [result.form for result in results]

    def _result(self, slot: Slot, end: Place) -> Register:
        if guard := self._guards[slot]:
            complain = f"{self._registers.bind(_dead)}({self._registers.bind(slot.node.op.name)})"
            end.add(f"({guard_text(guard)}) or {complain}", [flag for flag, _ in guard], [], slot.node)
        source = self._registers.in_form(self._held[slot], None, end, slot.node)
        if source.form in HOST_FORMS:
            source = self._registers.in_form(source, Form.ARRAY, end, slot.node)
        result = self._registers.new(source.form, source.dtype, end)
        end.add(f"{result.name} = {source.name}", [source.name], [result.name])
        return result

    def _guard_of(self, node: Node) -> Guard:
        guard = ALWAYS
        sources: list[Slot | Node] = [*node.inputs, *node.controls]
        for earlier in sources:
            if other := self._guards[earlier]:
                guard = guard | other if guard else other
        return guard

    def _settle(self, node: Node, guard: Guard, registers: Sequence[Register] = ()) -> None:
        self._guards[node] = guard
        for slot in node.outputs:
            self._guards[slot] = guard
        self._held.update(zip(node.outputs, registers))

    def _passed(self, node: Node, place: Place) -> Register:
        """The register of an op that hands its input on. A reference is read unless the output is one too."""
        form = Form.CELL if node.outputs[0].dtype._is_ref_dtype else None
        return self._registers.in_form(self._held[node.inputs[0]], form, place, node)

    def _frame(self, frame: Frame, blocks: _Blocks) -> None:
        for unit in frame.units:
            if self._hold and unit is self._hold.first:
                blocks.place(ALWAYS).add(f"{_HOLD}.begin()", [_HOLD], [])
            if isinstance(unit, Frame):
                self._loop(unit, blocks)
            elif unit.type == "Merge":
                if not unit.is_loop_merge:
                    self._merge(unit, blocks)
            elif unit.type not in ("Enter", "Exit"):
                try:
                    self._node(unit, blocks)
                except errors.OpError as error:
                    raise type(error)(None, unit.op, f"{error.message}\n  in '{unit.op.name}'") from None
            if self._hold and unit is self._hold.last:
                blocks.place(ALWAYS).add(f"{_HOLD}.end()", [_HOLD], [])

    def _node(self, node: Node, blocks: _Blocks) -> None:
        guard = self._guard_of(node)
        # What follows a write in a loop's body must be in the body too, whatever its inputs are.
        if node.after and blocks.going and blocks.is_past_test:
            guard |= {blocks.going}
        place = blocks.place(guard)
        if node.type in (FEED, "NoOp"):
            self._settle(node, guard)
        elif node.type == "Const":
            constant = self._registers.constant(node.attrs["value"], Form.ARRAY, node.outputs[0].dtype)
            self._settle(node, guard, [constant])
        elif node.type in _FORWARDING or node.type == "NextIteration":
            self._settle(node, guard, [self._passed(node, place)])
        elif node.type == "ControlTrigger":
            self._settle(node, frozenset(condition for condition in guard if condition == blocks.going))
        elif node.type == "LoopCond":
            assert blocks.going
            blocks.is_past_test = True
            source = self._passed(node, place)
            place.add(f"{blocks.going.flag} = bool({source.name})", [source.name], [blocks.going.flag], node)
            self._settle(node, guard, [source])
        elif node.type == "Switch":
            self._switch(node, guard, blocks)
        else:
            self._settle(node, guard, self._call(node, place))

    def _device(self, node: Node, sources: Sequence[Register]) -> torch.device:
        """An op on a variable or another resource runs where that is."""
        if self._placement is None:
            return CPU
        for source in sources:
            if source.form is Form.OBJECT or source.form is Form.CELL:
                return source.device
        return self._placement.device_for(node, all(source.device is CPU for source in sources))

    def _call(self, node: Node, place: Place) -> list[Register]:
        registers, sources = self._registers, [self._held[slot] for slot in node.inputs]
        definition = DEFINITIONS.get(node.type)
        kernel, device = node.kernel, self._device(node, sources)
        if kernel is None:
            on_host = all(source.form in HOST_FORMS for source in sources) and prefers_host(node)
            kernel = bind(node, KernelContext(node.op, self._store, device), on_host)
        elif node.needs_context:
            context = KernelContext(node.op, self._store, device)
            kernel = kernel._replace(function=functools.partial(kernel.function, context=context))
        if definition and definition.once and not sources:
            made = zip(kernel([]), kernel.outputs, node.outputs)
            return [registers.constant(value, form, slot.dtype, device) for value, form, slot in made]
        kernel = verified(kernel, node) if self._verifies else kernel
        given = [
            registers.in_form(source, form, place, node, device)
            for source, form in zip(sources, kernel.inputs)
        ]
        shared = [register for register in given if register.shared and register.form is Form.TENSOR]
        aliases = bool(shared) and node.memory is Memory.SHARED
        aliases_rows = bool(shared) and node.memory is Memory.ROWS
        detach = _rows_or_snapshot if aliases_rows else _snapshot
        results = [
            registers.new(form, slot.dtype, place, aliases or aliases_rows, device)
            for form, slot in zip(kernel.outputs, node.outputs)
        ]
        targets = f"{_grouped(results, kernel.output_groups)} = " if results else ""
        text = f"{targets}{registers.bind(kernel.function)}({_grouped(given, kernel.input_groups)})"
        for result in results if shared and self._has_writes and not node.allocates else ():
            if result.form is not Form.TENSOR:
                continue
            # TensorFlow shares a buffer only where the elements keep their layout; other views are copies.
            if aliases:
                text += f"; {result.name} = {result.name}.contiguous()"
            for source in () if aliases else shared:
                text += f"; {result.name} = {registers.bind(detach)}({result.name}, {source.name})"
        reads = [register.name for register in given]
        if self._hold and node in self._hold.waits:
            text, reads = f"{_HOLD}.start_waiting(); {text}; {_HOLD}.stop_waiting()", [*reads, _HOLD]
        elif self._hold and node.writes:
            handles = [each.name for each in given if each.form in (Form.CELL, Form.OBJECT)]
            for method, writes in ("save", self._hold.undone), ("save_for_turn", self._hold.undone_in_turn):
                if node in writes:
                    text, reads = (
                        "".join(f"{_HOLD}.{method}({name}); " for name in handles) + text,
                        [*reads, _HOLD],
                    )
        place.add(text, reads, [result.name for result in results], node)
        return results

    # Conditionals

    def _flag(self, predicate: Slot, node: Node, blocks: _Blocks, place: Place) -> str:
        if predicate.node.type == "LoopCond" and blocks.going:
            return blocks.going.flag
        source = self._registers.in_form(self._held[predicate], None, place, node)
        if source.place is None and self._registers.bound[source.name].ndim:
            # Not a scalar. That is an error only if the run gets here.
            place.add(f"{self._registers.bind(_truth)}({source.name})", [], [], node)
        if source not in self._flags:
            self._flags[source] = flag = self._registers.name("f")
            if source.place is None:
                self._registers.bound[flag] = bool(np.all(self._registers.bound[source.name]))
            else:
                guard = source.place.guard
                text = f"{flag} = {self._registers.bind(_truth)}({source.name})"
                text += f" if {guard_text(guard)} else None" if guard else ""
                Place(source.place.block).add(text, [source.name, *(name for name, _ in guard)], [flag], node)
        return self._flags[source]

    def _switch(self, node: Node, guard: Guard, blocks: _Blocks) -> None:
        place = blocks.place(guard)
        flag = self._flag(node.inputs[1], node, blocks, place)
        self._settle(node, guard, [self._passed(node, place)] * 2)
        for slot, side in zip(node.outputs, (False, True)):
            self._guards[slot] = guard | {Condition(flag, side)}

    def _merged_guard(self, guards: list[Guard], blocks: _Blocks) -> Guard:
        common = frozenset.intersection(*guards)
        rests = [guard - common for guard in guards]
        sides = {condition for rest in rests if len(rest) == 1 for condition in rest}
        if ALWAYS in rests or any(Condition(flag, not side) in sides for flag, side in sides):
            return common
        flag, place = self._registers.name("f"), blocks.place(common)
        alive = " or ".join(f"({guard_text(guard)})" for guard in guards)
        Place(place.block).add(f"{flag} = {alive}", [name for guard in guards for name, _ in guard], [flag])
        return common | {Condition(flag, True)}

    def _merge(self, node: Node, blocks: _Blocks) -> None:
        guards = [self._guards[slot] for slot in node.inputs]
        guard = self._merged_guard(guards, blocks)
        output, position = node.outputs
        forms = {self._held[slot].form for slot in node.inputs}
        form = Form.ARRAY if forms.issubset(HOST_FORMS) else natural_form(output.dtype)
        form = Form.CELL if output.dtype._is_ref_dtype else form
        device = self._device(node, [self._held[slot] for slot in node.inputs])
        value = self._registers.new(form, output.dtype, blocks.place(guard), device=device)
        index = self._registers.new(Form.ARRAY, dtypes.int32, blocks.place(guard))
        # In reverse, so that the first input wins where several are alive.
        for number, slot in reversed(list(enumerate(node.inputs))):
            place = blocks.place(guards[number])
            source = self._registers.in_form(self._held[slot], form, place, node, device)
            value.shared |= source.shared
            place.add(f"{value.name} = {source.name}", [source.name], [value.name])
            if position in self._used:
                place.add(f"{index.name} = {self._registers.bind(np.int32(number))}", [], [index.name])
        self._settle(node, guard, [value, index])

    # Loops

    def _loop(self, frame: Frame, outer: _Blocks) -> None:
        enters = frame.nodes_of("Enter")
        guard = ALWAYS.union(*map(self._guard_of, enters))
        place = outer.place(guard)
        for enter in enters:
            self._settle(enter, ALWAYS, [self._passed(enter, place)])
        going = Condition(self._registers.name("f"), True)
        inner = _Blocks([], [], going)
        merges = [merge for merge in frame.nodes_of("Merge") if merge.is_loop_merge]
        firsts = [self._loop_variable(merge, place, inner) for merge in merges]
        carried = [self._held[merge.outputs[0]] for merge in merges]
        self._frame(frame, inner)

        end = Place(inner.body)
        nexts = [
            self._registers.in_form(
                self._held[_edge(merge, back=True)], variable.form, end, merge, variable.device
            )
            for merge, variable in zip(merges, carried)
        ]
        end.block.append(_assignment(carried, nexts))
        end.add(f"{self._registers.bind(self._store.check_cancelled)}()", [], [])
        if self._hold and frame in self._hold.training:
            end.add(f"{_HOLD}.keep_turn()", [_HOLD], [])
        if self._hold and frame in self._hold.loops:
            end.add(f"{_HOLD}.end_turn()", [_HOLD], [])
        kept = [variable.name for variable in carried]
        for node in frame.nodes_of("Exit"):
            source = self._passed(node, inner.place(ALWAYS))
            kept += [source.name] if source.place and source.place.block is inner.head else []
            self._settle(
                node,
                guard,
                [dataclasses.replace(source, place=source.place and place, converted={}, borrowed=None)],
            )

        repeated = [*inner.head, Statement(f"if not {going.flag}: break", [going.flag], []), *inner.body]
        reads = [first.name for first in firsts] + [name for step in repeated for name in step.uses()]
        made = {name for step in repeated for name in step.writes}
        outside = [name for name in dict.fromkeys(reads) if name not in made]
        trains = self._hold is not None and frame in self._hold.training
        if trains:
            place.add(f"{_HOLD}.start_training()", [_HOLD], [])
        place.block.append(
            Statement(_assignment(carried, firsts).text, outside, kept, place.guard, None, repeated)
        )
        if trains:
            place.add(f"{_HOLD}.stop_training()", [_HOLD], [])

    def _loop_variable(self, merge: Node, before: Place, inner: _Blocks) -> Register:
        """Give a loop's Merge its register, and return the value that it starts with."""
        output, entering = merge.outputs[0], self._held[_edge(merge, back=False)]
        dtype, following = output.dtype, _edge(merge, back=True).dtype
        if following.base_dtype is not dtype.base_dtype:
            message = (
                f"The loop variable '{merge.op.name}' was passed {following.name} by the loop's body, which "
                f"is incompatible with expected {dtype.name}. Use tf.cast, or start it with that dtype."
            )
            raise errors.InvalidArgumentError(None, merge.op, message)
        # Counters and TensorArray flows stay on the host.
        is_flow = output.dims == () and _edge(merge, back=False).node.inputs[0].node.type not in (
            FEED,
            "Const",
        )
        on_host = entering.form in HOST_FORMS and (dtype.is_integer or dtype.is_bool or is_flow)
        made = _edge(merge, back=True).node.inputs[0]
        on_host |= (
            dtype.is_floating
            and made.node.kernel is not None
            and made.node.kernel.outputs[made.index] is Form.ARRAY
        )
        form = Form.CELL if dtype._is_ref_dtype else Form.ARRAY if on_host else natural_form(dtype)
        device = self._device(merge, [entering])
        first = self._registers.in_form(entering, form, before, merge, device)
        self._settle(
            merge, ALWAYS, [self._registers.new(form, dtype, inner.place(ALWAYS), first.shared, device)]
        )
        return first


def _truth(predicate: Any) -> bool:
    if getattr(predicate, "ndim", 0):
        raise errors.InvalidArgumentError.of(
            f"The second input must be a scalar, but it has shape {list(predicate.shape)}"
        )
    return bool(predicate)


def _edge(merge: Node, back: bool) -> Slot:
    return next(slot for slot in merge.inputs if (slot.node.type == "NextIteration") is back)


def _assignment(targets: Sequence[Register], sources: Sequence[Register]) -> Statement:
    writes, reads = [target.name for target in targets], [source.name for source in sources]
    return Statement(f"[{', '.join(writes)}] = [{', '.join(reads)}]", reads, writes)

"""Turning instructions into statements: kernel calls, `if` for guards, `while` for loops."""

from __future__ import annotations

import dataclasses
import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch

from evergraph import errors
from evergraph.graph import dtypes
from evergraph.ops.core import DEFINITIONS, Cell, Effect, KernelContext, Memory
from evergraph.ops.core.binding import Grouping, Kernel, bind, prefers_host, regroup
from evergraph.ops.core.buffers import is_alias
from evergraph.ops.core.context import Store
from evergraph.ops.core.transfers import releasing_mps
from evergraph.ops.core.values import CPU, HOST_FORMS, Form, natural_form
from evergraph.runtime.backends.python.placing import Placer
from evergraph.runtime.backends.python.registers import Place, Register, Registers
from evergraph.runtime.backends.python.source import Compiled, Statement, compile_statements, guard_text
from evergraph.runtime.devices import BLOCKING, Placement
from evergraph.runtime.fallback import moved, with_cpu_fallback
from evergraph.runtime.interrupts import HoldPoints, hold_points
from evergraph.runtime.ir import (
    Call,
    Carried,
    Choice,
    Either,
    Forward,
    Function,
    Guard,
    Instruction,
    Loop,
    Test,
    calls_in,
)
from evergraph.runtime.program import FEED, Node, Slot

_HOLD = "hold"
_RESHAPES = ("Reshape", "ExpandDims", "Squeeze")


class Observer:
    """Sees what a plan does as it runs. This one sees nothing, and costs nothing."""

    def kernel(self, kernel: Kernel, node: Node) -> Kernel:
        """What runs in place of the node's kernel."""
        return kernel

    def test(self, test: Callable[[Any], bool], flag: str) -> Callable[[Any], bool]:
        """What turns a predicate into the flag."""
        return test


def _snapshot(result: torch.Tensor, source: torch.Tensor) -> torch.Tensor:
    return result.clone() if is_alias(result, source) else result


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
    """Emits one function. Several slots may share a register."""

    def __init__(
        self,
        store: Store,
        placement: Placement | None,
        observer: Observer | None = None,
        faster: Callable[[Kernel, Node], Kernel] = lambda kernel, _: kernel,
    ) -> None:
        self._store, self._placer, self._observer = store, Placer(placement), observer or Observer()
        self._registers, self._faster = Registers(), faster
        self._held: dict[Slot, Register] = {}
        self._goings: set[str] = set()
        self._used: set[Slot] = set()
        self._has_writes = False
        # The names of the kernels that may wait for another thread.
        self._blocking: set[str] = set()
        self._hold: HoldPoints | None = None
        # How often each loop has turned in all runs together, by the name of its flag.
        self.turns: dict[str, int] = {}

    @property
    def gpu_types(self) -> set[str]:
        """The kinds of GPU that the function uses."""
        return self._registers.device_types - {"cpu"}

    def compile(
        self, function: Function, feed_forms: Sequence[Form], fed_on: Sequence[torch.device] = ()
    ) -> tuple[Compiled, list[Form]]:
        """A Python function of the feeds, and the form in which it returns each fetch.

        If `Compiled.holds`, it takes an `interrupts.Hold` before them.
        """
        self._used, self._hold = function.used, hold_points(function.body)
        self._has_writes = any(Effect.WRITES in node.effects for node in calls_in(function.body))
        top = Place([])
        for slot, form, device in zip(function.feeds, feed_forms, fed_on or itertools.repeat(CPU)):
            self._held[slot] = self._registers.new(form, slot.dtype, top, device=device)
        self._registers.feeds.update(self._held.values())
        self._block(function.body, top.block)
        results = [self._result(slot, guard, top) for slot, guard in zip(function.results, function.guards)]
        parameters = [_HOLD] * bool(self._hold) + [self._held[slot].name for slot in function.feeds]
        for name in self._blocking if "mps" in self.gpu_types else ():
            self._registers.bound[name] = releasing_mps(self._registers.bound[name])
        statements = self._registers.start.block + top.block
        compiled = compile_statements(
            parameters, statements, [r.name for r in results], self._registers.bound
        )
        return compiled._replace(holds=bool(self._hold)), [result.form for result in results]

    def _result(self, slot: Slot, guard: Guard, end: Place) -> Register:
        if guard:
            complain = f"{self._registers.bind(_dead)}({self._registers.bind(slot.node.op.name)})"
            end.add(f"({guard_text(guard)}) or {complain}", [flag for flag, _ in guard], [], slot.node)
        source = self._registers.in_form(self._held[slot], None, end, slot.node)
        if source.form in HOST_FORMS:
            source = self._registers.in_form(source, Form.ARRAY, end, slot.node)
        result = self._registers.new(source.form, source.dtype, end)
        end.add(f"{result.name} = {source.name}", [source.name], [result.name])
        return result

    def _passed(self, node: Node, place: Place) -> Register:
        """The register of an op that hands its input on. A reference is read unless the output is one too."""
        form = Form.CELL if node.outputs[0].dtype._is_ref_dtype else None
        return self._registers.in_form(self._held[node.inputs[0]], form, place, node)

    def _block(self, instructions: Sequence[Instruction], block: list[Statement]) -> None:
        for instruction in instructions:
            if self._hold and instruction is self._hold.first:
                Place(block).add(f"{_HOLD}.begin()", [_HOLD], [])
            self._instruction(instruction, Place(block, instruction.guard))
            if self._hold and instruction is self._hold.last:
                Place(block).add(f"{_HOLD}.end()", [_HOLD], [])

    def _instruction(self, instruction: Instruction, place: Place) -> None:
        match instruction:
            case Call(node=node) | Forward(node=node):
                try:
                    if isinstance(instruction, Forward):
                        results = [self._passed(node, place)] * len(node.outputs)
                    else:
                        results = self._call(node, place)
                except errors.OpError as error:
                    raise type(error)(None, node.op, f"{error.message}\n  in '{node.op.name}'") from None
                self._held.update(zip(node.outputs, results))
            case Test():
                self._test(instruction, place)
            case Either(flag=flag, options=options):
                alive = " or ".join(f"({guard_text(guard)})" for guard in options)
                place.add(f"{flag} = {alive}", [name for guard in options for name, _ in guard], [flag])
            case Choice():
                self._choice(instruction, place)
            case Loop():
                self._loop(instruction, place)

    def _kernel(self, node: Node, sources: Sequence[Register], device: torch.device) -> Kernel:
        on_gpu = self._placer.is_on_gpu(node, sources, device)

        def bound_to(device: torch.device) -> Kernel:
            context = KernelContext(node.op, self._store, device, on_gpu=on_gpu)
            if node.kernel is None:
                on_host = all(source.form in HOST_FORMS for source in sources) and prefers_host(node)
                return bind(node, context, on_host)
            if not node.needs_context:
                return node.kernel
            return node.kernel._replace(function=functools.partial(node.kernel.function, context=context))

        kernel = bound_to(device)
        if node.effects & BLOCKING and self._placer.has_gpus:
            # What another run has put in, or the user's code has made, may be on any device.
            function = kernel.function
            return kernel._replace(function=lambda *arguments: moved(function(*arguments), device))
        if device.type == "cpu" or Form.TENSOR not in kernel.inputs + kernel.outputs:
            return kernel
        return with_cpu_fallback(node.type, node.effects, kernel, device, functools.partial(bound_to, CPU))

    def _call(self, node: Node, place: Place) -> list[Register]:
        if node.type == "Const":
            return [self._registers.constant(node.attrs["value"], Form.ARRAY, node.outputs[0].dtype)]
        registers, sources = self._registers, [self._held[slot] for slot in node.inputs]
        definition = DEFINITIONS.get(node.type)
        device = self._placer.device(node, sources)
        kernel = self._kernel(node, sources, device)
        if definition and definition.once and not sources:
            made = zip(kernel([]), kernel.outputs, node.outputs)
            return [
                registers.constant(
                    value, form, slot.dtype, value.device if isinstance(value, Cell) else device
                )
                for value, form, slot in made
            ]
        kernel = self._observer.kernel(self._faster(kernel, node) if device.type == "cpu" else kernel, node)
        given = [
            registers.in_form(source, form, place, node, wanted)
            for source, form, wanted in zip(
                sources, kernel.inputs, self._placer.input_devices(node, sources, device)
            )
        ]
        if node.effects & BLOCKING:
            self._blocking.add(registers.bind(kernel.function))
        shared = [register for register in given if register.shared and register.form is Form.TENSOR]
        aliases = bool(shared) and node.memory is Memory.SHARED
        aliases_rows = bool(shared) and node.memory is Memory.ROWS
        detach = _rows_or_snapshot if aliases_rows else _snapshot
        results = [
            registers.new(form, slot.dtype, place, aliases or aliases_rows, device)
            for form, slot in zip(kernel.outputs, node.outputs)
        ]
        if node.type in _RESHAPES:
            results[0].reshapes = sources[0] if sources[0] in registers.feeds else sources[0].reshapes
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

    def _test(self, test: Test, place: Place) -> None:
        source = self._registers.in_form(self._held[test.predicate], None, place, test.node)
        truth = self._observer.test(bool if test.flag in self._goings else _truth, test.flag)
        text = f"{test.flag} = {self._registers.bind(truth)}({source.name})"
        text += f" if {guard_text(test.guard)} else None" if test.guard else ""
        Place(place.block).add(text, [source.name, *(name for name, _ in test.guard)], [test.flag], test.node)

    def _choice(self, choice: Choice, place: Place) -> None:
        node = choice.node
        output, position = node.outputs
        forms = {self._held[slot].form for slot in node.inputs}
        form = Form.ARRAY if forms.issubset(HOST_FORMS) else natural_form(output.dtype)
        form = Form.CELL if output.dtype._is_ref_dtype else form
        device = self._placer.device(node, [self._held[slot] for slot in node.inputs])
        value = self._registers.new(form, output.dtype, place, device=device)
        index = self._registers.new(Form.ARRAY, dtypes.int32, place)
        # In reverse, so that the first input wins where several are alive.
        for number, slot in reversed(list(enumerate(node.inputs))):
            case = Place(place.block, choice.cases[number])
            source = self._registers.in_form(self._held[slot], form, case, node, device)
            value.shared |= source.shared
            case.add(f"{value.name} = {source.name}", [source.name], [value.name])
            if position in self._used:
                case.add(f"{index.name} = {self._registers.bind(np.int32(number))}", [], [index.name])
        self._held.update({output: value, position: index})

    def _loop(self, loop: Loop, place: Place) -> None:
        head, end = Place([]), Place([])
        self._goings.add(loop.going)
        firsts = [self._loop_variable(each, place, head) for each in loop.carried]
        carried = [self._held[each.current] for each in loop.carried]
        self._block(loop.head, head.block)
        self._block(loop.body, end.block)

        nexts = [
            self._registers.in_form(self._held[following], variable.form, end, current.node, variable.device)
            for (_, current, following), variable in zip(loop.carried, carried)
        ]
        end.block.append(_assignment(carried, nexts))
        end.add(f"{self._registers.bind(self._store.check_cancelled)}()", [], [])
        self.turns[loop.going] = 0
        end.add(f"{self._registers.bind(self.turns)}[{loop.going!r}] += 1", [], [])
        trains = self._hold is not None and loop in self._hold.training
        if trains:
            end.add(f"{_HOLD}.keep_turn()", [_HOLD], [])
        if self._hold and loop in self._hold.loops:
            end.add(f"{_HOLD}.end_turn()", [_HOLD], [])
        kept = [variable.name for variable in carried]
        for node in loop.exits:
            source = self._passed(node, head)
            kept += [source.name] if source.place and source.place.block is head.block else []
            self._held[node.outputs[0]] = dataclasses.replace(
                source, place=source.place and place, converted={}
            )

        repeated = [*head.block, Statement(f"if not {loop.going}: break", [loop.going], []), *end.block]
        reads = [first.name for first in firsts] + [name for step in repeated for name in step.uses()]
        made = {name for step in repeated for name in step.writes}
        outside = [name for name in dict.fromkeys(reads) if name not in made]
        if trains:
            place.add(f"{_HOLD}.start_training()", [_HOLD], [])
        place.block.append(
            Statement(_assignment(carried, firsts).text, outside, kept, place.guard, None, repeated)
        )
        if trains:
            place.add(f"{_HOLD}.stop_training()", [_HOLD], [])

    def _loop_variable(self, carried: Carried, before: Place, head: Place) -> Register:
        """Give a loop variable its register, and return the value that it starts with."""
        output, entering = carried.current, self._held[carried.first]
        dtype = output.dtype
        # Counters and TensorArray flows stay on the host.
        is_flow = output.dims == () and carried.first.node.inputs[0].node.type not in (FEED, "Const")
        on_host = entering.form in HOST_FORMS and (dtype.is_integer or dtype.is_bool or is_flow)
        form = Form.CELL if dtype._is_ref_dtype else Form.ARRAY if on_host else natural_form(dtype)
        device = self._placer.loop_device(carried, self._held)
        first = self._registers.in_form(entering, form, before, output.node, device)
        self._held[output] = self._registers.new(form, dtype, head, first.shared, device)
        return first


def _truth(predicate: Any) -> bool:
    if getattr(predicate, "ndim", 0):
        raise errors.InvalidArgumentError.of(
            f"The second input must be a scalar, but it has shape {list(predicate.shape)}"
        )
    return bool(predicate)


def _assignment(targets: Sequence[Register], sources: Sequence[Register]) -> Statement:
    writes, reads = [target.name for target in targets], [source.name for source in sources]
    return Statement(f"[{', '.join(writes)}] = [{', '.join(reads)}]", reads, writes)

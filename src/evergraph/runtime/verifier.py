"""Checks on what passes and kernels do, which `EVERGRAPH_VERIFY=1` turns on. The tests run with them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from evergraph import errors
from evergraph.graph import Dims, TensorShape, dtypes
from evergraph.ops.core import Effect
from evergraph.ops.core.binding import Kernel
from evergraph.ops.core.buffers import is_alias
from evergraph.ops.core.values import Form
from evergraph.platform.switches import switch
from evergraph.runtime.backends.python.emit import Observer
from evergraph.runtime.ir import ALWAYS, Choice, Condition, Either, Function, Guard, Instruction, Loop, Test
from evergraph.runtime.program import CONTROL_FLOW, FENCE, Node, Program, Slot
from evergraph.runtime.schedule import schedule

_LASTING = Effect.WRITES | Effect.CHECKS | Effect.PRINTS | Effect.CALLS | Effect.WAITS


class VerificationError(AssertionError):
    """A fault in evergraph, never in the user's graph."""


def is_verifying() -> bool:
    return switch("EVERGRAPH_VERIFY", False)


def _ensure(condition: object, node: Node, fault: str) -> None:
    if not condition:
        raise VerificationError(f"{node.op.name} ({node.type}) {fault}")


def _compatible(first: Dims, second: Dims) -> bool:
    return first == second or TensorShape(first).is_compatible_with(TensorShape(second))


def _check_alike(node: Node, before: Sequence[Slot], now: Sequence[Slot]) -> None:
    for old, new in zip(before, now):
        # A loop's sum may be carried as an object.
        if new is not old and dtypes.variant not in (old.dtype, new.dtype):
            _ensure(old.dtype.base_dtype is new.dtype.base_dtype, node, f"gets {new.dtype} for {old.dtype}")
            _ensure(_compatible(old.dims, new.dims), node, f"gets the shape {new.dims} for {old.dims}")


def _check_wiring(node: Node, present: set[Node]) -> None:
    for slot in node.inputs:
        _ensure(slot.node.outputs[slot.index] is slot, node, "reads a slot that its node does not give")
    if node.kernel and node.effects is not Effect.HOLDS:
        _ensure(len(node.kernel.inputs) == len(node.inputs), node, "has a kernel for other inputs")
    _ensure(all(write in present for write in node.after if node.type == FENCE), node, "follows a lost write")


class Verifier:
    """Holds a program, after each pass, to what it was before the first."""

    def __init__(self, program: Program) -> None:
        self._program, nodes = program, program.nodes()
        self._fetches = list(program.fetches)
        self._bits = {
            node: 1 << number for number, node in enumerate(n for n in nodes if n.effects & _LASTING)
        }
        self._draws = {node.op: node for node in nodes if Effect.DRAWS in node.effects}
        # Passes may give pure nodes other operands for the same result, but not these.
        fixed = (node for node in nodes if node in self._bits or node.type in CONTROL_FLOW)
        self._operands = {node: (node.type, list(node.inputs)) for node in fixed}
        self._awaited, self._awaited_by_fetches = self._effects_behind(nodes)
        self._layout = self._layout_of(nodes)
        # A graph that cannot be ordered gets its own error later.
        self._is_sound = self._can_order(nodes)

    def _layout_of(self, nodes: list[Node]) -> list[tuple[Any, ...]]:
        return [
            (*self._program.fetches,),
            *((node, node.type, *node.inputs, *node.controls) for node in nodes),
        ]

    def _can_order(self, nodes: list[Node]) -> bool:
        try:
            schedule(nodes)
        except errors.OpError:
            return False
        return True

    def _effects_behind(self, nodes: list[Node]) -> tuple[dict[Node, int], list[int]]:
        behind: dict[Node, int] = {}
        for node in nodes:
            behind[node] = self._bits.get(node, 0)
            for earlier in node.predecessors():
                behind[node] |= behind.get(earlier, 0)
        return {node: behind.get(node, 0) for node in self._bits}, [
            behind[s.node] for s in self._program.fetches
        ]

    def check(self, after: str) -> None:
        nodes = self._program.nodes()
        layout, self._layout = self._layout, self._layout_of(nodes)
        if not self._is_sound or layout == self._layout:
            return
        try:
            self._check(nodes)
        except VerificationError as error:
            raise VerificationError(f"After the pass '{after}': {error}") from None

    def _check(self, nodes: list[Node]) -> None:
        present, fetches = set(nodes), self._program.fetches
        _ensure(self._can_order(nodes), nodes[-1], "is behind a cycle")
        for node in nodes:
            _check_wiring(node, present)
            if node in self._operands and self._operands[node][0] == node.type:
                _check_alike(node, self._operands[node][1], node.inputs)
        for old, new in zip(self._fetches, fetches):
            _check_alike(old.node, [old], [new])
        awaited, by_fetches = self._effects_behind(nodes)
        for node, before in self._awaited.items():
            # Joined updates leave nodes that stand for the one that does their work.
            is_done = node.effects or all(control.writes for control in node.controls)
            _ensure(node in present and is_done, node, "no longer runs")
            _ensure(not before & ~awaited[node], node, "no longer waits for an effect")
        for slot, before, now in zip(self._fetches, self._awaited_by_fetches, by_fetches):
            _ensure(not before & ~now, slot.node, "no longer waits for an effect")
        drawing = {node.op for node in nodes if Effect.DRAWS in node.effects}
        for op, node in self._draws.items():
            _ensure(op in drawing, node, "no longer draws")


def _check_block(block: Sequence[Instruction], known: dict[Slot | str, Guard], outer: Guard) -> None:
    """`known` has the slots and flags that are set so far, each with the guard under which it is."""

    def check_read(slot: Slot, guard: Guard, node: Node, made: dict[Slot | str, Guard] = known) -> None:
        _ensure(slot in made, node, "reads a value before it is made")
        _ensure(made[slot] <= guard, node, "reads a value that may be dead")

    for instruction in block:
        guard = outer | instruction.guard
        if unset := [flag for flag, _ in instruction.guard if flag not in known]:
            raise VerificationError(f"The flags {unset} are read before they are set")
        if isinstance(instruction, Loop):
            inside = dict(known)
            for first, current, _ in instruction.carried:
                check_read(first, guard, current.node)
                inside[current] = guard
            _check_block(instruction.head, inside, guard)
            for node in instruction.exits:
                check_read(node.inputs[0], guard | {Condition(instruction.going, False)}, node, inside)
                known[node.outputs[0]] = guard
            _check_block(instruction.body, inside, guard | {Condition(instruction.going, True)})
            for _, current, following in instruction.carried:
                _ensure(following in inside, current.node, "gets no value for the next turn")
        elif isinstance(instruction, Either | Test):
            if isinstance(instruction, Test):
                check_read(instruction.predicate, guard, instruction.node)
            known[instruction.flag] = guard
        else:
            node = instruction.node
            for position, slot in enumerate(node.inputs):
                case = instruction.cases[position] if isinstance(instruction, Choice) else ALWAYS
                check_read(slot, guard | case, node)
            _ensure(known.keys().isdisjoint(node.outputs), node, "runs twice")
            known.update(dict.fromkeys(node.outputs, guard))


def check_form(function: Function) -> None:
    """Each value and flag must be made once, before it is read, and wherever it is read."""
    _check_block(function.body, dict.fromkeys(function.feeds, ALWAYS), ALWAYS)


def _shares_memory(result: Any, given: Any) -> bool:
    if isinstance(result, torch.Tensor) and isinstance(given, torch.Tensor):
        return bool(result.numel()) and is_alias(result, given)
    return (
        isinstance(result, np.ndarray)
        and isinstance(given, np.ndarray)
        and np.may_share_memory(result, given)
    )


def _flat(values: Sequence[Any], groups: Sequence[int | None]) -> list[Any]:
    return [item for value, count in zip(values, groups) for item in ([value] if count is None else value)]


def verified(kernel: Kernel, node: Node) -> Kernel:
    """The kernel, checking its results against the node's shapes and the op's declared `memory`."""
    if node.type == "ReadVariableOp":
        return (
            kernel  # As in TensorFlow, a resource variable takes any shape, and is trusted to keep its own.
        )
    is_new = node.allocates and node.kernel is None

    def checked(*arguments: Any) -> Any:
        results = kernel.function(*arguments)
        flat = _flat(results if len(kernel.output_groups) > 1 else [results], kernel.output_groups)
        for slot, form, result in zip(node.outputs, kernel.outputs, flat):
            if form in (Form.TENSOR, Form.ARRAY) and result is not None:
                shape = tuple(getattr(result, "shape", ()))
                _ensure(_compatible(slot.dims, shape), node, f"gives the shape {shape}, not {slot.dims}")
                for given in _flat(arguments, kernel.input_groups) if is_new else ():
                    _ensure(not _shares_memory(result, given), node, "is declared new, but gives a view")
        return results

    return kernel._replace(function=checked)


class CheckedKernels(Observer):
    def kernel(self, kernel: Kernel, node: Node) -> Kernel:
        return verified(kernel, node)

"""The gradient of a loop that was restated on sequences, in place of the loop that autodiff built for it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import torch

from evergraph.autodiff.replay import ReversedLoop
from evergraph.graph import Operation
from evergraph.runtime.program import Node, Slot
from evergraph.runtime.rewrites.editing import added_up
from evergraph.runtime.rewrites.recurrence import kernels
from evergraph.runtime.rewrites.recurrence.counted import READS, awaited_by, expect
from evergraph.runtime.rewrites.recurrence.sequences import Sequences, Stage, over_turns, step
from evergraph.runtime.schedule import Frame

# How a gradient meets the other operand on its way to the first operand, and to the second.
_TO_OPERANDS: dict[str, tuple[Callable[..., torch.Tensor], ...]] = {
    "Mul": (torch.mul, torch.mul),
    "RealDiv": (torch.div,),
    **dict.fromkeys(("Add", "AddV2"), (lambda grad, _: grad,) * 2),
}


def _entering(slot: Slot) -> Node:
    while slot.node.type in READS:
        slot = slot.node.inputs[0]
    return slot.node


class Reversal:
    """`results` replace the exits of `frame`, which is the reversed `loop`."""

    def __init__(self, forward: Sequences, frame: Frame, loop: ReversedLoop) -> None:
        expect(loop.is_plain)
        self._forward = forward
        enters, exits = frame.nodes_of("Enter"), frame.nodes_of("Exit")
        expect(all(node.op in loop.gradient_of for node in exits))
        self._controls = awaited_by(frame)
        self._seeds = {loop.seed_of[node.op]: node.inputs[0] for node in enters if node.op in loop.seed_of}
        self._wanted = {loop.gradient_of[node.op] for node in exits}
        self._source = next((node.attrs["source"] for node in frame.nodes_of("TensorArrayGradV3")), "")
        self._terms: dict[Slot, list[Slot]] = defaultdict(list)
        self._found: dict[Operation, list[Slot]] = defaultdict(list)
        self._depends = self._dependents()
        variables = {variable.enter.op: variable for variable in forward.loop.variables}
        for enter, seed in self._seeds.items():
            expect(enter in variables)
            result = forward.result(variables[enter])
            if variables[enter] in forward.writes:
                self._found[enter].append(seed)
                self._controls = [*self._controls, result.node]
                self._read_seed(variables[enter].following.node, seed)
        for slot in reversed(forward.sequences):
            if slot in forward.stages and slot in self._depends:
                self._through_layer(forward.stages[slot], slot)
            elif slot in self._terms:
                self._through_op(slot.node, added_up(self._terms[slot]))
        expect(self._wanted <= self._found.keys())
        self.results = {node: added_up(self._found[loop.gradient_of[node.op]]) for node in exits}

    def _dependents(self) -> set[Slot]:
        """The body's slots that something wanted flows into."""
        depends: set[Slot] = set()
        for node in self._forward.loop.nodes:
            is_wanted = node.op in self._wanted if node.type == "Enter" else depends.intersection(node.inputs)
            if is_wanted:
                depends.update(
                    slot for slot in node.outputs if not slot.dtype.is_integer | slot.dtype.is_bool
                )
        return depends

    def _step(self, *arguments: Any, **attrs: Any) -> list[Slot]:
        results = step(*arguments, **attrs)
        results[0].node.controls = list(self._controls)
        return results

    def _read_seed(self, write: Node, flow: Slot) -> None:
        array, _, value, _ = write.inputs
        if self._source and value in self._depends:
            inputs = [self._forward.invariant(array), flow, self._forward.turns]
            options = {"dtype": value.dtype, "source": self._source}
            self._terms[value] += self._step(
                "_ReadTurns", kernels.read_turns, inputs, write, over_turns(value), **options
            )

    def _through_layer(self, stage: Stage, output: Slot) -> None:
        cell, enters = stage.cell, [variable.enter for variable in stage.variables]
        grads = [added_up(self._terms[output]) if output in self._terms else None]
        grads += [self._seeds.get(enter.op) for enter in enters]
        x_grad, *rest = self._step(
            "_RecurrentLayerGrad",
            kernels.layer_gradients,
            [stage.node.outputs[0], *(grad for grad in grads if grad is not None)],
            output.node,
            over_turns(cell.x),
            *((slot.dtype.base_dtype, slot.dims) for slot in (*cell.before, *cell.parameters)),
            given=[grad is not None for grad in grads],
            of_input=cell.x in self._depends,
        )
        if cell.x in self._depends:
            self._terms[cell.x].append(x_grad)
        for enter, grad in zip([*enters, *map(_entering, cell.parameters)], rest):
            self._found[enter.op].append(grad)
        # A parameter that the loop computes would need its own rules.
        expect(all(_entering(slot).type == "Enter" or slot not in self._depends for slot in cell.parameters))

    def _through_op(self, node: Node, grad: Slot) -> None:
        forward = self._forward
        if node.type == "TensorArrayReadV3":
            array, _, flow = node.inputs
            expect(self._source and flow.node.type == "Enter")
            inputs = [forward.invariant(array), forward.invariant(flow), grad]
            options = {"dtype": grad.dtype, "source": self._source}
            self._found[flow.node.op] += self._step(
                "_WriteTurns", kernels.write_turns, inputs, node, (flow.dtype, ()), **options
            )
            return
        for position, operand in enumerate(node.inputs):
            if operand not in self._depends:
                continue
            expect(operand in forward.sequences)
            if node.type == "Select":
                inputs = [grad, forward.sequences[node.outputs[0]].node.inputs[0]]
                self._terms[operand] += self._step(
                    "_PadGrad", kernels.pad_gradient, inputs, node, over_turns(operand)
                )
                continue
            rules = _TO_OPERANDS.get(node.type, ())
            expect(position < len(rules))
            inputs = [grad, forward.sequences[operand], forward.operand(node.inputs[1 - position])]
            self._terms[operand] += self._step(
                "_OperandGrad",
                kernels.operand_gradient,
                inputs,
                node,
                over_turns(operand),
                apply=rules[position],
            )

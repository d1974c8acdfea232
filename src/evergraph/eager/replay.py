"""Makes a traced function's ops again, one by one, so that a tape sees each of them.

Gradients of any order then come from the ordinary rules, through conditionals and loops too.
"""

from __future__ import annotations

import graphlib
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, TypeGuard

from evergraph import ops
from evergraph.graph import Graph, Operation, Tensor, constant
from evergraph.graph.walks import predecessors, reachable
from evergraph.ops.control_flow.contexts import WhileContext, loop_of

OpOrLoop = Operation | WhileContext
# A tensor's value, or True for an op that ran. What lies on the untaken side of a Switch has None.
Values = dict[Any, Any]

_FORWARDING = ("Enter", "Exit", "NextIteration", "LoopCond")


def _is_carry(step: OpOrLoop) -> TypeGuard[Operation]:
    return isinstance(step, Operation) and step.type == "NextIteration"


def _frame(op: Operation) -> WhileContext | None:
    return loop_of(op.inputs[0].op if op.type == "Exit" else op)


def _enclosing(op: Operation) -> list[WhileContext | None]:
    """The loops around `op` from the inside out, ending in None for the top level."""
    loops = [_frame(op)]
    while (loop := loops[-1]) is not None:
        loops.append(None if loop.outer is None else loop.outer.loop)
    return loops


class Replay:
    """The ops behind `outputs` and `effects`, in order for each loop. A loop is one step of its parent."""

    def __init__(self, outputs: Sequence[Tensor], effects: Sequence[Operation]) -> None:
        self._outputs, self._effects = outputs, effects
        waits: dict[WhileContext | None, dict[OpOrLoop, list[OpOrLoop]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for op in reachable([*(tensor.op for tensor in outputs), *effects], predecessors):
            loops = _enclosing(op)
            own = dict(zip(loops, [op, *loops]))
            for frame, step in own.items():
                waits[frame].setdefault(step, [])  # type: ignore[arg-type]
            for source in predecessors(op):
                loops = _enclosing(source)
                frame, step = next(pair for pair in zip(loops, [source, *loops]) if pair[0] in own)
                if not _is_carry(source):
                    waits[frame][own[frame]].append(step)  # type: ignore[index, arg-type]
        # The carries go last, so that each Merge still finds the value of the iteration before.
        self._steps = {
            frame: sorted(graphlib.TopologicalSorter(edges).static_order(), key=_is_carry)
            for frame, edges in waits.items()
        }

    def __call__(self, graph: Graph, fed: dict[Tensor, Tensor]) -> list[Tensor]:
        if not graph.executes_eagerly:
            if len(self._steps) > 1:
                raise NotImplementedError(
                    "evergraph cannot call a concrete function that has a loop while a graph is being "
                    "built. Call the tf.function that it came from."
                )
            if any(
                isinstance(step, Operation) and step.type == "Switch" for step in self._steps.get(None, ())
            ):
                return self._copied(graph, fed)
        values: Values = {**fed, **dict.fromkeys([tensor.op for tensor in fed], True)}
        for step in self._steps.get(None, ()):
            if step not in values:
                self._run(graph, step, values)
        return [values[tensor] for tensor in self._outputs]

    def _copied(self, graph: Graph, fed: dict[Tensor, Tensor]) -> list[Tensor]:
        """In a graph no branch is known to be taken, so the ops are copied with all their edges."""
        order, copies = graph.surroundings.current_order(), dict[Any, Any](fed)
        earlier = [order.last] if order and order.last else []
        with graph.surroundings.changed(program_order=None):
            for op in self._steps[None]:
                if isinstance(op, Operation) and not (op.outputs and op.outputs[0] in fed):
                    copies[op] = made = _remade(graph, op, [copies[tensor] for tensor in op.inputs])
                    made.add_control_inputs(copies[other] for other in op.control_inputs if other in copies)
                    made.add_control_inputs(earlier if op.op_def and op.op_def.is_stateful else ())
                    copies.update(zip(op.outputs, made.outputs))
            results = [copies[tensor] for tensor in self._outputs]
            if order:
                order.last = ops.group(*earlier, *results, *(copies[op] for op in self._effects))
        return results

    def _run(self, graph: Graph, step: OpOrLoop, values: Values) -> None:
        if isinstance(step, Operation):
            results = _results(graph, step, values)
            values[step] = None if results is None else True
            values.update(zip(step.outputs, results or [None] * len(step.outputs)))
            return
        steps = self._steps[step]
        values.update((op.outputs[0], None) for op in steps if _is_carry(op))
        while True:
            for inner in steps:
                self._run(graph, inner, values)
            if values[step.pivot] is None or not values[step.pivot]:
                return


def _results(graph: Graph, op: Operation, values: Values) -> list[Any] | None:
    inputs = [values[tensor] for tensor in op.inputs]
    if op.type == "Merge":
        # A loop's Merge has the first value too, so the last input, that of the previous iteration, wins.
        live = [index for index, value in enumerate(inputs) if value is not None]
        return [inputs[live[-1]], constant(live[-1])] if live else None
    if op.type == "ControlTrigger":
        return []
    if any(value is None for value in inputs) or not all(values[other] for other in op.control_inputs):
        return None
    if op.type in _FORWARDING:
        return inputs
    if op.type == "Switch":
        return [None, inputs[0]] if inputs[1] else [inputs[0], None]
    return _remade(graph, op, inputs).outputs


def _remade(graph: Graph, op: Operation, inputs: list[Tensor]) -> Operation:
    attrs = {name: value for name, value in op.attrs.items() if name != "_class"}
    made = graph.make_op(op.type, inputs, [tensor.dtype for tensor in op.outputs], op.name, attrs)
    made.own_gradient = op.own_gradient
    return made

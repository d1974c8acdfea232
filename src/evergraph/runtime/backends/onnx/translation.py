"""From a session's tensors to an ONNX graph and its weights, or to one error that names all obstacles."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import onnx

from evergraph.graph import Dims, DType, Operation, Tensor
from evergraph.ops.core import Cell
from evergraph.ops.core.context import Store
from evergraph.platform.collector import collector_paused
from evergraph.runtime import ir
from evergraph.runtime.backends.onnx import lowering
from evergraph.runtime.backends.onnx.assembly import Assembly, needed
from evergraph.runtime.backends.onnx.builder import Builder
from evergraph.runtime.backends.onnx.control import Walk
from evergraph.runtime.backends.onnx.nodes import INPUT, REFUSED, OnnxNode, Unsupported, has_onnx_type
from evergraph.runtime.backends.onnx.variables import State
from evergraph.runtime.ordering import order_accesses
from evergraph.runtime.program import prune

# Of the ops of one type that fail for one reason, this many are named.
_MOST_NAMED = 8
NEXT = "_next"


class Input(NamedTuple):
    tensor: Tensor
    dims: Dims


class Translation(NamedTuple):
    graph: onnx.GraphProto
    weights: dict[str, np.ndarray]
    # The outputs that depend on random numbers.
    random: set[str]
    # The variables that are inputs, by those names. NEXT after such a name gives the output.
    states: dict[str, Cell]
    # All that a run of the session changes.
    written: list[Cell]


def _refuse(obstacles: Mapping[Operation, str], inputs: Mapping[str, Input]) -> None:
    groups = defaultdict(list)
    for op in sorted(obstacles, key=lambda op: op._id):
        groups[op.type, obstacles[op]].append(op.name)
    lines = []
    for (op_type, reason), names in groups.items():
        more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
        lines.append(f"  {op_type} {reason}: {', '.join(names[:_MOST_NAMED])}{more}")
    switches = [name for name, (x, dims) in inputs.items() if x.dtype.is_bool and not dims]
    advice = f" If {' or '.join(switches)} means training, fix it as false." if switches else ""
    if lines:
        raise ValueError(
            "These ops cannot go into an ONNX model:\n" + "\n".join(lines) + "\n"
            f"Choose inputs after them, or outputs before them.{advice}"
        )


def _draws(op: Operation) -> bool:
    return op.type.startswith("onnx.Random")


class _Attempt:
    """One walk through the function, in which the `changing` variables are inputs."""

    def __init__(
        self,
        store: Store,
        function: ir.Function,
        inputs: Mapping[str, Input],
        fixed: Mapping[Tensor, np.ndarray],
        changing: Mapping[Cell, Operation],
    ) -> None:
        self.b = b = Builder(store, lowering.lowering_for)
        self.inputs = {name: self._input(x.op, x.dtype, dims) for name, (x, dims) in inputs.items()}
        values = list(self.inputs.values())
        for tensor, value in fixed.items():
            b.blamed = tensor.op
            values.append(b.constant(value, tensor.dtype.base_dtype))
        for cell, op in changing.items():
            first = self._input(op, op.attrs["dtype"], tuple(cell.value.shape))
            b.states[cell] = State(op, first, first)
        self.walk = Walk(b, dict(zip(function.feeds, values)))
        with b.as_default():
            try:
                self.walk.run(function.body)
            except Unsupported as error:
                _refuse({**self.walk.obstacles, b.blamed: str(error)}, inputs)

    def _input(self, op: Operation, dtype: DType, dims: Dims) -> Tensor:
        self.b.blamed = op
        return self.b.output(self.b.node(INPUT, []), dtype.base_dtype, dims)

    def add_states(self, results: dict[str, Tensor]) -> dict[str, Cell]:
        """Add each changing variable that matters to the inputs and `results`. Other writes are dropped."""
        found: dict[str, Cell] = {}
        while True:
            behind = needed(self.b, results.values())
            fresh = {
                state.op.name: cell
                for cell, state in self.b.states.items()
                if state.op.name not in found
                and (state.first in behind or (state.is_assigned and state.hidden_writes))
            }
            if not fresh:
                return found
            found |= fresh
            for name, cell in fresh.items():
                self.inputs[name], results[name + NEXT] = self.b.states[cell].first, self.b.states[cell].now


@collector_paused()
def translate(
    store: Store,
    inputs: Mapping[str, Input],
    outputs: Mapping[str, Tensor],
    fixed: Mapping[Tensor, np.ndarray],
) -> Translation:
    tensors = [each.tensor for each in inputs.values()]
    program = prune(list(outputs.values()), [], [*tensors, *fixed], allows_unknown=True)
    order_accesses(program)
    function = ir.structured(program)
    # Only a walk shows which writes are in branches that can be taken.
    changing: dict[Cell, Operation] = {}
    while (
        not (attempt := _Attempt(store, function, inputs, fixed, changing)).walk.written.keys()
        <= changing.keys()
    ):
        changing |= attempt.walk.written
    b, walk, obstacles, results = attempt.b, attempt.walk, {}, {}
    for (name, tensor), slot, guard in zip(outputs.items(), function.results, function.guards):
        if walk.conditions(guard) is None:
            obstacles[tensor.op] = "is in a branch that is never taken"
        else:
            results[name] = walk.values[slot]
    states = attempt.add_states(results)
    behind = needed(b, results.values())
    for node in (tensor.op for tensor in behind):
        if isinstance(node, OnnxNode) and node.kind == REFUSED:
            obstacles[node.blamed] = node.attrs["reason"]
    for tensor in (*tensors, *outputs.values()):
        if not has_onnx_type(tensor.dtype.base_dtype):
            obstacles[tensor.op] = f"gives {tensor.dtype.name}, which a model's inputs and outputs cannot be"
    for cell in states.values():
        obstacles |= dict.fromkeys(
            b.states[cell].hidden_writes, "changes a variable that the outputs depend on"
        )
    _refuse(obstacles | walk.obstacles, inputs)
    if clashes := {*states, *(name + NEXT for name in states)} & {*inputs, *outputs}:
        raise ValueError(
            f"A variable's state needs the name {min(clashes)}. Give the input or output another."
        )
    assembly = Assembly(b, attempt.inputs, results)
    repeated = [op.blamed for op, count in assembly.copies.items() if count > 1 and _draws(op)]
    _refuse(dict.fromkeys(repeated, "draws numbers that several conditionals share"), inputs)
    random = set()
    if any(_draws(tensor.op) for tensor in behind):
        random = {name for name, x in results.items() if any(_draws(each.op) for each in needed(b, [x]))}
    return Translation(assembly.graph, assembly.weights, random, states, list(changing))

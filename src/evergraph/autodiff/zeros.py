"""The zeros that a gradient rule gets for an output from which no gradient came."""

from __future__ import annotations

import contextlib

from evergraph import ops
from evergraph.autodiff.replay import ReversedLoop
from evergraph.graph import Operation, Tensor, apply_op, control_dependencies, get_default_graph
from evergraph.ops.control_flow.contexts import SWITCHES, CondContext, loop_of, revisiting
from evergraph.ops.control_flow.primitives import dims_and_dtype, measured, switch
from evergraph.ops.core import element_count


def zeros_for_unused(op: Operation, output: Tensor) -> Tensor | None:
    branch = op.control_flow_context if op.type in SWITCHES else None
    is_handle = output.dtype.name == "resource"
    if not (output.dtype.is_floating or output.dtype.is_complex or (is_handle and op.type in SWITCHES)):
        return None
    context = get_default_graph().control_flow_context
    backward = context if isinstance(context, ReversedLoop) and loop_of(op) is context.forward else None
    if isinstance(branch, CondContext):
        return _for_other_branch(op, branch) if backward is None else _for_other_turns(op, branch, backward)
    if backward is not None or is_handle:
        return zeros_by_shape(output)
    return ops.zeros_like(output, optimize=False)


def zeros_by_shape(tensor: Tensor, name: str = "zeros") -> Tensor:
    """Zeros for which a reversed loop keeps at most the shape of `tensor`, and not its value."""
    dims, dtype = dims_and_dtype(tensor)
    if element_count(dims) is not None:
        return ops.constant(0, dtype, dims, name=name)
    here = get_default_graph().control_flow_context
    is_replayed = isinstance(here, ReversedLoop) and loop_of(tensor.op) is here.forward
    with revisiting(tensor.op.control_flow_context) if is_replayed else contextlib.nullcontext():
        shape = measured(tensor)
    return ops.zeros(shape, dtype)


def _for_other_branch(capture: Operation, branch: CondContext) -> Tensor:
    """Zeros for a tensor that `branch` takes in. They exist only when it is not taken."""
    data = capture.inputs[0]
    if isinstance(context := get_default_graph().control_flow_context, CondContext):
        context.see_predicate()
    elsewhere = switch(data, branch.pred)[1 - branch.branch]
    pivot = apply_op("Identity", [elsewhere])
    shape = measured(elsewhere)
    with control_dependencies([pivot]):
        return ops.zeros(shape, dims_and_dtype(data)[1])


def _for_other_turns(capture: Operation, branch: CondContext, backward: ReversedLoop) -> Tensor:
    """The same within a reversed loop, for the turns in which `branch` was not taken."""
    data, side = capture.inputs[0], 1 - branch.branch
    dims, dtype = dims_and_dtype(data)
    if element_count(dims) is not None:
        return switch(ops.constant(0, dtype, dims), branch.pred)[side]
    with revisiting(branch.outer):
        shape = measured(switch(data, branch.pred)[side])
    return ops.zeros(backward.replay(shape, (branch.pred, side)), dtype)

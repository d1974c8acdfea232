"""The walk for gradient rules that differentiate a formula."""

from __future__ import annotations

from collections.abc import Sequence

from evergraph import ops
from evergraph.autodiff.tape import GradientTape
from evergraph.autodiff.walk import ReverseWalk
from evergraph.graph import Operation, Tensor, convert_to_tensor, get_default_graph
from evergraph.graph.walks import reachable
from evergraph.ops.core.composite import Formula, differentiate_with


def _gradients_through(
    formula: Formula, inputs: Sequence[Tensor], grads: Sequence[Tensor]
) -> list[Tensor | None]:
    graph = get_default_graph()
    # A branch, a loop or a function would give the formula's ops its own stand-ins for the inputs.
    if (
        graph.control_flow_context
        or graph.building_function
        or graph.executes_eagerly
        or len(set(inputs)) < len(inputs)
    ):
        inputs = [ops.identity(tensor) for tensor in inputs]
    if graph.executes_eagerly:
        with GradientTape(watch_accessed_variables=False) as tape:
            tape.watch(inputs)
            results = formula(*inputs)
        return tape.gradient(list(results), list(inputs), list(grads))

    since = graph.version
    results = formula(*inputs)

    def own_sources(op: Operation) -> list[Operation]:
        return [tensor.op for tensor in op.inputs if tensor.op._id > since]

    wanted, steps = set(inputs), []
    for op in sorted(reachable([result.op for result in results], own_sources), key=lambda op: op._id):
        if not wanted.isdisjoint(op.inputs):
            wanted.update(op.outputs)
            steps.append(op)
    walk = ReverseWalk(is_wanted=wanted.__contains__)
    for result, grad in zip(results, grads):
        walk.sums.add(result, grad)
    walk.run(reversed(steps))
    return [None if total is None else convert_to_tensor(total) for total in map(walk.sums.total, inputs)]


differentiate_with(_gradients_through)

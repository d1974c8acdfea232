"""The constants of a frozen graph that become a module's weights."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from evergraph.graph import Graph, Operation, Tensor
from evergraph.graph.walks import reachable
from evergraph.ops.control_flow.contexts import ENTERS, SWITCHES

_PASSING = ("Identity", "Switch")
_STATISTICS = ("moving_mean", "moving_variance")


def _is_within_control_flow(op: Operation) -> bool:
    behind = reachable([op], lambda each: [*each.control_inputs, *(tensor.op for tensor in each.inputs)])
    return any(each.type in ENTERS or each.type in SWITCHES for each in behind)


def frozen_weights(
    graph: Graph, operations: Sequence[Operation], wanted: bool | Iterable[str | Tensor]
) -> list[Tensor]:
    """With True, the real constants among `operations` that are no scalars. Otherwise the listed ones."""
    usable = [
        op.outputs[0]
        for op in sorted(operations, key=lambda op: op._id)
        if wanted and op.type == "Const" and op.attrs["dtype"].is_floating and not _is_within_control_flow(op)
    ]
    if isinstance(wanted, bool):
        return [tensor for tensor in usable if tensor.dims and 0 not in tensor.dims]
    found = [
        graph.as_graph_element(each) for each in ([wanted] if isinstance(wanted, str | Tensor) else wanted)
    ]
    tensors = list(dict.fromkeys(each if isinstance(each, Tensor) else each.outputs[0] for each in found))
    if others := [tensor.name for tensor in tensors if tensor not in usable]:
        raise ValueError(
            f"{others} are not real constants that the outputs use, outside loops and conditionals."
        )
    return tensors


def is_statistic(tensor: Tensor) -> bool:
    """Whether it is a moving average of batch normalization, which training must leave alone."""
    passed_on = reachable([tensor], lambda x: [op.outputs[0] for op in x.consumers() if op.type in _PASSING])
    return tensor.op.name.endswith(_STATISTICS) or any(
        op.type.startswith("FusedBatchNorm") and each in op.inputs[3:]
        for each in passed_on
        for op in each.consumers()
    )

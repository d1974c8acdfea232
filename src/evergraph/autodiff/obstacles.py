"""Why no gradient reaches some variables."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from evergraph.autodiff.paths import is_differentiable
from evergraph.graph import Operation, Tensor
from evergraph.graph.walks import reachable
from evergraph.ops.core import gradient_rule

_VARIABLES = ("Variable", "VariableV2", "VarHandleOp")
# They use only the shape, so nobody expects a gradient through them.
_MEASURES = ("Shape", "ShapeN", "Size", "Rank", "ZerosLike", "OnesLike")
_MOST_LISTED = 5


def explain_no_gradients(loss: Tensor, variables: Sequence[Any]) -> str:
    """The ops at which the gradients stop, or else what the loss depends on instead."""
    sources = reachable([loss.op], lambda op: () if op.type in _MEASURES else (t.op for t in op.inputs))
    upstream = {op for op in sources if op.type not in _MEASURES}
    starts = [variable.op for variable in variables if variable.op in upstream]
    if not starts:
        used = [op.name for op in sources if op.type in _VARIABLES]
        instead = f"It depends on {', '.join(used[:_MOST_LISTED])}" if used else "It depends on no variable"
        more = f" and {len(used) - _MOST_LISTED} more" if len(used) > _MOST_LISTED else ""
        return f"The loss is not computed from these variables' values. {instead}{more}."

    def users(op: Operation) -> Iterable[Operation]:
        if op not in starts and _obstacle(op):
            return ()
        return (user for tensor in op.outputs for user in tensor.consumers() if user in upstream)

    stops = [
        f"The gradient stops at '{op.name}' ({op.type}), made at {op.origin}: {reason}."
        for op in reachable(starts, users)
        if op not in starts and (reason := _obstacle(op))
    ]
    repair = "Compute the loss from values before that point, such as logits instead of predicted classes."
    return "\n".join([*stops[:_MOST_LISTED], repair]) if stops else ""


def _obstacle(op: Operation) -> str | None:
    if op.outputs and not any(map(is_differentiable, op.outputs)):
        return f"its result is {op.outputs[0].dtype.name}, which has no gradient"
    try:
        return None if gradient_rule(op) else "this op passes no gradient"
    except LookupError:
        return "no gradient is defined for this op"

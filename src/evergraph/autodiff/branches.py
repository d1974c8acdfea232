"""Keeping the gradients of a branch's ops to the runs that take that branch.

They are built outside it, and exist only there because they come from a gradient that a Switch let through.
What is made of constants alone would exist on both sides, and could win the Merge that ends the branch.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from evergraph import ops
from evergraph.autodiff.sums import Gradient
from evergraph.graph import IndexedSlices, Operation, Tensor, convert_to_tensor
from evergraph.graph.walks import reachable
from evergraph.ops.control_flow.contexts import SWITCHES, CondContext, loop_of
from evergraph.ops.core.gradient_rules import has_custom_gradient


def kept_in_branch(
    op: Operation, results: Sequence[Any], grads: Sequence[Gradient | None], since: int
) -> list[Any]:
    """`results`, which the rule of `op` has built from `grads` since that version of the graph."""
    branch = op.control_flow_context
    assert isinstance(branch, CondContext)
    incoming = [g.values if isinstance(g, IndexedSlices) else g for g in grads if g is not None]
    in_branch = {*incoming, *(g.indices for g in grads if isinstance(g, IndexedSlices))}
    # Where no loop is reversed, the branch's own tensors are at hand, and exist only there too.
    is_replayed = loop_of(op) is not loop_of(incoming[0].op)

    def tied(part: Tensor, anchor: Tensor) -> Tensor:
        behind = reachable([part], lambda tensor: tensor.op.inputs if tensor.op._id > since else ())
        if any(t in in_branch or (not is_replayed and t.op.control_flow_context is branch) for t in behind):
            return part
        anchor = anchor if is_replayed else branch.pivot
        # A control edge from a Switch would not say which side is meant.
        anchor = ops.identity(anchor) if anchor.op.type in SWITCHES else anchor
        part = part if part.op._id > since and part.op.type != "Enter" else ops.identity(part)
        part.op.add_control_inputs([anchor.op])
        return part

    def kept(result: Any) -> Any:
        if isinstance(result, IndexedSlices) and not any(
            result.indices is getattr(g, "indices", None) for g in grads
        ):
            return IndexedSlices(result.values, tied(result.indices, result.values), result.dense_shape)
        # A built-in rule's dense result that ignores the gradient is zeros, as on the other side.
        is_free = result is not None and not isinstance(result, IndexedSlices) and has_custom_gradient(op)
        return tied(convert_to_tensor(result), incoming[0]) if is_free else result

    return [kept(result) for result in results]

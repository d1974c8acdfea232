"""Which conditionals and loops an op belongs to, under the names that libraries ask by."""

from __future__ import annotations

from collections.abc import Iterator

from evergraph.graph import Graph, Operation, Tensor
from evergraph.ops.control_flow.contexts import CondContext, Context, WhileContext, is_invariant

ENABLE_CONTROL_FLOW_V2 = False


def _outwards(context: Context | None) -> Iterator[Context]:
    while context is not None:
        yield context
        context = context.outer


def _context_of(op: Operation) -> Context | None:
    """To TensorFlow an `Exit` is still inside its loop."""
    return (op.inputs[0].op if IsLoopExit(op) else op).control_flow_context


def GetContainingWhileContext(ctxt: Context | None, stop_ctxt: Context | None = None) -> Context | None:
    """The innermost loop at or around `ctxt`, or `stop_ctxt` if that comes first."""
    return next(
        (each for each in _outwards(ctxt) if isinstance(each, WhileContext) or each is stop_ctxt), None
    )


def GetContainingCondContext(ctxt: Context | None) -> Context | None:
    return next((each for each in _outwards(ctxt) if isinstance(each, CondContext)), None)


def IsContainingContext(ctxt: Context | None, maybe_containing_ctxt: Context | None) -> bool:
    return maybe_containing_ctxt is None or maybe_containing_ctxt in _outwards(ctxt)


def GetWhileContext(op: Operation) -> Context | None:
    return GetContainingWhileContext(_context_of(op))


def IsInWhileLoop(op: Operation) -> bool:
    return GetWhileContext(op) is not None


def IsInCond(op: Operation) -> bool:
    return GetContainingCondContext(_context_of(op)) is not None


def OpInContext(op: Operation, ctxt: Context | None) -> bool:
    return IsContainingContext(_context_of(op), ctxt)


def TensorInContext(tensor: Tensor, ctxt: Context | None) -> bool:
    return OpInContext(tensor.op, ctxt)


def IsSwitch(op: Operation) -> bool:
    return op.type in ("Switch", "RefSwitch")


def IsMerge(op: Operation) -> bool:
    return op.type in ("Merge", "RefMerge")


def IsLoopEnter(op: Operation) -> bool:
    return op.type in ("Enter", "RefEnter")


def IsLoopExit(op: Operation) -> bool:
    return op.type in ("Exit", "RefExit")


def IsLoopConstantEnter(op: Operation) -> bool:
    return is_invariant(op)


def GetOutputContext(op: Operation) -> Context | None:
    return op.control_flow_context


# Nothing is compiled by XLA here, so no op, graph or context lies in such a block.


def GetContainingXLAContext(ctxt: Context | None) -> None:
    return None


def IsInXLAContext(op: Operation) -> bool:
    return False


def InXlaContext(graph: Graph) -> bool:
    return False


def EnableControlFlowV2(graph: Graph) -> bool:
    return ENABLE_CONTROL_FLOW_V2

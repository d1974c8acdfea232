"""A conditional's branch or a loop as the message that a meta graph holds."""

from __future__ import annotations

from typing import Any

from evergraph.formats.protos.control_flow_pb2 import CondContextDef, ValuesDef, WhileContextDef
from evergraph.graph.naming import strip_scope
from evergraph.ops.control_flow.contexts import CondContext, Context, WhileContext


def context_to_proto(context: Context, export_scope: str | None = None) -> Any:
    """The `CondContextDef` or `WhileContextDef`, or None if the context lies outside `export_scope`."""
    # A function shares its outer graph's collections, but its tensors have no names there.
    in_function = any(op.graph.building_function for op in context.ops[:1])
    if in_function or not context.name.startswith(export_scope or ""):
        return None

    def name(tensor: Any) -> str:
        return "" if tensor is None else strip_scope(tensor.name, export_scope)

    external = dict(context.external_values)
    proto: Any
    if isinstance(context, CondContext):
        external[context.pred] = context.pred
        own = context.values
        proto = CondContextDef(
            pred_name=name(context.pred), pivot_name=name(context.pivot), branch=context.branch
        )
    else:
        assert isinstance(context, WhileContext)
        if context.pivot_for_body is None:
            return None
        # For TensorFlow, an Exit is inside its loop.
        own = context.values + context.loop_exits
        proto = WhileContextDef(
            parallel_iterations=context.parallel_iterations,
            back_prop=context.back_prop,
            swap_memory=context.swap_memory,
            maximum_iterations_name=name(context.maximum_iterations),
            pivot_name=name(context.pivot),
            pivot_for_pred_name=name(context.pivot_for_pred),
            pivot_for_body_name=name(context.pivot_for_body),
            loop_enter_names=map(name, context.loop_enters),
            loop_exit_names=map(name, context.loop_exits),
        )
    proto.context_name = name(context)
    pairs = {name(outside): name(inside) for outside, inside in external.items()}
    proto.values_def.CopyFrom(ValuesDef(values=sorted({*map(name, own), *pairs}), external_values=pairs))
    for inner in filter(None, (context_to_proto(inner, export_scope) for inner in context.nested)):
        proto.nested_contexts.add(
            **{"cond_ctxt" if isinstance(inner, CondContextDef) else "while_ctxt": inner}
        )
    return proto

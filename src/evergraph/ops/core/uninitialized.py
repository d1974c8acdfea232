"""Advice for a variable that is read before it has a value: which initializer covers this very one."""

from __future__ import annotations

from typing import Any

from evergraph.graph import GraphKeys, Operation, VariableLike


def initializer_advice(op: Operation) -> str:
    """Where the variable of `op` was made, and what to run."""
    global_ones, local_ones = (
        _by_op(op.graph.get_collection(key))
        for key in (GraphKeys.GLOBAL_VARIABLES, GraphKeys.LOCAL_VARIABLES)
    )
    if op in global_ones:
        advice = _for_global(op, global_ones)
    elif op in local_ones:
        advice = (
            "It is a local variable, which neither tf.global_variables_initializer() nor a Saver covers. "
            "Run tf.local_variables_initializer() in this session."
        )
    else:
        advice = (
            "It is in neither GLOBAL_VARIABLES nor LOCAL_VARIABLES, so the usual initializers miss it. "
            "Run its own `initializer` in this session."
        )
    return f"It was created at {op.origin}. {advice}"


def _by_op(items: list[Any]) -> dict[Operation, Any]:
    variables: list[Any] = [item for item in items if isinstance(item, VariableLike)]
    return {variable.op: variable for variable in variables if not variable.graph.executes_eagerly}


def _for_global(op: Operation, variables: dict[Operation, Any]) -> str:
    initializers = {variable.initializer for variable in variables.values()}
    groups = [
        each
        for each in op.graph.get_operations()
        if each.type == "NoOp" and not initializers.isdisjoint(each.control_inputs)
    ]
    if covering := [group for group in groups if variables[op].initializer in group.control_inputs]:
        return (
            f"The initializer '{covering[-1].name}' made at {covering[-1].origin} covers it, but has not run "
            "in this session, and each session starts without values. Run that, or restore a checkpoint."
        )
    if groups and groups[-1]._id < op._id:
        return (
            f"The initializer '{groups[-1].name}' was made earlier, at {groups[-1].origin}, so it does not "
            "cover this variable. Call tf.global_variables_initializer() after the last variable is made; "
            "optimizers make some too."
        )
    return "Run tf.global_variables_initializer() in this session, or restore a checkpoint that has it."

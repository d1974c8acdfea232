"""Initial values that are computed from other variables."""

from __future__ import annotations

from typing import Any

from evergraph.graph import GraphKeys, Operation, Tensor

_STORAGE = frozenset({"Variable", "VariableV2", "VarHandleOp"})
# 1.15 does not look behind a resource variable's read, so such an initial value stays unguarded.
_LEFT_ALONE = frozenset({"IsVariableInitialized", "VarIsInitializedOp", "ReadVariableOp"})


def safe_initial_value(value: Tensor, scope: str) -> Tensor:
    """`value`, recomputed from the `initialized_value()` of each variable that it reads.

    One run can then initialize them all, in any order. The copied ops' names end in `scope`.
    """
    order = computed_from(value.op)
    if any(op.type.endswith("NextIteration") for op in order):
        return value  # a loop cannot be copied op by op
    copies: dict[Tensor, Tensor] = {}
    for op in order:
        if op.type in _STORAGE:
            if (variable := _variable_of(op)) is not None:
                copies[op.outputs[0]] = variable.initialized_value()
        elif op.type not in _LEFT_ALONE and any(tensor in copies for tensor in op.inputs):
            inputs = [copies.get(tensor, tensor) for tensor in op.inputs]
            copies.update(zip(op.outputs, _copy(op, inputs, f"{op.name}_{scope}").outputs))
    return copies.get(value, value)


def computed_from(last: Operation) -> list[Operation]:
    """The ops that `last` is computed from, depth first and each after its inputs."""
    order, seen, path = [], {last}, [(last, iter(last.inputs))]
    while path:
        op, inputs = path[-1]
        tensor = None if op.type in _LEFT_ALONE else next(inputs, None)
        if tensor is None:
            order.append(path.pop()[0])
        elif tensor.op not in seen:
            seen.add(tensor.op)
            path.append((tensor.op, iter(tensor.op.inputs)))
    return order


def _variable_of(op: Operation) -> Any:
    for key in (GraphKeys.GLOBAL_VARIABLES, GraphKeys.LOCAL_VARIABLES):
        for variable in op.graph.get_collection(key):
            if getattr(variable, "op", None) is op:
                return variable
    return None


def _copy(op: Operation, inputs: list[Tensor], name: str) -> Operation:
    # The new inputs are values, not references.
    op_type = "Switch" if op.type == "RefSwitch" else op.type
    dtypes = [tensor.dtype.base_dtype if op_type == "Switch" else tensor.dtype for tensor in op.outputs]
    return op.graph.make_op(op_type, inputs, dtypes, name, dict(op.attrs))

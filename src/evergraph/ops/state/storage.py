"""The ops that hold, read and replace a variable's value."""

from __future__ import annotations

from typing import Any

from evergraph.graph import Dims, Operation, merge_dims
from evergraph.ops.core import (
    UNDEFINED,
    Cell,
    Effect,
    KernelContext,
    Value,
    define_op,
    handle_dims_and_dtype,
    no_outputs,
    require,
    scalar_shape,
)
from evergraph.ops.core.cell import ResourceCell


# The first Variable op wrote an unknown shape as a scalar one.
@define_op(
    "Variable",
    shape=lambda op: op.attrs["shape"] or None,
    gradient=UNDEFINED,
    effects=Effect.HOLDS,
    once=True,
)
@define_op(
    "VariableV2", shape=lambda op: op.attrs["shape"], gradient=UNDEFINED, effects=Effect.HOLDS, once=True
)
def _variable_kernel(*, context: KernelContext) -> Cell:
    return context.resource(lambda: Cell(context.op.name, context.op, context.device), Cell)


@define_op("VarHandleOp", shape=scalar_shape, gradient=None, effects=Effect.HOLDS, once=True)
def _handle_kernel(*, shared_name: str, context: KernelContext) -> Cell:
    name = shared_name or context.op.name
    return context.resource(lambda: ResourceCell(name, context.op, context.device), ResourceCell)


def _read_gradient(op: Operation, grad: Any) -> Any:
    return grad


def _read_shape(op: Operation) -> Dims:
    return handle_dims_and_dtype(op.inputs[0])[0]


@define_op(
    "ReadVariableOp", shape=_read_shape, gradient=_read_gradient, effects=Effect.READS, keeps_slices=True
)
def _read_kernel(cell: Cell) -> Value:
    return cell.read()


def _assign_shape(op: Operation) -> Dims:
    reference, value = op.inputs
    return merge_dims(reference.dims, value.dims) if op.attrs["validate_shape"] else value.dims


@define_op("Assign", shape=_assign_shape, gradient=None, effects=Effect.WRITES)
def _assign_kernel(
    cell: Cell, value: Value, *, validate_shape: bool, context: KernelContext, is_given_away: bool = False
) -> Cell:
    """`is_given_away` is no attribute of the op. A plan adds it where nothing else uses the value."""
    if validate_shape:
        held = context.op.inputs[0].dims if cell.value is None else tuple(cell.value.shape)
        require(
            held is None or None in held or held == tuple(value.shape),
            "Assign requires shapes of both tensors to match. lhs shape= {} rhs shape= {}",
            list(held or ()),
            list(value.shape),
        )
    cell.assign(value, is_given_away)
    return cell


def _assign_resource_shape(op: Operation) -> list[Dims]:
    merge_dims(_read_shape(op), op.inputs[1].dims)
    return no_outputs(op)


@define_op("AssignVariableOp", shape=_assign_resource_shape, gradient=None, effects=Effect.WRITES)
def _assign_resource_kernel(cell: Cell, value: Value, *, is_given_away: bool = False) -> None:
    cell.assign(value, is_given_away)

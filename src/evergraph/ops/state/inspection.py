"""Ops that read part of a variable, or a fact about it."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch

from evergraph.graph import Dims, Operation, Tensor, apply_op, constant, dtypes
from evergraph.ops.array.gathering import gather_gradient, gather_nd_gradient, row_gradient, take, take_nd
from evergraph.ops.core import (
    UNDEFINED,
    Cell,
    Effect,
    Value,
    define_op,
    scalar_shape,
    with_rank_at_least,
)
from evergraph.ops.state.writing import is_reference, variable_dims


@define_op("IsVariableInitialized", shape=scalar_shape, gradient=UNDEFINED, effects=Effect.READS)
@define_op("VarIsInitializedOp", shape=scalar_shape, gradient=None, effects=Effect.READS)
def _is_initialized_kernel(cell: Cell) -> np.ndarray:
    return np.array(cell.value is not None)


def is_variable_initialized(variable: Any) -> Tensor:
    """Whether the variable has a value in this session."""
    return (
        apply_op("IsVariableInitialized", [variable]) if is_reference(variable) else variable.is_initialized()
    )


def _held(cell: Cell) -> Any:
    # Like a write, and unlike a plain read, these ops report an uninitialized resource as not found.
    return cell.writable() if cell.value is None else cell.value


def _variable_shape_shape(op: Operation) -> Dims:
    dims = variable_dims(op.inputs[0])
    return (None if dims is None else len(dims),)


@define_op("VariableShape", shape=_variable_shape_shape, gradient=None, effects=Effect.READS)
def _variable_shape_kernel(cell: Cell, *, out_type: dtypes.DType) -> np.ndarray:
    return np.array(_held(cell).shape, out_type.numpy)


def variable_shape(handle: Tensor, out_type: Any = dtypes.int32) -> Tensor:
    """The shape of a resource variable, without a read of its value."""
    dims = variable_dims(handle)
    if dims is None or None in dims:
        return apply_op("VariableShape", [handle], out_type=out_type)
    return constant(dims, out_type)


def _picked(cell: Cell, pick: Any, *arguments: Any, on_gpu: bool) -> Any:
    """What a gather kernel takes from a variable. Strings are picked by their positions."""
    with cell.lock:
        table = _held(cell)
        if isinstance(table, torch.Tensor):
            return pick(table, *arguments, on_gpu=on_gpu)
        positions = pick(torch.arange(table.size).reshape(table.shape), *arguments, on_gpu=False)
        return table.ravel()[positions.numpy().ravel()].reshape(positions.shape)


def _gather_shape(op: Operation) -> Dims:
    dims, indices = with_rank_at_least(variable_dims(op.inputs[0]), 1), op.inputs[1].dims
    if dims is None or indices is None:
        return None
    batch = op.attrs["batch_dims"]
    return dims[:batch] + indices[batch:] + dims[batch + 1 :]


def _gather_gradient(op: Operation, grad: Tensor) -> list[Any]:
    handle, indices = op.inputs
    if batch_dims := op.attrs["batch_dims"]:
        return [gather_gradient(grad, indices, variable_shape(handle), batch_dims, batch_dims), None]
    # TensorFlow does not follow a handle into a branch or a loop to find its shape.
    is_taken_in = not handle.is_eager and handle.op.type in ("Enter", "Switch")
    shape = apply_op("VariableShape", [handle]) if is_taken_in else variable_shape(handle)
    return [row_gradient(grad, indices, shape), None]


@define_op("ResourceGather", shape=_gather_shape, gradient=_gather_gradient, effects=Effect.READS)
def _gather_kernel(cell: Cell, indices: torch.Tensor, *, batch_dims: int, on_gpu: bool) -> Value:
    return _picked(cell, take, indices, batch_dims, batch_dims, on_gpu=on_gpu)


def _gather_nd_shape(op: Operation) -> Dims:
    dims, indices = variable_dims(op.inputs[0]), with_rank_at_least(op.inputs[1].dims, 1)
    if dims is None or indices is None or (depth := indices[-1]) is None:
        return None
    with_rank_at_least(dims, depth)
    return indices[:-1] + dims[depth:]


def _gather_nd_gradient(op: Operation, grad: Tensor) -> list[Any]:
    handle, indices = op.inputs
    return [
        gather_nd_gradient(grad, indices, apply_op("VariableShape", [handle], out_type=indices.dtype)),
        None,
    ]


@define_op("ResourceGatherNd", shape=_gather_nd_shape, gradient=_gather_nd_gradient, effects=Effect.READS)
def _gather_nd_kernel(cell: Cell, indices: torch.Tensor, *, on_gpu: bool) -> Value:
    return _picked(cell, take_nd, indices, on_gpu=on_gpu)

"""Ops that make or end a variable's storage while a graph runs."""

from __future__ import annotations

from collections import Counter

import numpy as np
import torch

from evergraph import errors
from evergraph.graph import Dims, Operation, dtypes
from evergraph.ops.core import (
    UNDEFINED,
    Cell,
    Effect,
    KernelContext,
    Value,
    define_op,
    no_outputs,
    same_shape,
    torch_dtype,
)
from evergraph.ops.core.shape_rules import is_fully_defined


def _check_names(temporaries: list[Operation]) -> None:
    """A name can be used again only after its variable has been destroyed."""
    counts = Counter(op.attrs["var_name"] for op in temporaries)
    for op in temporaries:
        if (name := op.attrs["var_name"]) and counts[name] > 1:
            ends = (end for end in op.graph.get_operations() if end.type == "DestroyTemporaryVariable")
            if sum(end.attrs["var_name"] == name for end in ends) < counts[name] - 1:
                raise errors.AlreadyExistsError(None, op, f"The temporary variable {name} already exists.")


@define_op(
    "TemporaryVariable",
    shape=lambda op: op.attrs["shape"],
    gradient=UNDEFINED,
    effects=Effect.HOLDS,
    check=_check_names,
)
def _temporary_kernel(*, shape: Dims, dtype: dtypes.DType, context: KernelContext) -> Cell:
    if not is_fully_defined(shape):
        raise errors.InvalidArgumentError.of(f"A temporary variable needs a whole shape, not {shape}")
    cell = Cell(context.op.attrs["var_name"] or context.op.name, context.op, context.device)
    if dtype is dtypes.string:
        cell.assign(np.full(shape, b"", object))
    else:
        cell.assign(torch.zeros(shape, dtype=torch_dtype(dtype), device=context.device))
    return cell


@define_op("DestroyTemporaryVariable", shape=same_shape, gradient=UNDEFINED, effects=Effect.SCRATCH)
def _destroy_temporary_kernel(cell: Cell, *, var_name: str) -> Value:
    # An import puts a prefix before an op's name, but not before this attribute.
    if cell.value is None or not cell.name.endswith(var_name):
        raise errors.NotFoundError.of(f"The temporary variable {var_name} does not exist, or no longer.")
    value = cell.read()
    cell.reset()
    return value


@define_op("DestroyResourceOp", shape=no_outputs, gradient=UNDEFINED, effects=Effect.WRITES)
def _destroy_resource_kernel(cell: Cell, *, ignore_lookup_error: bool) -> None:
    with cell.lock:
        if cell.value is None and not ignore_lookup_error:
            cell.writable()  # raises NotFoundError
        cell.reset()

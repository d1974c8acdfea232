"""Slots: the variables that optimizers and moving averages keep beside a primary one."""

from __future__ import annotations

import contextlib
from typing import Any

from evergraph import ops
from evergraph.graph import TensorLike, VariableLike, colocate_with
from evergraph.variables import (
    ResourceVariable,
    SaveSliceInfo,
    get_variable,
    get_variable_scope,
    variable_scope,
)
from evergraph.variables.initializers import Zeros


def primary_name(primary: Any) -> str:
    """The name without its output index, which an eager variable has no op to give."""
    return primary.name.rpartition(":")[0]


def create_slot_with_initializer(
    primary: Any, initializer: Any, shape: Any, dtype: Any, name: str, colocate_with_primary: bool = True
) -> Any:
    """An untrainable variable named `primary/name`, of the same kind as `primary`."""
    prefix = primary_name(primary)
    is_value = not callable(initializer)
    placed = colocate_with(primary) if colocate_with_primary else contextlib.nullcontext()
    with variable_scope(None, f"{prefix}/{name}"), placed:
        # A part of a partitioned variable has one whole slot. The scope is this call's own.
        get_variable_scope().set_partitioner(None)
        slot = get_variable(
            "",
            None if is_value else shape,
            dtype,
            initializer,
            trainable=False,
            validate_shape=shape.is_fully_defined(),
            use_resource=isinstance(primary, ResourceVariable) if isinstance(primary, VariableLike) else None,
        )
    if part := getattr(primary, "_save_slice_info", None):
        full_name = f"{part.full_name}/{primary_name(slot)[len(prefix) + 1 :]}"
        slot._set_save_slice_info(
            SaveSliceInfo(full_name, part.full_shape[:], part.var_offset[:], part.var_shape[:])
        )
    return slot


def create_slot(primary: Any, val: TensorLike, name: str, colocate_with_primary: bool = True) -> Any:
    """A slot that starts as the tensor `val`."""
    return create_slot_with_initializer(
        primary, val, val.shape, val.dtype.base_dtype, name, colocate_with_primary
    )


def create_zeros_slot(primary: Any, name: str, dtype: Any = None, colocate_with_primary: bool = True) -> Any:
    dtype = (dtype or primary.dtype).base_dtype
    if primary.shape.is_fully_defined():
        return create_slot_with_initializer(
            primary, Zeros(dtype), primary.shape, dtype, name, colocate_with_primary
        )
    value = primary.initialized_value() if isinstance(primary, VariableLike) else primary  # type: ignore[attr-defined]
    return create_slot(primary, ops.zeros(ops.shape(value), dtype), name, colocate_with_primary)

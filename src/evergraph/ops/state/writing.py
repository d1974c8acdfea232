"""What the ops that change a variable in place have in common."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch

from evergraph.graph import Dims, Operation, Tensor, TensorLike, apply_op, convert_to_tensor
from evergraph.ops.core import UNDEFINED, Effect, define_op, handle_dims_and_dtype

_SIGNED = {torch.uint16: torch.int16, torch.uint32: torch.int32, torch.uint64: torch.int64}


def signed(value: Any) -> Any:
    """A view that torch can add, multiply and index. These wrap alike with and without a sign."""
    return (
        value.view(_SIGNED[value.dtype])
        if isinstance(value, torch.Tensor) and value.dtype in _SIGNED
        else value
    )


def variable_dims(ref: Tensor) -> Dims:
    """The static shape of the variable behind a reference or a handle."""
    return ref.dims if is_reference(ref) else handle_dims_and_dtype(ref)[0]


def define_write(
    op_type: str, resource_type: str, check: Callable[[Operation, Dims], Any], gradient: Any = None
) -> Callable[[Any], Any]:
    """Define an op's reference and resource forms by one kernel, which returns its cell.

    `check(op, dims)` raises if the op cannot change a variable of that static shape. It may return
    a shape that says more.
    """

    def shape(op: Operation) -> Dims:
        dims = variable_dims(op.inputs[0])
        known = check(op, dims)
        return known if isinstance(known, tuple) else dims

    def define(kernel: Any) -> Any:
        define_op(op_type, shape=shape, gradient=gradient, effects=Effect.WRITES)(kernel)
        define_op(resource_type, shape=shape, gradient=UNDEFINED, effects=Effect.WRITES)(kernel)
        return kernel

    return define


def is_reference(ref: Any) -> bool:
    return ref.dtype._is_ref_dtype


def apply_write(
    op_type: str,
    ref: Any,
    operands: list[TensorLike],
    name: str | None,
    use_locking: bool | None = None,
    **attrs: Any,
) -> Any:
    """Add the form of an op that suits `ref`. The last operand holds the new values."""
    if is_reference(ref):
        return apply_op(op_type, [ref, *operands], name, use_locking=use_locking, **attrs)
    values = convert_to_tensor(operands[-1], ref.dtype)
    return ref._lazy_read(apply_op("Resource" + op_type, [ref.handle, *operands[:-1], values], name, **attrs))

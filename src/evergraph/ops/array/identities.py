"""Ops that pass a value through, and differ in what they do to its gradient or its buffer."""

from __future__ import annotations

from typing import Any, NoReturn

import torch

from evergraph.graph import Operation, Tensor, TensorLike, apply_op
from evergraph.ops.core import PURE, UNDEFINED, Memory, Value, define_op, same_shape


def _unchanged(x: Value) -> Value:
    return x


def _refuse_gradient(op: Operation, grad: Tensor) -> NoReturn:
    raise LookupError(f"Gradient explicitly disabled. Reason: {op.attrs['message']}")


define_op("StopGradient", shape=same_shape, gradient=None, effects=PURE, memory=Memory.SHARED, exact=True)(
    _unchanged
)
define_op(
    "PreventGradient",
    shape=same_shape,
    gradient=_refuse_gradient,
    effects=PURE,
    memory=Memory.SHARED,
    exact=True,
)(_unchanged)
define_op(
    "GuaranteeConst", shape=same_shape, gradient=UNDEFINED, effects=PURE, memory=Memory.SHARED, exact=True
)(_unchanged)


@define_op("Snapshot", shape=same_shape, gradient=UNDEFINED, effects=PURE, exact=True)
def _snapshot_kernel(x: torch.Tensor) -> torch.Tensor:
    return x.clone()


def _identity_n_gradient(op: Operation, *grads: Any) -> list[Any]:
    return list(grads)


@define_op(
    "IdentityN",
    shape=lambda op: [x.dims for x in op.inputs],
    gradient=_identity_n_gradient,
    effects=PURE,
    memory=Memory.SHARED,
    keeps_slices=True,
    exact=True,
)
def _identity_n_kernel(values: list[Value]) -> list[Value]:
    return values


def stop_gradient(input: TensorLike, name: str | None = None) -> Tensor:
    """The same value, which differentiation treats as a constant.

    Args:
        input: Any tensor.
    """
    return apply_op("StopGradient", [input], name=name)


def prevent_gradient(input: TensorLike, message: str = "", name: str | None = None) -> Tensor:
    """The same value, but asking for a gradient through it raises LookupError with `message`."""
    return apply_op("PreventGradient", [input], name=name, message=message)


def guarantee_const(input: TensorLike, name: str | None = None) -> Tensor:
    """The same value, marked as one that never changes."""
    return apply_op("GuaranteeConst", [input], name=name)


def snapshot(input: TensorLike, name: str | None = None) -> Tensor:
    """A copy that later writes to a variable do not reach."""
    return apply_op("Snapshot", [input], name=name)


def identity_n(input: list[TensorLike], name: str | None = None) -> list[Tensor]:
    """The same values, of any dtypes, through one op."""
    return apply_op("IdentityN", [input], name=name)

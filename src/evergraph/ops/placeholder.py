"""The ops that compute nothing: constants, placeholders, Identity and NoOp."""

from __future__ import annotations

from typing import Any

import numpy as np

from evergraph import errors
from evergraph.graph import (
    Dims,
    DType,
    IndexedSlices,
    Operation,
    SparseTensor,
    Tensor,
    TensorLike,
    TensorShape,
    apply_op,
    dtypes,
    executing_eagerly,
    merge_dims,
)
from evergraph.graph.dtypes import runtime_name
from evergraph.ops.core import (
    PURE,
    UNDEFINED,
    Effect,
    KernelContext,
    Memory,
    Value,
    define_op,
    no_outputs,
    same_shape,
)


def _declared_shape(op: Operation) -> Dims:
    return op.attrs["shape"]


def _passed_on(op: Operation, grad: Any) -> Any:
    return grad


def _check_constants(constants: list[Operation]) -> None:
    for op in constants:
        held, declared = op.attrs["value"].dtype, op.outputs[0].dtype
        if declared.is_numpy_compatible and held != declared.numpy:
            message = f"Type mismatch between value ({held}) and dtype ({declared.name}) of '{op.name}'"
            raise errors.InvalidArgumentError(None, op, message)
        for value in op.attrs["value"].flat if declared is dtypes.variant else ():
            if not value.holds_number:
                message = f"Cannot parse tensor from proto: evergraph cannot decode {value}."
                raise errors.InvalidArgumentError(None, op, message)


@define_op(
    "Const", shape=lambda op: op.attrs["value"].shape, gradient=None, effects=PURE, check=_check_constants
)
def _const_kernel(*, value: np.ndarray) -> np.ndarray:
    return value


@define_op("Placeholder", shape=_declared_shape, gradient=UNDEFINED, effects=Effect.CHECKS)
def _placeholder_kernel(*, context: KernelContext) -> Value:
    op = context.op
    dtype, shape = op.attrs["dtype"], TensorShape(op.attrs["shape"])
    sizes = f" and shape [{','.join(map(str, shape))}]" if shape.ndims else ""
    raise errors.InvalidArgumentError.of(
        f"You must feed a value for placeholder tensor '{op.name}' with dtype {runtime_name(dtype)}{sizes}"
    )


@define_op("FakeParam", shape=_declared_shape, gradient=UNDEFINED, effects=PURE, sure_shape=False)
def _fake_param_kernel(*, dtype: DType, shape: Dims) -> np.ndarray:
    """What a branch gives for a result that only the other branch has. Nothing reads it."""
    return np.full([size or 0 for size in shape or ()], b"" if dtype.numpy.hasobject else 0, dtype.numpy)


def placeholder(dtype: Any, shape: Any = None, name: str | None = None) -> Tensor:
    """A tensor that must be fed. None, for the shape or for a size in it, accepts anything.

    Args:
        dtype: What fed values are converted to.
        shape: The sizes that a fed value must have.
    """
    if executing_eagerly():
        raise RuntimeError("tf.placeholder() is not compatible with eager execution.")
    return apply_op("Placeholder", [], name=name, dtype=dtype, shape=shape)


def _default_shape(op: Operation) -> Dims:
    merge_dims(op.inputs[0].dims, op.attrs["shape"])
    return op.attrs["shape"]


@define_op(
    "PlaceholderWithDefault",
    shape=_default_shape,
    gradient=_passed_on,
    effects=PURE,
    keeps_slices=True,
    memory=Memory.SHARED,
)
@define_op(
    "RefIdentity",
    shape=same_shape,
    gradient=_passed_on,
    effects=PURE,
    keeps_slices=True,
    memory=Memory.SHARED,
)
@define_op(
    "Identity", shape=same_shape, gradient=_passed_on, effects=PURE, keeps_slices=True, memory=Memory.SHARED
)
def _identity_kernel(x: Value) -> Value:
    return x


def placeholder_with_default(input: TensorLike, shape: Any, name: str | None = None) -> Tensor:
    """A tensor that is `input` unless it is fed."""
    return apply_op("PlaceholderWithDefault", [input], name=name, shape=shape)


def identity(input: TensorLike, name: str | None = None) -> Any:
    """The same value from a new op, which takes on the open name scope and control dependencies.

    Args:
        input: Any tensor. For a reference variable, the result may show later writes of the same run.
    """
    if isinstance(input, (IndexedSlices, SparseTensor)):
        return input._from_components([identity(part) for part in input._components()])
    return apply_op("Identity", [input], name=name)


@define_op("NoOp", shape=no_outputs, gradient=None, effects=PURE)
def _no_op_kernel() -> None:
    pass


def no_op(name: str | None = None) -> Operation:
    """An op that does nothing but wait for its control inputs."""
    return apply_op("NoOp", [], name=name)

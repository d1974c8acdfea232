"""Assertions about dtypes. All are decided while the graph is built."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from evergraph import ops
from evergraph.graph import (
    DType,
    Operation,
    SparseTensor,
    Tensor,
    TensorLike,
    convert_to_tensor,
    dtypes,
    name_scope,
)

_NUMERIC = {
    "float32",
    "float64",
    "int8",
    "int16",
    "int32",
    "int64",
    "uint8",
    "qint8",
    "qint32",
    "quint8",
    "complex64",
}


def assert_type(
    tensor: TensorLike, tf_type: Any, message: str | None = None, name: str | None = None
) -> Operation:
    """Raise TypeError unless `tensor` has the dtype `tf_type`."""
    with name_scope(name, "assert_type", [tensor]):
        tensor = convert_to_tensor(tensor, name="tensor")
        if tensor.dtype != tf_type:
            raise TypeError(
                f"{message or ''}  {tensor.label} must be of type {tf_type}, not {tensor.dtype.name}"
            )
        return ops.no_op("statically_determined_correct_type")


def assert_integer(x: TensorLike, message: str | None = None, name: str | None = None) -> Operation:
    """Raise TypeError unless `x` has an integer dtype."""
    with name_scope(name, "assert_integer", [x]):
        x = convert_to_tensor(x, name="x")
        if not x.dtype.is_integer:
            raise TypeError(
                f'{message or ""}  Expected "x" to be integer type, but {x.label} is {x.dtype.name}'
            )
        return ops.no_op("statically_determined_was_integer")


def assert_same_float_dtype(tensors: Iterable[Any] | None = None, dtype: DType | None = None) -> DType:
    """The one float dtype of `tensors` and `dtype`, or float32 if neither gives one."""
    for tensor in tensors or ():
        if tensor is None:
            continue
        dtype = dtype or tensor.dtype.base_dtype
        if tensor.dtype.base_dtype != dtype:
            raise ValueError(
                f"{getattr(tensor, 'name', tensor)}, type={tensor.dtype.name}, must be of the same type "
                f"({dtype.name})."
            )
    if dtype is not None and not dtype.is_floating:
        raise ValueError(f"Expected floating point type, got {dtype.name}.")
    return dtype or dtypes.float32


def assert_proper_iterable(values: Any) -> None:
    """Raise TypeError unless `values` is a collection, and not a tensor, an array or a string."""
    if isinstance(values, Tensor | SparseTensor | np.ndarray | bytes | str):
        raise TypeError(
            f'Expected argument "values" to be a "proper" iterable, not a {type(values).__name__}'
        )
    if not isinstance(values, Iterable):
        raise TypeError(f'Expected argument "values" to be iterable, not a {type(values).__name__}')


def is_numeric_tensor(tensor: Any) -> bool:
    """Whether `tensor` is a Tensor of one of the dtypes that TensorFlow 1.15 lists as numeric."""
    return isinstance(tensor, Tensor) and tensor.dtype.name in _NUMERIC

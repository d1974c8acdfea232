"""The forms that a value takes while a graph runs, and the conversions between them."""

from __future__ import annotations

import enum
import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from evergraph import errors
from evergraph.graph import DType, dtypes
from evergraph.ops.core.transfers import MPS_LOCK, to_device

# A tensor for numbers, an object array for strings, or the object behind a handle.
Value = Any
Ints = list[int]

CPU = torch.device("cpu")
_TORCH_DTYPES: dict[DType, torch.dtype] = {}


class Form(enum.Enum):
    TENSOR = enum.auto()
    ARRAY = enum.auto()
    SCALAR = enum.auto()
    INTS = enum.auto()
    # A reference tensor's value is the storage itself.
    CELL = enum.auto()
    OBJECT = enum.auto()


HOST_FORMS = (Form.ARRAY, Form.SCALAR, Form.INTS)


def natural_form(dtype: DType) -> Form:
    """The form of a `Value`."""
    dtype = dtype.base_dtype
    if dtype is dtypes.string:
        return Form.ARRAY
    return Form.OBJECT if dtype is dtypes.resource or dtype is dtypes.variant else Form.TENSOR


def fed_form(dtype: DType) -> Form:
    """The form in which a plan is given a feed."""
    return Form.OBJECT if natural_form(dtype) is Form.OBJECT else Form.ARRAY


def torch_dtype(dtype: DType) -> torch.dtype:
    dtype = dtype.base_dtype
    if dtype not in _TORCH_DTYPES:
        _TORCH_DTYPES[dtype] = getattr(torch, dtype.name.removeprefix("q"))
    return _TORCH_DTYPES[dtype]


def to_torch(array: Any, device: torch.device | None = None) -> torch.Tensor:
    """A tensor over the array's memory, or over a copy where torch cannot share it."""
    if type(array) is not np.ndarray or not array.flags.writeable:
        array = np.array(array, order="C")
    try:
        tensor = torch.from_numpy(array)
    except ValueError:  # Its strides are negative, or no multiple of an element's size.
        tensor = torch.from_numpy(array.copy())
    if device is None or device is CPU:
        return tensor
    if not tensor.ndim and tensor.is_floating_point():  # A fill needs no copy.
        return torch.full((), tensor.item(), dtype=tensor.dtype, device=device)
    return to_device(tensor, device)


def to_numpy(value: Value) -> np.ndarray:
    """An array that may share the value's memory. bfloat16 becomes float32."""
    if not isinstance(value, torch.Tensor):
        return value
    if value.is_mps:
        with MPS_LOCK:
            value = value.cpu()
    return (value.float() if value.dtype is torch.bfloat16 else value).numpy(force=True)


def to_strings(value: Any) -> np.ndarray:
    """An object array, also for the bare `bytes` that indexing one gives."""
    return np.asarray(value, dtype=object)


def _to_scalar(value: Value) -> Any:
    try:
        return value.item()
    except (RuntimeError, ValueError):
        raise errors.InvalidArgumentError.of(f"Expected a scalar, got shape {list(value.shape)}") from None


def _to_ints(value: Value) -> Ints:
    return value.tolist() if value.ndim == 1 else value.reshape(-1).tolist()


def converter(source: Form, target: Form, dtype: DType, device: torch.device) -> Callable[[Any], Any]:
    """The function that turns a value into another form."""
    if source is Form.SCALAR or source is Form.INTS:
        to_array = (
            dtype.numpy.type if source is Form.SCALAR else functools.partial(np.array, dtype=dtype.numpy)
        )
        if target is Form.ARRAY:
            return to_array
        onward = converter(Form.ARRAY, target, dtype, device)
        return lambda value: onward(to_array(value))
    if target is Form.TENSOR and source is Form.TENSOR:
        return functools.partial(to_device, device=device)
    if target is Form.TENSOR and source is Form.ARRAY:
        if dtype.base_dtype is dtypes.bfloat16:
            return lambda array: to_torch(array, device).bfloat16()
        return to_torch if device is CPU else functools.partial(to_torch, device=device)
    if target is Form.OBJECT and source is Form.ARRAY and dtype is dtypes.variant:  # A constant.
        return lambda array: array[()]
    by_target = {Form.ARRAY: to_numpy, Form.SCALAR: _to_scalar, Form.INTS: _to_ints}
    if target not in by_target or source is Form.OBJECT:
        raise errors.InvalidArgumentError.of(
            f"A {dtype.name} value is incompatible with the expected reference or handle. "
            "A variable that is fed, or frozen to a constant, cannot be assigned to."
        )
    return by_target[target]


def convert(value: Any, source: Form, target: Form, dtype: DType, device: torch.device = CPU) -> Any:
    if source is Form.CELL and target is not Form.CELL:
        value, source = value.read(), natural_form(dtype)
    return value if source is target else converter(source, target, dtype, device)(value)

"""The values of an export: known arrays, arrays that hold open sizes, and the tensors that are recorded."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch.utils._python_dispatch import _disable_current_modes

from evergraph.graph import DType
from evergraph.ops.core import Cell, Value, torch_dtype
from evergraph.ops.core.values import Form, convert
from evergraph.runtime.program import Node


def has_open_sizes(value: Value) -> bool:
    return isinstance(value, np.ndarray) and any(isinstance(x, torch.SymInt) for x in _objects(value))


def _objects(array: np.ndarray) -> Sequence[object]:
    return array.ravel().tolist() if array.dtype.hasobject else ()


def is_known(value: Value) -> bool:
    return isinstance(value, np.ndarray) and not has_open_sizes(value)


def sizes(entries: ArrayLike, dtype: DType) -> np.ndarray:
    """An array of integers, which holds objects if some of them are open."""
    array = np.asarray(entries, object)
    return array if has_open_sizes(array) else array.astype(dtype.numpy)


def as_tensor(value: Value, dtype: DType, device: torch.device) -> torch.Tensor:
    if isinstance(value, torch.Tensor):
        return value
    if has_open_sizes(value):
        entries = [torch.full((), size, dtype=torch_dtype(dtype), device=device) for size in value.flat]
        return torch.stack(entries).reshape(value.shape)
    with _disable_current_modes():
        return convert(value, Form.ARRAY, Form.TENSOR, dtype, device)


class Step(NamedTuple):
    """One op with the values of its inputs."""

    node: Node
    values: list[Value]
    device: torch.device

    @property
    def attrs(self) -> dict[str, Any]:
        return self.node.attrs

    @property
    def dtype(self) -> DType:
        return self.node.outputs[0].dtype.base_dtype

    def tensor(self, position: int) -> torch.Tensor:
        return as_tensor(self.values[position], self.node.inputs[position].dtype, self.device)

    def array(self, position: int) -> np.ndarray:
        if isinstance(value := self.values[position], torch.Tensor):
            raise NotImplementedError(f"its input {position} must not depend on a tensor's values")
        return value

    def ints(self, position: int) -> list[int]:
        return self.array(position).reshape(-1).tolist()

    def in_form(self, position: int, form: Form) -> Value:
        value = self.values[position]
        if form is Form.TENSOR:
            return self.tensor(position)
        if form is Form.INTS:
            return self.ints(position)
        if isinstance(value, Cell) or form is Form.OBJECT:
            return value
        return self.array(position).item() if form is Form.SCALAR else self.array(position)

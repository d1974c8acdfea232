"""What is behind a TensorArray's handle during a run."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch

from evergraph import errors
from evergraph.graph import Dims, DType, TensorShape, merge_dims
from evergraph.ops.core import Value, require, to_torch


@dataclass(eq=False, slots=True)
class Elements:
    """The elements of one TensorArray, with None for those that are not written yet."""

    items: list[Any]
    dtype: DType
    device: Any
    element_dims: Dims = None
    can_grow: bool = False
    has_one_shape: bool = False
    reads_once: bool = False
    primal: Elements | None = None  # In an array of gradients, the array that they are for.
    gradients: dict[str, Elements] = field(default_factory=dict)
    # A read element is kept, because its gradient may need its shape.
    _already_read: set[int] = field(default_factory=set)
    # The first elements as one tensor, if they were written as one.
    _block: torch.Tensor | None = None

    def gradient(self, source: str) -> Elements:
        if source not in self.gradients:
            self.gradients[source] = Elements([], self.dtype, self.device, primal=self)
        gradients = self.gradients[source]
        if len(gradients.items) < len(self.items):
            gradients.resize(len(self.items))
        return gradients

    def clear(self) -> None:
        self.items, self._block = [], None

    def resize(self, size: int) -> None:
        self.items += [None] * (size - len(self.items))

    def check_dtype(self, dtype: DType, verb: str) -> None:
        if dtype is not self.dtype:
            raise errors.InvalidArgumentError.of(
                f"TensorArray dtype is {self.dtype.name} but Op is trying to {verb} dtype {dtype.name}."
            )

    def write(self, index: int, value: Value) -> None:
        items = self.items
        if not 0 <= index < len(items):
            message = "Tried to write to index {} but array is not resizeable and size is: {}"
            require(self.can_grow and index >= 0, message, index, len(items))
            self.resize(index + 1)
        if value.shape != self.element_dims:
            self._check_shape(index, tuple(value.shape))
        if items[index] is None:
            items[index] = value
        else:
            message = "Could not write to TensorArray index {} because it has already been written to."
            require(self.primal is not None, message, index)
            require(
                items[index].shape == value.shape,
                "Could not aggregate to TensorArray index {} because the existing shape is {} but the new "
                "input shape is {}.",
                index,
                list(items[index].shape),
                list(value.shape),
            )
            items[index], self._block = items[index] + value, None

    def write_first(self, value: Value) -> None:
        """Write each row of `value` to the element with its index."""
        count = len(value)
        is_free = 0 < count <= len(self.items) and all(item is None for item in self.items[:count])
        if is_free and isinstance(value, torch.Tensor):
            self._check_shape(0, tuple(value.shape[1:]))
            self.items[:count], self._block = value.unbind(), value
            return
        for index, row in enumerate(rows(value)):
            self.write(index, row)

    def read_first(self, count: int, expected: Dims = None) -> Value:
        """The first elements, of which there is at least one, stacked."""
        if self._block is None or count > len(self._block) or self._already_read:
            return stacked([self.read(index, expected) for index in range(count)])
        if self.reads_once:
            self._already_read.update(range(count))
        return self._block[:count].clone(memory_format=torch.contiguous_format)

    def read(self, index: int, expected: Dims = None) -> Value:
        """The element, or zeros if it was never written. `expected` may tell more about its shape."""
        require(
            0 <= index < len(self.items),
            "Tried to read from index {} but array size is: {}",
            index,
            len(self.items),
        )
        if self.reads_once:
            require(
                index not in self._already_read,
                "Could not read index {} twice because it was cleared after a previous read. "
                "Make the TensorArray with clear_after_read=False.",
                index,
            )
            self._already_read.add(index)
        value = self.items[index]
        if value is not None:
            return value
        dims = merge_dims(self._dims_at(index), expected)
        require(
            dims is not None and None not in dims,
            "Could not read from TensorArray index {}: it was never written, and the element shape is not "
            "fully defined ({}), so zeros cannot stand in for it.",
            index,
            TensorShape(dims),
        )
        self.items[index] = self.zeros(dims)
        return self.items[index]

    def zeros(self, dims: Any) -> Value:
        if self.dtype.name == "string":
            return np.full(dims, b"", object)
        return to_torch(np.zeros(dims, self.dtype.numpy), self.device)

    def _dims_at(self, index: int) -> Dims:
        if self.items[index] is not None:
            return tuple(self.items[index].shape)
        return self.element_dims if self.primal is None else self.primal._dims_at(index)

    def _check_shape(self, index: int, shape: tuple[int, ...]) -> None:
        if self.element_dims is not None and not TensorShape(self.element_dims).is_compatible_with(shape):
            raise errors.InvalidArgumentError.of(
                f"Could not write to TensorArray index {index} because the value shape is {list(shape)} "
                "which is incompatible with the TensorArray's inferred element shape: "
                f"{TensorShape(self.element_dims)}. For different shapes, make it with infer_shape=False."
            )
        if self.has_one_shape:
            self.element_dims = shape


def join(values: list[Any], along_new_axis: bool) -> Value:
    library = torch if isinstance(values[0], torch.Tensor) else np
    return library.stack(values) if along_new_axis else library.concatenate(values)


def stacked(values: list[Any]) -> Value:
    check_alike([value.shape for value in values])
    return join(values, along_new_axis=True)


def check_alike(shapes: list[Any]) -> None:
    if len(set(shapes)) > 1:
        other = next(position for position, shape in enumerate(shapes) if shape != shapes[0])
        raise errors.InvalidArgumentError.of(
            f"TensorArray has inconsistent shapes. Index 0 has shape: {list(shapes[0])} "
            f"but index {other} has shape: {list(shapes[other])}"
        )


def rows(value: Value) -> list[Any]:
    if isinstance(value, torch.Tensor):
        return list(value.unbind())
    return [value[index, ...] for index in range(len(value))]

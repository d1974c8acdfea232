"""A TensorArray under eager execution: a Python list, which a tape sees through."""

from __future__ import annotations

from typing import Any, NoReturn, Self

import numpy as np

from evergraph import errors, ops
from evergraph.graph import Tensor, TensorLike, TensorShape, constant, convert_to_tensor, merge_dims
from evergraph.ops.control_flow.tensor_array import TensorArray
from evergraph.ops.core import require


class EagerTensorArray(TensorArray):
    """It changes in place, an element may be written again, and only `read` clears one."""

    def _create(self, size: TensorLike, clear_after_read: bool | None, *names: str | None) -> None:
        count = int(size)
        require(count >= 0, "Size should be >= 0, but is {}.", count)
        self._handle, self._flow = None, constant(0)  # type: ignore[assignment]
        self._items: list[Tensor | None] = [None] * count
        self._reads_once = clear_after_read is None or clear_after_read
        self._already_read: set[int] = set()

    def with_flow(self, flow: Tensor) -> Self:
        return self

    def grad(self, source: str, flow: Tensor | None = None, name: str | None = None) -> NoReturn:
        raise NotImplementedError("TensorArray.grad is not supported when executing eagerly. Use a tape.")

    def size(self, name: str | None = None) -> Tensor:
        return constant(len(self._items))

    def close(self, name: str | None = None) -> Any:
        self._items = []

    def read(self, index: TensorLike, name: str | None = None) -> Tensor:
        position = int(index)
        value = self._at(position)
        require(
            position not in self._already_read,
            "Could not read index {} twice because it was cleared after a previous read. "
            "Make the TensorArray with clear_after_read=False.",
            position,
        )
        if self._reads_once:
            self._already_read.add(position)
        return value

    def gather(self, indices: TensorLike, name: str | None = None) -> Tensor:
        values = [self._at(index) for index in np.asarray(indices).tolist()]
        if values:
            return ops.stack(values, name=name or "stack")
        return ops.zeros(
            [0, *self.element_shape] if self.element_shape.is_fully_defined() else [0], self.dtype
        )

    def stack(self, name: str | None = None) -> Tensor:
        return self.gather(range(len(self._items)), name)

    def concat(self, name: str | None = None) -> Tensor:
        values = [self._at(index) for index in range(len(self._items))]
        for index, value in enumerate(values):
            require(
                bool(value.dims),
                "Concat saw a scalar shape at index {} but requires at least vectors.",
                index,
            )
        return ops.concat(values, 0) if values else ops.zeros([0], self.dtype)

    def write(self, index: TensorLike, value: TensorLike, name: str | None = None) -> Self:
        position, items = int(index), self._items
        if position < 0:
            raise errors.OutOfRangeError.of(f"Writing to negative indices (index {position}) is not allowed.")
        if position >= len(items) and not self._dynamic_size:
            raise errors.OutOfRangeError.of(
                f"Tried to write to index {position} but array is not resizeable and size is: {len(items)}"
            )
        tensor = self._converted(value)
        try:
            self._note_element(tensor.dims)
        except ValueError as error:
            raise ValueError(f"Incompatible shape for value at index {position}. {error}") from None
        items += [None] * (position + 1 - len(items))
        items[position] = tensor
        self._already_read.discard(position)
        return self

    def scatter(self, indices: TensorLike, value: TensorLike, name: str | None = None) -> Self:
        positions, rows = np.asarray(indices).tolist(), ops.unstack(self._converted(value))
        message = "Expected len(indices) == values.shape[0], got {} vs. {}"
        require(len(positions) == len(rows), message, len(positions), len(rows))
        for position, row in zip(positions, rows):
            self.write(position, row)
        return self

    def unstack(self, value: TensorLike, name: str | None = None) -> Self:
        tensor = self._converted(value)
        rows = ops.unstack(tensor)
        if len(rows) > len(self._items) and not self._dynamic_size:
            raise ValueError(
                f"Cannot unstack {len(rows)} tensors into a TensorArray of size {len(self._items)}"
            )
        if not rows:  # No element is left to tell the shape of an empty stack.
            self._element.dims = merge_dims(self._element.dims, tensor.dims and tensor.dims[1:])
        return self._holding(rows)

    def split(self, value: TensorLike, lengths: TensorLike, name: str | None = None) -> Self:
        tensor, sizes = self._converted(value), np.asarray(lengths)
        shape = list(tensor.dims or ())
        require(sizes.ndim == 1, "Expected lengths to be a vector, received shape: {}", list(sizes.shape))
        require(bool(shape), "Expected value to be at least a vector, but received shape: []")
        require(
            sizes.sum() == shape[0],
            "Expected sum of lengths to be equal to values.shape[0], but they are {} and the shape is {}",
            sizes.tolist(),
            shape,
        )
        require(
            self._dynamic_size or len(sizes) == len(self._items),
            "TensorArray's size is not equal to the size of lengths ({} vs. {})",
            len(self._items),
            len(sizes),
        )
        return self._holding(ops.split(tensor, sizes.astype(np.int64)))

    def _holding(self, items: list[Tensor]) -> Self:
        self._items, self._already_read = [*items], set()
        return self

    def _converted(self, value: TensorLike) -> Tensor:
        tensor = convert_to_tensor(value, preferred_dtype=self.dtype)
        message = "TensorArray dtype is {} but Op is trying to write dtype {}."
        require(tensor.dtype is self.dtype, message, self.dtype.name, tensor.dtype.name)
        return tensor

    def _at(self, index: int) -> Tensor:
        """The element, or zeros if it was never written."""
        if index < 0:
            raise errors.OutOfRangeError.of(f"Reading from negative indices (index {index}) is not allowed.")
        if index >= len(self._items):
            raise errors.OutOfRangeError.of(
                f"Tried to read from index {index} but array size is: {len(self._items)}"
            )
        if (value := self._items[index]) is not None:
            return value
        shape: TensorShape = self.element_shape
        require(
            shape.is_fully_defined(),
            "Could not read from TensorArray index {}: it was never written, and the element shape is not "
            "fully defined ({}), so zeros cannot stand in for it.",
            index,
            shape,
        )
        return ops.zeros(shape, self.dtype)

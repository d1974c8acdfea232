"""A variable that is stored as several parts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from evergraph import ops
from evergraph.graph import (
    DType,
    Origin,
    Tensor,
    TensorLike,
    TensorShape,
    control_dependencies,
    name_scope,
    register_tensor_conversion_function,
    user_line,
)


class PartitionedVariable:
    """Iterating gives the parts, which are ordinary variables; as a tensor it is their concatenation."""

    def __init__(
        self, name: str, shape: Any, dtype: DType, variable_list: Sequence[Any], partitions: Sequence[int]
    ) -> None:
        if not isinstance(variable_list, list | tuple) or not isinstance(partitions, list | tuple):
            raise TypeError(
                f"variable_list and partitions must be lists or tuples: {variable_list}, {partitions}"
            )
        if not variable_list or len(shape) != len(partitions) or min(partitions) < 1:
            raise ValueError(
                f"{name} needs at least one part, and a positive count for each axis: {partitions}."
            )
        if any(part._get_save_slice_info() is None for part in variable_list):
            raise ValueError(f"All variables must have a save_slice_info available to be parts of {name}.")
        self.name, self.shape, self.dtype = name, shape, dtype
        self._variable_list = sorted(variable_list, key=lambda part: part._get_save_slice_info().var_offset)
        self._partitions = partitions
        self.origin = user_line()
        self.shared_at: list[Origin] = []

    def __iter__(self) -> Iterator[Any]:
        return iter(self._variable_list)

    def __len__(self) -> int:
        return len(self._variable_list)

    def get_shape(self) -> TensorShape:
        return self.shape

    def _get_variable_list(self) -> list[Any]:
        return self._variable_list

    def _get_partitions(self) -> Sequence[int]:
        return self._partitions

    def _axis(self) -> int:
        cut = [axis for axis, count in enumerate(self._partitions) if count > 1]
        if len(cut) > 1:
            raise NotImplementedError(f"{self.name} is cut along more than one axis: {self._partitions}.")
        return cut[0] if cut else 0

    def as_tensor(self) -> Tensor:
        """The parts joined. The reads ignore the current control dependencies."""
        with control_dependencies(None):
            whole = self._variable_list[0]
            if len(self) > 1:
                with name_scope(f"{self.name}/ConcatPartitions/"):
                    whole = ops.concat(self._variable_list, self._axis())
            with name_scope(None):
                return ops.identity(whole, name=self.name)

    def assign(
        self, value: TensorLike, use_locking: bool = False, name: str | None = None, read_value: bool = True
    ) -> list[Any]:
        """One write for each part. `value` is a whole tensor, or a list with one entry for each part."""
        return self._write("assign", value, use_locking, name, read_value)

    def assign_add(
        self, value: TensorLike, use_locking: bool = False, name: str | None = None, read_value: bool = True
    ) -> list[Any]:
        return self._write("assign_add", value, use_locking, name, read_value)

    def assign_sub(
        self, value: TensorLike, use_locking: bool = False, name: str | None = None, read_value: bool = True
    ) -> list[Any]:
        return self._write("assign_sub", value, use_locking, name, read_value)

    def _write(
        self, method: str, value: TensorLike, use_locking: bool, name: str | None, read_value: bool
    ) -> list[Any]:
        if not isinstance(value, list | PartitionedVariable):
            axis = self._axis()
            value = ops.split(value, [int(part.shape[axis]) for part in self], axis=axis)
        if len(value) != len(self):
            # An assertion, as in 1.15.
            raise AssertionError(f"{self.name} has {len(self)} parts, but the list has {len(value)} values.")
        return [
            getattr(part, method)(piece, use_locking, name, read_value) for part, piece in zip(self, value)
        ]


def _joined(
    variable: PartitionedVariable, dtype: DType | None = None, name: str | None = None, as_ref: bool = False
) -> Tensor:
    if dtype is not None and not dtype.is_compatible_with(variable.dtype):
        raise ValueError(
            f"Incompatible type conversion requested to type '{dtype.name}' for variable of type "
            f"'{variable.dtype.name}': {variable.name}. Convert it with tf.cast."
        )
    if as_ref:
        raise NotImplementedError(
            f"PartitionedVariable {variable.name} has no reference; write to its parts."
        )
    return variable.as_tensor()


register_tensor_conversion_function(PartitionedVariable, _joined)

"""A variable's storage."""

from __future__ import annotations

import threading
from typing import Any

import numpy as np
import torch

from evergraph import errors
from evergraph.graph import Operation
from evergraph.ops.core.buffers import is_unshared, is_whole_buffer, new_buffer
from evergraph.ops.core.uninitialized import initializer_advice
from evergraph.ops.core.values import CPU, Value


def given_away(value: torch.Tensor) -> torch.Tensor:
    """Mark a tensor that nothing will use again, so that a cell may keep its buffer in place of a copy."""
    value.is_given_away = True
    return value


def _copy(value: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
    # A tensor that still lies in a checkpoint copies itself, without ever being in memory whole.
    if (copy_into := getattr(value, "copy_into", None)) is None or not target.is_contiguous():
        return target.copy_(value)
    copy_into(target)
    return target


def _own_copy(value: Value, device: torch.device) -> Value:
    if not isinstance(value, torch.Tensor):
        return np.array(value, dtype=object)
    # A tensor made in inference mode could never be changed outside it.
    with torch.inference_mode(False):
        if hasattr(value, "is_given_away") and device is CPU and is_whole_buffer(value):
            return torch.empty(0, dtype=value.dtype).set_(value.untyped_storage(), 0, value.shape)
        return _copy(value, new_buffer(value.shape, value.dtype, device))


class Cell:
    """The buffer of a reference variable. Reads share it, so they see later writes."""

    def __init__(self, name: str, op: Operation | None = None, device: torch.device = CPU) -> None:
        self.name = name
        self.op = op
        self.device = device
        self.value: Any = None
        self.lock = threading.RLock()

    def _advice(self) -> str:
        return initializer_advice(self.op) if self.op else "Run its initializer in this session first."

    def read(self) -> Value:
        value = self.value
        if value is None:
            message = f"Attempting to use uninitialized value {self.name}\n{self._advice()}"
            raise errors.FailedPreconditionError.of(message)
        return value

    def array(self) -> np.ndarray:
        """A read of a CPU variable, as NumPy has it. The tensor keeps the array from run to run."""
        tensor = self.read()
        if (array := tensor.__dict__.get("_array")) is None:
            array = tensor.__dict__["_array"] = tensor.numpy()
        return array

    def writable(self) -> Value:
        """The buffer, to be changed in place while `lock` is held."""
        return self.read()

    def _can_overwrite(self) -> bool:
        return True

    def assign(self, value: Value) -> None:
        """Store a copy of `value`, in the present buffer if it fits."""
        with self.lock:
            held = self.value
            if isinstance(held, torch.Tensor) and held.shape == value.shape and self._can_overwrite():
                _copy(value, held)
            else:
                self.value = _own_copy(value, self.device)

    def reset(self) -> None:
        self.value = None


class ResourceCell(Cell):
    """The buffer of a resource variable. A read is a snapshot: a write copies while one is still held."""

    def read(self) -> Value:
        with self.lock:
            if self.value is None:
                raise errors.FailedPreconditionError.of(
                    f"Error while reading resource variable {self.name} from Container: localhost. "
                    f"This could mean that the variable was uninitialized.\n{self._advice()}"
                )
            # A second tensor over the buffer, so that the storage counts this reader.
            return self.value[...]

    def array(self) -> np.ndarray:
        # The array has a second tensor under it too.
        with self.lock:
            return (self.read() if self.value is None else self.value).numpy()

    def writable(self) -> Value:
        if self.value is None:
            raise errors.NotFoundError.of(f"Resource localhost/{self.name} does not exist.\n{self._advice()}")
        if not self._can_overwrite():
            self.value = _own_copy(self.value, self.device)
        return self.value

    def _can_overwrite(self) -> bool:
        return isinstance(self.value, torch.Tensor) and is_unshared(self.value)


def device_of(held: object) -> torch.device:
    """Where a value is, or the variable behind a handle."""
    device = held.device if isinstance(held, torch.Tensor | Cell) else CPU
    return CPU if device.type == "cpu" else device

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
from evergraph.platform import mapped_files

_COPY_STEP = 8 << 20


def _copy(value: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
    """A large tensor that still lies in a checkpoint is copied in steps, and is never in memory whole."""
    is_large = value.nbytes > _COPY_STEP and value.is_cpu and value.is_contiguous() and target.is_contiguous()
    if not (is_large and mapped_files.is_mapped(value.data_ptr())):
        return target.copy_(value)
    count = _COPY_STEP // value.itemsize
    for piece, place in zip(value.view(-1).split(count), target.view(-1).split(count)):
        place.copy_(piece)
        mapped_files.release(piece.data_ptr(), piece.nbytes)
    return target


def _own_copy(value: Value, device: torch.device, is_given_away: bool = False) -> Value:
    if not isinstance(value, torch.Tensor):
        return np.array(value, dtype=object)
    # A tensor made in inference mode could never be changed outside it.
    with torch.inference_mode(False):
        if is_given_away and device is CPU and is_whole_buffer(value):
            return torch.empty(0, dtype=value.dtype).set_(
                value.untyped_storage(), 0, value.shape, value.stride()
            )
        return _copy(value, new_buffer(value.shape, value.dtype, device))


class Cell:
    """The buffer of a reference variable. Reads share it, so they see later writes."""

    def __init__(self, name: str, op: Operation | None = None, device: torch.device = CPU) -> None:
        self.name = name
        self.op = op
        self.device = device
        self.value: Any = None
        self.lock = threading.RLock()
        self._viewed: tuple[torch.Tensor, np.ndarray] | None = None

    def _advice(self) -> str:
        return initializer_advice(self.op) if self.op else "Run its initializer in this session first."

    def read(self) -> Value:
        value = self.value
        if value is None:
            message = f"Attempting to use uninitialized value {self.name}\n{self._advice()}"
            raise errors.FailedPreconditionError.of(message)
        return value

    def array(self) -> np.ndarray:
        """A read of a CPU variable, as NumPy has it. It is the same array for as long as the buffer stays."""
        tensor, viewed = self.read(), self._viewed
        if viewed is None or viewed[0] is not tensor:
            viewed = self._viewed = tensor, tensor.numpy()
        return viewed[1]

    def writable(self) -> Value:
        """The buffer, to be changed in place while `lock` is held."""
        return self.read()

    def _can_overwrite(self) -> bool:
        return True

    def assign(self, value: Value, is_given_away: bool = False) -> None:
        """Store a copy of `value`, in the present buffer if it fits.

        A value that nothing will use again `is_given_away`, and its own buffer may take a new one's place.
        """
        with self.lock:
            held = self.value
            if isinstance(held, torch.Tensor) and held.shape == value.shape and self._can_overwrite():
                _copy(value, held)
            else:
                self.value, self._viewed = _own_copy(value, self.device, is_given_away), None

    def reset(self) -> None:
        self.value = self._viewed = None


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

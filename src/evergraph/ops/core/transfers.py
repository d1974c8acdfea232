"""Moving tensors to a GPU without stopping the host, and keeping Apple's GPU to one thread."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable
from typing import ParamSpec, TypeVar

import torch

P = ParamSpec("P")
T = TypeVar("T")

# PyTorch never gives pinned memory back, so larger tensors, such as restored weights, do without.
_MOST_PINNED_BYTES = 64 << 20

# Two threads that use MPS at once crash the process (pytorch#197805).
MPS_LOCK = threading.RLock()


def to_device(tensor: torch.Tensor, device: torch.device) -> torch.Tensor:
    """`tensor.to(device)`. That waits for all of CUDA's queued work, unless it copies from pinned memory."""
    if device.type == "cuda" and tensor.is_cpu and 0 < tensor.nbytes <= _MOST_PINNED_BYTES:
        return tensor.contiguous().pin_memory().to(device, non_blocking=True)
    return tensor.to(device)


def beside(indices: torch.Tensor, data: torch.Tensor) -> torch.Tensor:
    """An input that a kernel has taken and checked on the host, on the device of its `data`."""
    return indices if data.is_cpu else to_device(indices, data.device)


def holding_mps(function: Callable[P, T]) -> Callable[P, T]:
    """`function`, which has Apple's GPU to itself."""

    @functools.wraps(function)
    def locked(*args: P.args, **kwargs: P.kwargs) -> T:
        with MPS_LOCK:
            return function(*args, **kwargs)

    return locked


def releasing_mps(function: Callable[P, T]) -> Callable[P, T]:
    """For a call inside `holding_mps` that may wait for another thread, which may need the GPU first."""

    def unlocked(*args: P.args, **kwargs: P.kwargs) -> T:
        MPS_LOCK.release()
        try:
            return function(*args, **kwargs)
        finally:
            MPS_LOCK.acquire()

    return unlocked

"""The memory under tensors: who holds it, and getting it in huge pages."""

from __future__ import annotations

import ctypes
import mmap
from collections.abc import Sequence

import torch

_ALIGNMENT = 64
_HUGE_PAGES_FROM = 4 << 20


def _holders(tensor: torch.Tensor) -> int:
    return torch._C._storage_Use_Count(tensor.untyped_storage()._cdata)


_SOLE_HOLDER = _holders(torch.empty(1))


def is_unshared(tensor: torch.Tensor) -> bool:
    """Whether no other tensor or array lies over the same storage."""
    return _holders(tensor) == _SOLE_HOLDER


def is_alias(first: torch.Tensor, second: torch.Tensor) -> bool:
    """Whether both lie over one storage."""
    return torch._C._is_alias_of(first, second)  # type: ignore[attr-defined]


def is_whole_buffer(tensor: torch.Tensor) -> bool:
    """Whether a CPU tensor is laid out as a new one would be, and has its storage to itself."""
    return (
        tensor.is_cpu
        and tensor.is_contiguous()
        and tensor.nbytes == tensor.untyped_storage().nbytes()
        and not tensor.data_ptr() % _ALIGNMENT
        and is_unshared(tensor)
    )


def new_buffer(shape: Sequence[int], dtype: torch.dtype, device: torch.device) -> torch.Tensor:
    """`torch.empty`, in huge pages if it is large. Scattered rows of a table otherwise each miss the TLB."""
    buffer = torch.empty(shape, dtype=dtype, device=device)
    if buffer.nbytes >= _HUGE_PAGES_FROM and buffer.is_cpu and hasattr(mmap, "MADV_HUGEPAGE"):
        skipped = -buffer.data_ptr() % mmap.PAGESIZE
        start, length = ctypes.c_void_p(buffer.data_ptr() + skipped), ctypes.c_size_t(buffer.nbytes - skipped)
        ctypes.CDLL(None).madvise(start, length, mmap.MADV_HUGEPAGE)
    return buffer

"""Native kernels for single image ops. Each gives None for inputs that the op's own kernel must take."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from evergraph.ops.image.resize_ops import linear_taps
from evergraph.runtime.backends.native.llvm.function import Routine, routine
from evergraph.runtime.backends.native.llvm.kinds import F32, U8
from evergraph.runtime.backends.native.llvm.library import host_library
from evergraph.runtime.backends.native.routines import images as routines
from evergraph.runtime.program import Node

_ENTRY = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64, ctypes.c_void_p, ctypes.c_int64)
_KINDS = {torch.float32: F32, torch.uint8: U8}
_MOST_CHANNELS = 8


@functools.cache
def _entry(wanted: Routine) -> Callable[..., int]:
    return _ENTRY(host_library().addresses([wanted])[wanted])


def _call(wanted: Routine, *words: int) -> None:
    _entry(wanted)(0, (ctypes.c_int64 * len(words))(*words), len(words))


def _resize(node: Node, images: torch.Tensor, size: list[int]) -> torch.Tensor | None:
    options = {name: node.attrs[name] for name in ("align_corners", "half_pixel_centers")}
    if images.ndim != 4 or images.dtype not in _KINDS or list(images.shape[1:3]) == size:
        return None
    count, *old, channels = images.shape
    if channels > _MOST_CHANNELS:
        return None
    tables = [table for pair in linear_taps(images, size, **options) for table in pair]
    images, result = images.contiguous(), images.new_empty(count, *size, channels, dtype=torch.float32)
    resize = routine(routines.resize_bilinear, _KINDS[images.dtype], channels)
    _call(resize, result.data_ptr(), images.data_ptr(), count, *old, *size, *(t.data_ptr() for t in tables))
    return result


def _recolour(node: Node, images: torch.Tensor, amount: float = 0) -> torch.Tensor | None:
    if images.dtype is not torch.float32 or images.shape[-1:] != (3,):
        return None
    result, bits = torch.empty_like(images := images.contiguous()), int(np.float32(amount).view(np.uint32))
    _call(
        routine(routines.recolour, node.type), result.data_ptr(), images.data_ptr(), images.numel() // 3, bits
    )
    return result


def native_kernel(node: Node) -> Callable[..., Any]:
    return functools.partial(_resize if node.type == "ResizeBilinear" else _recolour, node)

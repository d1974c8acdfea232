"""Image ops that get native code of their own once they are hot, in plans that are not compiled as a whole.

Input pipelines spend their time in these. Their threads leave open which image is the first after the
switch, so the native kernels give the same bits as PyTorch's.
"""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable
from typing import Any

import torch

from evergraph.ops.core.binding import Kernel
from evergraph.runtime import compiling
from evergraph.runtime.program import Node

_TYPES = {"ResizeBilinear", "AdjustHue", "AdjustSaturation", "RGBToHSV", "HSVToRGB"}
# PyTorch's kernels take about as long for these as compiling does.
_HOT_ELEMENTS = 1 << 23


class _Warming:
    def __init__(self, node: Node, plain: Callable[..., torch.Tensor]) -> None:
        self._node, self._plain = node, plain
        self._elements_left: float = 0 if compiling.is_forced() else _HOT_ELEMENTS
        self._native: Callable[..., torch.Tensor | None] | None = None

    def _compiled(self, *arguments: Any) -> torch.Tensor | None:
        # llvmlite may not load, and the system may forbid executable memory.
        with contextlib.suppress(ImportError, OSError):
            if self._native is None:
                from evergraph.runtime.backends.native.image_kernels import native_kernel

                self._native = native_kernel(self._node)
            return self._native(*arguments)
        self._elements_left = math.inf
        return None

    def __call__(self, images: torch.Tensor, *others: Any) -> torch.Tensor:
        self._elements_left -= images.numel()
        is_hot = self._elements_left <= 0 and images.numel() and images.is_cpu
        result = self._compiled(images, *others) if is_hot else None
        return self._plain(images, *others) if result is None else result


def compiled_when_hot(kernel: Kernel, node: Node) -> Kernel:
    if node.type not in _TYPES or not compiling.is_on():
        return kernel
    return kernel._replace(function=_Warming(node, kernel.function))

"""A convolution with the resize and the mirror padding before it, as `optimize_for_inference` joins them."""

from __future__ import annotations

from typing import Any

import torch

from evergraph.graph import Dims, Operation
from evergraph.ops.array.padding import known_totals, mirror_pad_kernel
from evergraph.ops.core import PURE, UNDEFINED, Ints, define_op, with_rank
from evergraph.ops.image.resize_ops import resize_bilinear_kernel, resized_dims
from evergraph.ops.nn import conv_ops, windows

_PLAIN = {"data_format": "NHWC", "dilations": [1, 1, 1, 1]}


def _fused_shape(op: Operation) -> Dims:
    images, *size, paddings, filter = op.inputs
    dims = with_rank(resized_dims(images, *size) if size else images.dims, 4)
    totals = known_totals(paddings, 4)
    batch, *sizes, _ = (None if n is None or more is None else n + more for n, more in zip(dims, totals))
    *window, _, filters = with_rank(filter.dims, 4)
    return (batch, *windows.static_output_sizes(sizes, window, op.attrs | _PLAIN), filters)


@define_op("FusedPadConv2D", shape=_fused_shape, gradient=UNDEFINED, effects=PURE)
def _pad_kernel(images: torch.Tensor, paddings: Ints, filter: torch.Tensor, **attrs: Any) -> torch.Tensor:
    padded = mirror_pad_kernel(images, paddings, mode=attrs["mode"])
    return conv_ops.convolve(padded, filter, conv_ops.Sliding.of(attrs | _PLAIN))


@define_op("FusedResizeAndPadConv2D", shape=_fused_shape, gradient=UNDEFINED, effects=PURE)
def _resize_kernel(
    images: torch.Tensor, size: Ints, paddings: Ints, filter: torch.Tensor, **attrs: Any
) -> torch.Tensor:
    resized = resize_bilinear_kernel(images, size, align_corners=attrs["resize_align_corners"])
    return _pad_kernel(resized.to(images.dtype), paddings, filter, **attrs)

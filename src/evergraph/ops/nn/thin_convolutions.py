"""Rearrangements for images of few channels, where oneDNN would mostly compute on padding."""

from __future__ import annotations

from collections.abc import Sequence

import torch
import torch.nn.functional as F

# oneDNN works on this many channels at a time.
LANES = 16


def width_as_depth(shape: Sequence[int]) -> list[int]:
    """For NHWC images under a filter as wide as they are, as text models have: a row is one deep pixel.

    The pixels lie side by side, since oneDNN is slow on images that are one pixel wide.
    """
    return [shape[0], 1, shape[1], shape[2] * shape[3]]


def filter_width_as_depth(shape: Sequence[int]) -> list[int]:
    return [1, shape[0], shape[1] * shape[2], shape[3]]


def mirrored(filter: torch.Tensor) -> torch.Tensor:
    """At a stride of one, the filter whose transposed convolution is the convolution with this one."""
    return filter.flip(0, 1).transpose(2, 3)


def spread_by_phase(
    grad: torch.Tensor,
    filter: torch.Tensor,
    strides: Sequence[int],
    before: Sequence[int],
    sizes: Sequence[int],
) -> torch.Tensor:
    """A strided transposed convolution as a plain one, with channels for each offset within a stride.

    `grad` is NCHW and `filter` HWIO. The result is NHWC: `sizes` pixels, from `before` on.
    """
    (down, across), (height, width, depth, filters) = strides, filter.shape
    rows, columns = -(-height // down), -(-width // across)
    taps = F.pad(filter, (0, 0, 0, 0, 0, columns * across - width, 0, rows * down - height))
    taps = taps.reshape(rows, down, columns, across, depth, filters).flip(0, 2).permute(1, 3, 4, 5, 0, 2)
    phases = F.conv2d(grad, taps.reshape(-1, filters, rows, columns), padding=(rows - 1, columns - 1))
    batch, _, tall, wide = phases.shape
    image = phases.permute(0, 2, 3, 1).reshape(batch, tall, wide, down, across * depth).transpose(2, 3)
    image = image.reshape(batch, tall * down, wide * across, depth)
    # Negative amounts crop, and positive ones add the pixels that no window reached.
    ends = [start + size - covered for start, size, covered in zip(before, sizes, image.shape[1:])]
    return F.pad(image, (0, 0, -before[1], ends[1], -before[0], ends[0]))

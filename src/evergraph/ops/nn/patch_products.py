"""Convolutions of NHWC images as matrix products, with a row for each place of the window.

oneDNN rearranges the filter at every call, and has a fixed cost besides. Products have neither, but they
copy each pixel once for every window that it is in.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence

import torch

from evergraph.ops.nn.windows import Placement

# The most elements of patches that a filter's gradient copies at once.
_BLOCK = 1 << 22


def _patches(images: torch.Tensor, window: Sequence[int], strides: Sequence[int]) -> torch.Tensor:
    """A view with the axes: image, place down, place across, window's row, window's column, channel."""
    return images.unfold(1, window[0], strides[0]).unfold(2, window[1], strides[1]).movedim(3, 5)


def _padded(images: torch.Tensor, place: Placement) -> torch.Tensor:
    (top, left), (bottom, right) = place.before, place.after
    amounts = 0, 0, left, right, top, bottom
    return torch.constant_pad_nd(images, amounts) if any(amounts) else images


def _rows(images: torch.Tensor, shape: Sequence[int], place: Placement) -> torch.Tensor:
    images, (height, width, depth, _) = _padded(images, place), shape
    if max(height, width, *place.strides) > 1:
        images = _patches(images, shape, place.strides)
    return images.reshape(-1, height * width * depth)


def convolve(
    images: torch.Tensor, filter: torch.Tensor, place: Placement, bias: torch.Tensor | None
) -> torch.Tensor:
    result = torch.mm(_rows(images, filter.shape, place), filter.flatten(0, 2))
    return (result if bias is None else result.add_(bias)).view(images.shape[0], *place.output, -1)


def backprop_filter(
    images: torch.Tensor, shape: Sequence[int], grad: torch.Tensor, place: Placement
) -> torch.Tensor:
    if math.prod((*grad.shape[:3], *shape[:3])) <= _BLOCK:
        return torch.mm(_rows(images, shape, place).t(), grad.flatten(0, 2)).view(shape)
    total = grad.new_zeros(math.prod(shape[:3]), shape[3])
    lines = max(1, _BLOCK // (grad.shape[2] * len(total)))
    for patches, image_grad in zip(_patches(_padded(images, place), shape, place.strides), grad):
        for block, block_grad in zip(patches.split(lines), image_grad.split(lines)):
            total.addmm_(block.reshape(-1, len(total)).t(), block_grad.flatten(0, 1))
    return total.view(shape)


def backprop_input(
    shape: Sequence[int], filter: torch.Tensor, grad: torch.Tensor, place: Placement, planar: bool = False
) -> torch.Tensor:
    """With `planar`, the sums are made one channel at a time, so that few channels still fill a vector."""
    batch, tall, wide, depth = shape
    (top, left), (down, across), (height, width) = place.before, place.strides, filter.shape[:2]
    padded = batch, top + tall + place.after[0], left + wide + place.after[1]
    rows, weights = grad.flatten(0, 2), filter.flatten(0, 2)
    if planar:
        shares = torch.mm(weights, rows.t()).t()
        total = grad.new_zeros(depth, *padded).movedim(0, 3)
    else:
        shares = torch.mm(rows, weights.t())
        if max(height, width, down, across) == 1 and padded == (batch, tall, wide):
            return shares.view(shape)
        total = grad.new_zeros(*padded, depth)
    shares = shares.view(*grad.shape[:3], height, width, depth)
    patches = _patches(total, filter.shape, place.strides)
    # Parts of the window that are no larger than a stride do not overlap.
    for row, column in itertools.product(range(0, height, down), range(0, width, across)):
        part = ..., slice(row, row + down), slice(column, column + across), slice(None)
        patches[part].add_(shares[part])
    return total[:, top : top + tall, left : left + wide].contiguous()

"""`tf.contrib.resampler`: bilinear sampling at any points, of images that are zero outside their borders."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import torch

from evergraph import errors
from evergraph.graph import Dims, Operation, Tensor, TensorLike, apply_op, convert_to_tensor, name_scope
from evergraph.ops.core import PURE, Memory, define_op, require, with_rank_at_least


class _Corner(NamedTuple):
    """One of the four pixels around each point. It counts only where `inside`."""

    rows: torch.Tensor  # into the images as [pixels, channels]
    inside: torch.Tensor
    weight: torch.Tensor
    slope: torch.Tensor  # of the weight, along x and along y


def _corners(data: torch.Tensor, warp: torch.Tensor) -> Iterator[_Corner]:
    if data.ndim != 4 or warp.shape[-1:] != (2,):
        raise errors.UnimplementedError.of(
            "Only bilinear interpolation is supported: data must be [batch, height, width, channels] and "
            f"warp [batch, ..., 2], but they are {list(data.shape)} and {list(warp.shape)}"
        )
    count, height, width, _ = data.shape
    require(warp.ndim > 1, "warp should be at least a matrix, got shape {}", list(warp.shape))
    require(len(warp) == count, "Batch size of data and warp must be the same: {} and {}", count, len(warp))
    x, y = warp.reshape(-1, 2).T
    images = torch.arange(count, device=data.device).repeat_interleave(math.prod(warp.shape[1:-1]))
    is_near = (x > -1) & (x < width) & (y > -1) & (y < height)
    x, y = x.where(is_near, 0), y.where(is_near, 0)
    left, top = x.floor(), y.floor()
    for row, along_y, y_sign in ((top, top + 1 - y, -1), (top + 1, y - top, 1)):
        for column, along_x, x_sign in ((left, left + 1 - x, -1), (left + 1, x - left, 1)):
            inside = is_near & (column >= 0) & (column < width) & (row >= 0) & (row < height)
            rows = ((images * height + row.long()) * width + column.long()).where(inside, 0)
            slope = torch.stack([x_sign * along_y, y_sign * along_x], 1)
            yield _Corner(rows, inside[:, None], (along_x * along_y)[:, None], slope)


def _pixels(data: torch.Tensor, corner: _Corner) -> torch.Tensor:
    if not data.numel():
        return data.new_zeros(len(corner.rows), data.shape[3])
    return data.flatten(0, 2)[corner.rows].where(corner.inside, 0)


def _shape(op: Operation) -> Dims:
    data, warp = (with_rank_at_least(tensor.dims, 1) for tensor in op.inputs)
    return None if warp is None else (*warp[:-1], None if data is None else data[-1])


def _gradient(op: Operation, grad: Tensor) -> list[Tensor]:
    return list(apply_op("ResamplerGrad", [*op.inputs, grad]))


@define_op("Resampler", shape=_shape, gradient=_gradient, effects=PURE, memory=Memory.NEW)
def _kernel(data: torch.Tensor, warp: torch.Tensor) -> torch.Tensor:
    data = data.contiguous()
    first, *others = (corner.weight * _pixels(data, corner) for corner in _corners(data, warp))
    return sum(others, first).reshape(*warp.shape[:-1], data.shape[3])


@define_op(
    "ResamplerGrad",
    shape=lambda op: [tensor.dims for tensor in op.inputs[:2]],
    gradient=None,
    effects=PURE,
    memory=Memory.NEW,
)
def _gradient_kernel(data: torch.Tensor, warp: torch.Tensor, grad: torch.Tensor) -> tuple[torch.Tensor, ...]:
    data, corners, wanted = data.contiguous(), list(_corners(data, warp)), (*warp.shape[:-1], data.shape[3])
    require(
        grad.shape == wanted, "grad_output must have shape {}, but has {}", list(wanted), list(grad.shape)
    )
    grad = grad.flatten(0, -2)
    data_grad, warp_grad = torch.zeros_like(data), warp.new_zeros(len(grad), 2)
    for corner in corners if data.numel() else ():
        share = grad.where(corner.inside, 0)
        data_grad.flatten(0, 2).index_add_(0, corner.rows, corner.weight * share)
        warp_grad += corner.slope * (share * _pixels(data, corner)).sum(1, keepdim=True)
    return data_grad, warp_grad.reshape(warp.shape)


def resampler(data: TensorLike, warp: TensorLike, name: str | None = "resampler") -> Tensor:
    """Sample each image of `data` at its points in `warp`, which is [batch, ..., 2] and holds (x, y)."""
    with name_scope(name, "resampler", [data, warp]):
        return apply_op(
            "Resampler", [convert_to_tensor(data, name="data"), convert_to_tensor(warp, name="warp")]
        )

"""The resize ops. Each works on one axis at a time, as a weighted sum of a few source pixels."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable

import numpy as np
import torch

from evergraph import ops
from evergraph.graph import Dims, Operation, Tensor, TensorLike, apply_op
from evergraph.ops.core import (
    PURE,
    UNDEFINED,
    Ints,
    define_op,
    known_dims,
    require,
    shape_of_input,
    to_torch,
    with_rank,
)
from evergraph.ops.core.values import CPU

# Source positions and their weights, each of shape [taps, new size]. The arithmetic is float32, as in
# TensorFlow, because rounding decides which pixel is taken.
Taps = tuple[np.ndarray, np.ndarray]
Method = Callable[[int, np.ndarray, np.float32, bool], Taps]

_CUBIC_STEPS = 1024


def _centres(places: np.ndarray, scale: np.float32, half_pixel: bool) -> np.ndarray:
    return (places + 0.5) * scale - 0.5 if half_pixel else places * scale


def _linear(old: int, places: np.ndarray, scale: np.float32, half_pixel: bool) -> Taps:
    centres = _centres(places, scale, half_pixel)
    fraction = centres - np.floor(centres)
    return np.stack([np.floor(centres), np.ceil(centres)]), np.stack([1 - fraction, fraction])


def _cubic(old: int, places: np.ndarray, scale: np.float32, half_pixel: bool) -> Taps:
    centres, offsets = _centres(places, scale, half_pixel), np.arange(-1, 3)[:, None]
    sources = np.floor(centres) + offsets
    # TensorFlow reads the weights from a table, so the fraction is rounded.
    x = np.abs(np.rint((centres - np.floor(centres)) * _CUBIC_STEPS) / _CUBIC_STEPS - offsets)
    a = -0.5 if half_pixel else -0.75
    weights = np.where(x <= 1, ((a + 2) * x - (a + 3)) * x * x + 1, a * (((x - 5) * x + 8) * x - 4))
    if half_pixel:
        weights *= (sources >= 0) & (sources < old)
        weights /= weights.sum(0)
    return sources, weights


def _area(old: int, places: np.ndarray, scale: np.float32, half_pixel: bool) -> Taps:
    starts, ends = places * scale, (places + 1) * scale
    sources = np.floor(starts) + np.arange(math.ceil(scale) + 1)[:, None]
    weights = (np.minimum(sources + 1, ends) - np.maximum(sources, starts)) / scale
    # A weight of zero would let a NaN spread, so spare taps share the first one's pixel and weight.
    count = max((weights > 0).sum(0).max(), 1)
    sources, weights, is_first = sources[:count], weights[:count], weights[:count] <= 0
    is_first[0] = True
    return np.where(is_first, sources[0], sources), np.where(is_first, weights[0] / is_first.sum(0), weights)


def _scale(old: int, new: int, align_corners: bool) -> np.float32:
    require(old > 0, "input image must be of non-zero size")
    require(new > 0, "output dimensions must be positive, got {}", new)
    return np.float32((old - 1) / (new - 1) if align_corners and new > 1 else old / new)


@functools.lru_cache(maxsize=512)
def _taps(
    method: Method, old: int, new: int, align_corners: bool, half_pixel: bool, device: torch.device
) -> tuple[torch.Tensor, torch.Tensor]:
    scale = _scale(old, new, align_corners)
    sources, weights = method(old, np.arange(new, dtype=np.float32), scale, half_pixel)
    return to_torch(sources.clip(0, old - 1).astype(np.int64), device), to_torch(weights, device).float()


def _along(axis: int, weights: torch.Tensor) -> torch.Tensor:
    return weights.reshape(len(weights), -1, *[1] * (3 - axis))


def blend(start: torch.Tensor, end: torch.Tensor, fraction: torch.Tensor) -> torch.Tensor:
    """Linear interpolation, in place of `end`. `lerp` rounds otherwise, which shows after a cast to uint8."""
    return end.sub_(start).mul_(fraction).add_(start)


def nearest_place(places: torch.Tensor) -> torch.Tensor:
    """Round halves away from zero."""
    return places.trunc() + (2 * places.frac()).trunc()


def _check(images: torch.Tensor, size: Ints, align_corners: bool, half_pixel: bool) -> None:
    require(not (align_corners and half_pixel), "If half_pixel_centers is True, align_corners must be False.")
    require(images.ndim == 4, "input must be 4-dimensional, got {}", list(images.shape))
    require(len(size) == 2, "size must have two elements, got {}", size)


def _resize_kernel(
    method: Method, images: torch.Tensor, size: Ints, *, align_corners: bool, half_pixel_centers: bool = False
) -> torch.Tensor:
    _check(images, size, align_corners, half_pixel_centers)
    images = images.float()
    if method is _linear and list(images.shape[1:3]) == size and min(size) > 0:
        return images
    for axis in (2, 1):
        sizes = images.shape[axis], size[axis - 1]
        sources, weights = _taps(method, *sizes, align_corners, half_pixel_centers, images.device)
        parts, weights = (images.index_select(axis, row) for row in sources), _along(axis, weights)
        result = next(parts)
        if method is _linear:
            result = blend(result, next(parts), weights[1])
        else:
            result *= weights[0]
            for part, weight in zip(parts, weights[1:]):
                result.addcmul_(part, weight)
        images = result
    return images


resize_bilinear_kernel = functools.partial(_resize_kernel, _linear)


def bilinear_taps(old: int, new: int, align_corners: bool, half_pixel: bool) -> Taps:
    sources, weights = _taps(_linear, old, new, align_corners, half_pixel, CPU)
    return sources.numpy(), weights.numpy()


def linear_taps(
    images: torch.Tensor, size: Ints, *, align_corners: bool, half_pixel_centers: bool
) -> list[tuple[torch.Tensor, torch.Tensor]]:
    """The sources and weights of a bilinear resize, for the rows and for the columns."""
    _check(images, size, align_corners, half_pixel_centers)
    sizes = zip(images.shape[1:3], size)
    return [_taps(_linear, old, new, align_corners, half_pixel_centers, images.device) for old, new in sizes]


def _resize_grad_kernel(
    method: Method,
    grads: torch.Tensor,
    images: torch.Tensor,
    *,
    align_corners: bool,
    half_pixel_centers: bool,
) -> torch.Tensor:
    for axis in (1, 2):
        sizes = images.shape[axis], grads.shape[axis]
        sources, weights = _taps(method, *sizes, align_corners, half_pixel_centers, grads.device)
        total = grads.new_zeros(*images.shape[: axis + 1], *grads.shape[axis + 1 :])
        for row, weight in zip(sources, _along(axis, weights)):
            total.index_add_(axis, row, grads * weight)
        grads = total
    return grads.to(images.dtype)


def resized_dims(images: Tensor, size: Tensor) -> Dims:
    """The shape of a batch of images with another height and width."""
    batch, _, _, channels = with_rank(images.dims, 4)
    with_rank(size.dims, 1)
    return (batch, *with_rank(known_dims(size), 2), channels)


def _resize_shape(op: Operation) -> Dims:
    return resized_dims(*op.inputs)


def _resize_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    images = op.inputs[0]
    if not images.dtype.is_floating:
        return [None, None]
    source: TensorLike = images
    if op.type == "ResizeNearestNeighbor":
        source = images.shape[1:3] if images.shape[1:3].is_fully_defined() else ops.shape(images)[1:3]
    options = {key: op.attrs[key] for key in ("align_corners", "half_pixel_centers")}
    result = apply_op(op.type + "Grad", [grad, source], **options)
    result.set_shape(images.dims)
    return [result, None]


define_op("ResizeArea", shape=_resize_shape, gradient=UNDEFINED, effects=PURE)(
    functools.partial(_resize_kernel, _area)
)
for _type, _method in [("ResizeBilinear", _linear), ("ResizeBicubic", _cubic)]:
    define_op(_type, shape=_resize_shape, gradient=_resize_gradient, effects=PURE)(
        functools.partial(_resize_kernel, _method)
    )
    define_op(_type + "Grad", shape=shape_of_input(1), gradient=UNDEFINED, effects=PURE)(
        functools.partial(_resize_grad_kernel, _method)
    )


@functools.lru_cache(maxsize=512)
def _nearest(old: int, new: int, align_corners: bool, half_pixel: bool, device: torch.device) -> torch.Tensor:
    scale = _scale(old, new, align_corners)
    places = (np.arange(new, dtype=np.float32) + 0.5 * half_pixel) * scale
    sources = (places.astype(np.float64) + 0.5 * align_corners).astype(np.int64)
    return to_torch(sources.clip(0, old - 1), device)


@define_op("ResizeNearestNeighbor", shape=_resize_shape, gradient=_resize_gradient, effects=PURE)
def _nearest_kernel(
    images: torch.Tensor, size: Ints, *, align_corners: bool, half_pixel_centers: bool
) -> torch.Tensor:
    _check(images, size, align_corners, half_pixel_centers)
    for axis in (2, 1):
        sources = _nearest(
            images.shape[axis], size[axis - 1], align_corners, half_pixel_centers, images.device
        )
        images = images.index_select(axis, sources)
    return images


@define_op("ResizeNearestNeighborGrad", shape=_resize_shape, gradient=UNDEFINED, effects=PURE)
def _nearest_grad_kernel(
    grads: torch.Tensor, size: Ints, *, align_corners: bool, half_pixel_centers: bool
) -> torch.Tensor:
    for axis in (1, 2):
        sources = _nearest(size[axis - 1], grads.shape[axis], align_corners, half_pixel_centers, grads.device)
        total = grads.new_zeros(len(grads), *size[:axis], *grads.shape[axis + 1 :])
        grads = total.index_add_(axis, sources, grads)
    return grads

"""ScaleAndTranslate: resampling through a filter, which widens to stop aliasing when an image shrinks."""

from __future__ import annotations

import functools
from collections.abc import Callable

import numpy as np
import torch

from evergraph.graph import Dims, Operation, Tensor, apply_op
from evergraph.ops.core import PURE, UNDEFINED, Ints, define_op, require, shape_of_input, to_torch
from evergraph.ops.image.resize_ops import resized_dims

Filter = Callable[[np.ndarray], np.ndarray]


def _lanczos(radius: int) -> tuple[float, Filter]:
    return radius, lambda x: np.sinc(x) * np.sinc(x / radius)


def _cubic(b: float, c: float) -> tuple[float, Filter]:
    """Mitchell and Netravali's family of filters."""
    near = [12 - 9 * b - 6 * c, 12 * b + 6 * c - 18, 0, 6 - 2 * b]
    far = [-b - 6 * c, 6 * b + 30 * c, -12 * b - 48 * c, 8 * b + 24 * c]
    return 2, lambda x: np.where(x < 1, np.polyval(near, x), np.polyval(far, x)) / 6


# Each filter's radius, and its weight at a distance within that.
_FILTERS: dict[str, tuple[float, Filter]] = {
    "box": (1, lambda x: np.heaviside(0.5 - x, 0.5)),
    "triangle": (1, lambda x: 1 - x),
    "gaussian": (1.5, lambda x: np.exp(-2 * x * x)),
    "keyscubic": _cubic(0, 1 / 2),
    "mitchellcubic": _cubic(1 / 3, 1 / 3),
    **{f"lanczos{radius}": _lanczos(radius) for radius in (1, 3, 5)},
}


@functools.lru_cache(maxsize=512)
def _links(
    old: int, new: int, scale: float, shift: float, kernel_type: str, antialias: bool, device: torch.device
) -> list[torch.Tensor]:
    """Along one axis: each pair of an old and a new pixel that the filter joins, and its weight."""
    require(kernel_type.lower() in _FILTERS, "Unrecognized kernel type: {}", kernel_type)
    require(scale > 0, "Scale must be greater than zero, got {}", scale)
    require(min(old, new) > 0, "input and output dimensions must be positive, got {} and {}", old, new)
    radius, weigh = _FILTERS[kernel_type.lower()]
    step = np.float32(1 / scale)
    width = max(step, np.float32(1)) if antialias else np.float32(1)
    centres = ((np.arange(new, dtype=np.float32) + 0.5) * step - step * np.float32(shift))[:, None]
    first = np.ceil(centres - radius * width - 0.5).clip(0, old - 1)
    sources = first + np.arange(min(2 * np.ceil(radius * width) + 1, old), dtype=np.float32)
    distances = np.abs((sources + 0.5 - centres) * (1 / width))
    reached = (distances < radius) & (sources < old) & (centres >= 0) & (centres <= old)
    weights = np.where(reached, weigh(distances), 0)
    totals = weights.sum(1, keepdims=True)
    weights = np.divide(weights, totals, out=np.zeros_like(weights), where=totals != 0)
    links = sources[reached].astype(np.int64), reached.nonzero()[0], weights[reached].astype(np.float32)
    return [to_torch(each, device) for each in links]


def _resampled(
    images: torch.Tensor,
    size: Ints,
    scale: np.ndarray,
    shift: np.ndarray,
    kernel_type: str,
    antialias: bool,
    backwards: bool,
) -> torch.Tensor:
    require(images.ndim == 4, "input must be 4-dimensional, got {}", list(images.shape))
    require(len(size) == scale.size == shift.size == 2, "size, scale and translation must have two elements")
    images = images.float()
    for axis, wanted, *transform in zip((1, 2), size, scale.flat, shift.flat):
        sizes = (wanted, images.shape[axis]) if backwards else (images.shape[axis], wanted)
        old, new, weights = _links(*sizes, *map(float, transform), kernel_type, antialias, images.device)
        sources, targets = (new, old) if backwards else (old, new)
        terms = images.index_select(axis, sources).mul_(weights.reshape(-1, *[1] * (3 - axis)))
        images = images.new_zeros(*images.shape[:axis], wanted, *images.shape[axis + 1 :])
        images.index_add_(axis, targets, terms)
    return images


def _shape(op: Operation) -> Dims:
    return resized_dims(*op.inputs[:2])


def _gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    images, _, scale, translation = op.inputs
    options = {key: op.attrs[key] for key in ("kernel_type", "antialias")}
    return [
        apply_op("ScaleAndTranslateGrad", [grad, images, scale, translation], **options),
        None,
        None,
        None,
    ]


@define_op("ScaleAndTranslate", shape=_shape, gradient=_gradient, effects=PURE)
def _kernel(
    images: torch.Tensor,
    size: Ints,
    scale: np.ndarray,
    shift: np.ndarray,
    *,
    kernel_type: str,
    antialias: bool,
) -> torch.Tensor:
    return _resampled(images, size, scale, shift, kernel_type, antialias, backwards=False)


@define_op("ScaleAndTranslateGrad", shape=shape_of_input(1), gradient=UNDEFINED, effects=PURE)
def _grad_kernel(
    grads: torch.Tensor,
    images: torch.Tensor,
    scale: np.ndarray,
    shift: np.ndarray,
    *,
    kernel_type: str,
    antialias: bool,
) -> torch.Tensor:
    return _resampled(grads, list(images.shape[1:3]), scale, shift, kernel_type, antialias, backwards=True)

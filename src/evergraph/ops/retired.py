"""Ops that TensorFlow no longer lets new graphs have, and still runs in old ones."""

from __future__ import annotations

import numpy as np
import torch

from evergraph.graph import Dims, Operation
from evergraph.ops.core import (
    PURE,
    UNDEFINED,
    Effect,
    Ints,
    KernelContext,
    define_op,
    known_dims,
    require,
    same_shape,
    unknown_shape,
    with_rank,
)
from evergraph.ops.random.seeds import op_stream


@define_op("AdjustContrast", shape=same_shape, gradient=UNDEFINED, effects=PURE)
def _contrast_kernel(images: torch.Tensor, factor: float, low: float, high: float) -> torch.Tensor:
    require(images.ndim >= 3, "input must be at least 3-D, got shape {}", list(images.shape))
    mean = images.float().mean((-3, -2), keepdim=True)
    return ((images.float() - mean) * factor + mean).clamp(max=high).clamp(min=low)


def _crop_shape(op: Operation) -> Dims:
    return (*with_rank(known_dims(op.inputs[1]), 2), with_rank(op.inputs[0].dims, 3)[2])


@define_op("RandomCrop", shape=_crop_shape, gradient=UNDEFINED, effects=Effect.DRAWS)
def _crop_kernel(image: torch.Tensor, size: Ints, *, context: KernelContext) -> torch.Tensor:
    fits = image.ndim == 3 and len(size) == 2 and all(0 <= n <= m for n, m in zip(size, image.shape))
    require(fits, "Cannot crop an image of shape {} to the size {}", list(image.shape), size)
    words = iter(op_stream(context).reserve(1).words(2).tolist())
    for axis in (1, 0):
        if spare := image.shape[axis] - size[axis]:
            image = image.narrow(axis, next(words) % (spare + 1), size[axis])
    return image


@define_op("TileGrad", shape=unknown_shape, gradient=UNDEFINED, effects=PURE)
def _tile_grad_kernel(grad: np.ndarray, multiples: Ints) -> np.ndarray:
    fits = len(multiples) == grad.ndim and all(n > 0 and m % n == 0 for n, m in zip(multiples, grad.shape))
    require(fits, "The shape {} is no tiling by {}", list(grad.shape), multiples)
    pairs = [size for count, whole in zip(multiples, grad.shape) for size in (count, whole // count)]
    return np.asarray(grad.reshape(pairs).sum(tuple(range(0, len(pairs), 2)), grad.dtype))

"""Differences within an image, and the likeness of two."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, convert_to_tensor, dtypes, merge_dims, name_scope
from evergraph.ops.core import broadcast_dims, with_rank_at_least
from evergraph.ops.image.checks import after, expect, is_batch
from evergraph.ops.image.colors import convert_image_dtype

_IMAGE_AXES = [-3, -2, -1]


def _differences(images: Tensor) -> tuple[Tensor, Tensor]:
    return images[..., 1:, :, :] - images[..., :-1, :, :], images[..., 1:, :] - images[..., :-1, :]


def total_variation(images: TensorLike, name: str | None = None) -> Tensor:
    """For each image, the sum of the absolute differences between neighbours."""
    with name_scope(name, "total_variation"):
        images = convert_to_tensor(images)
        is_batch(images)
        down, across = (ops.reduce_sum(ops.abs(part), _IMAGE_AXES) for part in _differences(images))
        return down + across


def image_gradients(image: TensorLike) -> tuple[Tensor, Tensor]:
    """Each pixel's difference to the one below it and to the one on its right, with zeros at the edge."""
    image = convert_to_tensor(image)
    if image.rank != 4:
        raise ValueError(f"image_gradients expects a 4D tensor [batch_size, h, w, d], not {image.shape}.")
    down, across = _differences(image)
    return ops.pad(down, [[0, 0], [0, 1], [0, 0], [0, 0]]), ops.pad(across, [[0, 0], [0, 0], [0, 1], [0, 0]])


def _filter_each_channel(batch: Tensor, filters: Tensor) -> Tensor:
    """Convolve with filters of shape [height, width, 1, count], without padding."""
    filters = ops.tile(filters, [1, 1, ops.shape(batch)[-1], 1])
    return ops.depthwise_conv2d(batch, filters, [1, 1, 1, 1], "VALID")


def sobel_edges(image: TensorLike) -> Tensor:
    """The vertical and the horizontal Sobel response of each channel, along a new last axis."""
    image, vertical = convert_to_tensor(image), np.outer([-1, 0, 1], [1, 2, 1])
    filters = ops.constant(np.stack([vertical, vertical.T], -1)[:, :, None].tolist(), image.dtype.base_dtype)
    edges = _filter_each_channel(ops.pad(image, [[0, 0], [1, 1], [1, 1], [0, 0]], "REFLECT"), filters)
    edges = ops.reshape(edges, ops.concat([ops.shape(image), [2]], 0))
    edges.set_shape(image.dims and (*image.dims, 2))
    return edges


def _comparable(a: TensorLike, b: TensorLike, max_val: TensorLike) -> tuple[Tensor, Tensor, Tensor]:
    """Both images and their range on the scale of float32 pixels."""
    a, b = convert_to_tensor(a), convert_to_tensor(b)
    broadcast_dims(with_rank_at_least(a.dims, 3), with_rank_at_least(b.dims, 3))
    merge_dims(a.dims and a.dims[-3:], b.dims and b.dims[-3:])
    is_same = ops.reduce_all(ops.equal(ops.shape(a)[-3:], ops.shape(b)[-3:]))
    a = after(expect(is_same, "The images must have the same height, width and channels."), a)
    a, b, peak = (convert_image_dtype(x, dtypes.float32) for x in (a, b, ops.cast(max_val, a.dtype)))
    return a, b, peak


def psnr(a: TensorLike, b: TensorLike, max_val: TensorLike, name: str | None = None) -> Tensor:
    """The peak signal-to-noise ratio of each pair of images, in decibels."""
    with name_scope(name, "PSNR", [a, b]):
        a, b, peak = _comparable(a, b, max_val)
        error = ops.reduce_mean(ops.squared_difference(a, b), _IMAGE_AXES)
        return ops.identity(10 / math.log(10) * (2 * ops.log(peak) - ops.log(error)))


def _as_one_batch(images: Tensor, function: Callable[[Tensor], Tensor]) -> Tensor:
    """Apply a function of 4-D batches to images with any leading axes."""
    shape = ops.shape(images)
    result = function(ops.reshape(images, ops.concat([[-1], shape[-3:]], 0)))
    result = ops.reshape(result, ops.concat([shape[:-3], ops.shape(result)[1:]], 0))
    result.set_shape(images.dims and (*images.dims[:-3], None, None, images.dims[-1]))
    return result


def _similarities(
    a: Tensor, b: Tensor, peak: Tensor, size: int, sigma: float, k1: float, k2: float
) -> tuple[Tensor, Tensor]:
    """For each channel, the mean SSIM and the mean of its factor for contrast and structure."""
    a = after(expect(ops.reduce_min(ops.shape(a)[-3:-1]) >= size, f"SSIM needs {size} by {size} pixels."), a)
    bell = np.exp(-0.5 * ((np.arange(size) - (size - 1) / 2) / sigma) ** 2)
    window = ops.constant(np.outer(bell, bell)[..., None, None] / bell.sum() ** 2, dtypes.float32)

    def blur(images: Tensor) -> Tensor:
        return _as_one_batch(images, lambda batch: _filter_each_channel(batch, window))

    mean_a, mean_b, c1, c2 = blur(a), blur(b), (k1 * peak) ** 2, (k2 * peak) ** 2
    product, squares = 2 * mean_a * mean_b, ops.square(mean_a) + ops.square(mean_b)
    structure = (2 * blur(a * b) - product + c2) / (blur(ops.square(a) + ops.square(b)) - squares + c2)
    full = (product + c1) / (squares + c1) * structure
    return ops.reduce_mean(full, [-3, -2]), ops.reduce_mean(structure, [-3, -2])


def ssim(
    img1: TensorLike,
    img2: TensorLike,
    max_val: TensorLike,
    filter_size: int = 11,
    filter_sigma: float = 1.5,
    k1: float = 0.01,
    k2: float = 0.03,
) -> Tensor:
    """The structural similarity of each pair of images, averaged over the channels."""
    full, _ = _similarities(*_comparable(img1, img2, max_val), filter_size, filter_sigma, k1, k2)
    return ops.reduce_mean(full, [-1])


def _halved(batch: Tensor) -> Tensor:
    # With SAME, the last row of an odd height is averaged alone, which equals mirroring it.
    return ops.avg_pool(batch, [1, 2, 2, 1], [1, 2, 2, 1], "SAME")


def ssim_multiscale(
    img1: TensorLike,
    img2: TensorLike,
    max_val: TensorLike,
    power_factors: Sequence[float] = (0.0448, 0.2856, 0.3001, 0.2363, 0.1333),
    filter_size: int = 11,
    filter_sigma: float = 1.5,
    k1: float = 0.01,
    k2: float = 0.03,
) -> Tensor:
    """SSIM over one scale for each power, each half the size of the one before."""
    with name_scope(None, "MS-SSIM", [img1, img2]):
        (a, b, peak), factors = _comparable(img1, img2, max_val), []
        for scale in range(len(power_factors)):
            if scale:
                a, b = _as_one_batch(a, _halved), _as_one_batch(b, _halved)
            full, structure = _similarities(a, b, peak, filter_size, filter_sigma, k1, k2)
            factors.append(full if scale == len(power_factors) - 1 else structure)
        powers = ops.relu(ops.stack(factors, -1)) ** list(power_factors)
        return ops.reduce_mean(ops.reduce_prod(powers, [-1]), [-1])

"""Differences within an image, and the likeness of two."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np

from evergraph import ops
from evergraph.graph import (
    Operation,
    Tensor,
    TensorLike,
    control_dependencies,
    convert_to_tensor,
    dtypes,
    merge_dims,
    name_scope,
)
from evergraph.ops.core import broadcast_dims, with_rank_at_least
from evergraph.ops.image.checks import after, is_batch
from evergraph.ops.image.colors import convert_image_dtype

_IMAGE_AXES = [-3, -2, -1]
_COMPENSATION = 1.0  # for the bias of the covariances, which 1.15 leaves in


def _differences(images: Tensor) -> tuple[Tensor, Tensor]:
    return images[..., 1:, :, :] - images[..., :-1, :, :], images[..., 1:, :] - images[..., :-1, :]


def total_variation(images: TensorLike, name: str | None = None) -> Tensor:
    """For each image, the sum of the absolute differences between neighbours."""
    with name_scope(name, "total_variation"):
        images = convert_to_tensor(images)
        axes = [1, 2, 3] if is_batch(images) else None if images.rank else _IMAGE_AXES
        down, across = (ops.reduce_sum(ops.abs(part), axes) for part in _differences(images))
        return down + across


def image_gradients(image: TensorLike) -> tuple[Tensor, Tensor]:
    """Each pixel's difference to the one below it and to the one on its right, with zeros at the edge."""
    image = convert_to_tensor(image)
    if image.rank != 4:
        raise ValueError(f"image_gradients expects a 4D tensor [batch_size, h, w, d], not {image.shape}.")
    shape = ops.shape(image)
    sizes = ops.unstack(shape)

    def completed(differences: Tensor, axis: int) -> Tensor:
        edge = ops.zeros(ops.stack([*sizes[:axis], 1, *sizes[axis + 1 :]]), image.dtype.base_dtype)
        return ops.reshape(ops.concat([differences, edge], axis), shape)

    down, across = _differences(image)
    return completed(down, 1), completed(across, 2)


def _for_each_channel(filters: Tensor, shape: Tensor) -> Tensor:
    """Filters of shape [height, width, 1, count], once for each channel of images of that shape."""
    return ops.tile(filters, [1, 1, shape[-1], 1])


def sobel_edges(image: TensorLike) -> Tensor:
    """The vertical and the horizontal Sobel response of each channel, along a new last axis."""
    image, vertical = convert_to_tensor(image), np.outer([-1, 0, 1], [1, 2, 1])
    filters = ops.constant(np.stack([vertical, vertical.T], -1)[:, :, None].tolist(), image.dtype.base_dtype)
    shape = ops.shape(image)
    filters = _for_each_channel(filters, shape)
    padded = ops.pad(image, [[0, 0], [1, 1], [1, 1], [0, 0]], "REFLECT")
    edges = ops.reshape(
        ops.depthwise_conv2d(padded, filters, [1, 1, 1, 1], "VALID"), ops.concat([shape, [2]], 0)
    )
    edges.set_shape(image.dims and (*image.dims, 2))
    return edges


def _shape_checks(a: Tensor, b: Tensor) -> list[Operation]:
    broadcast_dims(with_rank_at_least(a.dims, 3), with_rank_at_least(b.dims, 3))
    merge_dims(a.dims and a.dims[-3:], b.dims and b.dims[-3:])
    shapes = ops.shape_n([a, b])
    return [
        ops.Assert(ops.size(shapes[0]) >= 3, shapes),
        ops.Assert(ops.reduce_all(ops.equal(shapes[0][-3:], shapes[1][-3:])), shapes),
    ]


def _as_floats(a: Tensor, b: Tensor, max_val: TensorLike) -> tuple[Tensor, Tensor, Tensor]:
    """Both images and their range on the scale of float32 pixels."""
    peak, a, b = (convert_image_dtype(x, dtypes.float32) for x in (ops.cast(max_val, a.dtype), a, b))
    return a, b, peak


def _comparable(a: TensorLike, b: TensorLike, max_val: TensorLike) -> tuple[Tensor, Tensor, Tensor]:
    a, b = convert_to_tensor(a), convert_to_tensor(b)
    return _as_floats(after(_shape_checks(a, b), a), b, max_val)


def psnr(a: TensorLike, b: TensorLike, max_val: TensorLike, name: str | None = None) -> Tensor:
    """The peak signal-to-noise ratio of each pair of images, in decibels."""
    with name_scope(name, "PSNR", [a, b]):
        a, b, peak = _as_floats(convert_to_tensor(a), convert_to_tensor(b), max_val)
        checks = _shape_checks(a, b)
        with control_dependencies(checks):
            error = ops.reduce_mean(ops.squared_difference(a, b), _IMAGE_AXES)
        return ops.identity(20 * ops.log(peak) / ops.log(10.0) - 10 / math.log(10) * ops.log(error))


def _as_one_batch(images: Tensor, function: Callable[[Tensor], Tensor]) -> Tensor:
    """Apply a function of 4-D batches to images with any leading axes."""
    shape = ops.shape(images)
    result = function(ops.reshape(images, ops.concat([[-1], shape[-3:]], 0)))
    result = ops.reshape(result, ops.concat([shape[:-3], ops.shape(result)[1:]], 0))
    result.set_shape(images.dims and (*images.dims[:-3], None, None, images.dims[-1]))
    return result


def _gaussian_window(side: Tensor, sigma: Tensor) -> Tensor:
    offsets = ops.cast(ops.range(side), sigma.dtype) - ops.cast(side - 1, sigma.dtype) / 2.0
    exponents = ops.square(offsets) * (-0.5 / ops.square(sigma))
    grid = ops.reshape(exponents, [1, -1]) + ops.reshape(exponents, [-1, 1])
    return ops.reshape(ops.softmax(ops.reshape(grid, [1, -1])), [side, side, 1, 1])


def _similarities(
    a: Tensor, b: Tensor, peak: Tensor, size: int, sigma: float, k1: float, k2: float
) -> tuple[Tensor, Tensor]:
    """For each channel, the mean SSIM and the mean of its factor for contrast and structure."""
    side, spread = ops.constant(size, dtypes.int32), ops.constant(sigma, a.dtype)
    shapes = ops.shape_n([a, b])
    a = after([ops.Assert(ops.reduce_all(shape[-3:-1] >= side), [shape, side]) for shape in shapes], a)
    window = _for_each_channel(_gaussian_window(side, spread), shapes[0])

    def blur(images: Tensor) -> Tensor:
        return _as_one_batch(images, lambda batch: ops.depthwise_conv2d(batch, window, [1, 1, 1, 1], "VALID"))

    c1, c2, mean_a, mean_b = (k1 * peak) ** 2, (k2 * peak) ** 2, blur(a), blur(b)
    product, squares = mean_a * mean_b * 2.0, ops.square(mean_a) + ops.square(mean_b)
    luminance = (product + c1) / (squares + c1)
    blurred_product, blurred_squares = blur(a * b) * 2.0, blur(ops.square(a) + ops.square(b))
    c2 *= _COMPENSATION
    structure = (blurred_product - product + c2) / (blurred_squares - squares + c2)
    axes = ops.constant([-3, -2])
    return ops.reduce_mean(luminance * structure, axes), ops.reduce_mean(structure, axes)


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

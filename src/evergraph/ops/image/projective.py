"""Projective transforms of images, as in tf.contrib.image.

A transform is the first eight entries of a 3 by 3 matrix that maps an output point (x, y) to its source.
"""

from __future__ import annotations

import functools

import torch

from evergraph import ops
from evergraph.graph import (
    Dims,
    Operation,
    Tensor,
    TensorLike,
    apply_op,
    convert_to_tensor,
    dtypes,
    name_scope,
)
from evergraph.ops.core import PURE, UNDEFINED, Ints, define_op, known_value, require, same_shape, with_rank
from evergraph.ops.image.resize_ops import nearest_place


def _transform_shape(op: Operation) -> Dims:
    (count, _, _, depth), size = with_rank(op.inputs[0].dims, 4), known_value(op.inputs[2])
    return (count, *with_rank(None if size is None else tuple(size.tolist()), 2), depth)


def _transform_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    # As in TensorFlow, this is the inverse transform, which only approximates the gradient.
    inverse = matrices_to_flat_transforms(
        ops.linalg.matrix_inverse(flat_transforms_to_matrices(op.inputs[1]))
    )
    inputs = [grad, inverse, ops.shape(op.inputs[0])[1:3]]
    result = apply_op("ImageProjectiveTransformV2", inputs, interpolation=op.attrs["interpolation"])
    return [result, None, None]


@define_op("ImageProjectiveTransformV2", shape=_transform_shape, gradient=_transform_gradient, effects=PURE)
def _transform_kernel(
    images: torch.Tensor, transforms: torch.Tensor, size: Ints, *, interpolation: str
) -> torch.Tensor:
    count, height, width, _ = images.shape
    require(interpolation in ("NEAREST", "BILINEAR"), "Invalid interpolation {}", interpolation)
    require(transforms.shape in ((1, 8), (count, 8)), "Input transform should be num_images x 8 or 1 x 8")
    arange = functools.partial(torch.arange, device=images.device)
    t, rows, columns = transforms.T[..., None, None], arange(size[0])[:, None], arange(size[1])
    divisor = t[6] * columns + t[7] * rows + 1
    x, y = ((t[i] * columns + t[i + 1] * rows + t[i + 2]) / divisor for i in (0, 3))

    def read(y: torch.Tensor, x: torch.Tensor) -> torch.Tensor:
        inside = (y >= 0) & (y < height) & (x >= 0) & (x < width)
        pixels = images[arange(count)[:, None, None], y.where(inside, 0).long(), x.where(inside, 0).long()]
        return pixels.where(inside[..., None], 0)

    if interpolation == "NEAREST":
        return read(nearest_place(y), nearest_place(x))
    top, left = y.floor(), x.floor()
    down, across = (y - top).nan_to_num()[..., None], (x - left).nan_to_num()[..., None]
    upper, lower = ((1 - across) * read(row, left) + across * read(row, left + 1) for row in (top, top + 1))
    return ((1 - down) * upper + down * lower).to(images.dtype)


@define_op("ImageProjectiveTransform", shape=same_shape, gradient=UNDEFINED, effects=PURE)
def _same_size_kernel(images: torch.Tensor, transforms: torch.Tensor, *, interpolation: str) -> torch.Tensor:
    """The op of earlier releases, which stored graphs still hold."""
    return _transform_kernel(images, transforms, list(images.shape[1:3]), interpolation=interpolation)


def _batch(images: TensorLike) -> Tensor:
    images = convert_to_tensor(images, name="images")
    if images.rank not in (2, 3, 4):
        raise TypeError(f"Images should have a known rank between 2 and 4, but have shape {images.shape}.")
    return images if images.rank == 4 else images[None] if images.rank == 3 else images[None, :, :, None]


def _with_leading_axis(values: TensorLike, rank: int, name: str) -> Tensor:
    values = convert_to_tensor(values, dtypes.float32, name)
    if values.rank not in (rank - 1, rank):
        raise TypeError(f"{name} should have rank {rank - 1} or {rank}, but have shape {values.shape}.")
    return values if values.rank == rank else values[None]


def _unbatched(result: Tensor, images: Tensor) -> Tensor:
    return result if images.rank == 4 else result[0] if images.rank == 3 else result[0, :, :, 0]


def transform(
    images: TensorLike,
    transforms: TensorLike,
    interpolation: str = "NEAREST",
    output_shape: TensorLike = None,
    name: str | None = None,
) -> Tensor:
    """Apply one transform to all images, or one to each. What falls outside is zero."""
    with name_scope(name, "transform"):
        images = convert_to_tensor(images, name="images")
        batch = _batch(images)
        size = ops.shape(batch)[1:3] if output_shape is None else output_shape
        inputs = [batch, _with_leading_axis(transforms, 2, "transforms"), size]
        result = apply_op("ImageProjectiveTransformV2", inputs, interpolation=interpolation.upper())
        return _unbatched(result, images)


def angles_to_projective_transforms(
    angles: TensorLike, image_height: TensorLike, image_width: TensorLike, name: str | None = None
) -> Tensor:
    """Transforms that turn anticlockwise about the centre, by angles in radians."""
    with name_scope(name, "angles_to_projective_transforms"):
        angles = _with_leading_axis(angles, 1, "angles")
        cos, sin, width, height = ops.cos, ops.sin, image_width, image_height
        # Nothing is computed once and used twice, since the seeds of later ops count 1.15's ops.
        x = ((width - 1) - (cos(angles) * (width - 1) - sin(angles) * (height - 1))) / 2.0
        y = ((height - 1) - (sin(angles) * (width - 1) + cos(angles) * (height - 1))) / 2.0
        columns = [cos(angles), -sin(angles), x, sin(angles), cos(angles), y]
        return ops.concat([*(each[:, None] for each in columns), ops.zeros([ops.shape(angles)[0], 2])], 1)


def rotate(
    images: TensorLike, angles: TensorLike, interpolation: str = "NEAREST", name: str | None = None
) -> Tensor:
    """Turn anticlockwise about the centre, by angles in radians."""
    with name_scope(name, "rotate"):
        images = convert_to_tensor(images, name="images")
        batch = _batch(images)
        height, width = (ops.cast(ops.shape(batch)[axis], dtypes.float32)[None] for axis in (1, 2))
        turned = transform(batch, angles_to_projective_transforms(angles, height, width), interpolation)
        return _unbatched(turned, images)


def translations_to_projective_transforms(translations: TensorLike, name: str | None = None) -> Tensor:
    """Transforms that shift by [dx, dy]."""
    with name_scope(name, "translations_to_projective_transforms"):
        shifts = _with_leading_axis(translations, 2, "translations")
        shifts.shape.assert_is_compatible_with([None, 2])
        column = [ops.shape(shifts)[0], 1]
        across = [ops.ones(column), ops.zeros(column), -shifts[:, 0, None]]
        down = [ops.zeros(column), ops.ones(column), -shifts[:, 1, None]]
        return ops.concat([*across, *down, ops.zeros([column[0], 2])], 1)


def translate(
    images: TensorLike, translations: TensorLike, interpolation: str = "NEAREST", name: str | None = None
) -> Tensor:
    """Shift by [dx, dy]."""
    with name_scope(name, "translate"):
        return transform(images, translations_to_projective_transforms(translations), interpolation)


def flat_transforms_to_matrices(transforms: TensorLike) -> Tensor:
    """Transforms as matrices of shape [count, 3, 3]."""
    with name_scope("flat_transforms_to_matrices"):
        flat = ops.reshape(transforms, [-1, 8])
        return ops.reshape(ops.concat([flat, ops.ones([ops.shape(flat)[0], 1], flat.dtype)], 1), [-1, 3, 3])


def matrices_to_flat_transforms(transform_matrices: TensorLike) -> Tensor:
    """The inverse of `flat_transforms_to_matrices`."""
    with name_scope("matrices_to_flat_transforms"):
        flat = ops.reshape(transform_matrices, [-1, 9])
        return (flat / flat[:, 8:9])[:, :8]


def compose_transforms(*transforms: TensorLike) -> Tensor:
    """One transform with the effect of these, the first applied first."""
    with name_scope("compose_transforms"):
        matrices = map(flat_transforms_to_matrices, transforms)
        return matrices_to_flat_transforms(functools.reduce(ops.matmul, matrices))

"""Cutting regions out of a batch of images: resampled boxes, and glimpses."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch

from evergraph import errors, ops
from evergraph.graph import Dims, Operation, Tensor, TensorLike, apply_op, merge_dims, renamed
from evergraph.ops.core import (
    PURE,
    UNDEFINED,
    Effect,
    Ints,
    define_op,
    merge_size,
    require,
    shape_from_input,
    shape_of_input,
    with_rank,
)
from evergraph.ops.image.resize_ops import blend, nearest_place, resized_dims


class _Axis(NamedTuple):
    """Where the samples of each box fall along one axis, shaped to broadcast to [boxes, rows, columns]."""

    low: torch.Tensor
    high: torch.Tensor
    fraction: torch.Tensor
    inside: torch.Tensor


def _axis(starts: torch.Tensor, ends: torch.Tensor, size: int, count: int, method: str, spare: int) -> _Axis:
    if count > 1:
        step = (ends - starts) * (size - 1) / (count - 1)
        places = starts[:, None] * (size - 1) + torch.arange(count, device=starts.device) * step[:, None]
    else:
        places = (0.5 * (starts + ends) * (size - 1))[:, None]
    places = places.unsqueeze(spare)
    inside = (places >= 0) & (places <= size - 1)
    places = torch.where(inside, places if method == "bilinear" else nearest_place(places), 0)
    return _Axis(places.floor().long(), places.ceil().long(), places - places.floor(), inside)


class _Grid:
    """The samples of all boxes, as rows of the images flattened to [pixels, channels]."""

    def __init__(
        self, shape: Ints, boxes: torch.Tensor, owners: torch.Tensor, size: Ints, method: str
    ) -> None:
        require(len(shape) == 4 and min(shape[1:3]) > 0, "input image must be 4-D and not empty: {}", shape)
        require(len(size) == 2 and min(size) > 0, "crop dimensions must be two positive numbers: {}", size)
        require(boxes.shape == (len(owners), 4), "boxes must have 4 columns and a row for each box_index")
        if not ((owners >= 0) & (owners < shape[0])).all():
            raise errors.OutOfRangeError.of(f"box_index has values outside [0, {shape[0]})")
        self.rows = _axis(boxes[:, 0], boxes[:, 2], shape[1], size[0], method, 2)
        self.columns = _axis(boxes[:, 1], boxes[:, 3], shape[2], size[1], method, 1)
        self.inside = (self.rows.inside & self.columns.inside)[..., None]
        self._first_rows, self._width = owners[:, None, None].long() * shape[1], shape[2]

    def corners(self) -> Iterator[torch.Tensor]:
        """The pixels at the top left, top right, bottom left and bottom right of each sample."""
        for row in self.rows[:2]:
            for column in self.columns[:2]:
                yield (self._first_rows + row) * self._width + column

    def read(self, images: torch.Tensor) -> list[torch.Tensor]:
        pixels = images.flatten(0, 2)
        return [pixels.index_select(0, at.flatten()).unflatten(0, at.shape).float() for at in self.corners()]

    def fractions(self) -> tuple[torch.Tensor, torch.Tensor]:
        return self.rows.fraction[..., None], self.columns.fraction[..., None]


def _crop_shape(op: Operation) -> Dims:
    images, boxes, owners, size = op.inputs
    count, corners = with_rank(boxes.dims, 2)
    merge_size(corners, 4)
    return (merge_size(count, with_rank(owners.dims, 1)[0]), *(resized_dims(images, size) or ())[1:])


def _crop_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    images, boxes, owners, _ = op.inputs
    of_images = None
    if images.dtype.is_floating:
        inputs = [grad, boxes, owners, images.dims if images.shape.is_fully_defined() else ops.shape(images)]
        of_images = apply_op("CropAndResizeGradImage", inputs, T=op.attrs["T"], method=op.attrs["method"])
    return [of_images, apply_op("CropAndResizeGradBoxes", [grad, images, boxes, owners]), None, None]


@define_op("CropAndResize", shape=_crop_shape, gradient=_crop_gradient, effects=PURE)
def _crop_kernel(
    images: torch.Tensor,
    boxes: torch.Tensor,
    owners: torch.Tensor,
    size: Ints,
    *,
    method: str,
    extrapolation_value: float,
) -> torch.Tensor:
    grid = _Grid(list(images.shape), boxes, owners, size, method)
    if method == "nearest":
        samples = images.flatten(0, 2)[next(grid.corners())].float()
    else:
        (a, b, c, d), (down, across) = grid.read(images), grid.fractions()
        samples = blend(blend(a, b, across), blend(c, d, across), down)
    return torch.where(grid.inside, samples, extrapolation_value)


@define_op("CropAndResizeGradImage", shape=shape_from_input(3), gradient=UNDEFINED, effects=PURE)
def _image_grad_kernel(
    grads: torch.Tensor,
    boxes: torch.Tensor,
    owners: torch.Tensor,
    shape: Ints,
    *,
    T: torch.dtype,
    method: str,
) -> torch.Tensor:
    grid = _Grid(shape, boxes, owners, list(grads.shape[1:3]), method)
    total, grads, (down, across) = grads.new_zeros(shape), grads * grid.inside, grid.fractions()
    weights = (row * column for row in (1 - down, down) for column in (1 - across, across))
    for corner, weight in zip(grid.corners(), weights):
        total.flatten(0, 2).index_add_(0, corner.flatten(), (grads * weight).flatten(0, 2))
    return total.to(T)


@define_op("CropAndResizeGradBoxes", shape=shape_of_input(2), gradient=UNDEFINED, effects=PURE)
def _boxes_grad_kernel(
    grads: torch.Tensor, images: torch.Tensor, boxes: torch.Tensor, owners: torch.Tensor
) -> torch.Tensor:
    grid = _Grid(list(images.shape), boxes, owners, list(grads.shape[1:3]), "bilinear")
    (a, b, c, d), (down, across), grads = grid.read(images), grid.fractions(), grads * grid.inside
    per_row = (grads * (c - a).lerp(d - b, across)).sum((2, 3)) * (images.shape[1] - 1)
    per_column = (grads * (b - a).lerp(d - c, down)).sum((1, 3)) * (images.shape[2] - 1)
    of_ends = [
        slopes @ torch.linspace(0 if slopes.shape[1] > 1 else 0.5, 1, slopes.shape[1], device=slopes.device)
        for slopes in (per_row, per_column)
    ]
    return torch.stack([per_row.sum(1) - of_ends[0], per_column.sum(1) - of_ends[1], *of_ends], 1)


def crop_and_resize(
    image: TensorLike,
    boxes: TensorLike,
    box_ind: TensorLike = None,
    crop_size: TensorLike = None,
    method: str = "bilinear",
    extrapolation_value: float = 0,
    name: str | None = None,
    box_indices: TensorLike = None,
) -> Tensor:
    """Sample each box [top, left, bottom, right], in fractions of its image, corner to corner."""
    inputs = [image, boxes, renamed("box_indices", box_indices, "box_ind", box_ind), crop_size]
    return apply_op("CropAndResize", inputs, name, method=method, extrapolation_value=extrapolation_value)


def _noise(kind: str, image: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    require(kind in ("uniform", "gaussian", "zero"), "noise must be uniform, gaussian or zero, not {}", kind)
    generator, low, high = np.random.default_rng(), image.min((0, 1)), image.max((0, 1))
    if kind == "gaussian":
        return generator.normal(image.mean((0, 1)), image.std((0, 1)), shape).clip(low, high)
    return generator.uniform(low.min(), high.max(), shape) if kind == "uniform" else np.zeros(shape)


def _glimpse_shape(op: Operation) -> Dims:
    count, coordinates = with_rank(op.inputs[2].dims, 2)
    merge_size(coordinates, 2)
    return merge_dims(resized_dims(*op.inputs[:2]), (count, None, None, None))


@define_op("ExtractGlimpse", shape=_glimpse_shape, gradient=None, effects=Effect.DRAWS)
def _glimpse_kernel(
    images: np.ndarray,
    size: Ints,
    offsets: np.ndarray,
    *,
    centered: bool,
    normalized: bool,
    uniform_noise: bool,
    noise: str,
) -> np.ndarray:
    require(offsets.shape == (len(images), 2), "offsets must have shape [batch, 2], got {}", offsets.shape)
    require(not uniform_noise or noise in ("", "uniform"), "uniform_noise contradicts noise={!r}", noise)
    extent = np.array(images.shape[1:3], np.float32)
    centres = offsets * extent if normalized else offsets
    centres = centres / 2 + extent / 2 if centered else centres
    glimpses = np.empty((len(images), *size, images.shape[3]), np.float32)
    for glimpse, image, (top, left) in zip(
        glimpses, images, (centres - np.array(size, np.float32) / 2).astype(int)
    ):
        part = image[max(top, 0) : max(top + size[0], 0), max(left, 0) : max(left + size[1], 0)]
        if part.shape != glimpse.shape:
            glimpse[:] = _noise(noise or ("uniform" if uniform_noise else "gaussian"), image, glimpse.shape)
        glimpse[max(-top, 0) :, max(-left, 0) :][: part.shape[0], : part.shape[1]] = part
    return glimpses


def extract_glimpse(
    input: TensorLike,
    size: TensorLike,
    offsets: TensorLike,
    centered: bool = True,
    normalized: bool = True,
    uniform_noise: bool = True,
    name: str | None = None,
) -> Tensor:
    """A window around one point of each image, with noise where it sticks out."""
    options = {"centered": centered, "normalized": normalized, "uniform_noise": uniform_noise}
    return apply_op("ExtractGlimpse", [input, size, offsets], name, **options)

"""Grayscale dilation and erosion: convolutions with max and plus in place of sum and times."""

from __future__ import annotations

import math
from collections.abc import Sequence

import torch

from evergraph import ops
from evergraph.graph import Dims, Operation, Tensor, TensorLike, apply_op, name_scope, renamed
from evergraph.ops.core import (
    PURE,
    UNDEFINED,
    define_op,
    merge_size,
    require,
    shape_of_input,
    with_rank,
)
from evergraph.ops.math.nonfinite import without_nan
from evergraph.ops.nn import windows


def _best_taps(
    images: torch.Tensor, filter: torch.Tensor, strides: list[int], rates: list[int], padding: str
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """The dilation, and for each result the winning cell of the flattened image and of the filter."""
    require(
        images.ndim == 4 and filter.shape[2:] == images.shape[3:],
        "input and filter must be 4- and 3-dimensional and have the same depth: {} vs {}",
        images.shape,
        filter.shape,
    )
    height, width = images.shape[1:3]
    placement = windows.place((height, width), filter.shape[:2], strides, padding, "NHWC", rates)

    def positions(axis: int) -> torch.Tensor:
        starts = torch.arange(placement.output[axis], device=images.device) * placement.strides[axis]
        offsets = torch.arange(filter.shape[axis], device=images.device) * placement.dilations[axis]
        return starts[:, None] + offsets - placement.before[axis]

    rows, columns = positions(0)[:, None, :, None], positions(1)[None, :, None, :]
    outside = ((rows < 0) | (rows >= height) | (columns < 0) | (columns >= width)).flatten(2)
    cells = (rows.clamp(0, height - 1) * width + columns.clamp(0, width - 1)).flatten(2)
    sums = images.flatten(1, 2)[:, cells] + filter.flatten(0, 1)
    lowest = -math.inf if images.is_floating_point() else torch.iinfo(images.dtype).min
    if images.is_floating_point():
        sums = without_nan(sums, torch.finfo(images.dtype).min)
    values, taps = sums.masked_fill_(outside[..., None], lowest).max(3)
    return values, cells.expand(len(images), -1, -1, -1).gather(3, taps), taps


def _shape(op: Operation) -> Dims:
    batch, *sizes, depth = with_rank(op.inputs[0].dims, 4)
    *window, filter_depth = with_rank(op.inputs[1].dims, 3)
    sizes = [None, None] if None in sizes + window else windows.static_output_sizes(sizes, window, op.attrs)
    return (batch, *sizes, merge_size(depth, filter_depth))


def _gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    attrs = {name: op.attrs[name] for name in ("strides", "rates", "padding")}
    return [
        apply_op(f"Dilation2DBackprop{part}", [*op.inputs, grad], **attrs) for part in ("Input", "Filter")
    ]


@define_op("Dilation2D", shape=_shape, gradient=_gradient, effects=PURE)
def _kernel(
    images: torch.Tensor, filter: torch.Tensor, *, strides: list[int], rates: list[int], padding: str
) -> torch.Tensor:
    return _best_taps(images, filter, strides, rates, padding)[0]


@define_op("Dilation2DBackpropInput", shape=shape_of_input(0), gradient=UNDEFINED, effects=PURE)
def _to_input_kernel(
    images: torch.Tensor,
    filter: torch.Tensor,
    grad: torch.Tensor,
    *,
    strides: list[int],
    rates: list[int],
    padding: str,
) -> torch.Tensor:
    _, cells, _ = _best_taps(images, filter, strides, rates, padding)
    result = grad.new_zeros(images.shape)
    result.flatten(1, 2).scatter_add_(1, cells.flatten(1, 2), grad.flatten(1, 2))
    return result


@define_op("Dilation2DBackpropFilter", shape=shape_of_input(1), gradient=UNDEFINED, effects=PURE)
def _to_filter_kernel(
    images: torch.Tensor,
    filter: torch.Tensor,
    grad: torch.Tensor,
    *,
    strides: list[int],
    rates: list[int],
    padding: str,
) -> torch.Tensor:
    *_, taps = _best_taps(images, filter, strides, rates, padding)
    result = grad.new_zeros(filter.shape)
    result.flatten(0, 1).scatter_add_(0, taps.flatten(0, 2), grad.flatten(0, 2))
    return result


def dilation2d(
    input: TensorLike,
    filter: TensorLike = None,
    strides: Sequence[int] | None = None,
    rates: Sequence[int] | None = None,
    padding: str | None = None,
    name: str | None = None,
    filters: TensorLike = None,
    dilations: Sequence[int] | None = None,
) -> Tensor:
    """The maximum of each window plus a `[height, width, channels]` filter."""
    filter, rates = (
        renamed("filters", filters, "filter", filter),
        renamed("dilations", dilations, "rates", rates),
    )
    return apply_op("Dilation2D", [input, filter], name=name, strides=strides, rates=rates, padding=padding)


def erosion2d(
    value: TensorLike,
    kernel: TensorLike,
    strides: Sequence[int],
    rates: Sequence[int],
    padding: str,
    name: str | None = None,
) -> Tensor:
    """The minimum of each window minus the mirrored kernel."""
    with name_scope(name, "erosion2d", [value, kernel]) as scope:
        return ops.negative(
            dilation2d(ops.negative(value), ops.reverse(kernel, [0, 1]), strides, rates, padding, scope)
        )

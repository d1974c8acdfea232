"""Checking a convolution's shapes, and choosing by them how to compute it."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch

from evergraph.ops.core import require
from evergraph.ops.nn import autotuning, thin_convolutions as thin, windows

# Copying this many elements takes about as long as starting a oneDNN convolution.
_FEW_ELEMENTS = 1 << 17


class Sliding(NamedTuple):
    """The attributes of a convolution op."""

    strides: tuple[int, ...]
    padding: str
    data_format: str
    dilations: tuple[int, ...]
    explicit_paddings: tuple[int, ...]

    @classmethod
    def of(cls, attrs: dict[str, Any]) -> Sliding:
        data_format, explicit = attrs.get("data_format", "NDHWC"), tuple(attrs.get("explicit_paddings", ()))
        return cls(
            tuple(attrs["strides"]), attrs["padding"], data_format, tuple(attrs["dilations"]), explicit
        )


class Call(NamedTuple):
    """A convolution as torch takes it, which pads both ends alike. `excess` is what that leaves over."""

    arguments: tuple[Any, ...]
    excess: tuple[list[int], list[int]]
    output: tuple[int, ...]
    place: windows.Placement
    # The rest are ways to compute it on a CPU that are faster than calling oneDNN as it stands.
    # Matrix products, for the convolution and for each backprop.
    by_products: bool = False
    input_by_products: bool = False
    filter_by_products: bool = False
    # The convolution over one row that a filter as wide as the images amounts to.
    along_row: Sliding | None = None
    # For few filters, the convolution of few channels that this is the transpose of.
    mirror: Sliding | None = None
    # For the backprop to few channels, without strides and with them.
    planar: bool = False
    by_phase: bool = False
    # For a strided depthwise filter, arguments that pad by a stride more, in place of copying the input to
    # pad one end. That gives one output too many at the start of each axis.
    overpadded: tuple[Any, ...] | None = None


def _shortcuts(
    input_shape: Sequence[int], filter_shape: Sequence[int], sliding: Sliding, place: windows.Placement
) -> dict[str, Any]:
    """The fields of `Call` that choose a way, for an NHWC convolution with no groups or dilation."""
    (batch, tall, wide, _), (height, width, depth, filters) = input_shape, filter_shape
    (down, across), (top, left), (bottom, right) = place.strides, place.before, place.after
    places, patch, dense = batch * math.prod(place.output), height * width * depth, down == across == 1
    # Where there are few places, the patches are about as large as the filter that oneDNN would copy.
    few, small = places <= 2 * filters, places * patch <= _FEW_ELEMENTS
    # Windows that do not overlap cost no more than the images. On large ones oneDNN is as fast.
    touched = places * (patch + filters) if height <= down and width <= across else math.inf
    # oneDNN's gradient of a filter falls to a quarter of its speed once an image outgrows the cache.
    large = math.prod(place.output) >= 1 << 12 and min(depth, filters) >= 32 and height * width > 1
    ways: dict[str, Any] = {
        "by_products": few or small or touched <= 1 << 20,
        "input_by_products": few or touched <= 1 << 22,
        "filter_by_products": few or small or touched <= 1 << 22 or large,
        "planar": dense and depth <= 3 and patch <= 2 * filters,
        "by_phase": (not dense and 2 * depth <= thin.LANES) or depth < thin.LANES < width,
    }
    if sliding.padding == "VALID" and width == wide and tall > 1:
        ways["along_row"] = sliding._replace(strides=(1, 1, down, 1))
    rest = height - 1 - top, height - 1 - bottom, width - 1 - left, width - 1 - right
    narrows = filters <= 3 and depth >= thin.LANES and height * width * filters <= 2 * depth
    if dense and narrows and min(rest) >= 0:
        ways["mirror"] = sliding._replace(padding="EXPLICIT", explicit_paddings=(0, 0, *rest, 0, 0))
    return ways


@functools.lru_cache(maxsize=1024)
def prepare(
    input_shape: tuple[int, ...], filter_shape: tuple[int, ...], sliding: Sliding, on_cpu: bool
) -> Call:
    """Plan the call for shapes in the op's layout."""
    if not on_cpu:
        autotuning.note_shape((filter_shape, sliding), input_shape)
    data_format = sliding.data_format
    rank = len(data_format)
    require(len(input_shape) == rank, "input must be {}-dimensional: {}", rank, list(input_shape))
    require(len(filter_shape) == rank, "filter must be {}-dimensional", rank)
    depth, sizes = input_shape[windows.channel_axis(data_format)], windows.spatial(input_shape, data_format)
    *window, filter_depth, filters = filter_shape
    require(
        filter_depth > 0 and depth % filter_depth == 0,
        "input depth must be evenly divisible by filter depth: {} vs {}",
        depth,
        filter_depth,
    )
    strides, dilations, before, after, output = place = windows.place(sizes, window, *sliding)
    shared = list(map(min, before, after))
    excess = [b - s for b, s in zip(before, shared)], [a - s for a, s in zip(after, shared)]
    arguments = strides, shared, dilations, False, [0] * len(sizes), depth // filter_depth
    is_plain = on_cpu and data_format == "NHWC" and depth == filter_depth and max(dilations) == 1
    ways = _shortcuts(input_shape, filter_shape, sliding, place) if is_plain and all(window) else {}
    if on_cpu and filter_depth == 1 < depth and excess == ([0, 0], [1, 1]) and min(strides) > 1:
        more = [amount + stride for amount, stride in zip(shared, strides)]
        if all(amount < size for amount, size in zip(more, window)) and sliding.padding == "SAME":
            ways["overpadded"] = strides, more, *arguments[2:]
    shape = tuple(windows.arrange(input_shape[0], output, filters, data_format))
    return Call(arguments, excess, shape, place, **ways)


def check_backprop(grad: torch.Tensor, call: Call, data_format: str) -> None:
    if grad.shape == call.output:
        return
    batch, depth, *sizes = windows.torch_layout(grad, data_format).shape
    input_batch, filters, computed = (
        call.output[0],
        call.output[windows.channel_axis(data_format)],
        call.place.output,
    )
    require(
        batch == input_batch,
        "input and out_backprop must have the same batch size: {} vs {}",
        input_batch,
        batch,
    )
    require(
        depth == filters, "filter and out_backprop must have the same out_depth: {} vs {}", filters, depth
    )
    require(False, "Size of out_backprop doesn't match computed: actual = {}, computed = {}", sizes, computed)

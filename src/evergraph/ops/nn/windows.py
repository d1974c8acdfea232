"""The geometry that convolutions and pools share: data formats, padding and output sizes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

import torch

from evergraph.ops.core import require

_Item = TypeVar("_Item")

# An integer, or one for each spatial axis, or one for every axis.
AxisValues = int | Iterable[int] | None

CHANNELS_LAST = {1: "NWC", 2: "NHWC", 3: "NDHWC"}
CHANNELS_FIRST = {1: "NCW", 2: "NCHW", 3: "NCDHW"}
_TORCH_CHANNELS_LAST = {4: torch.channels_last, 5: torch.channels_last_3d}


def is_channels_first(data_format: str | None) -> bool:
    return data_format is not None and data_format.startswith("NC")


def channel_axis(data_format: str | None) -> int:
    return 1 if is_channels_first(data_format) else -1


def spatial(values: Sequence[_Item], data_format: str | None) -> Sequence[_Item]:
    """Leave the batch and the channels out of a list with an entry for every axis."""
    return values[2:] if is_channels_first(data_format) else values[1:-1]


def arrange(batch: _Item, sizes: Iterable[_Item], channels: _Item, data_format: str | None) -> list[_Item]:
    """Put entries for the batch, the spatial axes and the channels in the format's order."""
    return [batch, channels, *sizes] if is_channels_first(data_format) else [batch, *sizes, channels]


def for_every_axis(values: AxisValues, count: int, data_format: str | None, what: str) -> list[int]:
    """Spell out strides, window sizes or dilations for all axes of an input with `count` spatial ones."""
    listed = list(values) if isinstance(values, Iterable) else [1 if values is None else values]
    if len(listed) == count + 2:
        return listed
    if len(listed) not in (1, count):
        raise ValueError(f"{what} should be of length 1, {count} or {count + 2} but was {len(listed)}")
    return arrange(1, listed * (count // len(listed)), 1, data_format)


def as_planar(values: AxisValues, data_format: str | None, what: str) -> list[int]:
    """The per-axis values of a 1-D op, for the 2-D op that runs it on images of height one."""
    listed = for_every_axis(values, 1, data_format, what)
    listed.insert(height_axis(data_format), 1)
    return listed


def height_axis(data_format: str | None) -> int:
    return 2 if is_channels_first(data_format) else 1


def planar_format(data_format: str | None) -> str:
    """The 2-D counterpart of a 1-D data format."""
    if data_format not in (None, "NWC", "NHWC", "NCW", "NCHW"):
        raise ValueError(f'data_format must be "NWC" or "NCW", got {data_format!r}')
    return "NCHW" if is_channels_first(data_format) else "NHWC"


def static_output_sizes(
    sizes: Sequence[int | None], window: Sequence[int | None], attrs: dict[str, Any]
) -> list[int | None]:
    """How often a window fits along each spatial axis, as far as static shapes tell."""
    data_format, count = attrs.get("data_format"), len(sizes)
    strides = attrs["strides"]
    dilations = attrs.get("dilations", attrs.get("rates", [1] * (count + 2)))
    for what, values in (("stride", strides), ("dilation", dilations)):
        if len(values) != count + 2:
            raise ValueError(f"The {what} attribute must contain {count + 2} values, but got: {len(values)}")
        if min(spatial(values, data_format)) < 1:
            raise ValueError(f"{what.capitalize()} must be > 0, but got {list(values)}")
    pads = [(0, 0)] * count
    if attrs["padding"] == "EXPLICIT":
        pads = _explicit_pads(attrs["explicit_paddings"], count, data_format)

    def fits(size: int | None, width: int | None, stride: int, dilation: int, pad: int) -> int | None:
        if size is not None and attrs["padding"] == "SAME":
            return -(-size // stride)
        if size is None or width is None:
            return None
        span = (width - 1) * dilation + 1
        if span > size + pad:
            raise ValueError(f"Negative dimension size caused by subtracting {span} from {size + pad}")
        return (size + pad - span) // stride + 1

    steps = spatial(strides, data_format), spatial(dilations, data_format)
    return list(map(fits, sizes, window, *steps, map(sum, pads)))


def _explicit_pads(flat: Sequence[int], count: int, data_format: str | None) -> list[tuple[int, int]]:
    if len(flat) != 2 * (count + 2) or min(flat) < 0:
        raise ValueError(f"explicit_paddings must contain {2 * (count + 2)} nonnegative values, got {flat}")
    pairs = list(zip(flat[::2], flat[1::2]))
    if pairs[0] != (0, 0) or pairs[channel_axis(data_format)] != (0, 0):
        raise ValueError("Nonzero explicit padding in the batch or depth dimensions is not supported")
    return list(spatial(pairs, data_format))


class Placement(NamedTuple):
    """Where a sliding window goes. Each field has an entry for each spatial axis."""

    strides: Sequence[int]
    dilations: Sequence[int]
    before: list[int]
    after: list[int]
    output: list[int]


def place(
    sizes: Sequence[int],
    window: Sequence[int],
    strides: Sequence[int],
    padding: str,
    data_format: str | None,
    dilations: Sequence[int] | None = None,
    explicit_paddings: Sequence[int] = (),
) -> Placement:
    """Slide `window` over the spatial `sizes`. Strides and dilations are for every axis, as ops hold them."""
    require(
        strides[0] == 1 and strides[channel_axis(data_format)] == 1,
        "Current implementation does not yet support strides in the batch and depth dimensions: got {}",
        list(strides),
    )
    strides = spatial(strides, data_format)
    dilations = spatial(dilations, data_format) if dilations else [1] * len(sizes)
    pads = _explicit_pads(explicit_paddings, len(sizes), data_format) if padding == "EXPLICIT" else None
    placement = Placement(strides, dilations, [], [], [])
    for axis, (size, width, stride, dilation) in enumerate(zip(sizes, window, strides, dilations)):
        span = (width - 1) * dilation + 1
        if padding == "SAME":
            total = max(span - (size % stride or stride), 0)
            before, after = total // 2, total - total // 2
        else:
            before, after = pads[axis] if pads else (0, 0)
        # TensorFlow divides towards zero, so a window that is slightly too large gives an empty result.
        output = int((size + before + after - span + stride) / stride)
        require(output >= 0, "Computed output size would be negative: window {} in a size of {}", span, size)
        placement.before.append(before)
        placement.after.append(after)
        placement.output.append(output)
    return placement


def torch_layout(x: torch.Tensor, data_format: str) -> torch.Tensor:
    """View a batch of images or volumes with the channels second, as torch's kernels take it."""
    require(x.ndim == len(data_format), "input must be {}-dimensional: {}", len(data_format), x.shape)
    if data_format[1] == "C":
        return x
    # With one channel the strides are ambiguous; `to` settles them, so that results are channels-last too.
    return x.movedim(-1, 1).to(memory_format=_TORCH_CHANNELS_LAST[x.ndim])


def for_gradient(*operands: torch.Tensor) -> Sequence[torch.Tensor]:
    """On MPS, pooling and batch normalization have wrong gradients with channels last (pytorch#175189)."""
    return [x.contiguous() for x in operands] if operands[0].is_mps else operands


def op_layout(x: torch.Tensor, data_format: str) -> torch.Tensor:
    """Undo `torch_layout`."""
    return x if data_format[1] == "C" else x.movedim(1, -1)


def stand_in(like: torch.Tensor, shape: Sequence[int], data_format: str) -> torch.Tensor:
    """An untouched buffer, for a backward kernel that reads only the shape and layout of an operand."""
    layout = torch.contiguous_format if data_format[1] == "C" else _TORCH_CHANNELS_LAST[len(shape)]
    return torch.empty(shape, dtype=like.dtype, device=like.device, memory_format=layout)


def pad_spatial(
    x: torch.Tensor, before: Sequence[int], after: Sequence[int], value: float = 0
) -> torch.Tensor:
    """Pad the trailing axes, copying only if there is something to add."""
    amounts = [amount for pair in zip(before[::-1], after[::-1]) for amount in pair]
    return torch.constant_pad_nd(x, amounts, value) if any(amounts) else x


def crop_spatial(x: torch.Tensor, before: Sequence[int], after: Sequence[int]) -> torch.Tensor:
    """Undo `pad_spatial`, as a view."""
    for axis, (start, end) in enumerate(zip(before, after), x.ndim - len(before)):
        if start or end:
            x = x.narrow(axis, start, x.shape[axis] - start - end)
    return x

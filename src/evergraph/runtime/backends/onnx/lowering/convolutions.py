"""Convolutions, pools and patches. ONNX has the channels first."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

from evergraph import ops
from evergraph.graph import Operation, Tensor
from evergraph.ops.nn import windows
from evergraph.runtime.backends.onnx.builder import Builder, lowers
from evergraph.runtime.backends.onnx.lowering.operands import (
    Size,
    as_size,
    known,
    reshaped,
    size_of,
    sizes_of,
)
from evergraph.runtime.backends.onnx.nodes import Unsupported

Pads = list[tuple[Size, Size]]


class _Window:
    """The geometry of one op, with an entry in each list for each spatial axis."""

    def __init__(self, b: Builder, attrs: dict[str, Any], widths: Sequence[int | None]) -> None:
        if None in widths:
            raise Unsupported("needs to know the size of its filter")
        self._b, self.attrs, self.rank = b, attrs, len(widths) + 2
        self.data_format = attrs.get("data_format")
        self.widths, self.strides = [width or 0 for width in widths], self.spatial(attrs["strides"])
        self.dilations = self.spatial(attrs.get("dilations") or attrs.get("rates") or [1] * self.rank)
        self.spans = [(width - 1) * rate + 1 for width, rate in zip(self.widths, self.dilations)]

    def spatial(self, values: Sequence[int]) -> list[int]:
        return list(windows.spatial(values, self.data_format))

    def inward(self, x: Tensor) -> Tensor:
        x = self._b.with_dims(x, (None,) * self.rank)
        order = [0, self.rank - 1, *range(1, self.rank - 1)]
        return x if windows.is_channels_first(self.data_format) else ops.transpose(x, order)

    def outward(self, x: Tensor) -> Tensor:
        return (
            x
            if windows.is_channels_first(self.data_format)
            else ops.transpose(x, [0, *range(2, self.rank), 1])
        )

    def pads(self, sizes: Sequence[Size]) -> Pads:
        if self.attrs["padding"] != "SAME":
            listed = self.attrs.get("explicit_paddings") or [0] * 2 * self.rank
            return list(zip(self.spatial(listed[::2]), self.spatial(listed[1::2])))
        pads = []
        for size, span, stride in zip(sizes, self.spans, self.strides):
            total = span - 1 if 1 in (span, stride) else span - 1 - (size + stride - 1) % stride
            total = max(total, 0) if isinstance(total, int) else ops.maximum(total, 0)
            pads.append((total // 2, total - total // 2))
        return pads

    def padded(self, x: Tensor, filler: float) -> Tensor:
        pads = ops.stack([ops.stack(pair) for pair in [(0, 0), (0, 0), *self.pads(sizes_of(x)[2:])]])
        return ops.pad(x, pads, constant_values=self._b.constant(filler, x.dtype))

    def padding(self, x: Tensor) -> dict[str, Any] | None:
        """The attributes with which a node pads `x` by itself, if any do."""
        flat = [size for side in zip(*self.pads(sizes_of(x)[2:])) for size in side]
        if all(isinstance(size, int) for size in flat):
            return {"pads": flat}
        # onnxruntime would shift a window that is narrower than its stride.
        is_plain = max(self.dilations) == 1 and all(w >= s for w, s in zip(self.widths, self.strides))
        return {"auto_pad": "SAME_UPPER"} if is_plain else None

    def slide(self, kind: str, x: Tensor, *others: Tensor, filler: float = 0, **attrs: Any) -> Tensor:
        if (padding := self.padding(x)) is None:
            x, padding = self.padded(x, filler), {}
        return self._b.emit(
            kind, x, *others, kernel_shape=self.widths, strides=self.strides, **padding, **attrs
        )

    def taps(self, x: Tensor, filler: float) -> list[Tensor]:
        """For each place in the window, what lies there at every step."""
        x, found = self.padded(x, filler), []
        for places in itertools.product(*map(range, self.widths)):
            starts = [place * rate for place, rate in zip(places, self.dilations)]
            stops = [start + 1 - span or None for start, span in zip(starts, self.spans)]
            found.append(x[(..., *map(slice, starts, stops, self.strides))])
        return found


def _filter_window(b: Builder, op: Operation, kernel: Tensor) -> _Window:
    return _Window(b, op.attrs, kernel.dims[:-2] if kernel.dims else [None])


def _known_depth(x: Tensor, axis: int) -> int:
    if not isinstance(depth := size_of(x, axis), int):
        raise Unsupported("needs to know the size of its filter")
    return depth


@lowers("Conv2D", "Conv3D", "DepthwiseConv2dNative")
def _convolution(b: Builder, op: Operation) -> Tensor:
    x, kernel = op.inputs
    window = _filter_window(b, op, kernel)
    x, count = window.inward(x), len(window.widths)
    depths = size_of(x, 1), size_of(kernel, -2)
    groups = depths[0] // depths[1] if all(isinstance(depth, int) and depth for depth in depths) else 1
    if op.type.startswith("Depthwise"):
        groups = depths[0] if isinstance(depths[0], int) else _known_depth(kernel, -2)
        kernel = reshaped(kernel, *window.widths, 1, -1)
    kernel = ops.transpose(kernel, [count + 1, count, *range(count)])
    return window.outward(window.slide("Conv", x, kernel, dilations=window.dilations, group=groups))


@lowers("Conv2DBackpropInput", "Conv3DBackpropInputV2", "DepthwiseConv2dNativeBackpropInput")
def _transposed_convolution(b: Builder, op: Operation) -> Tensor:
    shape, kernel, x = op.inputs
    window, groups = _filter_window(b, op, kernel), 1
    x, count = window.inward(x), len(window.widths)
    if op.type.startswith("Depthwise"):
        groups, kernel = _known_depth(kernel, -2), reshaped(kernel, *window.widths, 1, -1)
    kernel = ops.transpose(kernel, [count + 1, count, *range(count)])
    attrs: dict[str, Any] = {"strides": window.strides, "dilations": window.dilations, "group": groups}
    dims = (x.shape[0].value, *[None] * (count + 1))
    whole = b.emit("ConvTranspose", x, kernel, dims=dims, kernel_shape=window.widths, **attrs)
    # The last rows may lie beyond every window.
    spare = [max(stride - 1, 0) for stride in window.strides]
    whole = ops.pad(whole, [[0, 0], [0, 0], *([0, size] for size in spare)])
    sizes = [as_size(shape[axis]) for axis in window.spatial(range(window.rank))]
    kept = [slice(before, before + size) for (before, _), size in zip(window.pads(sizes), sizes)]
    return b.with_dims(window.outward(whole[(..., *kept)]), b.sizes.known_in(shape))


@lowers("MaxPool", "MaxPoolV2", "MaxPool3D", "AvgPool", "AvgPool3D")
def _pool(b: Builder, op: Operation) -> Tensor:
    x, *given = op.inputs
    attrs = op.attrs | {name: known(each, name) for name, each in zip(("ksize", "strides"), given)}
    channels = windows.channel_axis(attrs["data_format"])
    if attrs["ksize"][0] != 1 or attrs["strides"][0] != 1:
        raise Unsupported("does not convert across the batch")
    if (depth := attrs["ksize"][channels]) != 1:
        *sizes, total = sizes_of(b.with_dims(x, (None,) * 4))
        if op.type.startswith("Avg") or channels != -1:
            raise Unsupported("does not convert across the channels")
        return ops.reduce_max(reshaped(x, *sizes, total // depth, depth), 4)
    window = _Window(b, attrs, windows.spatial(attrs["ksize"], attrs["data_format"]))
    x = window.inward(x)
    if op.type.startswith("Max"):
        return window.outward(window.slide("MaxPool", x, filler=x.dtype.min))
    means = window.slide("AveragePool", x)
    if window.padding(x) is None:
        means /= window.slide("AveragePool", ops.ones_like(x[:1, :1]))
    return window.outward(means)


@lowers("ExtractImagePatches", "ExtractVolumePatches")
def _patches(b: Builder, op: Operation) -> Tensor:
    window = _Window(b, op.attrs, op.attrs["ksizes"][1:-1])
    return window.outward(ops.concat(window.taps(window.inward(op.inputs[0]), 0), 1))


@lowers("Dilation2D")
def _dilation(b: Builder, op: Operation) -> Tensor:
    x, kernel = op.inputs
    if not x.dtype.is_floating:
        raise Unsupported("converts only for floats")
    window = _Window(b, op.attrs, kernel.dims[:2] if kernel.dims else [None])
    taps = ops.stack(window.taps(window.inward(x), -float("inf")), 1)
    return window.outward(ops.reduce_max(taps + reshaped(kernel, -1, size_of(kernel, 2), 1, 1), 1))


@lowers("MaxPoolWithArgmax")
def _pool_with_argmax(b: Builder, op: Operation) -> Sequence[Tensor]:
    window = _Window(b, op.attrs, op.attrs["ksize"][1:3])
    x = window.inward(op.inputs[0])
    batch, depth, height, width = sizes_of(x)
    pixels = reshaped(b.int64(ops.range(height * width)), 1, 1, height, width)
    taps, places = ops.stack(window.taps(x, x.dtype.min), 4), ops.stack(window.taps(pixels, 0), 4)
    best = ops.argmax(taps, 4)[..., None]
    places = ops.broadcast_to(places, ops.shape(taps))
    values, winners = (
        window.outward(b.emit("GatherElements", each, best, axis=4, dims=best.dims)[..., 0])
        for each in (taps, places)
    )
    channels = b.int64(ops.range(depth))
    indices = winners * ops.size(channels, out_type=channels.dtype) + channels
    if op.attrs["include_batch_in_index"]:
        indices += reshaped(b.int64(ops.range(batch) * (height * width * depth)), batch, 1, 1, 1)
    return values, b.cast(indices, op.outputs[1].dtype)

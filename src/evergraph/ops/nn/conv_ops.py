"""The convolution ops: one N-d core behind the 2-D, 3-D and depthwise forms and their two backprops."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch

from evergraph import ops
from evergraph.graph import Dims, Operation, Tensor, apply_op
from evergraph.ops.core import (
    PURE,
    UNDEFINED,
    Ints,
    Memory,
    define_op,
    known_dims,
    merge_size,
    require,
    shape_of_input,
    with_rank,
)
from evergraph.ops.nn import patch_products as products, thin_convolutions as thin, windows
from evergraph.ops.nn.conv_calls import Sliding as Sliding, check_backprop, prepare

_backward = torch.ops.aten.convolution_backward.default


def _torch_filter(filter: torch.Tensor) -> torch.Tensor:
    return filter.permute(-1, -2, *range(filter.ndim - 2))


def convolve(
    input: torch.Tensor, filter: torch.Tensor, sliding: Sliding, bias: torch.Tensor | None = None
) -> torch.Tensor:
    call = prepare(input.shape, filter.shape, sliding, input.is_cpu)
    if 0 in call.output:
        return input.new_zeros(call.output)
    if call.by_products:
        return products.convolve(input, filter, call.place, bias)
    if call.along_row:
        row = input.reshape(thin.width_as_depth(input.shape))
        deep = filter.reshape(thin.filter_width_as_depth(filter.shape))
        return convolve(row, deep, call.along_row, bias).reshape(call.output)
    if call.mirror:
        result = _backprop_input(list(call.output), thin.mirrored(filter), input, call.mirror)
        return result if bias is None else result.add_(bias)
    x = windows.torch_layout(input, sliding.data_format)
    if call.overpadded:
        y = torch.convolution(x, _torch_filter(filter), bias, *call.overpadded)[..., 1:, 1:]
        return windows.op_layout(y, sliding.data_format).contiguous()
    y = torch.convolution(windows.pad_spatial(x, *call.excess), _torch_filter(filter), bias, *call.arguments)
    return windows.op_layout(y, sliding.data_format)


def _backprop_input(shape: Ints, filter: torch.Tensor, grad: torch.Tensor, sliding: Sliding) -> torch.Tensor:
    data_format = sliding.data_format
    require(
        len(shape) == len(data_format), "input_sizes must have {} values, got {}", len(data_format), shape
    )
    require(min(shape) >= 0, "Dimension {} must be >= 0 in the output shape {}", min(shape), shape)
    call = prepare(tuple(shape), filter.shape, sliding, grad.is_cpu)
    check_backprop(grad, call, data_format)
    if 0 in call.output:
        return grad.new_zeros(shape)
    if call.input_by_products:
        return products.backprop_input(shape, filter, grad, call.place)
    if call.along_row:
        deep, row = filter.reshape(thin.filter_width_as_depth(filter.shape)), grad.transpose(1, 2)
        return _backprop_input(thin.width_as_depth(shape), deep, row, call.along_row).reshape(shape)
    if call.planar:
        return products.backprop_input(shape, filter, grad, call.place, planar=True)
    grad, sizes = windows.torch_layout(grad, data_format), windows.spatial(shape, data_format)
    if call.by_phase:
        return thin.spread_by_phase(grad, filter, call.place.strides, call.place.before, sizes)
    leading = shape[0], shape[windows.channel_axis(data_format)]
    arguments, excess = call.arguments, call.excess
    if call.overpadded:
        arguments, excess, grad = call.overpadded, ([0, 0], [0, 0]), windows.pad_spatial(grad, [1, 1], [0, 0])
    padded = windows.stand_in(grad, (*leading, *map(sum, zip(sizes, *excess))), data_format)
    result = _backward(grad, padded, _torch_filter(filter), None, *arguments, (True, False, False))[0]
    # The gaps in a cropped view would slow each of its readers.
    return windows.op_layout(windows.crop_spatial(result, *excess), data_format).contiguous()


def _backprop_filter(input: torch.Tensor, shape: Ints, grad: torch.Tensor, sliding: Sliding) -> torch.Tensor:
    data_format = sliding.data_format
    call = prepare(input.shape, tuple(shape), sliding, input.is_cpu)
    check_backprop(grad, call, data_format)
    if 0 in call.output:
        return grad.new_zeros(shape)
    if call.filter_by_products:
        return products.backprop_filter(input, shape, grad, call.place)
    if call.along_row:
        row, deep = input.reshape(thin.width_as_depth(input.shape)), thin.filter_width_as_depth(shape)
        return _backprop_filter(row, deep, grad.transpose(1, 2), call.along_row).reshape(shape)
    if call.mirror:
        return thin.mirrored(_backprop_filter(grad, [*shape[:2], shape[3], shape[2]], input, call.mirror))
    x = windows.pad_spatial(windows.torch_layout(input, data_format), *call.excess)
    grad = windows.torch_layout(grad, data_format)
    filter = windows.stand_in(grad, (shape[-1], shape[-2], *shape[:-2]), data_format)
    result = _backward(grad, x, filter, None, *call.arguments, (False, True, False))[1]
    return result.permute(*range(2, x.ndim), 1, 0)


class _Family(NamedTuple):
    """A convolution op and its two backprops. Each is bilinear, so the three are each other's gradients."""

    forward: str
    to_input: str
    to_filter: str
    rank: int
    depthwise: bool = False

    def heeded(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """The depthwise ops of 1.15 ignore `dilations`, so the models trained with them have none."""
        return {**attrs, "dilations": [1] * self.rank} if self.depthwise else attrs

    def grouped(self, shape: Sequence[int], input_shape: Sequence[int], data_format: str) -> list[int]:
        """The shape of a depthwise filter, as that of an ordinary filter with a group for each channel."""
        require(len(shape) == len(input_shape) == 4, "input and filter must be 4-dimensional")
        depth = input_shape[windows.channel_axis(data_format)]
        require(depth == shape[2], "input and filter must have the same depth: {} vs {}", depth, shape[2])
        return [shape[0], shape[1], 1, depth * shape[3]]

    def forward_shape(self, op: Operation) -> Dims:
        data_format = op.attrs["data_format"]
        dims = with_rank(op.inputs[0].dims, self.rank)
        *window, filter_depth, filters = with_rank(op.inputs[1].dims, self.rank)
        depth = dims[windows.channel_axis(data_format)]
        if self.depthwise:
            depth = merge_size(depth, filter_depth)
            filters = None if depth is None or filters is None else depth * filters
        elif depth is not None and filter_depth and depth % filter_depth:
            raise ValueError(
                f"Depth of input ({depth}) is not a multiple of input depth of filter ({filter_depth})"
            )
        sizes = windows.static_output_sizes(windows.spatial(dims, data_format), window, self.heeded(op.attrs))
        return tuple(windows.arrange(dims[0], sizes, filters, data_format))

    def input_shape(self, op: Operation) -> Dims:
        return with_rank(known_dims(op.inputs[0]), self.rank)

    def filter_shape(self, op: Operation) -> Dims:
        return with_rank(known_dims(op.inputs[1]), self.rank)

    def forward_gradient(self, op: Operation, grad: Tensor) -> list[Tensor | None]:
        x, filter = op.inputs
        if self.forward == "Conv2D":
            shapes = ops.shape_n([x, filter])
            to_input = (
                None if 0 in op.skip_input_indices else _sibling(op, self.to_input, shapes[0], filter, grad)
            )
            return [to_input, _sibling(op, self.to_filter, x, shapes[1], grad)]
        return [
            _sibling(op, self.to_input, ops.shape(x), filter, grad),
            _sibling(op, self.to_filter, x, ops.shape(filter), grad),
        ]

    def to_input_gradient(self, op: Operation, grad: Tensor) -> list[Tensor | None]:
        _, filter, backprop = op.inputs
        to_filter = _sibling(op, self.to_filter, grad, ops.shape(filter), backprop)
        return [None, to_filter, _sibling(op, self.forward, grad, filter)]

    def to_filter_gradient(self, op: Operation, grad: Tensor) -> list[Tensor | None]:
        x, _, backprop = op.inputs
        to_input = _sibling(op, self.to_input, ops.shape(x), grad, backprop)
        return [to_input, None, _sibling(op, self.forward, x, grad)]


def _sibling(op: Operation, op_type: str, *inputs: Tensor) -> Tensor:
    attrs = {name: op.attrs[name] for name in Sliding._fields if name in op.attrs}
    return apply_op(op_type, list(inputs), **attrs)


def _define(family: _Family) -> None:
    @define_op(
        family.forward,
        shape=family.forward_shape,
        gradient=family.forward_gradient,
        effects=PURE,
        memory=Memory.NEW,
    )
    def forward(input: torch.Tensor, filter: torch.Tensor, **attrs: Any) -> torch.Tensor:
        sliding = Sliding.of(family.heeded(attrs))
        if family.depthwise:
            filter = filter.reshape(family.grouped(filter.shape, input.shape, sliding.data_format))
        return convolve(input, filter, sliding)

    @define_op(
        family.to_input,
        shape=family.input_shape,
        gradient=family.to_input_gradient,
        effects=PURE,
        memory=Memory.NEW,
    )
    def to_input(shape: Ints, filter: torch.Tensor, grad: torch.Tensor, **attrs: Any) -> torch.Tensor:
        sliding = Sliding.of(family.heeded(attrs))
        if family.depthwise:
            filter = filter.reshape(family.grouped(filter.shape, shape, sliding.data_format))
        return _backprop_input(shape, filter, grad, sliding)

    @define_op(family.to_filter, shape=family.filter_shape, gradient=family.to_filter_gradient, effects=PURE)
    def to_filter(input: torch.Tensor, shape: Ints, grad: torch.Tensor, **attrs: Any) -> torch.Tensor:
        sliding = Sliding.of(family.heeded(attrs))
        if not family.depthwise:
            return _backprop_filter(input, shape, grad, sliding)
        grouped = family.grouped(shape, input.shape, sliding.data_format)
        return _backprop_filter(input, grouped, grad, sliding).reshape(shape)


_DEPTHWISE = "DepthwiseConv2dNative"
_define(_Family("Conv2D", "Conv2DBackpropInput", "Conv2DBackpropFilter", 4))
_define(_Family("Conv3D", "Conv3DBackpropInputV2", "Conv3DBackpropFilterV2", 5))
_define(_Family(_DEPTHWISE, f"{_DEPTHWISE}BackpropInput", f"{_DEPTHWISE}BackpropFilter", 4, depthwise=True))


@define_op("Conv3DBackpropInput", shape=shape_of_input(0), gradient=UNDEFINED, effects=PURE)
def _old_input_kernel(
    x: torch.Tensor, filter: torch.Tensor, grad: torch.Tensor, **attrs: Any
) -> torch.Tensor:
    return _backprop_input(list(x.shape), filter, grad, Sliding.of(attrs))


@define_op("Conv3DBackpropFilter", shape=shape_of_input(1), gradient=UNDEFINED, effects=PURE)
def _old_filter_kernel(
    x: torch.Tensor, filter: torch.Tensor, grad: torch.Tensor, **attrs: Any
) -> torch.Tensor:
    return _backprop_filter(x, list(filter.shape), grad, Sliding.of(attrs))

"""The convolution ops: one N-d core behind the 2-D, 3-D and depthwise forms and their two backprops."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch

from evergraph import ops
from evergraph.graph import Dims, Operation, Tensor, apply_op
from evergraph.ops.core import (
    UNDEFINED,
    Ints,
    define_op,
    known_dims,
    merge_size,
    require,
    shape_of_input,
    with_rank,
)
from evergraph.ops.nn import thin_convolutions as thin, windows

_backward = torch.ops.aten.convolution_backward.default


class Sliding(NamedTuple):
    """The attributes of a convolution op."""

    strides: list[int]
    padding: str
    data_format: str
    dilations: list[int]
    explicit_paddings: Sequence[int]

    @classmethod
    def of(cls, attrs: dict[str, Any]) -> Sliding:
        data_format, explicit = attrs.get("data_format", "NDHWC"), attrs.get("explicit_paddings", ())
        return cls(attrs["strides"], attrs["padding"], data_format, attrs["dilations"], explicit)


class _Call(NamedTuple):
    """A convolution as torch takes it, which pads both ends alike. `excess` is what that leaves over."""

    arguments: tuple[Any, ...]
    excess: tuple[list[int], list[int]]
    output: tuple[int, ...]


def _prepare(input_shape: Sequence[int], filter_shape: Sequence[int], sliding: Sliding) -> _Call:
    """Plan the call for an input in torch's layout and a filter in TensorFlow's."""
    batch, depth, *sizes = input_shape
    require(len(filter_shape) == len(input_shape), "filter must be {}-dimensional", len(input_shape))
    *window, filter_depth, filters = filter_shape
    require(
        filter_depth > 0 and depth % filter_depth == 0,
        "input depth must be evenly divisible by filter depth: {} vs {}",
        depth,
        filter_depth,
    )
    strides, dilations, before, after, output = windows.place(sizes, window, *sliding)
    shared = list(map(min, before, after))
    excess = [b - s for b, s in zip(before, shared)], [a - s for a, s in zip(after, shared)]
    arguments = strides, shared, dilations, False, [0] * len(sizes), depth // filter_depth
    return _Call(arguments, excess, (batch, filters, *output))


def _torch_filter(filter: torch.Tensor) -> torch.Tensor:
    return filter.permute(-1, -2, *range(filter.ndim - 2))


def _check_backprop(grad: torch.Tensor, call: _Call) -> None:
    if grad.shape == call.output:
        return
    (batch, depth, *sizes), (input_batch, filters, *computed) = grad.shape, call.output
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


def _is_thin(input_shape: Sequence[int], filter_shape: Sequence[int], sliding: Sliding) -> bool:
    is_plain = sliding.data_format == "NHWC" and len(input_shape) == len(filter_shape) == 4
    return is_plain and input_shape[3] == filter_shape[2] < thin.LANES and max(sliding.dilations) == 1


def _spans_width(input_shape: Sequence[int], filter_shape: Sequence[int], sliding: Sliding) -> bool:
    is_valid = sliding.padding == "VALID" and _is_thin(input_shape, filter_shape, sliding)
    return is_valid and input_shape[2] == filter_shape[1] > 1


def convolve(
    input: torch.Tensor, filter: torch.Tensor, sliding: Sliding, bias: torch.Tensor | None = None
) -> torch.Tensor:
    if _spans_width(input.shape, filter.shape, sliding):
        input = input.reshape(thin.width_as_depth(input.shape))
        filter = filter.reshape(thin.filter_width_as_depth(filter.shape))
    x = windows.torch_layout(input, sliding.data_format)
    call = _prepare(x.shape, filter.shape, sliding)
    if 0 in call.output:
        y = x.new_zeros(call.output)
    else:
        y = torch.convolution(
            windows.pad_spatial(x, *call.excess), _torch_filter(filter), bias, *call.arguments
        )
    return windows.op_layout(y, sliding.data_format)


def _backprop_input(shape: Ints, filter: torch.Tensor, grad: torch.Tensor, sliding: Sliding) -> torch.Tensor:
    data_format = sliding.data_format
    require(
        len(shape) == len(data_format), "input_sizes must have {} values, got {}", len(data_format), shape
    )
    require(min(shape) >= 0, "Dimension {} must be >= 0 in the output shape {}", min(shape), shape)
    if _spans_width(shape, filter.shape, sliding):
        deep = filter.reshape(thin.filter_width_as_depth(filter.shape))
        return _backprop_input(thin.width_as_depth(shape), deep, grad, sliding).reshape(shape)
    leading, sizes = (shape[0], shape[windows.channel_axis(data_format)]), windows.spatial(shape, data_format)
    call = _prepare((*leading, *sizes), filter.shape, sliding)
    grad = windows.torch_layout(grad, data_format)
    _check_backprop(grad, call)
    if 0 in call.output:
        return grad.new_zeros(shape)
    strides, before = call.arguments[0], list(map(sum, zip(call.arguments[1], call.excess[0])))
    is_slow = (max(strides) > 1 and 2 * shape[-1] <= thin.LANES) or filter.shape[1] > thin.LANES
    if is_slow and grad.is_cpu and _is_thin(shape, filter.shape, sliding):
        return thin.spread_by_phase(grad, filter, strides, before, sizes)
    padded = windows.stand_in(grad, (*leading, *map(sum, zip(sizes, *call.excess))), data_format)
    result = _backward(grad, padded, _torch_filter(filter), None, *call.arguments, (True, False, False))[0]
    return windows.op_layout(windows.crop_spatial(result, *call.excess), data_format)


def _backprop_filter(input: torch.Tensor, shape: Ints, grad: torch.Tensor, sliding: Sliding) -> torch.Tensor:
    if _spans_width(input.shape, shape, sliding):
        rows = input.reshape(thin.width_as_depth(input.shape))
        return _backprop_filter(rows, thin.filter_width_as_depth(shape), grad, sliding).reshape(shape)
    x = windows.torch_layout(input, sliding.data_format)
    call = _prepare(x.shape, shape, sliding)
    grad = windows.torch_layout(grad, sliding.data_format)
    _check_backprop(grad, call)
    if 0 in call.output:
        return grad.new_zeros(shape)
    filter = windows.stand_in(grad, (shape[-1], shape[-2], *shape[:-2]), sliding.data_format)
    padded = windows.pad_spatial(x, *call.excess)
    result = _backward(grad, padded, filter, None, *call.arguments, (False, True, False))[1]
    return result.permute(*range(2, x.ndim), 1, 0)


class _Family(NamedTuple):
    """A convolution op and its two backprops. Each is bilinear, so the three are each other's gradients."""

    forward: str
    to_input: str
    to_filter: str
    rank: int
    depthwise: bool = False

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
        sizes = windows.static_output_sizes(windows.spatial(dims, data_format), window, op.attrs)
        return tuple(windows.arrange(dims[0], sizes, filters, data_format))

    def input_shape(self, op: Operation) -> Dims:
        return with_rank(known_dims(op.inputs[0]), self.rank)

    def filter_shape(self, op: Operation) -> Dims:
        return with_rank(known_dims(op.inputs[1]), self.rank)

    def forward_gradient(self, op: Operation, grad: Tensor) -> list[Tensor | None]:
        x, filter = op.inputs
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
    @define_op(family.forward, shape=family.forward_shape, gradient=family.forward_gradient)
    def forward(input: torch.Tensor, filter: torch.Tensor, **attrs: Any) -> torch.Tensor:
        sliding = Sliding.of(attrs)
        if family.depthwise:
            filter = filter.reshape(family.grouped(filter.shape, input.shape, sliding.data_format))
        return convolve(input, filter, sliding)

    @define_op(family.to_input, shape=family.input_shape, gradient=family.to_input_gradient)
    def to_input(shape: Ints, filter: torch.Tensor, grad: torch.Tensor, **attrs: Any) -> torch.Tensor:
        sliding = Sliding.of(attrs)
        if family.depthwise:
            filter = filter.reshape(family.grouped(filter.shape, shape, sliding.data_format))
        return _backprop_input(shape, filter, grad, sliding)

    @define_op(family.to_filter, shape=family.filter_shape, gradient=family.to_filter_gradient)
    def to_filter(input: torch.Tensor, shape: Ints, grad: torch.Tensor, **attrs: Any) -> torch.Tensor:
        sliding = Sliding.of(attrs)
        if not family.depthwise:
            return _backprop_filter(input, shape, grad, sliding)
        grouped = family.grouped(shape, input.shape, sliding.data_format)
        return _backprop_filter(input, grouped, grad, sliding).reshape(shape)


_DEPTHWISE = "DepthwiseConv2dNative"
_define(_Family("Conv2D", "Conv2DBackpropInput", "Conv2DBackpropFilter", 4))
_define(_Family("Conv3D", "Conv3DBackpropInputV2", "Conv3DBackpropFilterV2", 5))
_define(_Family(_DEPTHWISE, f"{_DEPTHWISE}BackpropInput", f"{_DEPTHWISE}BackpropFilter", 4, depthwise=True))


@define_op("Conv3DBackpropInput", shape=shape_of_input(0), gradient=UNDEFINED)
def _old_input_kernel(
    x: torch.Tensor, filter: torch.Tensor, grad: torch.Tensor, **attrs: Any
) -> torch.Tensor:
    return _backprop_input(list(x.shape), filter, grad, Sliding.of(attrs))


@define_op("Conv3DBackpropFilter", shape=shape_of_input(1), gradient=UNDEFINED)
def _old_filter_kernel(
    x: torch.Tensor, filter: torch.Tensor, grad: torch.Tensor, **attrs: Any
) -> torch.Tensor:
    return _backprop_filter(x, list(filter.shape), grad, Sliding.of(attrs))

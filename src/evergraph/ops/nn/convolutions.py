"""Builders for the convolutions that map straight onto one op, and for their backprops."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import Any

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, apply_op, name_scope, renamed
from evergraph.ops.nn import conv_ops, windows  # noqa: F401 (conv_ops defines the ops)
from evergraph.ops.nn.windows import AxisValues

# "SAME", "VALID", or a pair of amounts for every axis.
Padding = str | Sequence[Sequence[int]] | None


def _padding_attrs(padding: Padding) -> dict[str, Any]:
    if padding == "EXPLICIT":
        raise ValueError('"EXPLICIT" is not a valid value for padding; pass a list of pairs instead.')
    if not isinstance(padding, list | tuple):
        return {"padding": padding}
    if not all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in padding):
        raise ValueError(f"When padding is a list, each element must be a list or tuple of size 2: {padding}")
    if len(padding) != 4:
        raise ValueError(f"When padding is a list, it must be of size 4. Got padding of size: {len(padding)}")
    return {"padding": "EXPLICIT", "explicit_paddings": [amount for pair in padding for amount in pair]}


def conv2d(
    input: TensorLike,
    filter: TensorLike = None,
    strides: AxisValues = None,
    padding: Padding = None,
    use_cudnn_on_gpu: bool | None = True,
    data_format: str | None = "NHWC",
    dilations: AxisValues = (1, 1, 1, 1),
    name: str | None = None,
    filters: TensorLike = None,
) -> Tensor:
    """Correlate images with a `[height, width, in, out]` filter. SAME puts an odd cell of padding last.

    Args:
        input: Shaped `[batch, height, width, in]`, or as `data_format` says.
        filter, filters: The weights, in either spelling.
        strides: One step, one for the height and one for the width, or one for each axis.
        padding: "SAME", "VALID", or a pair of margins for each axis.
        use_cudnn_on_gpu: A hint that changes nothing.
        data_format: "NHWC" or "NCHW".
        dilations: The distances between the filter's cells, given as `strides` are.
    """
    return apply_op(
        "Conv2D",
        [input, renamed("filters", filters, "filter", filter)],
        name=name,
        strides=windows.for_every_axis(strides, 2, data_format, "strides"),
        dilations=windows.for_every_axis(dilations, 2, data_format, "dilations"),
        use_cudnn_on_gpu=use_cudnn_on_gpu,
        data_format=data_format,
        **_padding_attrs(padding),
    )


def conv1d(
    value: TensorLike = None,
    filters: TensorLike = None,
    stride: AxisValues = None,
    padding: str | None = None,
    use_cudnn_on_gpu: bool | None = None,
    data_format: str | None = None,
    name: str | None = None,
    input: TensorLike = None,
    dilations: AxisValues = None,
) -> Tensor:
    """Correlate sequences with a `[width, in, out]` filter."""
    value = renamed("input", input, "value", value)
    with name_scope(name, "conv1d", [value, filters]) as scope:
        planar, axis = windows.planar_format(data_format), windows.height_axis(data_format)
        strides = windows.as_planar(stride, planar, "stride")
        dilations = windows.as_planar(dilations, planar, "dilations")
        value, filters = ops.expand_dims(value, axis), ops.expand_dims(filters, 0)
        result = conv2d(value, filters, strides, padding, use_cudnn_on_gpu, planar, dilations, scope)
        return ops.squeeze(result, [axis])


def conv3d(
    input: TensorLike,
    filter: TensorLike = None,
    strides: Sequence[int] | None = None,
    padding: str | None = None,
    data_format: str | None = "NDHWC",
    dilations: Sequence[int] = (1, 1, 1, 1, 1),
    name: str | None = None,
    filters: TensorLike = None,
) -> Tensor:
    """Correlate volumes with a `[depth, height, width, in, out]` filter."""
    inputs = [input, renamed("filters", filters, "filter", filter)]
    return _apply("Conv3D", inputs, strides, padding, data_format, dilations, name)


def _apply(
    op_type: str,
    inputs: list[TensorLike],
    strides: Sequence[int] | None,
    padding: Padding,
    data_format: str | None,
    dilations: Sequence[int],
    name: str | None,
    **attrs: Any,
) -> Tensor:
    attrs.update(_padding_attrs(padding), strides=strides, data_format=data_format, dilations=dilations)
    return apply_op(op_type, inputs, name=name, **attrs)


def conv2d_backprop_input(
    input_sizes: TensorLike,
    filter: TensorLike = None,
    out_backprop: TensorLike = None,
    strides: Sequence[int] | None = None,
    padding: Padding = None,
    use_cudnn_on_gpu: bool = True,
    data_format: str | None = "NHWC",
    dilations: Sequence[int] = (1, 1, 1, 1),
    name: str | None = None,
    filters: TensorLike = None,
) -> Tensor:
    """The gradient of `conv2d` with respect to its input."""
    inputs = [input_sizes, renamed("filters", filters, "filter", filter), out_backprop]
    sliding = strides, padding, data_format, dilations
    return _apply("Conv2DBackpropInput", inputs, *sliding, name, use_cudnn_on_gpu=use_cudnn_on_gpu)


def conv2d_backprop_filter(
    input: TensorLike,
    filter_sizes: TensorLike,
    out_backprop: TensorLike,
    strides: Sequence[int],
    padding: Padding,
    use_cudnn_on_gpu: bool = True,
    data_format: str | None = "NHWC",
    dilations: Sequence[int] = (1, 1, 1, 1),
    name: str | None = None,
) -> Tensor:
    """The gradient of `conv2d` with respect to its filter."""
    inputs = [input, filter_sizes, out_backprop]
    sliding = strides, padding, data_format, dilations
    return _apply("Conv2DBackpropFilter", inputs, *sliding, name, use_cudnn_on_gpu=use_cudnn_on_gpu)


def conv3d_backprop_filter(
    input: TensorLike,
    filter_sizes: TensorLike,
    out_backprop: TensorLike,
    strides: Sequence[int],
    padding: str,
    data_format: str | None = "NDHWC",
    dilations: Sequence[int] = (1, 1, 1, 1, 1),
    name: str | None = None,
) -> Tensor:
    """The gradient of `conv3d` with respect to its filter."""
    inputs = [input, filter_sizes, out_backprop]
    return _apply("Conv3DBackpropFilterV2", inputs, strides, padding, data_format, dilations, name)


def depthwise_conv2d_native(
    input: TensorLike,
    filter: TensorLike,
    strides: Sequence[int],
    padding: str,
    data_format: str | None = "NHWC",
    dilations: Sequence[int] = (1, 1, 1, 1),
    name: str | None = None,
) -> Tensor:
    """Correlate each channel with its own filters, given as `[height, width, in, multiplier]`."""
    inputs = [input, filter]
    if max(dilations or [1]) > 1:
        message = "depthwise_conv2d_native ignores dilations, as in 1.15.5. Use depthwise_conv2d(rate=)."
        warnings.warn(message, stacklevel=2)
    return _apply("DepthwiseConv2dNative", inputs, strides, padding, data_format, dilations, name)


def depthwise_conv2d_backprop_input(
    input_sizes: TensorLike,
    filter: TensorLike,
    out_backprop: TensorLike,
    strides: Sequence[int],
    padding: str,
    data_format: str | None = "NHWC",
    dilations: Sequence[int] = (1, 1, 1, 1),
    name: str | None = None,
) -> Tensor:
    """The gradient of `depthwise_conv2d_native` with respect to its input."""
    inputs = [input_sizes, filter, out_backprop]
    return _apply(
        "DepthwiseConv2dNativeBackpropInput", inputs, strides, padding, data_format, dilations, name
    )


def depthwise_conv2d_backprop_filter(
    input: TensorLike,
    filter_sizes: TensorLike,
    out_backprop: TensorLike,
    strides: Sequence[int],
    padding: str,
    data_format: str | None = "NHWC",
    dilations: Sequence[int] = (1, 1, 1, 1),
    name: str | None = None,
) -> Tensor:
    """The gradient of `depthwise_conv2d_native` with respect to its filter."""
    inputs = [input, filter_sizes, out_backprop]
    return _apply(
        "DepthwiseConv2dNativeBackpropFilter", inputs, strides, padding, data_format, dilations, name
    )

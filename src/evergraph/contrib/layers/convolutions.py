"""Convolutions, followed by ReLU unless told otherwise."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

from evergraph import ops
from evergraph.contrib.framework.arg_scopes import add_arg_scope
from evergraph.contrib.layers.assembly import XAVIER, ZEROS, Weighted, core_format
from evergraph.contrib.layers.utils import channel_dimension, last_dimension, two_element_tuple
from evergraph.graph import Tensor, TensorLike, convert_to_tensor
from evergraph.layers import convolutional

_LAYERS_BY_RANK = {3: convolutional.Conv1D, 4: convolutional.Conv2D, 5: convolutional.Conv3D}


@add_arg_scope
def convolution(
    inputs: TensorLike,
    num_outputs: int,
    kernel_size: Any,
    stride: Any = 1,
    padding: str = "SAME",
    data_format: str | None = None,
    rate: Any = 1,
    activation_fn: Any = ops.relu,
    normalizer_fn: Any = None,
    normalizer_params: dict[str, Any] | None = None,
    weights_initializer: Any = XAVIER,
    weights_regularizer: Any = None,
    biases_initializer: Any = ZEROS,
    biases_regularizer: Any = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
    conv_dims: int | None = None,
) -> Tensor:
    """A convolution over one, two or three axes. A `normalizer_fn` takes the place of the bias."""
    options = Weighted.among(locals())
    layout = core_format(data_format, None, "NWC", "NCW", "NHWC", "NCHW", "NDHWC", "NCDHW")
    with options.open("Conv", inputs) as scope:
        inputs = convert_to_tensor(inputs)
        if conv_dims is not None and inputs.rank != conv_dims + 2:
            raise ValueError(f"Convolution expects input with rank {conv_dims + 2}, got {inputs.rank}")
        if inputs.rank not in _LAYERS_BY_RANK:
            raise ValueError(f"Convolution not supported for input with rank {inputs.rank}")
        return options.through(
            _LAYERS_BY_RANK[inputs.rank],
            inputs,
            scope,
            filters=num_outputs,
            kernel_size=kernel_size,
            strides=stride,
            padding=padding,
            data_format=layout,
            dilation_rate=rate,
        )


def _convolution_over(axes: int) -> Callable[..., Tensor]:
    *parameters, _ = inspect.signature(convolution).parameters.values()
    signature = inspect.Signature(parameters)

    def layer(*args: Any, **kwargs: Any) -> Tensor:
        # Every option is passed on, so that a scope for `convolution` does not reach this function.
        bound = signature.bind(*args, **kwargs)
        bound.apply_defaults()
        return convolution(**bound.arguments, conv_dims=axes)

    vars(layer)["__signature__"] = signature
    layer.__name__ = layer.__qualname__ = f"convolution{axes}d"  # `repeat` names scopes after it
    layer.__doc__ = f"`convolution` of an input of rank {axes + 2}."
    return add_arg_scope(layer)


def _transposed_over(axes: int, layer_class: Any, last: str, first: str) -> Callable[..., Tensor]:
    def layer(
        inputs: TensorLike,
        num_outputs: int,
        kernel_size: Any,
        stride: Any = 1,
        padding: str = "SAME",
        data_format: str = last,
        activation_fn: Any = ops.relu,
        normalizer_fn: Any = None,
        normalizer_params: dict[str, Any] | None = None,
        weights_initializer: Any = XAVIER,
        weights_regularizer: Any = None,
        biases_initializer: Any = ZEROS,
        biases_regularizer: Any = None,
        reuse: Any = None,
        variables_collections: Any = None,
        outputs_collections: Any = None,
        trainable: bool = True,
        scope: Any = None,
    ) -> Tensor:
        """The transpose of a convolution, which `stride` makes larger than its input."""
        options = Weighted.among(locals())
        with options.open(f"Conv{axes}d_transpose", inputs) as scope:
            return options.through(
                layer_class,
                convert_to_tensor(inputs),
                scope,
                filters=num_outputs,
                kernel_size=kernel_size,
                strides=stride,
                padding=padding,
                data_format=core_format(data_format, first, last),
            )

    layer.__name__ = layer.__qualname__ = f"convolution{axes}d_transpose"
    return add_arg_scope(layer)


convolution1d, convolution2d, convolution3d = map(_convolution_over, (1, 2, 3))
convolution2d_transpose = _transposed_over(2, convolutional.Conv2DTranspose, "NHWC", "NCHW")
convolution3d_transpose = _transposed_over(3, convolutional.Conv3DTranspose, "NDHWC", "NCDHW")


@add_arg_scope
def separable_convolution2d(
    inputs: TensorLike,
    num_outputs: int | None,
    kernel_size: Any,
    depth_multiplier: int = 1,
    stride: Any = 1,
    padding: str = "SAME",
    data_format: str = "NHWC",
    rate: Any = 1,
    activation_fn: Any = ops.relu,
    normalizer_fn: Any = None,
    normalizer_params: dict[str, Any] | None = None,
    weights_initializer: Any = XAVIER,
    pointwise_initializer: Any = None,
    weights_regularizer: Any = None,
    biases_initializer: Any = ZEROS,
    biases_regularizer: Any = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
) -> Tensor:
    """A convolution of each channel by itself and then, unless `num_outputs` is None, a pointwise one."""
    options, layout = Weighted.among(locals()), core_format(data_format, "NCHW", "NHWC")
    with options.open("SeparableConv2d", inputs) as scope:
        inputs, rate = convert_to_tensor(inputs), two_element_tuple(rate)
        if num_outputs is not None:
            return options.through(
                convolutional.SeparableConv2D,
                inputs,
                scope,
                filters=num_outputs,
                kernel_size=kernel_size,
                strides=stride,
                padding=padding,
                data_format=layout,
                dilation_rate=rate,
                depth_multiplier=depth_multiplier,
                pointwise_initializer=pointwise_initializer or weights_initializer,
                pointwise_regularizer=weights_regularizer,
            )
        channels, steps = channel_dimension(inputs.shape, layout, min_rank=4), two_element_tuple(stride)
        shape = [*two_element_tuple(kernel_size), channels, depth_multiplier]
        weights = options.variable("depthwise_weights", shape, inputs)
        strides = [1, 1, *steps] if data_format == "NCHW" else [1, *steps, 1]
        outputs = ops.depthwise_conv2d(inputs, weights, strides, padding, rate, data_format=data_format)
        return options.finish(options.biased(outputs, channels * depth_multiplier, data_format), scope)


@add_arg_scope
def convolution2d_in_plane(
    inputs: TensorLike,
    kernel_size: Any,
    stride: Any = 1,
    padding: str = "SAME",
    activation_fn: Any = ops.relu,
    normalizer_fn: Any = None,
    normalizer_params: dict[str, Any] | None = None,
    weights_initializer: Any = XAVIER,
    weights_regularizer: Any = None,
    biases_initializer: Any = ZEROS,
    biases_regularizer: Any = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
) -> Tensor:
    """A convolution of each channel by itself, all with the same filter."""
    options = Weighted.among(locals())
    with options.open("ConvInPlane", inputs) as scope:
        channels = last_dimension(inputs.shape, min_rank=4)
        weights = options.variable("weights", [*two_element_tuple(kernel_size), 1, 1], inputs)
        filters = ops.tile(weights, [1, 1, channels, 1])
        outputs = ops.depthwise_conv2d(inputs, filters, [1, *two_element_tuple(stride), 1], padding)
        return options.finish(options.biased(outputs, channels), scope)

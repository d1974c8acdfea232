"""The convolutions of `tf.layers`, as classes and as functions."""

from __future__ import annotations

from typing import Any

from evergraph.graph import Tensor, TensorLike
from evergraph.keras.layers import convolutional
from evergraph.layers.from_keras import WEIGHTED, ZEROS, Initializer, Sizes, call_new_layer, scoped_class
from evergraph.variables.request import Function, Reuse

_CONV: dict[str, Any] = {"data_format": "channels_last", **WEIGHTED}
_NOT_IN_TRANSPOSED = ("output_padding", "dilation_rate")

Conv1D = scoped_class(__name__, convolutional.Conv1D, **_CONV)
Conv2D = scoped_class(__name__, convolutional.Conv2D, **_CONV)
Conv3D = scoped_class(__name__, convolutional.Conv3D, **_CONV)
Conv2DTranspose = scoped_class(__name__, convolutional.Conv2DTranspose, without=_NOT_IN_TRANSPOSED, **_CONV)
Conv3DTranspose = scoped_class(__name__, convolutional.Conv3DTranspose, without=_NOT_IN_TRANSPOSED, **_CONV)
SeparableConv1D = scoped_class(__name__, convolutional.SeparableConv1D, **_CONV)
SeparableConv2D = scoped_class(__name__, convolutional.SeparableConv2D, **_CONV)


def conv1d(
    inputs: TensorLike,
    filters: int,
    kernel_size: Sizes,
    strides: Sizes = 1,
    padding: str = "valid",
    data_format: str = "channels_last",
    dilation_rate: Sizes = 1,
    activation: Function | str | None = None,
    use_bias: bool = True,
    kernel_initializer: Initializer = None,
    bias_initializer: Initializer = ZEROS,
    kernel_regularizer: Function | None = None,
    bias_regularizer: Function | None = None,
    activity_regularizer: Function | None = None,
    kernel_constraint: Function | None = None,
    bias_constraint: Function | None = None,
    trainable: bool = True,
    name: str | None = None,
    reuse: Reuse = None,
) -> Tensor:
    """A convolution over steps. With `padding="causal"` no output sees a later input.

    Args:
        inputs: A batch, whose number of channels must be known.
        filters: The channels of the result.
        kernel_size: The window: one size, or one for each axis.
        strides: Its steps, given in the same way.
        padding: "valid", "same" or "causal".
        data_format: "channels_last" or "channels_first".
        dilation_rate: The distances between the window's cells.
        activation: A function for the result. None leaves it linear.
        use_bias: Whether there is a bias.
        kernel_initializer, bias_initializer: None takes the variable scope's, and without one Glorot uniform.
        kernel_regularizer, bias_regularizer, activity_regularizer: Functions whose results join
            `REGULARIZATION_LOSSES`.
        kernel_constraint, bias_constraint: Functions that optimizers apply after each update.
        trainable: Whether the variables join `TRAINABLE_VARIABLES`.
        name: The variables' scope. By default it is the function's name, made unique.
        reuse: Take the variables of an earlier layer of that name.
    """
    return call_new_layer(Conv1D, locals())


def conv2d(
    inputs: TensorLike,
    filters: int,
    kernel_size: Sizes,
    strides: Sizes = (1, 1),
    padding: str = "valid",
    data_format: str = "channels_last",
    dilation_rate: Sizes = (1, 1),
    activation: Function | str | None = None,
    use_bias: bool = True,
    kernel_initializer: Initializer = None,
    bias_initializer: Initializer = ZEROS,
    kernel_regularizer: Function | None = None,
    bias_regularizer: Function | None = None,
    activity_regularizer: Function | None = None,
    kernel_constraint: Function | None = None,
    bias_constraint: Function | None = None,
    trainable: bool = True,
    name: str | None = None,
    reuse: Reuse = None,
) -> Tensor:
    """A convolution over images.

    Args:
        inputs: A batch, whose number of channels must be known.
        filters: The channels of the result.
        kernel_size: The window: one size, or one for each axis.
        strides: Its steps, given in the same way.
        padding: "valid" or "same".
        data_format: "channels_last" or "channels_first".
        dilation_rate: The distances between the window's cells.
        activation: A function for the result. None leaves it linear.
        use_bias: Whether there is a bias.
        kernel_initializer, bias_initializer: None takes the variable scope's, and without one Glorot uniform.
        kernel_regularizer, bias_regularizer, activity_regularizer: Functions whose results join
            `REGULARIZATION_LOSSES`.
        kernel_constraint, bias_constraint: Functions that optimizers apply after each update.
        trainable: Whether the variables join `TRAINABLE_VARIABLES`.
        name: The variables' scope. By default it is the function's name, made unique.
        reuse: Take the variables of an earlier layer of that name.
    """
    return call_new_layer(Conv2D, locals())


def conv3d(
    inputs: TensorLike,
    filters: int,
    kernel_size: Sizes,
    strides: Sizes = (1, 1, 1),
    padding: str = "valid",
    data_format: str = "channels_last",
    dilation_rate: Sizes = (1, 1, 1),
    activation: Function | str | None = None,
    use_bias: bool = True,
    kernel_initializer: Initializer = None,
    bias_initializer: Initializer = ZEROS,
    kernel_regularizer: Function | None = None,
    bias_regularizer: Function | None = None,
    activity_regularizer: Function | None = None,
    kernel_constraint: Function | None = None,
    bias_constraint: Function | None = None,
    trainable: bool = True,
    name: str | None = None,
    reuse: Reuse = None,
) -> Tensor:
    """A convolution over volumes.

    Args:
        inputs: A batch, whose number of channels must be known.
        filters: The channels of the result.
        kernel_size: The window: one size, or one for each axis.
        strides: Its steps, given in the same way.
        padding: "valid" or "same".
        data_format: "channels_last" or "channels_first".
        dilation_rate: The distances between the window's cells.
        activation: A function for the result. None leaves it linear.
        use_bias: Whether there is a bias.
        kernel_initializer, bias_initializer: None takes the variable scope's, and without one Glorot uniform.
        kernel_regularizer, bias_regularizer, activity_regularizer: Functions whose results join
            `REGULARIZATION_LOSSES`.
        kernel_constraint, bias_constraint: Functions that optimizers apply after each update.
        trainable: Whether the variables join `TRAINABLE_VARIABLES`.
        name: The variables' scope. By default it is the function's name, made unique.
        reuse: Take the variables of an earlier layer of that name.
    """
    return call_new_layer(Conv3D, locals())


def conv2d_transpose(
    inputs: TensorLike,
    filters: int,
    kernel_size: Sizes,
    strides: Sizes = (1, 1),
    padding: str = "valid",
    data_format: str = "channels_last",
    activation: Function | str | None = None,
    use_bias: bool = True,
    kernel_initializer: Initializer = None,
    bias_initializer: Initializer = ZEROS,
    kernel_regularizer: Function | None = None,
    bias_regularizer: Function | None = None,
    activity_regularizer: Function | None = None,
    kernel_constraint: Function | None = None,
    bias_constraint: Function | None = None,
    trainable: bool = True,
    name: str | None = None,
    reuse: Reuse = None,
) -> Tensor:
    """The transpose of `conv2d`, whose strides make images larger.

    Args:
        inputs: A batch, whose number of channels must be known.
        filters: The channels of the result.
        kernel_size: The window: one size, or one for each axis.
        strides: Its steps, given in the same way.
        padding: "valid" or "same".
        data_format: "channels_last" or "channels_first".
        activation: A function for the result. None leaves it linear.
        use_bias: Whether there is a bias.
        kernel_initializer, bias_initializer: None takes the variable scope's, and without one Glorot uniform.
        kernel_regularizer, bias_regularizer, activity_regularizer: Functions whose results join
            `REGULARIZATION_LOSSES`.
        kernel_constraint, bias_constraint: Functions that optimizers apply after each update.
        trainable: Whether the variables join `TRAINABLE_VARIABLES`.
        name: The variables' scope. By default it is the function's name, made unique.
        reuse: Take the variables of an earlier layer of that name.
    """
    return call_new_layer(Conv2DTranspose, locals())


def conv3d_transpose(
    inputs: TensorLike,
    filters: int,
    kernel_size: Sizes,
    strides: Sizes = (1, 1, 1),
    padding: str = "valid",
    data_format: str = "channels_last",
    activation: Function | str | None = None,
    use_bias: bool = True,
    kernel_initializer: Initializer = None,
    bias_initializer: Initializer = ZEROS,
    kernel_regularizer: Function | None = None,
    bias_regularizer: Function | None = None,
    activity_regularizer: Function | None = None,
    kernel_constraint: Function | None = None,
    bias_constraint: Function | None = None,
    trainable: bool = True,
    name: str | None = None,
    reuse: Reuse = None,
) -> Tensor:
    """The transpose of `conv3d`, whose strides make volumes larger.

    Args:
        inputs: A batch, whose number of channels must be known.
        filters: The channels of the result.
        kernel_size: The window: one size, or one for each axis.
        strides: Its steps, given in the same way.
        padding: "valid" or "same".
        data_format: "channels_last" or "channels_first".
        activation: A function for the result. None leaves it linear.
        use_bias: Whether there is a bias.
        kernel_initializer, bias_initializer: None takes the variable scope's, and without one Glorot uniform.
        kernel_regularizer, bias_regularizer, activity_regularizer: Functions whose results join
            `REGULARIZATION_LOSSES`.
        kernel_constraint, bias_constraint: Functions that optimizers apply after each update.
        trainable: Whether the variables join `TRAINABLE_VARIABLES`.
        name: The variables' scope. By default it is the function's name, made unique.
        reuse: Take the variables of an earlier layer of that name.
    """
    return call_new_layer(Conv3DTranspose, locals())


def separable_conv1d(
    inputs: TensorLike,
    filters: int,
    kernel_size: Sizes,
    strides: Sizes = 1,
    padding: str = "valid",
    data_format: str = "channels_last",
    dilation_rate: Sizes = 1,
    depth_multiplier: int = 1,
    activation: Function | str | None = None,
    use_bias: bool = True,
    depthwise_initializer: Initializer = None,
    pointwise_initializer: Initializer = None,
    bias_initializer: Initializer = ZEROS,
    depthwise_regularizer: Function | None = None,
    pointwise_regularizer: Function | None = None,
    bias_regularizer: Function | None = None,
    activity_regularizer: Function | None = None,
    depthwise_constraint: Function | None = None,
    pointwise_constraint: Function | None = None,
    bias_constraint: Function | None = None,
    trainable: bool = True,
    name: str | None = None,
    reuse: Reuse = None,
) -> Tensor:
    """A convolution of each channel by itself over steps, then a mix of the channels.

    Args:
        inputs: A batch, whose number of channels must be known.
        filters: The channels of the result.
        kernel_size: The window: one size, or one for each axis.
        strides: Its steps, given in the same way.
        padding: "valid" or "same".
        data_format: "channels_last" or "channels_first".
        dilation_rate: The distances between the window's cells.
        depth_multiplier: The channels that each gives, before the mix.
        activation: A function for the result. None leaves it linear.
        use_bias: Whether there is a bias.
        depthwise_initializer, pointwise_initializer, bias_initializer: None takes the variable scope's, and
            without one Glorot uniform.
        depthwise_regularizer, pointwise_regularizer, bias_regularizer, activity_regularizer: Functions whose
            results join `REGULARIZATION_LOSSES`.
        depthwise_constraint, pointwise_constraint, bias_constraint: Functions that optimizers apply after
            each update.
        trainable: Whether the variables join `TRAINABLE_VARIABLES`.
        name: The variables' scope. By default it is the function's name, made unique.
        reuse: Take the variables of an earlier layer of that name.
    """
    return call_new_layer(SeparableConv1D, locals())


def separable_conv2d(
    inputs: TensorLike,
    filters: int,
    kernel_size: Sizes,
    strides: Sizes = (1, 1),
    padding: str = "valid",
    data_format: str = "channels_last",
    dilation_rate: Sizes = (1, 1),
    depth_multiplier: int = 1,
    activation: Function | str | None = None,
    use_bias: bool = True,
    depthwise_initializer: Initializer = None,
    pointwise_initializer: Initializer = None,
    bias_initializer: Initializer = ZEROS,
    depthwise_regularizer: Function | None = None,
    pointwise_regularizer: Function | None = None,
    bias_regularizer: Function | None = None,
    activity_regularizer: Function | None = None,
    depthwise_constraint: Function | None = None,
    pointwise_constraint: Function | None = None,
    bias_constraint: Function | None = None,
    trainable: bool = True,
    name: str | None = None,
    reuse: Reuse = None,
) -> Tensor:
    """A convolution of each channel by itself over images, then a mix of the channels.

    Args:
        inputs: A batch, whose number of channels must be known.
        filters: The channels of the result.
        kernel_size: The window: one size, or one for each axis.
        strides: Its steps, given in the same way.
        padding: "valid" or "same".
        data_format: "channels_last" or "channels_first".
        dilation_rate: The distances between the window's cells.
        depth_multiplier: The channels that each gives, before the mix.
        activation: A function for the result. None leaves it linear.
        use_bias: Whether there is a bias.
        depthwise_initializer, pointwise_initializer, bias_initializer: None takes the variable scope's, and
            without one Glorot uniform.
        depthwise_regularizer, pointwise_regularizer, bias_regularizer, activity_regularizer: Functions whose
            results join `REGULARIZATION_LOSSES`.
        depthwise_constraint, pointwise_constraint, bias_constraint: Functions that optimizers apply after
            each update.
        trainable: Whether the variables join `TRAINABLE_VARIABLES`.
        name: The variables' scope. By default it is the function's name, made unique.
        reuse: Take the variables of an earlier layer of that name.
    """
    return call_new_layer(SeparableConv2D, locals())

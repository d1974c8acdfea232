"""`tf.layers.dense`, `dropout` and `flatten`, and their classes."""

from __future__ import annotations

from evergraph.graph import Tensor, TensorLike
from evergraph.keras.layers import dense as dense_layers, noise, reshaping
from evergraph.layers.from_keras import (
    WEIGHTED,
    ZEROS,
    InferenceByDefault,
    Initializer,
    call_new_layer,
    scoped_class,
)
from evergraph.variables.request import Function, Reuse

Dense = scoped_class(__name__, dense_layers.Dense, **WEIGHTED)
Dropout = scoped_class(__name__, noise.Dropout, InferenceByDefault, rate=0.5, name=None)
Flatten = scoped_class(__name__, reshaping.Flatten)


def dense(
    inputs: TensorLike,
    units: int,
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
    """`activation(inputs @ kernel + bias)`, on the last axis of inputs of any rank.

    Args:
        inputs: Its last size must be known.
        units: The size of the result's last axis.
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
    return call_new_layer(Dense, locals())


def dropout(
    inputs: TensorLike,
    rate: TensorLike = 0.5,
    noise_shape: TensorLike = None,
    seed: int | None = None,
    training: bool | Tensor = False,
    name: str | None = None,
) -> Tensor:
    """Zeroes the fraction `rate` of the values, and scales the others up to keep the mean.

    Args:
        inputs: Any floating-point tensor.
        rate: The share that is dropped.
        noise_shape: The shape of the draws. Along an axis of size 1, elements are dropped together.
        seed: The op's seed; see `set_random_seed`.
        training: Whether to drop anything. It may be a tensor.
    """
    return call_new_layer(Dropout, locals())


def flatten(inputs: TensorLike, name: str | None = None, data_format: str = "channels_last") -> Tensor:
    """One row for each example. Channels that come first are moved last, so weights suit both formats.

    Args:
        inputs: The first axis is the batch.
        data_format: "channels_last" or "channels_first".
    """
    return call_new_layer(Flatten, locals())

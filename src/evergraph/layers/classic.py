"""`tf.layers`: the Keras layers in variable scopes, as classes and as functions.

Each class is a Keras layer with `scoped.Layer` beneath it, and each function makes one and calls it.
Their signatures are derived from the Keras layer's, so that an option is written down once.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from inspect import Parameter
from typing import Any

from evergraph.graph import Tensor
from evergraph.keras.engine import base_layer
from evergraph.keras.engine.configuration import configured_by_arguments
from evergraph.keras.layers import (
    convolutional,
    dense as dense_layers,
    noise,
    normalization,
    pooling,
    reshaping,
)
from evergraph.keras.layers.constructors import constructor, options_of
from evergraph.layers import scoped
from evergraph.variables import get_variable_scope, initializers

# No initializer means the variable scope's, which Keras's "glorot_uniform" would override.
_DEFAULTS = {"glorot_uniform": None, "zeros": initializers.Zeros(), "ones": initializers.Ones()}


def _parameter(name: str, default: Any = Parameter.empty) -> Parameter:
    return Parameter(name, Parameter.POSITIONAL_OR_KEYWORD, default=default)


def _bind(signature: inspect.Signature, caller: str, *args: Any, **kwargs: Any) -> dict[str, Any]:
    try:
        bound = signature.bind(*args, **kwargs)
    except TypeError as error:
        raise TypeError(f"{caller}() {error}") from None
    bound.apply_defaults()
    return dict(bound.arguments)


def _scoped_class(standard: Any, *bases: type, without: Sequence[str] = (), **defaults: Any) -> Any:
    """`standard` as a `tf.layers` class, `without` some positional options and with other `defaults`."""
    options = {name: _DEFAULTS.get(value, value) for name, value in options_of(standard, without).items()}
    __init__ = constructor(standard.__init__, options | defaults)
    members = {"__init__": __init__, "__doc__": standard.__doc__, "__module__": __name__}
    return configured_by_arguments(type(standard.__name__, (*bases, standard, scoped.Layer), members))


def _function(layer: Any, order: Sequence[str] | None = None, **defaults: Any) -> Callable[..., Tensor]:
    """The function that makes a `layer` and calls it. `order` lists the last parameters, if they move."""
    name = base_layer.snake_case(layer.__name__)
    options = {key: each.default for key, each in inspect.signature(layer.__init__).parameters.items()}
    options |= {"reuse": None} if "trainable" in options else {}
    options |= defaults
    keys = [key for key in options if key not in ("self", "kwargs", *(order or ()))] + list(order or ())
    signature = inspect.Signature([_parameter("inputs"), *(_parameter(key, options[key]) for key in keys)])

    def function(*args: Any, **kwargs: Any) -> Tensor:
        arguments = _bind(signature, name, *args, **kwargs)
        call = {key: arguments.pop(key) for key in ("inputs", "training") if key in arguments}
        if "reuse" in arguments:
            arguments |= {"_reuse": arguments.pop("reuse"), "_scope": arguments["name"]}
        return layer(**arguments).apply(**call)

    vars(function)["__signature__"] = signature
    function.__name__ = function.__qualname__ = name
    function.__doc__ = layer.__doc__
    return function


class _InferenceByDefault(base_layer.Layer):
    """In `tf.layers`, a call without `training` does not follow the learning phase."""

    def call(self, inputs: Any, training: Any = False) -> Tensor:
        return super().call(inputs, training=training)


class _WholeStatistics(_InferenceByDefault):
    """Moving statistics are assigned in one piece, so the scope's partitioner does not apply to them."""

    def _add_statistics(self: Any, shape: Any) -> None:
        scope = self._scope or get_variable_scope()
        partitioner = scope.partitioner
        scope.set_partitioner(None)
        try:
            normalization.BatchNormalization._add_statistics(self, shape)
        finally:
            scope.set_partitioner(partitioner)


class _ExplicitStrides(base_layer.Layer):
    """In `tf.layers`, the strides do not default to the pool's size."""

    def _check_strides(self, strides: object) -> None:
        if strides is None:
            raise ValueError("Argument `strides` must not be None. Give the pool's size for no overlap.")


_WEIGHTED: dict[str, Any] = {"trainable": True, "name": None}
_CONV: dict[str, Any] = {"data_format": "channels_last", **_WEIGHTED}
_POOL: dict[str, Any] = {"data_format": "channels_last", "name": None}
_POOL |= {"pool_size": Parameter.empty, "strides": Parameter.empty}
_NOT_IN_TRANSPOSED = ("output_padding", "dilation_rate")

Dense = _scoped_class(dense_layers.Dense, **_WEIGHTED)
Conv1D = _scoped_class(convolutional.Conv1D, **_CONV)
Conv2D = _scoped_class(convolutional.Conv2D, **_CONV)
Conv3D = _scoped_class(convolutional.Conv3D, **_CONV)
Conv2DTranspose = _scoped_class(convolutional.Conv2DTranspose, without=_NOT_IN_TRANSPOSED, **_CONV)
Conv3DTranspose = _scoped_class(convolutional.Conv3DTranspose, without=_NOT_IN_TRANSPOSED, **_CONV)
SeparableConv1D = _scoped_class(convolutional.SeparableConv1D, **_CONV)
SeparableConv2D = _scoped_class(convolutional.SeparableConv2D, **_CONV)
MaxPooling1D = _scoped_class(pooling.MaxPooling1D, _ExplicitStrides, **_POOL)
MaxPooling2D = _scoped_class(pooling.MaxPooling2D, _ExplicitStrides, **_POOL)
MaxPooling3D = _scoped_class(pooling.MaxPooling3D, _ExplicitStrides, **_POOL)
AveragePooling1D = _scoped_class(pooling.AveragePooling1D, _ExplicitStrides, **_POOL)
AveragePooling2D = _scoped_class(pooling.AveragePooling2D, _ExplicitStrides, **_POOL)
AveragePooling3D = _scoped_class(pooling.AveragePooling3D, _ExplicitStrides, **_POOL)
Flatten = _scoped_class(reshaping.Flatten)
Dropout = _scoped_class(noise.Dropout, _InferenceByDefault, rate=0.5, name=None)
BatchNormalization = _scoped_class(normalization.BatchNormalization, _WholeStatistics)

dense = _function(Dense)
conv1d = _function(Conv1D)
conv2d = _function(Conv2D)
conv3d = _function(Conv3D)
conv2d_transpose = _function(Conv2DTranspose)
conv3d_transpose = _function(Conv3DTranspose)
separable_conv1d = _function(SeparableConv1D)
separable_conv2d = _function(SeparableConv2D)
max_pooling1d = _function(MaxPooling1D)
max_pooling2d = _function(MaxPooling2D)
max_pooling3d = _function(MaxPooling3D)
average_pooling1d = _function(AveragePooling1D)
average_pooling2d = _function(AveragePooling2D)
average_pooling3d = _function(AveragePooling3D)
flatten = _function(Flatten, ("name", "data_format"), name=None, data_format="channels_last")
dropout = _function(Dropout, ("training", "name"), training=False)
batch_normalization = _function(
    BatchNormalization,
    (
        *("training", "trainable", "name", "reuse", "renorm", "renorm_clipping", "renorm_momentum"),
        *("fused", "virtual_batch_size", "adjustment"),
    ),
    training=False,
)

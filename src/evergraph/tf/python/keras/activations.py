"""`tensorflow.python.keras.activations`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import keras_export
    from evergraph.tf.keras.activations import (
        deserialize,
        elu,
        exponential,
        get,
        hard_sigmoid,
        linear,
        relu,
        selu,
        serialize,
        sigmoid,
        softmax,
        softplus,
        softsign,
        tanh,
    )
    from evergraph.tf.keras.utils import deserialize_keras_object, serialize_keras_object

__getattr__ = lazy_names(__name__)

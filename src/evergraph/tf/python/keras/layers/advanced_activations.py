"""`tensorflow.python.keras.layers.advanced_activations`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import keras_export
    from evergraph.tf.keras.layers import (
        ELU,
        InputSpec,
        Layer,
        LeakyReLU,
        PReLU,
        ReLU,
        Softmax,
        ThresholdedReLU,
    )

__getattr__ = lazy_names(__name__)

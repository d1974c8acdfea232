"""`tensorflow.python.keras.layers.normalization`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import keras_export
    from evergraph.tf.keras.layers import BatchNormalization, InputSpec, Layer, LayerNormalization

__getattr__ = lazy_names(__name__)

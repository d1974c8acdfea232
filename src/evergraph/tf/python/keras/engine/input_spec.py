"""`tensorflow.python.keras.engine.input_spec`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import keras_export, tf_export
    from evergraph.tf.layers import InputSpec

__getattr__ = lazy_names(__name__)

"""`tensorflow.python.keras.optimizers`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import keras_export
    from evergraph.tf.keras.optimizers import Optimizer
    from evergraph.tf.keras.utils import deserialize_keras_object, serialize_keras_object

__getattr__ = lazy_names(__name__)

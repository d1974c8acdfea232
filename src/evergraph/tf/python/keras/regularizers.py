"""`tensorflow.python.keras.regularizers`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import keras_export
    from evergraph.tf.keras.regularizers import L1L2, Regularizer, deserialize, get, l1, l1_l2, l2, serialize
    from evergraph.tf.keras.utils import deserialize_keras_object, serialize_keras_object

__getattr__ = lazy_names(__name__)

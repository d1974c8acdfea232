"""`tensorflow.python.keras.utils`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.keras.utils import (
        CustomObjectScope,
        custom_object_scope,
        deserialize_keras_object,
        get_custom_objects,
        normalize,
        serialize_keras_object,
        to_categorical,
    )

__getattr__ = lazy_names(__name__)

"""`tf.keras.utils`."""

from evergraph.layers.keras.arrays import to_categorical
from evergraph.layers.keras.arrays import normalize
from evergraph.layers.keras.catalog import custom_object_scope
from evergraph.layers.keras.catalog import custom_object_scope as CustomObjectScope
from evergraph.layers.keras.catalog import get_custom_objects
from evergraph.layers.keras.catalog import serialize as serialize_keras_object
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)

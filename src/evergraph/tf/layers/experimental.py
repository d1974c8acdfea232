"""`tf.layers.experimental`."""

from evergraph.layers.scoped import keras_style_scope, set_keras_style
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)

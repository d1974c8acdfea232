"""`tf.layers.experimental`."""

from evergraph.layers.scoped import keras_style_scope
from evergraph.layers.scoped import set_keras_style
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)

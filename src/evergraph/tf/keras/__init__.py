"""`tf.keras`."""

from evergraph.layers.keras.inputs import Input
from evergraph.layers.keras.models import KERAS_VERSION as __version__, Model, Sequential
from evergraph.tf._lazy import lazy_names
from evergraph.tf.keras import layers

__getattr__ = lazy_names(__name__)

"""`tf.keras`."""

from evergraph.layers.keras.models import Model
from evergraph.layers.keras.models import Sequential
from evergraph.layers.keras.models import KERAS_VERSION as __version__
from evergraph.layers.keras.inputs import Input
from evergraph.tf.keras import layers
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)

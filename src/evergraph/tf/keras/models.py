"""`tf.keras.models`."""

from evergraph.layers.keras.models import Model
from evergraph.layers.keras.models import Sequential
from evergraph.layers.keras.models import model_from_config
from evergraph.layers.keras.models import model_from_json
from evergraph.layers.keras.models import clone_model
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)

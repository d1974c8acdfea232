"""`tf.keras.activations`."""

from evergraph.layers.keras.activations import linear
from evergraph.layers.keras.activations import relu
from evergraph.layers.keras.activations import elu
from evergraph.layers.keras.activations import softmax
from evergraph.layers.keras.activations import hard_sigmoid
from evergraph.layers.keras.activations import deserialize
from evergraph.layers.keras.activations import get
from evergraph.layers.keras.activations import exponential
from evergraph.layers.keras.activations import selu
from evergraph.layers.keras.activations import sigmoid
from evergraph.layers.keras.activations import softplus
from evergraph.layers.keras.activations import softsign
from evergraph.layers.keras.activations import tanh
from evergraph.layers.keras.catalog import serialize
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)

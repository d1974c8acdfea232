"""`tf.compat.v2.keras.layers`."""

from evergraph.tf.compat.v2._shared import shared_names
from evergraph.v2.keras import GRU, LSTM, BatchNormalization, GRUCell, LSTMCell

__getattr__ = shared_names(__name__)

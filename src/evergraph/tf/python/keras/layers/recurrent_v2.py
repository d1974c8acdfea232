"""`tensorflow.python.keras.layers.recurrent_v2`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import keras_export
    from evergraph.tf.compat.v2.keras.layers import GRU, LSTM, GRUCell, LSTMCell
    from evergraph.tf.layers import InputSpec

__getattr__ = lazy_names(__name__)

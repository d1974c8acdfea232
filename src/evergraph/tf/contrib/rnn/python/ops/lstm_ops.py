"""`tensorflow.contrib.rnn.python.ops.lstm_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.contrib.rnn import LayerRNNCell, LSTMBlockCell, LSTMBlockFusedCell, LSTMBlockWrapper
    from evergraph.tf.python.framework import ops

__getattr__ = lazy_names(__name__)

"""`tensorflow.python.ops.rnn_cell`."""

from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__, "evergraph.tf.python.ops.rnn_cell_impl")

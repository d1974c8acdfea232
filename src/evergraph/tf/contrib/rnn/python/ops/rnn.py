"""`tensorflow.contrib.rnn.python.ops.rnn`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.rnn import stack_bidirectional_dynamic_rnn, stack_bidirectional_rnn

__getattr__ = lazy_names(__name__)

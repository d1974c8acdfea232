"""`tensorflow.contrib.rnn.python.ops.fused_rnn_cell`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.rnn import FusedRNNCell, FusedRNNCellAdaptor, TimeReversedFusedRNN

__getattr__ = lazy_names(__name__)

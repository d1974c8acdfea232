"""`tensorflow.contrib.rnn.python.ops.gru_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.contrib.rnn import GRUBlockCell, GRUBlockCellV2, LayerRNNCell
    from evergraph.tf.python.framework import ops

__getattr__ = lazy_names(__name__)

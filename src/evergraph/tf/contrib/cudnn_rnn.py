"""`tf.contrib.cudnn_rnn`."""

from evergraph.contrib.rnn.blocks import CudnnCompatibleGRUCell, CudnnCompatibleLSTMCell
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)

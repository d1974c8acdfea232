"""`tensorflow.contrib.seq2seq.python.ops.decoder`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.layers.recurrent.cell import zero_state_tensors as _zero_state_tensors
    from evergraph.tf.contrib.rnn import transpose_batch_time as _transpose_batch_time
    from evergraph.tf.contrib.seq2seq import Decoder, dynamic_decode
    from evergraph.tf.python.framework import dtypes, ops
    from evergraph.tf.python.util import nest

__getattr__ = lazy_names(__name__)

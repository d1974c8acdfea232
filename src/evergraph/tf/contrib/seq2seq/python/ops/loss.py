"""`tensorflow.contrib.seq2seq.python.ops.loss`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.seq2seq.loss import SequenceLoss
    from evergraph.tf.contrib.seq2seq import sequence_loss
    from evergraph.tf.keras.losses import Loss
    from evergraph.tf.python.framework import ops

__getattr__ = lazy_names(__name__)

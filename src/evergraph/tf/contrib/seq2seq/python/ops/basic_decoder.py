"""`tensorflow.contrib.seq2seq.python.ops.basic_decoder`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.contrib.seq2seq import BasicDecoder, BasicDecoderOutput
    from evergraph.tf.python.framework import ops
    from evergraph.tf.python.util import nest

__getattr__ = lazy_names(__name__)

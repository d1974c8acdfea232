"""`tensorflow.contrib.legacy_seq2seq.python.ops.seq2seq`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.legacy_seq2seq.decoders import (
        extract_argmax_and_embed as _extract_argmax_and_embed,
    )
    from evergraph.layers.recurrent.linear import Linear
    from evergraph.tf.contrib.legacy_seq2seq import (
        attention_decoder,
        basic_rnn_seq2seq,
        embedding_attention_decoder,
        embedding_attention_seq2seq,
        embedding_rnn_decoder,
        embedding_rnn_seq2seq,
        embedding_tied_rnn_seq2seq,
        model_with_buckets,
        one2many_rnn_seq2seq,
        rnn_decoder,
        sequence_loss,
        sequence_loss_by_example,
        tied_rnn_seq2seq,
    )
    from evergraph.tf.contrib.rnn.python.ops import core_rnn_cell
    from evergraph.tf.python.framework import dtypes, ops
    from evergraph.tf.python.ops import (
        array_ops,
        control_flow_ops,
        embedding_ops,
        math_ops,
        nn_ops,
        rnn,
        rnn_cell_impl,
        variable_scope,
    )
    from evergraph.tf.python.util import nest

__getattr__ = lazy_names(__name__)

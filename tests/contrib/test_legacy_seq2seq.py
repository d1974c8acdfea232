"""What legacy_seq2seq does beyond 1.15."""

import numpy as np
import tensorflow as tf


def test_buckets_can_share_one_cell_object(session):
    source, target, cell = tf.unstack([[1], [2]]), tf.unstack([[0], [1]]), tf.nn.rnn_cell.GRUCell(2)

    def model(encoder_inputs, decoder_inputs):
        return tf.contrib.legacy_seq2seq.embedding_rnn_seq2seq(encoder_inputs, decoder_inputs, cell, 3, 3, 2)

    (short, long), _ = tf.contrib.legacy_seq2seq.model_with_buckets(
        source, target, target, [tf.ones([1])] * 2, [(2, 1), (2, 2)], model
    )
    session.run(tf.global_variables_initializer())

    assert len(tf.global_variables()) == 12
    np.testing.assert_allclose(*session.run([short[0], long[0]]))

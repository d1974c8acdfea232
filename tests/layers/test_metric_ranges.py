"""Metrics at thresholds refuse what is no probability, also where 1.15.5 skips its check."""

import pytest
import tensorflow as tf


@pytest.mark.parametrize("labels", [[False, True], [0, 1]])
def test_auc_refuses_logits(session, labels):
    scores = tf.placeholder(tf.float32, [None])
    _, update = tf.metrics.auc(tf.constant(labels), scores)
    session.run(tf.local_variables_initializer())
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"predictions must be in \[0, 1\]"):
        session.run(update, {scores: [0.5, 2.0]})

"""1.15.5 gives the next example's data here, so there is no recording."""

import pytest
import tensorflow as tf


def test_an_index_past_its_own_row_is_refused(session):
    indices = tf.placeholder(tf.int32, [2, 1])
    with pytest.raises(tf.errors.InvalidArgumentError):
        session.run(tf.batch_gather([[1, 2], [3, 4]], indices), {indices: [[2], [0]]})

import numpy as np
import pytest
import tensorflow as tf


def test_a_gather_from_nested_conditionals_in_a_loop(session):
    rows = np.array([[-2.0, 1], [0.5, 1], [3, 1]])
    x = tf.placeholder_with_default(rows, [None, 2])

    def first_of(row):
        inner = lambda: tf.cond(row[0] > 0, lambda: row * row, lambda: row * 7)
        return tf.gather(tf.cond(row[0] > 1, lambda: row * 5, inner), [0, 0])

    (grad,) = tf.gradients(tf.map_fn(first_of, x), x)

    assert session.run(grad).tolist() == [[14, 0], [2, 0], [10, 0]]


@pytest.mark.parametrize(("function", "count_on_1_15"), [(tf.nn.softmax, 36), (tf.nn.log_softmax, 36)])
def test_a_softmax_makes_slices_dense_for_each_use(session, function, count_on_1_15):
    x = tf.placeholder(tf.float32, [None, 2])
    (grad,) = tf.gradients(tf.gather(function(x), [0]), x)

    assert len(session.graph.get_operations()) == count_on_1_15
    feed = {x: [[1, 2], [3, 5]]}
    np.testing.assert_allclose(grad.eval(feed), tf.gradients(function(x)[0], x)[0].eval(feed), atol=1e-6)

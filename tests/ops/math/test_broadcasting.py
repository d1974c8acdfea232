import numpy as np
import pytest
import tensorflow as tf


@pytest.mark.parametrize(
    ("shape", "other_shape", "uses"),
    [([None, 3], [3], 1), ([None, 3], [], 1), ([3], [None, 3], 4), ([2, 1], [2, None], 4)],
)
def test_a_gradient_has_its_operands_shape(session, shape, other_shape, uses):
    x, other = tf.placeholder(tf.float32, shape), tf.placeholder(tf.float32, other_shape)
    (grad,) = tf.gradients(x + other, x)
    feed = {each: np.ones([size or 4 for size in each.shape.as_list()]) for each in (x, other)}

    assert grad.shape.as_list() == shape
    assert session.run(grad, feed).tolist() == (feed[x] * uses).tolist()


def test_an_unknown_size_that_turns_out_to_be_one_is_summed(session):
    x, other = tf.placeholder(tf.float32, [None, 2]), tf.placeholder(tf.float32, [None, 2])

    (grad,) = tf.gradients(x + other, x)

    assert session.run(grad, {x: np.zeros([1, 2]), other: np.ones([3, 2])}).tolist() == [[3, 3]]

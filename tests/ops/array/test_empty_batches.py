"""Gradients for a batch of no examples have the shape of that batch."""

import numpy as np
import pytest
import tensorflow as tf

FUNCTIONS = {
    "patches": lambda x: tf.extract_image_patches(x, [1, 2, 2, 1], [1] * 4, [1] * 4, "SAME"),
    "gather": lambda x: tf.gather(x, tf.zeros([tf.shape(x)[0], 2], tf.int32), batch_dims=1),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_gradient_is_empty_too(session, name):
    x = tf.placeholder(tf.float32, [None, 3, 3, 2])
    (grad,) = tf.gradients(tf.square(FUNCTIONS[name](x)), x)
    assert session.run(grad, {x: np.zeros([0, 3, 3, 2])}).shape == (0, 3, 3, 2)

"""Arrays and variables stand in for tensors."""

import numpy as np
import pytest
import tensorflow as tf


def test_tuple_converts_an_array_and_group_refuses_one(session):
    assert session.run(tf.tuple([np.arange(2), tf.constant(1)]))[0].tolist() == [0, 1]
    with pytest.raises(TypeError, match="expected Tensor arguments"):
        tf.group(np.arange(2))


def test_a_dilated_layer_takes_a_variable(session):
    y = tf.layers.conv1d(tf.Variable(tf.ones([1, 5, 1])), 1, 2, dilation_rate=3, kernel_initializer="ones")
    session.run(tf.global_variables_initializer())
    assert session.run(y).tolist() == [[[2], [2]]]

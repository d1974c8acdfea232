import numpy as np
import pytest
import tensorflow as tf

from evergraph import ops


@pytest.mark.parametrize(
    "shape, other_shape, added",
    [
        ([None, 3], [3], []),
        ([None, 3], [], []),
        ([3], [None, 3], ["Const", "Sum"]),
        ([2, 1], [2, None], ["Const", "Sum"]),
    ],
)
def test_static_shapes_settle_a_broadcast_without_shape_ops(shape, other_shape, added):
    x, other = tf.placeholder(tf.float32, shape), tf.placeholder(tf.float32, other_shape)
    grad = x + other
    before = len(grad.graph.get_operations())

    result = ops.unbroadcast(grad, x, other)

    assert [op.type for op in grad.graph.get_operations()[before:]] == added
    assert result.shape.as_list() == shape


def test_an_unknown_size_that_turns_out_to_be_one_is_summed(session):
    x, other = tf.placeholder(tf.float32, [None, 2]), tf.placeholder(tf.float32, [None, 2])

    result = ops.unbroadcast(x + other, x, other)

    assert session.run(result, {x: np.zeros([1, 2]), other: np.ones([3, 2])}).tolist() == [[3, 3]]

"""Gradients that are built under `control_dependencies`, as `minimize` is after batch normalization."""

import os

import numpy as np
import pytest
import tensorflow as tf

from tests.fuzz.graphs import RandomGraph


@pytest.mark.parametrize("seed", range(int(os.environ.get("GRAPHS", 15))))
def test_they_may_wait_for_a_write_of_the_result(session, seed):
    graph = RandomGraph(seed, with_effects=False)
    loss, sources = tf.reduce_sum(tf.sin(graph.result)), graph.inputs + graph.variables
    total = tf.Variable(0, dtype=graph.dtype)

    def gradients():
        return [tf.convert_to_tensor(grad) for grad in tf.gradients(loss, sources) if grad is not None]

    with tf.control_dependencies([total.assign_add(loss)]):
        waiting = gradients()
    plain = gradients()
    for feed in graph.feeds[:2]:
        session.run(tf.global_variables_initializer())
        for got, wanted in zip(session.run(waiting, feed), session.run(plain, feed), strict=True):
            np.testing.assert_allclose(got, wanted, rtol=1e-3, atol=1e-5)
        assert session.run(total) == pytest.approx(session.run(loss, feed) * bool(waiting), 1e-4, 1e-5)

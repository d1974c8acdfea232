"""Gradients that 1.15.5 gets wrong or lacks, against finite differences."""

import numpy as np
import pytest
import tensorflow as tf

WEIGHTS = np.arange(9.0).reshape(3, 3) ** 2
FUNCTIONS = {
    "adjoint inverse": lambda x: tf.linalg.inv(x, adjoint=True),
    "gradient of the determinant": lambda x: tf.gradients(tf.linalg.det(x), x)[0],
    "singular vectors of an unknown shape": lambda x: tf.square(tf.svd(x)[1]),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_gradient_matches_finite_differences(session, name):
    x = tf.placeholder(tf.float64, [None, None])
    loss = tf.reduce_sum(FUNCTIONS[name](x) * WEIGHTS)
    point = np.random.RandomState(0).standard_normal([3, 3])
    steps = 1e-6 * np.eye(9).reshape(9, 3, 3)

    slopes = [(loss.eval({x: point + step}) - loss.eval({x: point - step})) / 2e-6 for step in steps]

    np.testing.assert_allclose(session.run(tf.gradients(loss, x)[0], {x: point}).ravel(), slopes, rtol=1e-5)

import numpy as np
import pytest
import tensorflow as tf

from evergraph.graph import apply_op

BAND = [-1, 1]


@pytest.mark.parametrize(
    ("shape", "linear_map"),
    [
        ((3, 3), lambda x: apply_op("MatrixDiagV2", [x, BAND, 3, 4, 0.0])),
        ((2, 3, 4), lambda x: apply_op("MatrixDiagPartV2", [x, BAND, 0.0])),
        ((3, 3), lambda x: apply_op("MatrixSetDiagV2", [x, 2 * x, BAND])),
    ],
)
def test_gradients_of_the_band_ops_are_their_transposes(session, shape, linear_map):
    x = tf.placeholder(tf.float64, shape)
    y = linear_map(x)
    total = tf.reduce_sum(y * np.random.default_rng(0).normal(size=y.shape.as_list()))
    units = np.eye(np.prod(shape)).reshape(-1, *shape)

    (grad,) = session.run(tf.gradients(total, x), {x: units[0]})

    np.testing.assert_allclose(grad.ravel(), [total.eval({x: unit}) for unit in units])

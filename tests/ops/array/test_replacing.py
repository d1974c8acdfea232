import numpy as np
import pytest
import tensorflow as tf
import torch


def scattered(places, rows, start):
    variable = tf.Variable(start)
    tf.get_default_session().run(variable.initializer)
    return tf.scatter_update(variable, places, rows)


OPS = {
    "stitch": lambda places, rows, start: tf.dynamic_stitch([places], [rows]),
    "tensor": lambda places, rows, start: tf.tensor_scatter_update(start, places[:, None], rows),
    "variable": scattered,
    "sparse": lambda places, rows, start: tf.sparse_to_dense(places, [5], rows, 0, validate_indices=False),
}


@pytest.fixture
def two_threads(session):
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)


@pytest.mark.parametrize(
    ("name", "shape"),
    [*((name, [200_000]) for name in OPS), ("stitch", [9000, 30]), ("variable", [40, 40_000])],
)
def test_the_last_of_repeated_rows_stays_whatever_the_threads(session, two_threads, name, shape):
    places, rows = np.arange(shape[0]) % 5, np.arange(np.prod(shape), dtype=np.int32).reshape(shape)

    result = session.run(OPS[name](places.astype(np.int32), rows, np.zeros_like(rows[:5])))

    np.testing.assert_array_equal(result, rows[-5:])

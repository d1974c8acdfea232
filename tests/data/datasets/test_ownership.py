"""What a dataset keeps is its own."""

import numpy as np

from evergraph import tf


def test_changing_fed_and_fetched_arrays_does_not_change_later_epochs(session):
    given, fed = tf.placeholder(tf.float32, [2, 5000]), np.ones((2, 5000), "float32")
    dataset = tf.data.Dataset.from_tensor_slices(given).map(lambda row: -tf.nn.relu(row + 1)).cache().repeat()
    iterator = dataset.make_initializable_iterator()
    row = iterator.get_next()
    session.run(iterator.initializer, {given: fed})
    fed[:] = 7
    for _ in range(3):
        assert (session.run(tf.nn.relu(row + 5)) == 3).all()
        fetched = session.run(row)
        assert (fetched == -2).all()
        fetched[:] = 0
        session.run(row)

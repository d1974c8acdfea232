"""What a dataset keeps is its own."""

import weakref

import numpy as np

from evergraph import tf
from evergraph.data.datasets.stages import sources
from evergraph.platform.collector import collector_paused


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


def test_an_inner_dataset_is_freed_without_the_collector(session, monkeypatch):
    made, kernel = [], sources.sliced

    def watched(columns, order):
        made.append(weakref.ref(columns[0]))
        return kernel(columns, order)

    def part(n):
        return tf.data.Dataset.from_tensor_slices(tf.fill([9], n)).shuffle(9).map(lambda x: x + 1).batch(9)

    monkeypatch.setattr(sources, "sliced", watched)
    element = tf.data.Dataset.range(5).flat_map(part).make_one_shot_iterator().get_next()
    with collector_paused():
        assert [session.run(element)[0] for _ in range(5)] == [1, 2, 3, 4, 5]
        assert [array() is None for array in made] == [True, True, True, True, False]

"""`experimental_deterministic=False`, with calls that end only when the test lets them."""

import threading

import pytest
import tensorflow as tf


def gated(gates, failing=()):
    def passed(index):
        gates[index].wait()
        if index in failing:
            raise StopIteration
        return index

    options = tf.data.Options()
    options.experimental_deterministic = False
    numbers = tf.data.Dataset.range(len(gates)).map(lambda x: tf.py_func(passed, [x], tf.int64), len(gates))
    return numbers.with_options(options).make_initializable_iterator()


@pytest.fixture
def gates():
    events = [threading.Event() for _ in range(3)]
    yield events
    for event in events:
        event.set()


def test_a_slow_element_is_overtaken_and_saving_is_then_refused(session, gates):
    iterator = gated(gates)
    element, position = iterator.get_next(), tf.data.experimental.make_saveable_from_iterator(iterator)
    session.run(iterator.initializer)
    for index in (2, 0, 1):
        gates[index].set()
        assert session.run(element) == index
    with pytest.raises(tf.errors.FailedPreconditionError, match="out of order"):
        session.run(position.specs[0].tensor)


def test_an_end_does_not_overtake_elements(session, gates):
    iterator = gated(gates, failing=[2])
    element = iterator.get_next()
    session.run(iterator.initializer)
    gates[2].set()
    for index in (1, 0):
        gates[index].set()
        assert session.run(element) == index
    with pytest.raises(tf.errors.OutOfRangeError):
        session.run(element)


def test_a_restored_iterator_keeps_the_order(session, gates, tmp_path):
    iterator = gated(gates)
    element = iterator.get_next()
    saver = tf.train.Saver([tf.data.experimental.make_saveable_from_iterator(iterator)])
    session.run(iterator.initializer)
    gates[0].set()
    session.run(element)
    path = saver.save(session, str(tmp_path / "place"))
    gates[2].set()
    saver.restore(session, path)
    threading.Timer(0.05, gates[1].set).start()
    assert [session.run(element), session.run(element)] == [1, 2]

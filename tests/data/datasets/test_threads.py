"""Background work stays bounded, and ends when nobody wants it."""

import itertools
import subprocess
import sys
import threading
import time

import pytest

from evergraph import tf
from tests.waiting import PATIENCE, as_soon_as, eventually

Dataset = tf.data.Dataset


@pytest.fixture
def prefetching():
    """Gives the threads that this test's datasets have."""
    earlier = set(threading.enumerate())
    return lambda: [
        each for each in set(threading.enumerate()) - earlier if each.name == "evergraph-prefetch"
    ]


def counted(made):
    return Dataset.from_generator(lambda: (made.append(n) or n for n in itertools.count()), tf.int64)


def test_prefetch_works_ahead_by_its_buffer_size_and_no_more(session):
    made = []
    assert session.run(counted(made).prefetch(3).make_one_shot_iterator().get_next()) == 0
    assert eventually(lambda: len(made) == 4)
    time.sleep(0.15)
    assert made == [0, 1, 2, 3]


def test_a_map_does_not_read_ahead_of_a_generator(session):
    made = []
    element = counted(made).map(lambda n: n + 1).make_one_shot_iterator().get_next()
    assert [session.run(element), session.run(element)] == made[1:] + [2] == [1, 2]


def test_threads_end_with_the_pass_and_with_the_session(prefetching):
    iterator = Dataset.range(10**12).prefetch(1).batch(2).prefetch(1).make_initializable_iterator()
    element = iterator.get_next()
    with tf.Session() as session:
        for _ in range(3):
            session.run(iterator.initializer)
            assert session.run(element).tolist() == [0, 1]
        assert eventually(lambda: len(prefetching()) == 2)
    assert eventually(lambda: not prefetching())


def test_an_abandoned_epoch_ends_its_thread(session, prefetching):
    element = Dataset.range(100).prefetch(1).take(1).repeat().batch(20).make_one_shot_iterator().get_next()
    assert session.run(element).tolist() == [0] * 20
    assert eventually(lambda: len(prefetching()) <= 1)


def test_closing_the_session_ends_an_endless_search():
    made, session = [], tf.Session()
    endless = counted(made).take(1).concatenate(Dataset.range(3).repeat())
    element = endless.filter(lambda n: n > 5).make_one_shot_iterator().get_next()
    as_soon_as(lambda: made, session.close)
    with pytest.raises(tf.errors.CancelledError):
        session.run(element)


def test_parallel_calls_overlap_and_keep_the_order(session):
    barrier = threading.Barrier(3, timeout=PATIENCE)
    dataset = Dataset.range(6).map(lambda n: tf.py_func(lambda n: (barrier.wait(), n)[1], [n], tf.int64), 3)
    assert session.run(dataset.batch(6).make_one_shot_iterator().get_next()).tolist() == list(range(6))


def test_the_interpreter_exits_cleanly_while_a_thread_is_computing():
    program = """
from evergraph import tf
products = tf.data.Dataset.range(10**9).map(lambda n: tf.norm(tf.random_normal([300, 300]) @ tf.eye(300)))
session = tf.Session()
session.run(products.prefetch(10**6).make_one_shot_iterator().get_next())
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, b"")

import pytest
import tensorflow as tf

from evergraph.ops.queues.shared import wait_for
from tests.waiting import as_soon_as, entered


def test_a_failed_run_withdraws_its_enqueue(session):
    full, empty = tf.FIFOQueue(1, tf.int32), tf.FIFOQueue(1, tf.int32)
    session.run(full.enqueue(1))
    with pytest.raises(tf.errors.DeadlineExceededError):
        session.run([empty.dequeue(), full.enqueue(2)], options=tf.RunOptions(timeout_in_ms=20))
    assert session.run(full.dequeue()) == 1
    assert session.run(full.size()) == 0


def test_closing_the_session_ends_a_wait():
    taken, session = tf.FIFOQueue(1, tf.int32).dequeue(), tf.Session()
    as_soon_as(entered(wait_for), session.close)
    with pytest.raises(tf.errors.CancelledError):
        session.run(taken)

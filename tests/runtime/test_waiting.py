import threading

import pytest
import tensorflow as tf


def test_a_failed_run_withdraws_its_enqueue(session):
    full, empty = tf.FIFOQueue(1, tf.int32), tf.FIFOQueue(1, tf.int32)
    session.run(full.enqueue(1))
    with pytest.raises(tf.errors.DeadlineExceededError):
        session.run([empty.dequeue(), full.enqueue(2)], options=tf.RunOptions(timeout_in_ms=20))
    assert session.run(full.dequeue()) == 1
    assert session.run(full.size()) == 0


def test_closing_the_session_ends_a_wait():
    taken, session = tf.FIFOQueue(1, tf.int32).dequeue(), tf.Session()
    threading.Timer(0.3, session.close).start()
    with pytest.raises(tf.errors.CancelledError):
        session.run(taken)

"""Ctrl-C leaves a step whole or not begun, because programs catch it and save."""

import signal
import sys
import threading

import numpy as np
import pytest
import tensorflow as tf

from evergraph.runtime import interrupts
from tests.waiting import as_soon_as


@pytest.fixture(autouse=True)
def alarm_interrupts(monkeypatch):
    monkeypatch.setattr(interrupts, "GRACE_SECONDS", 0.05)
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    yield
    signal.setitimer(signal.ITIMER_REAL, 0)
    assert signal.signal(signal.SIGALRM, previous) is signal.default_int_handler


def interrupt(session, fetches, when):
    """Press Ctrl-C once the run has got so far that the tensor `when` is true."""
    main = threading.get_ident()
    with pytest.raises(KeyboardInterrupt):
        as_soon_as(lambda: session.run(when), lambda: signal.pthread_kill(main, signal.SIGALRM))
        session.run(fetches)


def pressing_ctrl_c():
    return tf.py_func(lambda: signal.raise_signal(signal.SIGALRM) or np.float32(1), [], tf.float32)


@pytest.mark.parametrize("use_resource", [False, True])
def test_no_step_is_torn_and_no_lock_stays_held(session, use_resource, monkeypatch):
    weights = [tf.Variable(tf.zeros([10]), use_resource=use_resource) for _ in range(20)]
    count = tf.train.get_or_create_global_step()
    loss = -tf.add_n([tf.reduce_sum(w) for w in weights])
    step, start = (
        tf.train.GradientDescentOptimizer(1.0).minimize(loss, count),
        tf.global_variables_initializer(),
    )
    session.run(start)
    session.run(step)
    # Python drops an exception that meets a finalizer, and then a user presses again.
    monkeypatch.setattr(sys, "unraisablehook", lambda _: signal.setitimer(signal.ITIMER_REAL, 0.003))
    for trial in range(100):
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.003 + trial * 1.3e-5)
            while True:
                session.run(step)
        values, steps = session.run([weights, count])
        assert {value[0] for value in values} == {steps}
    other = threading.Thread(target=session.run, args=(step,), daemon=True)
    other.start()
    other.join(60)
    assert session.run(count) == steps + 1


def test_a_signal_between_two_writes_comes_after_both(session, monkeypatch):
    monkeypatch.setattr(interrupts, "GRACE_SECONDS", 60)
    first, second = tf.Variable(0.0), tf.Variable(0.0)
    with tf.control_dependencies([first.assign_add(1)]):
        step = second.assign_add(pressing_ctrl_c())
    session.run(tf.global_variables_initializer())
    with pytest.raises(KeyboardInterrupt):
        session.run(step)
    assert session.run([first, second]) == [1, 1]


def test_a_signal_before_the_first_write_ends_the_run_at_once(session):
    total = tf.Variable(0.0)
    session.run(total.initializer)
    with pytest.raises(KeyboardInterrupt):
        session.run(total.assign_add(pressing_ctrl_c()))
    assert session.run(total) == 0


def blocked_dequeue():
    return tf.FIFOQueue(1, tf.float32, [()]).dequeue()


def blocked_callback():
    return tf.reshape(tf.py_func(lambda: threading.Event().wait(), [], tf.float32), [])


def endless_loop():
    return tf.while_loop(lambda x: x > 0, lambda x: x + 1, [tf.constant(1.0)])


@pytest.mark.parametrize("use_resource", [False, True])
@pytest.mark.parametrize("endless", [blocked_dequeue, blocked_callback, endless_loop])
def test_what_never_ends_between_two_writes_is_interrupted_and_undone(session, endless, use_resource):
    first, second = (tf.Variable(5.0, use_resource=use_resource) for _ in range(2))
    with tf.control_dependencies([first.assign_add(1)]):
        step = second.assign_add(endless())
    session.run(tf.global_variables_initializer())
    interrupt(session, step, when=first > 5)
    assert session.run([first, second]) == [5, 5]


def test_an_endless_loop_that_writes_stops_after_a_whole_turn(session):
    counts = [tf.Variable(0) for _ in range(10)]

    def turn(x):
        with tf.control_dependencies([count.assign_add(1) for count in counts]):
            return x + 1

    loop = tf.while_loop(lambda x: x > 0, turn, [tf.constant(1.0)])
    session.run(tf.global_variables_initializer())
    interrupt(session, loop, when=counts[0] > 0)
    assert len(set(session.run(counts))) == 1


def test_a_handler_that_does_not_raise_sees_a_whole_step(session, monkeypatch):
    monkeypatch.setattr(interrupts, "GRACE_SECONDS", 60)
    first, second, seen = tf.Variable(0.0), tf.Variable(0.0), []
    with tf.control_dependencies([first.assign_add(1)]):
        step = second.assign_add(pressing_ctrl_c())
    session.run(tf.global_variables_initializer())
    previous = signal.signal(signal.SIGALRM, lambda *_: seen.append(session.run([first, second])))
    session.run(step)
    signal.signal(signal.SIGALRM, previous)
    assert seen == [[1, 1]]


def test_an_unfinished_turn_is_undone_and_finished_ones_stay(session):
    first, second, queue = tf.Variable(0.0), tf.Variable(0.0), tf.FIFOQueue(2, tf.float32, [()])

    def turn(x):
        with tf.control_dependencies([first.assign_add(1)]):
            return x + second.assign_add(queue.dequeue())

    loop = tf.while_loop(lambda x: x > 0, turn, [tf.constant(1.0)])
    session.run([tf.global_variables_initializer(), queue.enqueue_many([[1.0, 1.0]])])
    interrupt(session, loop, when=first > 2)
    assert session.run([first, second]) == [2, 2]


def test_a_finished_loop_is_undone_with_the_rest_of_its_run(session):
    first, second = tf.Variable(0.0), tf.Variable(0.0)
    loop = tf.while_loop(lambda x: x < 3, lambda x: x + first.assign_add(1), [0.0])
    with tf.control_dependencies([loop]):
        step = second.assign_add(blocked_dequeue())
    session.run(tf.global_variables_initializer())
    interrupt(session, step, when=first > 1)
    assert session.run([first, second]) == [0, 0]

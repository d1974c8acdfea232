"""A write that is moved behind a run's input must give what it gives on the Python back end."""

import numpy as np
import pytest
import tensorflow as tf


def next_of(dataset):
    iterator = dataset.make_initializable_iterator()
    tf.add_to_collection("starts", iterator.initializer)
    return iterator.get_next()


def bad_index(count):
    return count.assign_add(1), tf.gather([5, 6], next_of(tf.data.Dataset.range(9)))


def bad_number(count):
    number = next_of(tf.data.Dataset.from_tensor_slices([1, np.nan, 2]))
    return count.assign_add(1), tf.check_numerics(number, "")


def bad_index_after_the_write(count):
    return tf.gather([5, 6, 7], count.assign_add(1) + next_of(tf.data.Dataset.range(9)))


def read_by_the_dataset(count):
    return count.assign_add(1), next_of(tf.data.Dataset.range(9).map(lambda x: x + 100 * count))


def initialized_in_the_same_run(count):
    iterator = tf.data.Dataset.range(9).make_initializable_iterator()
    return iterator.initializer, iterator.get_next()


def after_one_loop(count):
    iterator = tf.data.Dataset.range(9).make_one_shot_iterator()
    turns, total = tf.while_loop(lambda i, x: i < 3, lambda i, x: (i + 1, x + 2), [0, np.int64(0)])
    write = count.assign_add(total)
    with tf.control_dependencies([turns]):
        return write, iterator.get_next()


@pytest.mark.parametrize("is_resource", [False, True])
@pytest.mark.parametrize(
    "build",
    [
        bad_index,
        bad_number,
        bad_index_after_the_write,
        read_by_the_dataset,
        initialized_in_the_same_run,
        after_one_loop,
    ],
)
def test_results_errors_and_counts_are_those_of_python(monkeypatch, build, is_resource):
    count = tf.Variable(0, dtype=tf.int64, use_resource=is_resource)
    fetches, seen = build(count), {"off": [], "always": []}
    for setting, results in seen.items():
        with tf.Session() as session:
            monkeypatch.setenv("EVERGRAPH_COMPILE", "off")
            session.run(count.initializer)
            session.run(tf.get_collection("starts"))
            session.run(count)
            monkeypatch.setenv("EVERGRAPH_COMPILE", setting)
            for _ in range(4):
                try:
                    results.append(session.run(fetches))
                except tf.errors.OpError as error:
                    results.append(error.op)
                results.append(session.run(count))

    assert seen["always"] == seen["off"]


def test_closing_the_session_in_a_run_gives_the_queues_error(always, latest, session, monkeypatch):
    queue, count = tf.FIFOQueue(1, tf.int32, [[]]), tf.Variable(0)
    tf.train.add_queue_runner(tf.train.QueueRunner(queue, [enqueue := queue.enqueue(1)]))
    session.run([count.initializer, enqueue])
    session.run(fetches := [count.assign_add(1), queue.dequeue()])
    fetch = (native := latest(session).native).fetch
    monkeypatch.setattr(native, "fetch", lambda *arguments: session.close() or fetch(*arguments))

    with pytest.raises(tf.errors.OutOfRangeError, match="is closed"):
        session.run(fetches)

"""When plans are compiled, and how compiled ones get on with threads, forks, signals and the profiler."""

import contextlib
import gc
import multiprocessing
import signal
import sys
import threading
import weakref

import numpy as np
import pytest
import tensorflow as tf
import torch

from evergraph.runtime import interrupts


def training(width=40):
    x = tf.placeholder(tf.float32, [None, width])
    hidden = tf.layers.dense(x, width, tf.tanh, kernel_initializer=tf.random_normal_initializer(seed=1))
    loss = tf.reduce_mean(tf.square(tf.nn.dropout(hidden, 0.9, seed=2) - x))
    return x, [loss, tf.train.AdamOptimizer().minimize(loss)]


def batch(rows, width=40):
    return np.random.RandomState(rows).standard_normal((rows, width))


def first_compiled_run(latest, runs=1000):
    with tf.Graph().as_default(), tf.Session() as session:
        x, step = training()
        session.run(tf.global_variables_initializer())
        for run in range(runs):
            session.run(step, {x: batch(5)})
            if latest(session).native:
                return run
    return None


def test_a_plan_is_compiled_after_a_fixed_number_of_runs(monkeypatch, latest):
    monkeypatch.delenv("EVERGRAPH_COMPILE", raising=False)
    assert 2 < first_compiled_run(latest) == first_compiled_run(latest)


def test_a_loop_that_turns_more_often_is_compiled_sooner(monkeypatch, latest):
    monkeypatch.delenv("EVERGRAPH_COMPILE", raising=False)

    def runs_until_compiled(turns):
        with tf.Graph().as_default(), tf.Session() as session:
            limit = tf.placeholder(tf.float32, [])
            total = tf.while_loop(lambda x: x < limit, lambda x: x + 1, [0.0])
            for run in range(1000):
                assert session.run(total, {limit: turns}) == turns
                if latest(session).native:
                    return run
        return None

    assert runs_until_compiled(2) is None
    assert 5 * runs_until_compiled(2000) < runs_until_compiled(200)


@pytest.mark.parametrize("switch", ["EVERGRAPH_COMPILE", "EVERGRAPH_REWRITES"])
def test_either_switch_turns_compiling_off(monkeypatch, latest, switch):
    monkeypatch.setenv(switch, "off")
    assert first_compiled_run(latest) is None


def test_a_misspelt_setting_is_refused(monkeypatch, session):
    monkeypatch.setenv("EVERGRAPH_COMPILE", "allways")
    with pytest.raises(ValueError, match="on, off or always"):
        session.run(tf.constant(1))


def test_without_llvmlite_python_runs_the_plan(monkeypatch, always, latest, session):
    for name in [
        name for name in sys.modules if "native.speculation" in name or "native.llvm.library" in name
    ]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.delattr("evergraph.runtime.backends.native.llvm.library", raising=False)
    monkeypatch.setitem(sys.modules, "llvmlite.binding", None)
    x = tf.placeholder(tf.float32, [])
    assert session.run(x * 2, {x: 2}) == 4
    assert latest(session).native is None


def test_a_thousand_batch_sizes_take_two_compilations(always, latest, session):
    x, step = training()
    session.run(tf.global_variables_initializer())
    for rows in range(2, 1002):
        session.run(step, {x: np.ones((rows, 40))})
    assert latest(session).native.compilations == 2 and latest(session).misses == 1


def test_the_bits_do_not_depend_on_the_number_of_threads(always):
    results, before = [], torch.get_num_threads()
    for threads in 1, 2, 3:
        with tf.Graph().as_default(), tf.Session() as session:
            x, step = training(200)
            session.run(tf.global_variables_initializer())
            torch.set_num_threads(threads)
            try:
                losses = [session.run(step, {x: batch(700, 200)})[0] for _ in range(3)]
            finally:
                torch.set_num_threads(before)
            results.append(
                [np.array(losses).tobytes(), *map(np.ndarray.tobytes, session.run(tf.trainable_variables()))]
            )
    assert results[0] == results[1] == results[2]


@pytest.mark.parametrize("use_resource", [False, True])
def test_threads_share_a_plan_and_lose_no_update(always, session, use_resource):
    total, x = tf.Variable(tf.zeros([100_000]), use_resource=use_resource), tf.placeholder(tf.float32, [None])
    step, start = total.assign_add(tf.fill([100_000], tf.reduce_mean(x))).op, total.initializer
    session.run(start)
    session.run(step, {x: [1]})
    work = lambda size: [session.run(step, {x: np.ones(size)}) for _ in range(100)]
    threads = [threading.Thread(target=work, args=[size]) for size in (1, 2, 3, 4)]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
    assert set(session.run(total)) == {401}


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_a_forked_child_runs_and_compiles(always, session):
    x, step = training(300)
    session.run(tf.global_variables_initializer())
    session.run(step, {x: batch(300, 300)})
    other = tf.reduce_sum(tf.erf(x) * tf.cos(x))

    def child():
        session.run(step, {x: batch(300, 300)})
        sys.exit(int(session.run(other, {x: np.zeros((300, 300))})) + 7)

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join(120)
    assert process.exitcode == 7


def endless(turns):
    return tf.while_loop(
        lambda i, _: i < turns, lambda i, y: (i + 1, tf.sin(y)), [np.int64(0), tf.ones([9])]
    )[1]


def test_ctrl_c_ends_a_loop_and_takes_back_the_writes_before_it(monkeypatch, always, latest, session):
    monkeypatch.setattr(interrupts, "GRACE_SECONDS", 0.05)
    first, second, turns = tf.Variable(0), tf.Variable(tf.zeros([9])), tf.placeholder(tf.int64, [])
    with tf.control_dependencies([first.assign_add(1)]):
        step = second.assign_add(endless(turns))
    session.run(tf.global_variables_initializer())
    session.run(step, {turns: 2})
    outcome, previous = latest(session), signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.1)
            session.run(step, {turns: 1 << 60})
    finally:
        signal.signal(signal.SIGALRM, previous)
    assert outcome.is_whole and not outcome.misses and session.run(first) == 1


def test_a_timeout_ends_a_loop(always, latest, session):
    turns = tf.placeholder(tf.int64, [])
    session.run(result := endless(turns), {turns: 2})
    with pytest.raises(tf.errors.DeadlineExceededError):
        session.run(result, {turns: 1 << 60}, tf.RunOptions(timeout_in_ms=50))
    assert not latest(session).misses


def test_the_profile_names_the_ops(always, latest, session):
    x, step = training()
    session.run(tf.global_variables_initializer())
    session.run(step, {x: batch(5)})
    metadata = tf.RunMetadata()
    session.run(step, {x: batch(5)}, tf.RunOptions(trace_level=tf.RunOptions.FULL_TRACE), metadata)
    names = {node.node_name for node in metadata.step_stats.dev_stats[0].node_stats}
    assert latest(session).is_whole and {"dense/MatMul", "Adam/update_dense/kernel/ApplyAdam"} <= names


@pytest.mark.parametrize("index", [0, 9])
def test_a_run_keeps_nothing_whether_or_not_it_fails(always, session, index):
    x, chosen = tf.placeholder(tf.float32, [3, 3]), tf.placeholder(tf.int32, [])
    result = tf.map_fn(tf.cumsum, x)[chosen]
    session.run(result, {x: np.ones((3, 3)), chosen: 0})
    fed = np.ones((3, 3), "float32")
    watched = weakref.ref(fed)
    with pytest.raises(tf.errors.InvalidArgumentError) if index else contextlib.nullcontext():
        session.run(result, {x: fed, chosen: index})
    del fed
    gc.collect()
    assert watched() is None


@pytest.mark.parametrize("source", ["queue", "dataset"])
def test_counters_and_averages_beside_an_input_compile_and_outlast_its_end(monkeypatch, latest, source):
    def trained(setting):
        rows = np.arange(12, dtype=np.float32).reshape(6, 2)
        if source == "queue":
            (row,) = tf.train.slice_input_producer([rows], num_epochs=1, shuffle=False)
        else:
            row = tf.data.Dataset.from_tensor_slices(rows).make_one_shot_iterator().get_next()
        weights, step, count = tf.Variable([1.0, 2.0]), tf.Variable(0), tf.Variable(0)
        rate = tf.train.exponential_decay(0.1, step, 2, 0.5)
        train = tf.train.GradientDescentOptimizer(rate).minimize(tf.reduce_sum(weights * row))
        average = tf.train.ExponentialMovingAverage(0.5).apply([weights])
        fetches, seen = [train, average, step.assign(step + 1), count.assign_add(1)], []
        with tf.Session() as session:
            session.run([tf.global_variables_initializer(), tf.local_variables_initializer()])
            for thread in tf.train.start_queue_runners(session):
                thread.join()
            monkeypatch.setenv("EVERGRAPH_COMPILE", setting)
            with pytest.raises(tf.errors.OutOfRangeError):
                while True:
                    seen.append(session.run(fetches)[2:])
            return latest(session), seen, np.hstack(session.run(tf.global_variables()))

    results = []
    for setting in "off", "always":
        with tf.Graph().as_default():
            results.append(trained(setting))
    assert results[1][0].native.refusal is None and not results[1][0].misses
    assert results[0][1] == results[1][1] == [[n, n] for n in range(1, 7)]
    np.testing.assert_allclose(results[1][2], results[0][2], rtol=1e-6)
    assert results[1][2][2:4].tolist() == [7, 7]


def test_large_images_of_open_size_are_compiled_sooner(monkeypatch, latest):
    monkeypatch.delenv("EVERGRAPH_COMPILE", raising=False)

    def is_compiled(size):
        with tf.Graph().as_default(), tf.Session() as session:
            images = tf.placeholder(tf.float32, [None, None, None, 1])
            total = tf.reduce_sum(tf.tanh(images * 2) + 1)
            for _ in range(150):
                session.run(total, {images: np.zeros((1, size, size, 1), np.float32)})
            return latest(session).native is not None

    assert (is_compiled(30), is_compiled(1000)) == (False, True)

"""A training step waits for a simulated GPU once, to fetch its results."""

import runpy
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

from tests.simulated_gpu import KINDS, simulated_gpu

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"


@pytest.fixture(autouse=True)
def without_the_verifier(monkeypatch):
    monkeypatch.setenv("EVERGRAPH_VERIFY", "0")


def second_step(build, kind="cuda"):
    """The machine, with what a step does once its plan is made."""
    with simulated_gpu(kind) as machine:
        step = build()
        step()
        machine.wait()
        machine.waits = 0
        machine.launches.clear()
        step()
    return machine


def training(loss, feed, optimizer=None):
    train, session = (optimizer or tf.train.AdamOptimizer()).minimize(loss), tf.Session()
    session.run(tf.global_variables_initializer())
    return lambda: session.run([loss, train], feed)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", [None, 1])
@pytest.mark.parametrize("name", ["mlp_train", "cnn_train", "lstm_train", "transformer_train"])
def test_benchmarks(name, seed, kind):
    tf.set_random_seed(seed)
    assert second_step(runpy.run_path(str(BENCHMARKS / "workloads.py"))[name], kind).waits == 1


@pytest.mark.parametrize("seed", [None, 1])
def test_dropout_and_a_fed_rate(seed):
    tf.set_random_seed(seed)
    x, rate = tf.placeholder(tf.float32, [None, 128]), tf.placeholder(tf.float32, [])
    loss = tf.reduce_sum(tf.nn.dropout(tf.layers.dense(x, 128), rate=rate) * rate)

    machine = second_step(lambda: training(loss, {x: np.ones([128, 128]), rate: 0.5}))

    assert machine.waits == 1
    assert machine.launches["uniform_" if seed is None else "bitwise_xor_"]


@pytest.mark.parametrize("kind", KINDS)
def test_fed_ids_that_the_host_reshapes_late(kind):
    ids, shape = tf.placeholder(tf.int32, [None, None]), tf.placeholder(tf.int32, [None])
    rows = tf.Variable([1.0, 2.0, 4.0, 8.0]) * 2
    sums, found = tf.unsorted_segment_sum(rows, tf.squeeze(tf.reshape(ids, shape)), 3), []

    def build():
        session = tf.Session()
        session.run(tf.global_variables_initializer())
        return lambda: found.append(session.run(sums, {ids: np.int32([[0, 1], [2, 1]]).T, shape: [1, 4]}))

    assert second_step(build, kind).waits == 1
    assert found[-1].tolist() == [2, 24, 4]


def test_a_recurrent_layer_with_lengths_in_both_directions():
    x, lengths = tf.placeholder(tf.float32, [None, None, 2]), tf.placeholder(tf.int32, [None])
    cells = tf.nn.rnn_cell.GRUCell(2), tf.nn.rnn_cell.LSTMCell(2)
    outputs, _ = tf.nn.bidirectional_dynamic_rnn(*cells, tf.layers.dense(x, 2), lengths, dtype=tf.float32)
    feed = {x: np.ones([2, 4, 2]), lengths: [3, 1]}

    assert second_step(lambda: training(tf.reduce_sum(outputs), feed)).waits == 1


def test_segment_sums_and_sparse_products():
    ids, matrix = tf.placeholder(tf.int32, [None]), tf.sparse_placeholder(tf.float32)
    rows = tf.sparse.sparse_dense_matmul(matrix, tf.Variable(tf.ones([3, 2])))
    sums = [
        tf.segment_sum(rows, ids),
        tf.segment_mean(rows, ids),
        tf.unsorted_segment_sum(rows, ids, 2),
        tf.sparse_segment_mean(rows, ids, ids),
    ]
    feed = {ids: [0, 1, 1], matrix: ([[0, 1], [2, 2]], [1.0, 2.0], [3, 3])}

    assert second_step(lambda: training(tf.reduce_sum(sums), feed)).waits == 1


@pytest.mark.parametrize(
    "optimizer",
    [
        lambda: tf.train.GradientDescentOptimizer(0.1),
        lambda: tf.train.MomentumOptimizer(0.1, 0.9, use_nesterov=True),
        lambda: tf.train.AdamOptimizer(),
        lambda: tf.train.AdagradOptimizer(0.1),
        lambda: tf.train.AdadeltaOptimizer(),
        lambda: tf.train.RMSPropOptimizer(0.1, centered=True),
        lambda: tf.contrib.opt.AdaMaxOptimizer(),
        lambda: tf.contrib.opt.NadamOptimizer(),
    ],
)
def test_an_optimizer_updates_all_variables_together(optimizer):
    def updates(count):
        with tf.Graph().as_default():
            loss = tf.add_n([tf.nn.l2_loss(tf.Variable([1.0, 2.0])) for _ in range(count)])
            machine = second_step(lambda: training(loss, {}, optimizer()))
        assert machine.waits == 1
        return {name: n for name, n in machine.launches.items() if name.startswith(("_foreach", "_fused"))}

    assert updates(2) == updates(3) != {}

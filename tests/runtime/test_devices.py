"""Placement, with PyTorch's meta device standing in for a GPU: it has no data, so reading one back fails."""

import contextlib

import numpy as np
import pytest
import tensorflow as tf
import torch

from evergraph.ops.core.context import Store
from evergraph.runtime import devices
from evergraph.runtime.plan import Plan
from tests.simulated_gpu import simulated_gpu

GPU = torch.device("meta")


@pytest.fixture
def with_gpu(monkeypatch):
    monkeypatch.setattr(devices, "accelerators", lambda: [GPU])


@pytest.fixture
def where(with_gpu):
    """Runs tensors, and gives the kind of device on which each result lies."""
    store = Store()

    def run(fetches, feed=None, config=None):
        feed, placement = feed or {}, devices.Placement(config)
        Plan(store, [], [tf.global_variables_initializer()], placement=placement)()
        results = Plan(store, fetches, fed=list(feed), placement=placement)(*feed.values())
        return [result.device.type if torch.is_tensor(result) else "host" for result in results]

    return run


def test_ops_and_variables_go_to_the_gpu_unless_they_are_pinned(where):
    x = tf.placeholder(tf.float32, [None, 2])
    with tf.device("/cpu:0"):
        table = tf.Variable(tf.ones([2, 2]))
        pinned = tf.matmul(x, table)
    weight = tf.Variable(tf.ones([2, 2]))
    fetches = [pinned, table.assign_add(tf.ones([2, 2])), weight.value(), tf.matmul(pinned, weight)]
    assert where(fetches, {x: np.ones([3, 2], "float32")}) == ["cpu", "cpu", "meta", "meta"]


def test_shapes_counters_and_rates_never_wait_for_the_gpu(where):
    x, weight = tf.placeholder(tf.float32, [None, 2]), tf.Variable(tf.ones([2, 2]))
    step = tf.train.get_or_create_global_step()
    _, h = tf.while_loop(lambda i, h: i < tf.shape(h)[0], lambda i, h: (i + 1, tf.tanh(h @ weight)), [0, x])
    rate = tf.train.exponential_decay(0.1, step, 10, 0.5)
    with tf.control_dependencies([tf.train.MomentumOptimizer(rate, 0.9).minimize(tf.reduce_mean(h), step)]):
        fetches = [tf.identity(weight), rate, tf.shape(h)]
    assert where(fetches, {x: np.ones([3, 2], "float32")}) == ["meta", "cpu", "host"]


def test_the_config_can_hide_the_gpu(where):
    assert where([tf.Variable([1.0]) * 2], config=tf.ConfigProto(device_count={"GPU": 0})) == ["cpu"]


@pytest.mark.parametrize(("chosen", "pinned", "kind"), [("cpu", "/gpu:3", "cpu"), ("gpu", "/cpu:0", "meta")])
def test_the_device_setting_overrides_the_program(where, monkeypatch, chosen, pinned, kind):
    monkeypatch.setenv("EVERGRAPH_DEVICE", chosen)
    with tf.device(pinned):
        assert where([tf.Variable([1.0]) * 2]) == [kind]


def test_a_device_that_is_not_there_is_refused_with_the_choices(monkeypatch):
    monkeypatch.setenv("EVERGRAPH_DEVICE", "tpu")
    with pytest.raises(ValueError, match="one of: cpu"):
        tf.Session()


def test_gpus_are_listed(with_gpu):
    assert [device.name for device in devices.list_local_devices()] == ["/device:CPU:0", "/device:GPU:0"]


def test_a_program_pinned_to_a_missing_first_gpu_runs_with_one_warning(monkeypatch):
    monkeypatch.setattr(devices, "accelerators", list)
    with tf.device("/gpu:0"):
        x = tf.constant(2.0) * 3
    with pytest.warns(UserWarning, match="no GPU") as caught, tf.Session() as session:
        assert [session.run(x), session.run(x + 1)] == [6, 7]
    assert len(caught) == 1


@pytest.mark.skipif(not devices.accelerators(), reason="needs a real GPU")
def test_a_real_gpu_trains_to_the_same_loss_as_the_cpu():
    tf.set_random_seed(1)
    images = tf.random_normal([8, 6, 6, 2])
    loss = tf.reduce_mean(tf.square(tf.layers.dense(tf.layers.conv2d(images, 4, 3, activation=tf.tanh), 1)))
    step, losses = tf.train.AdamOptimizer(0.01).minimize(loss), []
    for gpus in (0, 1):
        with tf.Session(config=tf.ConfigProto(device_count={"GPU": gpus})) as session:
            session.run(tf.global_variables_initializer())
            losses.append([session.run([loss, step])[0] for _ in range(5)])
    np.testing.assert_allclose(*losses, rtol=1e-3)


def test_fused_layers_give_the_same_on_a_simulated_gpu():
    tf.set_random_seed(1)
    x, cells = tf.placeholder(tf.float32, [None, None, 4]), tf.nn.rnn_cell
    stack = cells.MultiRNNCell([cells.DropoutWrapper(cells.GRUCell(4), 0.9, 0.9), cells.LSTMCell(4)])
    outputs, _ = tf.nn.dynamic_rnn(stack, x * tf.sigmoid(x), [3, 2], dtype=tf.float32)
    y = tf.contrib.layers.layer_norm(tf.maximum(outputs, 0.1 * outputs), begin_norm_axis=-1)
    fetches, results = [y, *tf.gradients(tf.sin(y), [x, *tf.trainable_variables()])], []
    for machine in contextlib.nullcontext, simulated_gpu:
        with machine(), tf.Session() as session:
            session.run(tf.global_variables_initializer())
            results.append(session.run(fetches, {x: np.arange(24).reshape(2, 3, 4) / 9}))
    for on_cpu, on_gpu in zip(*results):
        np.testing.assert_allclose(on_gpu, on_cpu, rtol=1e-3, atol=1e-3)

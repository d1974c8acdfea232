"""Where ops run, on a simulated GPU."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tensorflow as tf
import torch

from evergraph.ops.core.context import Store
from evergraph.runtime import devices
from evergraph.runtime.plan import Plan
from tests.simulated_gpu import simulated_gpu


@pytest.fixture
def with_gpu():
    with simulated_gpu() as machine:
        yield machine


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
    assert where(fetches, {x: np.ones([3, 2], "float32")}) == ["cpu", "cpu", "cuda", "cuda"]


def test_shapes_counters_and_rates_never_wait_for_the_gpu(where):
    x, weight = tf.placeholder(tf.float32, [None, 2]), tf.Variable(tf.ones([2, 2]))
    step = tf.train.get_or_create_global_step()
    _, h = tf.while_loop(lambda i, h: i < tf.shape(h)[0], lambda i, h: (i + 1, tf.tanh(h @ weight)), [0, x])
    rate = tf.train.exponential_decay(0.1, step, 10, 0.5)
    with tf.control_dependencies([tf.train.MomentumOptimizer(rate, 0.9).minimize(tf.reduce_mean(h), step)]):
        fetches = [tf.identity(weight), rate, tf.shape(h)]
    assert where(fetches, {x: np.ones([3, 2], "float32")}) == ["cuda", "cpu", "host"]


def test_lengths_and_masks_are_worked_out_on_the_cpu(where):
    lengths = tf.placeholder(tf.int64, [None])
    fetches = [tf.sequence_mask(lengths), tf.sequence_mask(lengths, dtype=tf.float32)]
    mask, weights = where(fetches, {lengths: np.array([1, 3])})
    assert mask in ("cpu", "host")
    assert weights == "cuda"


def test_a_queue_runners_work_stays_on_the_cpu(with_gpu):
    image = tf.nn.relu(tf.random_normal([8, 8, 3]) * 2)
    queue = tf.FIFOQueue(2, tf.float32, image.shape)
    weight = tf.Variable(tf.ones([8, 8, 3]))
    with tf.Session() as session:
        session.run(queue.enqueue(image))
        assert not with_gpu.launches
        session.run(weight.initializer)
        session.run(queue.enqueue(tf.tanh(weight)))
        assert with_gpu.launches["tanh"] == 1
        np.testing.assert_allclose(session.run(queue.dequeue_many(2))[1], np.tanh(1), rtol=1e-6)


@pytest.mark.parametrize("use_resource", [False, True])
def test_a_datasets_function_reads_the_present_value_of_a_variable_on_the_gpu(with_gpu, use_resource):
    scale = tf.Variable([1.0, 2.0], use_resource=use_resource)
    dataset = tf.data.Dataset.from_tensors([3.0, 3.0]).repeat().map(lambda x: x * scale).batch(1)
    iterator = tf.data.make_initializable_iterator(dataset)
    element = iterator.get_next()
    with tf.Session() as session:
        session.run(scale.initializer)
        session.run(iterator.initializer)
        assert session.run(element).tolist() == [[3, 6]]
        session.run(scale.assign_add([1.0, 1.0]))
        assert session.run(element).tolist() == [[6, 9]]


def test_each_rank_sums_its_gradients_on_its_own_gpu(monkeypatch):
    from evergraph.distribute import multi_worker

    ranks = {"RANK": "1", "WORLD_SIZE": "2", "LOCAL_RANK": "1", "LOCAL_WORLD_SIZE": "2"}
    for name, value in (ranks | {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": "0"}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(multi_worker, "join", lambda membership: None)
    with simulated_gpu(count=2):
        strategy = tf.distribute.experimental.MultiWorkerMirroredStrategy()
        with strategy.scope():
            weights = [tf.Variable(tf.ones([2])), tf.Variable(tf.ones([3]))]
            optimizer = tf.train.GradientDescentOptimizer(0.1)
            strategy.experimental_run_v2(lambda: optimizer.minimize(sum(map(tf.nn.l2_loss, weights))))
    operations = tf.get_default_graph().get_operations()
    found = {(op.type, op.device[-5:]) for op in operations if op.type.startswith(("Collective", "Concat"))}
    assert found == {("CollectiveBcastRecv", "GPU:1"), ("ConcatV2", "GPU:1"), ("CollectiveReduce", "GPU:1")}


def test_apples_gpu_is_used_only_when_asked_for(monkeypatch):
    with simulated_gpu("mps"), monkeypatch.context() as patch:
        patch.delenv("EVERGRAPH_MPS")
        assert not tf.test.is_gpu_available()
        patch.setenv("EVERGRAPH_DEVICE", "gpu")
        assert tf.test.is_gpu_available()


def test_threads_take_turns_on_apples_gpu_and_give_it_up_while_they_wait():
    weight, queue = tf.Variable(tf.eye(64)), tf.FIFOQueue(1, tf.float32, [64, 64])
    put, taken = queue.enqueue(weight @ weight), tf.reduce_sum(queue.dequeue() @ weight)
    with simulated_gpu("mps"), tf.Session() as session, ThreadPoolExecutor(4) as pool:
        session.run(weight.initializer)
        runs = [pool.submit(session.run, fetch) for fetch in [taken, put] * 20]
        assert [run.result(60) for run in runs] == [64, None] * 20


def test_the_config_can_hide_the_gpu(where):
    assert where([tf.Variable([1.0]) * 2], config=tf.ConfigProto(device_count={"GPU": 0})) == ["cpu"]


@pytest.mark.parametrize(("chosen", "pinned", "kind"), [("cpu", "/gpu:3", "cpu"), ("gpu", "/cpu:0", "cuda")])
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

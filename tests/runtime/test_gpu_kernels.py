"""Kernels on a simulated GPU: what it refuses, bad indices, layouts and seeded draws."""

import numpy as np
import pytest
import tensorflow as tf
import torch

from evergraph.ops.nn import autotuning
from evergraph.ops.random import on_device
from tests.simulated_gpu import KINDS, Fault, simulated_gpu

TABLE = np.array([[1, 2], [3, np.inf], [5, 6]], np.float32)


def run(fetches, feed=None):
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        return session.run(fetches, feed)


def fed(value, feed):
    value = np.asarray(value)
    feed[placeholder := tf.placeholder(value.dtype, value.shape)] = value
    return placeholder


def test_the_simulation_refuses_what_the_devices_do():
    with simulated_gpu("cuda"):
        whole = torch.ones(2, 2, dtype=torch.int64, device="cuda")
        with pytest.raises(NotImplementedError):
            whole @ whole
        with pytest.raises(Fault, match="two devices"):
            whole + torch.ones(2)
        with pytest.raises(Fault, match="assertion"):
            whole.index_select(0, whole[0] + 1)
    with simulated_gpu("mps"):
        with pytest.raises(NotImplementedError):
            torch.linalg.svd(torch.eye(2, device="mps"))
        with pytest.raises(TypeError):
            torch.eye(2, device="mps").double()


@pytest.mark.parametrize(
    ("kind", "build"),
    [
        ("cuda", lambda x: tf.matmul(*[tf.cast(x * 9, tf.int32)] * 2)),
        ("cuda", lambda x: tf.nn.max_pool(tf.cast(x * 9, tf.int32)[None, ..., None], 2, 1, "SAME")),
        ("mps", lambda x: tf.svd(x)[0]),
        ("mps", lambda x: tf.qr(x)[1]),
        ("mps", lambda x: tf.image.resize_bicubic(x[None, ..., None], [5, 5])),
    ],
)
def test_what_a_gpu_refuses_runs_on_the_cpu(kind, build):
    result = tf.cast(build(tf.Variable(tf.random_uniform([3, 3], seed=1))), tf.float32) + tf.Variable([1.0])
    with simulated_gpu(kind) as machine:
        found = run(result)
    assert machine.refusals
    np.testing.assert_allclose(found, run(result), rtol=1e-5)


def test_a_refused_write_changes_the_variable_once():
    variable = tf.Variable(np.ones(3, np.complex64))
    with simulated_gpu("cuda") as machine:
        refuse = machine.check_kernel

        def check_kernel(name, tensors):
            if name == "index_add":
                machine.refusals[name] += 1
                raise NotImplementedError(name)
            refuse(name, tensors)

        machine.check_kernel = check_kernel
        found = run(tf.scatter_add(variable, [0, 0, -1], np.array([1j, 2, 4], np.complex64)) * 1)
    assert machine.refusals
    assert found.tolist() == [3 + 1j, 1, 1]


def test_an_error_on_a_gpu_is_the_cpus_own():
    x, y = tf.placeholder(tf.float32), tf.placeholder(tf.float32)
    with simulated_gpu(), pytest.raises(tf.errors.InvalidArgumentError, match="Incompatible shapes"):
        run(x + y, {x: [1, 2], y: [1, 2, 3]})


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("build", "indices", "wanted"),
    [
        (lambda i: tf.gather(TABLE, i), [2, -1, 3], [[5, 6], [0, 0], [0, 0]]),
        (lambda i: tf.gather(TABLE, i, axis=1), [2, 0], [[0, 1], [0, 3], [0, 5]]),
        (lambda i: tf.gather(TABLE, i, batch_dims=1), [[0], [2], [-1]], [[1], [0], [0]]),
        (lambda i: tf.gather([7, 8], i), [1, -1], [8, 0]),
        (lambda i: tf.gather(TABLE.astype(float), i), [-1], [[0, 0]]),
        (lambda i: tf.gather(tf.Variable(TABLE, use_resource=True), i), [0, 9], [[1, 2], [0, 0]]),
        (lambda i: tf.gather_nd(TABLE, i), [[0, 1], [1, 2], [-1, 0]], [2, 0, 0]),
        (lambda i: tf.unsorted_segment_sum([1.0, 2.0, 4.0], i, 2), [5, 1, -1], [0, 2]),
        (lambda i: tf.scatter_nd(i, [1.0, np.nan, 3.0], [2]), [[1], [2], [1]], [0, 4]),
        (lambda i: tf.tensor_scatter_update([1.0, 2.0], i, [5.0, 6.0, 7.0]), [[-1], [1], [2]], [1, 6]),
        (lambda i: tf.scatter_update(tf.Variable([1.0, 2.0]), i, [5.0, 6.0]), [0, -1], [5, 2]),
        (lambda i: tf.scatter_update(tf.Variable([1.0, 2.0]), i, [5.0, 6.0]), [2, -1], [1, 2]),
        (lambda i: tf.scatter_sub(tf.Variable([1.0, 2.0]), i, [5.0, 6.0]), [2, 0], [-5, 2]),
        (lambda i: tf.scatter_mul(tf.Variable([1.0, 2.0]), i, [5.0, 6.0]), [2, 0], [6, 2]),
        (lambda i: tf.scatter_nd_add(tf.Variable([1.0, 2.0]), i, [5.0, 6.0]), [[1], [-1]], [1, 7]),
        (
            lambda i: tf.nn.sparse_softmax_cross_entropy_with_logits(labels=i, logits=tf.zeros([3, 1])),
            [0, 1, -1],
            [0, np.nan, np.nan],
        ),
    ],
)
def test_a_bad_index_does_what_tensorflows_gpu_kernels_do(kind, build, indices, wanted):
    result = build(fed(indices, feed := {}))
    with simulated_gpu(kind):
        np.testing.assert_array_equal(run(result, feed), wanted)
    with pytest.raises(tf.errors.InvalidArgumentError):
        run(result, feed)


@pytest.mark.parametrize(
    "build",
    [
        lambda i: tf.segment_sum(TABLE[:2], i),
        lambda i: tf.sparse_segment_sum(TABLE, i, [0, 0]),
        lambda i: tf.dynamic_partition(TABLE[:2], i, 2),
        lambda i: tf.dynamic_stitch([i], [TABLE[:2]]),
        lambda i: tf.reverse_sequence(TABLE[:2], i, 1),
        lambda i: tf.sparse.sparse_dense_matmul(tf.SparseTensor([tf.to_int64(i)], [1.0], [3, 3]), TABLE),
        lambda i: (tf.SparseTensor([tf.to_int64(-i * 9)], [1.0], [3, 2]) * tf.constant(TABLE)).values,
        lambda i: tf.gather(["a", "b"], i),
        lambda i: tf.gather(np.zeros([0, 2]), i),
    ],
)
def test_other_bad_indices_raise_and_never_reach_the_device(build):
    result = build(fed(np.int32([0, -1]), feed := {}))
    with simulated_gpu(), pytest.raises(tf.errors.InvalidArgumentError):
        run(result, feed)


def test_a_table_that_is_pinned_to_the_cpu_still_refuses_a_bad_index():
    with tf.device("/cpu:0"):
        table = tf.Variable(TABLE)
    result = tf.nn.embedding_lookup(table, fed([-1], feed := {}))
    with simulated_gpu(), pytest.raises(tf.errors.InvalidArgumentError, match="not in"):
        run(result, feed)


@pytest.mark.parametrize("kind", KINDS)
def test_pooling_and_batch_normalization_avoid_the_layouts_with_wrong_gradients(kind):
    x = tf.Variable(tf.random_normal([2, 5, 5, 3], seed=1))
    y = tf.layers.batch_normalization(x, training=True)
    y = tf.nn.avg_pool(tf.nn.max_pool(y, 2, 1, "SAME"), 3, 2, "SAME")
    (grad,) = tf.gradients(tf.nn.avg_pool3d(tf.sin(y)[None], 2, 1, "SAME"), x)
    with simulated_gpu(kind) as machine:
        found = run(grad)
    assert machine.launches["avg_pool2d_backward"] == machine.launches["native_batch_norm_backward"] == 1
    np.testing.assert_allclose(found, run(grad), atol=1e-5)


@pytest.mark.parametrize("dtype", [tf.float16, tf.float32, tf.float64])
@pytest.mark.parametrize(
    ("draw", "tolerance"), [(tf.random_uniform, 0), (tf.random_normal, 2), (tf.truncated_normal, 2)]
)
def test_seeded_numbers_are_drawn_on_the_device_and_are_the_cpus(monkeypatch, draw, tolerance, dtype):
    monkeypatch.setattr(on_device, "_CHUNK", 1 << 13)
    values = draw([on_device.FEWEST_VALUES + 3], dtype=dtype, seed=7)

    def twice():
        with tf.Session() as session:
            return [session.run(values), session.run(values)]

    with simulated_gpu() as machine:
        found = twice()
    assert machine.launches["bitwise_xor_"]
    assert machine.waits == 2
    step = tolerance * np.finfo(dtype.as_numpy_dtype).eps
    np.testing.assert_allclose(found, twice(), rtol=2 * step, atol=step)


def test_a_draw_carries_into_the_counters_second_word():
    start = on_device.Philox(3 << 40 | 5, (9 << 70) + 2**32 - 2)
    words = on_device._words(start, torch.arange(4)) & 0xFFFFFFFF
    assert words.tolist() == start.words(16).tolist()


def test_cudnn_times_its_algorithms_until_shapes_keep_changing(monkeypatch):
    monkeypatch.setattr(autotuning, "_shapes", type(autotuning._shapes)(set))
    x = tf.placeholder(tf.float32, [1, 1, None, 1])
    y = tf.nn.conv2d(x, tf.ones([1, 1, 1, 13]), 1, "SAME")
    with simulated_gpu(), tf.Session() as session:
        tuning = []
        for width in range(1, 20):
            session.run(y, {x: np.ones([1, 1, width, 1])})
            tuning.append(torch.backends.cudnn.benchmark)
    assert tuning == [True] * 16 + [False] * 3

"""Products that skip an operand's zeros, beside the Python back end's plain ones."""

import os
import random

import numpy as np
import pytest
import tensorflow as tf
import torch

from evergraph.runtime.backends.native.lowering import sparse_products


def data(*shape, density=1, dtype="float32"):
    numbers = np.random.RandomState(sum(shape))
    return (numbers.randn(*shape) * (numbers.rand(*shape) < density)).astype(dtype)


@pytest.fixture
def whenever_possible(monkeypatch):
    for name, value in {"_LEAST_GAIN": -1e30, "_LEAST_WORK": -1e30}.items():
        monkeypatch.setattr(sparse_products, name, value)
    made = sparse_products.Skipping.__new__
    monkeypatch.setattr(sparse_products.Skipping, "__new__", lambda cls, *parts: made(cls, *parts[:3], 1))


@pytest.mark.parametrize("seed", range(int(os.environ.get("CONVOLUTIONS", 6))))
def test_a_convolutions_gradients_at_any_window_stride_and_size(whenever_possible, compiled, seed):
    choose = random.Random(seed).choice
    window, strides = [choose([1, 2, 3, 5]), choose([2, 3, 7])], [choose([1, 1, 2, 3]) for _ in "yx"]
    size, depth, dtype = (
        [choose([5, 19]), choose([7, 12])],
        choose([1, 3, 20]),
        choose(["float32", "float64"]),
    )
    x, filter = (
        tf.placeholder(dtype, [None, *size, depth]),
        data(*window, depth, choose([5, 70, 133]), dtype=dtype),
    )
    y = tf.nn.conv2d(x, filter := tf.Variable(filter), [1, *strides, 1], choose(["SAME", "VALID"]))
    grad, density = tf.placeholder(dtype, y.shape), choose([0.01, 0.2])
    feeds = [
        {x: data(rows, *size, depth), grad: data(rows, *y.shape.as_list()[1:], density=density)}
        for rows in (9, 3, 1)
    ]
    assert compiled(tf.gradients(y, [x, filter], grad), feeds).count("multiply_sparse") == 2


@pytest.mark.parametrize("columns", [2, 37, 200])
def test_either_side_of_a_matrix_product_and_sums_of_them(whenever_possible, compiled, columns):
    x, other = tf.placeholder(tf.float32, [None, 150]), tf.placeholder(tf.float32, [None, columns])
    weights = tf.Variable(data(150, columns))
    total = tf.add_n(
        [tf.matmul(x, weights), tf.matmul(x, tf.transpose(weights) * 2, transpose_b=True), other]
    )
    fetches = [total, tf.matmul(x, other, transpose_a=True)]
    feeds = [{x: data(rows, 150, density=0.05), other: data(rows, columns)} for rows in (300, 7, 0, 2)]
    assert compiled(fetches, feeds[:2]).count("multiply_sparse") == 3
    compiled([*fetches, tf.matmul(other, x, transpose_a=True)], feeds)


@pytest.fixture
def layer():
    x, weights = tf.placeholder(tf.float32, [64, 512]), tf.placeholder(tf.float32, [512, 96])
    return x, weights, tf.matmul(x, weights)


def test_one_hot_rows_are_skipped_by_default(compiled, layer):
    x, weights, y = layer
    assert compiled(y, [{x: np.eye(64, 512), weights: data(512, 96)}]).count("multiply_sparse") == 1


def test_zero_times_infinity_is_still_nan(compiled, layer):
    x, weights, y = layer
    spoiled = data(512, 96)
    spoiled[-1, -1] = np.inf
    outcome = compiled(y, [{x: np.eye(64, 512), weights: each} for each in (data(512, 96), spoiled)])
    assert (outcome.misses, outcome.count("multiply_sparse")) == (1, 0)


def test_a_matrix_that_fills_up_goes_back_to_the_dense_product(compiled, layer):
    x, weights, y = layer
    outcome = compiled(y, [{x: each, weights: data(512, 96)} for each in (np.eye(64, 512), data(64, 512))])
    assert (outcome.misses, outcome.count("multiply_sparse")) == (1, 0)


def test_products_that_fill_up_one_by_one_leave_the_plan_compiled(always, session, latest):
    inputs, weights = [tf.placeholder(tf.float32, [64, 512]) for _ in range(9)], data(512, 96)
    products, full = [tf.matmul(x, weights) for x in inputs], data(64, 512)
    for filled in [*range(10), 9, 9]:
        found = session.run(products, dict(zip(inputs, [full] * filled + [np.eye(64, 512)] * 9)))
    np.testing.assert_allclose(found[-1], full @ weights, atol=1e-3)
    assert latest(session).is_whole and latest(session).misses == 5


def test_a_loop_over_one_hot_inputs_trains_alike(compiled):
    ids = tf.placeholder(tf.int32, [32, 5])
    weights, inputs = tf.Variable(data(300, 128) / 10), tf.one_hot(tf.transpose(ids), 300)
    states = tf.scan(lambda state, x: tf.tanh(tf.matmul(x, weights) + state), inputs, tf.zeros([32, 128]))
    train = tf.train.GradientDescentOptimizer(0.1).minimize(tf.reduce_sum(states**2))
    assert compiled([states, train], [{ids: np.arange(160).reshape(32, 5)}]).count("multiply_sparse") == 2


def test_text_convolution_with_a_maximum_over_time(always, session, latest, compiled):
    x, filter = tf.Variable(data(6, 150, 32, 1)), tf.Variable(data(4, 32, 1, 48))
    y = tf.nn.max_pool(
        tf.nn.relu(tf.nn.conv2d(x, filter, [1] * 4, "VALID")), [1, 147, 1, 1], [1] * 4, "VALID"
    )
    fetches = tf.gradients(tf.sin(y), [x, filter])
    session.run(tf.global_variables_initializer())
    threads, results = torch.get_num_threads(), []
    try:
        for count in 1, 2, 5:
            torch.set_num_threads(count)
            results.append([each.tobytes() for each in session.run(fetches)])
    finally:
        torch.set_num_threads(threads)
    assert results[0] == results[1] == results[2]
    outcome = compiled(fetches)
    assert outcome.is_whole and outcome.count("multiply_sparse") == 2


@pytest.mark.parametrize("pool", [tf.nn.max_pool, tf.nn.avg_pool])
@pytest.mark.parametrize(("window", "stride", "padding"), [(5, 5, "VALID"), (5, 6, "VALID"), (6, 6, "SAME")])
def test_gradients_of_wide_pools_with_ties_and_nan(compiled, pool, window, stride, padding):
    x = tf.placeholder(tf.float32, [None, 11, 17, 9])
    y = pool(x, [1, window, window, 1], [1, stride, stride, 1], padding)
    images = data(3, 11, 17, 9).round()
    images[0, 0, 0, :3] = images[1, 2, 3, 4] = np.nan
    images[2, :, :, 5] = -np.inf
    assert compiled(tf.gradients(y, x, data(3, *y.shape.as_list()[1:])), [{x: images}]).is_whole


@pytest.mark.parametrize(("shape", "dtype"), [((1, 131, 140), "float32"), ((5, 8, 500), "float64")])
def test_large_transposes(compiled, shape, dtype):
    x = tf.placeholder(dtype, shape)
    assert compiled(tf.transpose(x, [0, 2, 1]), [{x: data(*shape, dtype=dtype)}]).count("transpose") == 1


@pytest.mark.parametrize("dtype", ["float16", "int32", "complex64"])
def test_products_of_other_dtypes_keep_their_kernels(compiled, dtype):
    x = tf.placeholder(dtype, [4, 4])
    assert compiled(tf.matmul(x, x), [{x: np.eye(4)}]).count("multiply_sparse") == 0

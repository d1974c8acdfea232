"""Products, convolutions and pooling, at sizes with every kind of remainder."""

import random

import numpy as np
import pytest
import tensorflow as tf


def data(*shape, dtype="float32"):
    return np.random.RandomState(sum(shape)).standard_normal(shape).astype(dtype)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("flips", [(False, False), (False, True), (True, False), (True, True)])
def test_matrices_of_changing_sizes(compiled, dtype, flips):
    a, b = (tf.placeholder(dtype, [None, None]) for _ in range(2))
    sizes = [
        (5, 3, 7),
        (13, 17, 33),
        (2, 700, 15),
        (203, 40, 130),
        (8, 2, 16),
        (0, 4, 3),
        (7, 5, 0),
        (1, 9, 1),
    ]
    feeds = [
        {a: data(*(m, k)[:: -1 if flips[0] else 1]), b: data(*(k, n)[:: -1 if flips[1] else 1])}
        for m, k, n in sizes
    ]
    outcome = compiled([tf.matmul(a, b, *flips)], feeds)
    assert outcome.is_whole and outcome.misses == 1


@pytest.mark.parametrize(
    ("rows", "depth", "columns"),
    [
        (1, 300, 37),
        (9, 1, 5),
        (30, 11, 1),
        (11, 0, 3),
        (400, 20, 20),
        (7, 33, 3),
        (256, 330, 260),
        (5, 40, 2000),
    ],
)
def test_matrices_of_fixed_sizes_with_their_gradients(compiled, rows, depth, columns):
    a, b = tf.Variable(data(rows, depth)), tf.Variable(data(depth, columns))
    y = tf.matmul(a, b)
    assert compiled([y, *tf.gradients(y, [a, b], data(rows, columns))]).is_whole == (depth > 0)


@pytest.mark.parametrize(
    ("left", "right"), [((3, 2), (3, 2)), ((5,), ()), ((2, 1, 3), (4, 1)), ((2, 3, 2), (2, 3, 2))]
)
def test_batches_that_broadcast_and_are_transposed(compiled, left, right):
    a, b = tf.Variable(data(7, *left, 9)), tf.Variable(data(*right, 19, 9))
    y = tf.matmul(tf.transpose(a, [*range(1, len(left) + 1), 0, len(left) + 1]), b, transpose_b=True)
    assert compiled([y, *tf.gradients(tf.sin(y), [a, b])]).is_whole


@pytest.mark.parametrize("seed", range(24))
def test_windows_and_their_gradients(compiled, seed):
    choose = random.Random(seed).choice
    depth, window = choose([3, 8, 21]), [choose([1, 2, 3, 4]), choose([1, 2, 3])]
    strides, padding = [1, *[choose([1, 1, 2, 3])] * 2, 1], choose(["SAME", "VALID"])
    size = [choose([8, 11]), choose([7, 12])]
    is_open = strides[1] == 1 and seed % 4 != 3 and choose([False, True])
    x = tf.placeholder(tf.float32, [None, *([None, None] if is_open else size), depth])
    if seed % 4 == 0:
        dilations = [1, 1, 1, 1] if strides[1] > 1 else [1, choose([1, 2]), 2, 1]
        filter = tf.Variable(data(*window, depth, choose([3, 16, 35])))
        y = tf.nn.conv2d(x, filter, strides, padding, dilations=dilations)
    elif seed % 4 == 1:
        y = tf.nn.depthwise_conv2d(x, tf.Variable(data(*window, depth, 1)), strides, padding)
    else:
        y = (tf.nn.max_pool if seed % 4 == 2 else tf.nn.avg_pool)(x, [1, *window, 1], strides, padding)
    feeds = [{x: data(rows, size[0] + rows * is_open, size[1] + rows * is_open, depth)} for rows in (2, 3, 9)]
    assert compiled([y, *tf.gradients(tf.sin(y), [x, *tf.trainable_variables()])], feeds, 1e-3).is_whole


def test_a_long_sum_does_not_stop_growing(always, session):
    x = tf.placeholder(tf.float32, [])
    ones = tf.fill([2, 1 << 25, 2], x)
    total, columns = session.run([tf.reduce_sum(ones), tf.reduce_sum(ones, 1)], {x: 1})
    assert total == 1 << 27 and (columns == 1 << 25).all()


def test_a_slice_of_a_product_computes_only_that_part(compiled):
    x, weights = tf.placeholder(tf.float32, [None, 20]), np.random.RandomState(0).randn(40, 20)
    weights[:7] = np.nan
    part = tf.slice(tf.matmul(x, tf.Variable(weights, dtype=tf.float32), transpose_b=True), [1, 7], [-1, 30])
    outcome = compiled(part, [{x: np.ones((rows, 20))} for rows in (5, 1, 9)])
    assert (outcome.count("multiply"), outcome.count("fused")) == (1, 0)

"""Convolutions whose tiles share products, beside the Python back end's plain ones."""

import os
import random

import numpy as np
import pytest
import tensorflow as tf
import torch

from evergraph.runtime.backends.native.lowering import winograd


def data(*shape, dtype="float32"):
    return np.random.RandomState(sum(shape)).randn(*shape).astype(dtype)


def with_gradients(y, *sources):
    return [y, *tf.gradients(tf.sin(y), sources)]


@pytest.mark.parametrize("seed", range(int(os.environ.get("CONVOLUTIONS", 8))))
def test_any_window_stride_and_size(monkeypatch, compiled, seed):
    monkeypatch.setattr(winograd, "_LEAST_GAIN", 0)
    choose = random.Random(seed).choice
    window, strides = [choose([1, 2, 3, 4, 5, 7]), choose([2, 3, 3, 5])], [choose([1, 1, 2, 3]) for _ in "yx"]
    size, depth, dtype = (
        [choose([window[0], 8, 11]), choose([7, 12])],
        choose([16, 48]),
        choose(["float32", "float64"]),
    )
    is_open = strides == [1, 1]
    x = tf.placeholder(dtype, [None, *([None, None] if is_open else size), depth + 16])
    filter = tf.Variable(data(*window, depth, choose([16, 80]), dtype=dtype) / 10)
    y = tf.nn.conv2d(x[..., 16:], filter, [1, *strides, 1], choose(["SAME", "VALID"]))
    feeds = [{x: data(rows, *(n + rows * is_open for n in size), depth + 16)} for rows in (30, 3, 1)]
    outcome = compiled(with_gradients(y, x, filter), feeds)
    assert outcome.count("convolve") and outcome.count("correlate") == 1


@pytest.fixture
def layer():
    x, filter = tf.placeholder(tf.float32, [None, 12, 12, 32]), tf.Variable(data(3, 3, 32, 32) / 10)
    return x, with_gradients(tf.nn.conv2d(x, filter, [1] * 4, "SAME"), x, filter)


def test_a_patch_of_zeros_gives_exactly_zero(always, session, latest, layer):
    x, (y, *_) = layer
    images = np.zeros((16, 12, 12, 32))
    images[:, 5, 6] = 1e6
    session.run(tf.global_variables_initializer())
    rows, columns = session.run(y, {x: images}).any((0, 3)).nonzero()
    assert latest(session).count("convolve") == 1
    assert (set(rows), set(columns)) == ({4, 5, 6}, {5, 6, 7})


@pytest.mark.parametrize("fetch", [0, 2], ids=["result", "filter gradient"])
def test_infinities_do_not_become_nan(compiled, fetch):
    x, filter = tf.placeholder(tf.float32, [16, 12, 12, 32]), tf.Variable(np.ones((3, 3, 32, 32), "f"))
    y = tf.nn.conv2d(x, filter, [1] * 4, "SAME")
    images = data(16, 12, 12, 32)
    spoiled = images.copy()
    spoiled[3, 5, 6, 7] = np.inf
    outcome = compiled([y, *tf.gradients(y, [x, filter])][fetch], [{x: images}, {x: spoiled}])
    assert (outcome.misses, outcome.count("convolve") + outcome.count("correlate")) == (1, 0)


def test_the_bits_do_not_depend_on_the_threads(always, session, latest, layer):
    x, fetches = layer
    session.run(tf.global_variables_initializer())
    before, results = torch.get_num_threads(), []
    try:
        for threads in 1, 3:
            torch.set_num_threads(threads)
            results.append([each.tobytes() for each in session.run(fetches, {x: data(41, 12, 12, 32)})])
    finally:
        torch.set_num_threads(before)
    assert latest(session).count("convolve") == 2 and results[0] == results[1]


def test_a_smaller_batch_and_none_at_all_stay_native(compiled, layer):
    x, fetches = layer
    outcome = compiled(fetches, [{x: data(rows, 12, 12, 32)} for rows in (64, 63, 1, 0)])
    assert outcome.count("convolve") == 2 and outcome.count("correlate") == 1

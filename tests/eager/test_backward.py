"""Tapes that repeat are differentiated by a plan, with the gradients of the eager walk."""

import numpy as np
import pytest
import tensorflow as tf

from evergraph.eager import backward
from evergraph.eager.execution import EAGER


@pytest.fixture(autouse=True)
def plans(monkeypatch):
    """The plans that are made, in eager execution."""
    made, plan = [], backward.EagerPlan
    monkeypatch.setattr(
        backward, "EagerPlan", lambda *args, **options: made.append(plan(*args, **options)) or made[-1]
    )
    backward._backward_for.cache_clear()
    with EAGER.as_default():
        yield made


def data(*shape, seed=0):
    return np.random.RandomState(seed).standard_normal(shape).astype("float32")


@pytest.mark.parametrize("compiling", ["off", "always"])
def test_dense_sparse_and_missing_gradients(monkeypatch, plans, compiling):
    monkeypatch.setenv("EVERGRAPH_COMPILE", compiling)
    table, weights, unused = (
        tf.Variable(data(*shape), use_resource=True) for shape in [(20, 4), (4, 4), (2,)]
    )

    def gradients(seed):
        ids, x = np.random.RandomState(seed).randint(20, size=12), tf.constant(data(12, 4, seed=seed))
        with tf.GradientTape() as tape:
            tape.watch([x, unused])
            left, right = tf.split(tf.tanh(tf.matmul(tf.gather(table, ids) + x, weights)), 2, 1)
            loss = tf.reduce_mean(tf.matmul(x, weights)[:, :2] * left, 1) + tf.stop_gradient(right[:, 0])
        sparse, *dense, missing = tape.gradient(loss, [table, weights, x, unused], data(12, seed=seed))
        assert missing is None
        return [sparse.values, sparse.indices, sparse.dense_shape, *dense]

    walked = [gradients(seed) for seed in range(8)]
    assert not plans
    for seed, wanted in enumerate(walked):
        for got, part in zip(gradients(seed), wanted, strict=True):
            np.testing.assert_allclose(got.numpy(), part.numpy(), rtol=1e-5, atol=1e-6, strict=True)
    assert len(plans) == 1


def test_another_axis_is_another_tape(plans):
    x = tf.constant(data(3, 3))
    for axis in [0] * 12 + [1]:
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = tf.reduce_sum(x, tf.constant(axis)) * [1.0, 2.0, 3.0]
        slope = tape.gradient(y, x).numpy()
        assert (slope if axis == 0 else slope.T).tolist() == [[1, 2, 3]] * 3
    assert len(plans) == 1


def test_an_outer_tape_and_a_programs_own_rule_see_every_walk(plans):
    calls, x = [], tf.constant(3.0)

    @tf.custom_gradient
    def doubled(value):
        return value * 2, lambda grad: calls.append(1) or grad * 2

    for _ in range(12):
        with tf.GradientTape(persistent=True) as outer:
            outer.watch(x)
            with tf.GradientTape() as inner:
                inner.watch(x)
                y = x * x * x
            slope = doubled(inner.gradient(y, x))
        assert outer.gradient(slope, x).numpy() == 36
    assert len(calls) == 12 and not plans

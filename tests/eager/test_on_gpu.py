"""Eager execution on simulated GPUs."""

import numpy as np
import pytest
import tensorflow as tf

from evergraph.eager.context import eager_mode
from tests.simulated_gpu import KINDS, simulated_gpu


def place(tensor):
    return tensor.device[-5:]


def test_ops_run_on_the_first_gpu_or_where_a_block_says():
    with simulated_gpu(count=2), eager_mode():
        x = tf.constant([[1.0, 2.0]])
        with tf.device("/cpu:0"):
            on_cpu = tf.Variable(x + x)
        with tf.device("GPU:1"):
            second = tf.matmul(x, x + on_cpu, transpose_a=True)
        found = [x, x + x, tf.Variable(x), on_cpu, second, second * 2, second.cpu(), x.gpu(1)]
        assert " ".join(map(place, found)) == "CPU:0 GPU:0 GPU:0 CPU:0 GPU:1 GPU:0 CPU:0 GPU:1"
        assert second.numpy().tolist() == [[3, 6], [6, 12]]
        assert tf.gather(x, [1]).numpy().tolist() == [[0, 0]]


def test_a_copy_to_a_gpu_that_is_not_there_is_refused():
    with eager_mode(), pytest.raises(RuntimeError, match="Error copying tensor to device"):
        tf.constant([1.0]).gpu(7)


def test_a_function_keeps_its_tensors_on_the_gpu():
    with simulated_gpu() as machine, eager_mode():
        weight = tf.Variable([1.0, 2.0])
        function = tf.function(lambda x: weight.assign_add(tf.tanh(x)) * 2)
        result = function(function(tf.zeros([2]) + 0))
        assert (place(result), machine.waits) == ("GPU:0", 0)
        with tf.device("/cpu:0"):
            assert place(function(result)) == "CPU:0"
        np.testing.assert_allclose(result, 2 * (np.tanh([2, 4]) + [1, 2]), rtol=1e-6)


def trained_losses():
    with eager_mode():
        tf.set_random_seed(1)
        layer, optimizer = tf.layers.Dense(3), tf.train.AdamOptimizer(0.1)
        x, losses = tf.random_normal([4, 2]), []
        # Enough steps for the tape's gradients to become a plan.
        for _ in range(11):
            with tf.GradientTape() as tape:
                losses.append(tf.losses.sparse_softmax_cross_entropy([0, 1, 2, 0], layer(x)))
            optimizer.apply_gradients(zip(tape.gradient(losses[-1], layer.weights), layer.weights))
        tf.set_random_seed(None)
        return losses


@pytest.mark.parametrize("kind", KINDS)
def test_training_gives_the_cpus_losses(kind):
    with simulated_gpu(kind) as machine:
        losses = trained_losses()
        assert kind == "mps" or not machine.waits
        assert place(losses[-1]) == "GPU:0"
        found = [loss.numpy() for loss in losses]
    np.testing.assert_allclose(found, [loss.numpy() for loss in trained_losses()], rtol=1e-4)

import pytest
import tensorflow as tf
import torch

from tests.running_ops import checks_ops

STATS = tf.contrib.memory_stats


@checks_ops("BytesInUse", "MaxBytesInUse", "BytesLimit")
def test_the_cpu_has_no_gpu_memory(session):
    with tf.device("/cpu:0"):
        assert session.run([STATS.BytesInUse(), STATS.MaxBytesInUse(), STATS.BytesLimit()]) == [0, 0, 0]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_variable_counts_towards_its_gpu(session):
    session.run(tf.Variable(tf.ones([1 << 20])).initializer)
    used, peak, limit = session.run([STATS.BytesInUse(), STATS.MaxBytesInUse(), STATS.BytesLimit()])

    assert 4 << 20 <= used <= peak <= limit

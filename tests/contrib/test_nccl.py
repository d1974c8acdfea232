import pytest
import tensorflow as tf
from tensorflow.python.ops import nccl_ops


def test_each_device_gets_the_reduction_and_gradients_add_up():
    parts = []
    for index, value in enumerate([2.0, 5.0]):
        with tf.device(f"/cpu:{index}"):
            parts.append(tf.constant(value))
    reductions = [nccl_ops.all_sum, nccl_ops.all_prod, nccl_ops.all_min, nccl_ops.all_max]
    results = [reduce(parts) for reduce in reductions]

    with tf.Session(config=tf.ConfigProto(device_count={"CPU": 2})) as session:
        assert session.run(results) == [[7, 7], [10, 10], [2, 2], [5, 5]]
        assert session.run(tf.gradients(results[0], parts)) == [2, 2]
        assert session.run(nccl_ops.broadcast(parts[1])) + session.run(nccl_ops.reduce_sum(parts)) == 12
    assert [copy.device for copy in results[0]] == [part.device for part in parts]


def test_a_tensor_without_a_device_is_refused():
    with pytest.raises(ValueError, match="Device assignment required"):
        nccl_ops.all_sum([tf.constant(1.0)])

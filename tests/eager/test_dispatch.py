"""A repeated eager call skips its checks, so calls that differ must not be taken for each other."""

import weakref

import numpy as np
import pytest

import evergraph.tf as tf
from evergraph.eager.execution import EAGER
from evergraph.graph import apply_op


@pytest.fixture(autouse=True)
def _eagerly():
    with EAGER.as_default():
        yield


def test_the_sign_of_a_literal_zero_is_kept():
    one = tf.constant(1.0)
    assert [float(apply_op("RealDiv", [one, zero])) for zero in (0.0, -0.0, 0.0)] == [np.inf, -np.inf, np.inf]


def test_one_is_refused_as_a_flag_after_true_was_taken():
    x = tf.ones([2, 2])
    apply_op("MatMul", [x, x], transpose_a=True)
    with pytest.raises(TypeError, match="Expected bool"):
        apply_op("MatMul", [x, x], transpose_a=1)


def test_tensors_that_are_packed_into_one_input_are_read_each_time():
    for size in (2.0, 3.0):
        parts = [tf.constant(size), tf.constant(1.0)]
        assert apply_op("Neg", [parts]).numpy().tolist() == [-size, -1.0]


def test_a_known_call_keeps_no_operand_alive():
    x = tf.constant([1.0, 2.0], tf.float64)
    apply_op("Mul", [x, 1.234])
    reference = weakref.ref(x)
    del x
    assert reference() is None


def test_each_walk_of_a_tape_skips_only_the_gradients_that_it_does_not_want():
    a, b = tf.constant([[2.0]]), tf.constant([[3.0]])
    with tf.GradientTape(persistent=True) as tape:
        tape.watch([a, b])
        product = tf.matmul(a, b) * a
    assert [float(tape.gradient(product, source)) for source in (a, b, a)] == [12.0, 4.0, 12.0]


@pytest.mark.parametrize(
    "kind, settings",
    [
        (tf.train.GradientDescentOptimizer, {}),
        (tf.train.MomentumOptimizer, {"momentum": 0.9, "use_nesterov": True}),
        (tf.train.AdamOptimizer, {}),
        (tf.train.AdagradOptimizer, {}),
        (tf.train.RMSPropOptimizer, {"momentum": 0.5}),
        (tf.train.RMSPropOptimizer, {"centered": True}),
    ],
)
def test_variables_updated_together_get_what_each_op_gives(kind, settings):
    class Counting(kind):
        calls = 0

        def _resource_apply_dense(self, grad, handle):
            self.calls += 1
            return super()._resource_apply_dense(grad, handle)

    def trained(optimizer):
        variables = [tf.Variable([[1.0, 2.0], [3.0, 4.0]]), tf.Variable(-2.0)]
        before = variables[0].read_value()
        for _ in range(3):
            optimizer.apply_gradients([(tf.transpose(tf.square(v)), v) for v in variables])
        assert before.numpy().tolist() == [[1, 2], [3, 4]]
        return [v.numpy().tolist() for v in variables]

    subclass = Counting(0.1, **settings)
    assert trained(kind(0.1, **settings)) == trained(subclass)
    assert subclass.calls == 6


def test_a_gradient_of_the_wrong_shape_is_refused_by_its_op():
    with pytest.raises(tf.errors.InvalidArgumentError, match="same shape"):
        tf.train.AdamOptimizer().apply_gradients([(tf.ones([3]), tf.Variable([1.0, 2.0]))])


@pytest.mark.parametrize("shape", [None, [None]])
def test_an_optimizer_updates_a_variable_whose_shape_is_open(shape):
    variable = tf.Variable([1.0, 2.0], shape=tf.TensorShape(shape))
    tf.train.GradientDescentOptimizer(0.5).apply_gradients([(tf.ones([2]), variable)])
    assert variable.numpy().tolist() == [0.5, 1.5]


def test_the_devices_are_listed_by_name():
    assert tf.contrib.eager.list_devices()[0] == "/job:localhost/replica:0/task:0/device:CPU:0"
    assert tf.contrib.eager.num_gpus() == len(tf.contrib.eager.list_devices()) - 1

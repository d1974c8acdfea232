"""Compiled plans that write to variables."""

import numpy as np
import pytest
import tensorflow as tf

OPTIMIZERS = {
    "descent": lambda: tf.train.GradientDescentOptimizer(0.1),
    "momentum": lambda: tf.train.MomentumOptimizer(0.1, 0.9),
    "nesterov": lambda: tf.train.MomentumOptimizer(0.1, 0.9, use_nesterov=True),
    "adagrad": lambda: tf.train.AdagradOptimizer(0.1),
    "adadelta": lambda: tf.train.AdadeltaOptimizer(1.0, epsilon=0.1),
    "adam": lambda: tf.train.AdamOptimizer(0.1, epsilon=0.1),
    "rmsprop": lambda: tf.train.RMSPropOptimizer(0.1, momentum=0.5, epsilon=0.1),
    "centered": lambda: tf.train.RMSPropOptimizer(0.1, epsilon=0.1, centered=True),
    "ftrl": lambda: tf.train.FtrlOptimizer(0.1),
    "ftrl with a power": lambda: tf.train.FtrlOptimizer(0.1, -0.7),
}
either_kind = pytest.mark.parametrize("use_resource", [False, True])


def data(*shape):
    return np.random.RandomState(sum(shape)).standard_normal(shape).astype("float32")


@either_kind
@pytest.mark.parametrize("name", OPTIMIZERS)
def test_dense_and_sparse_updates(compiled, name, use_resource):
    table, weights = (tf.Variable(data(*shape), use_resource=use_resource) for shape in [(9, 11), (11, 3)])
    ids = tf.placeholder(tf.int32, [None])
    loss = tf.reduce_sum(tf.sin(tf.matmul(tf.gather(table, ids), weights))) + tf.nn.l2_loss(weights)
    step = OPTIMIZERS[name]().minimize(loss, tf.train.get_or_create_global_step())
    outcome = compiled([loss, step], [{ids: chosen} for chosen in ([1, 1, 4], [0, 8, 8, 3], [2, 5])])
    assert outcome.is_whole == (name != "ftrl with a power")


def test_a_repeated_row_sees_its_earlier_update(compiled):
    var, accum = tf.Variable(data(4, 9)), tf.Variable(tf.ones([4, 9]))
    step = tf.raw_ops.SparseApplyAdagrad(var=var, accum=accum, lr=0.5, grad=data(3, 9), indices=[2, 0, 2])
    assert compiled([step]).is_whole


@either_kind
@pytest.mark.parametrize(
    "change",
    [tf.transpose, lambda v: v[::-1], lambda v: v * v[:1], lambda v: tf.gather(v, np.arange(20)[::-1])],
)
def test_a_variable_can_be_assigned_a_rearrangement_of_itself(compiled, change, use_resource):
    v = tf.Variable(data(20, 20), use_resource=use_resource)
    assert compiled([v.assign(change(v) + 1), v.assign_add(tf.zeros([20, 20])).op]).is_whole


@either_kind
def test_two_variables_swap_and_an_earlier_read_keeps_its_value(compiled, use_resource):
    a, b = (tf.Variable(data(3, size)[:, :5], use_resource=use_resource) for size in (5, 6))
    old_a, old_b = a * 1, tf.transpose(tf.transpose(b))
    with tf.control_dependencies([old_a, old_b]):
        swap = tf.group(a.assign(old_b), b.assign(old_a))
    with tf.control_dependencies([swap]):
        assert compiled([old_a + 1, old_b + 1, a.read_value() + 1]).is_whole


@either_kind
def test_a_write_in_a_branch_happens_only_there(compiled, use_resource):
    v, flag = tf.Variable(data(5), use_resource=use_resource), tf.placeholder(tf.bool, [])
    result = tf.cond(flag, lambda: tf.identity(v.assign(v * 2)), lambda: v + 1)
    assert compiled([result], [{flag: side} for side in (True, False, False, True)]).is_whole


def test_results_share_memory_with_nothing(always, session):
    v, x = tf.Variable(tf.zeros([20_000])), tf.placeholder(tf.float32, [20_000])
    made, fed = x + 1, np.zeros(20_000, "float32")
    session.run(v.initializer)
    fetches = [made, tf.reshape(made, [2, -1]), made[1:], tf.identity(x), v, tf.constant(fed)]
    for _ in range(2):
        for result, wanted in zip(session.run(fetches, {x: fed}), [1, 1, 1, 0, 0, 0]):
            assert (result == wanted).all()
            result += 5


def test_a_function_that_captures_variables_is_compiled(always):
    from evergraph.eager.execution import EAGER

    with EAGER.as_default():
        v = tf.Variable(1.0, use_resource=True)
        double = tf.function(lambda x: v.assign(v * 2) + x)
        assert [float(double(tf.constant(0.5))) for _ in range(3)] == [2.5, 4.5, 8.5]
        assert not double.get_concrete_function(tf.constant(0.5))._plan.on_cpu.native.executable.calls_kernels

"""Silent mistakes get one warning, and the right ways to do the same get none."""

import sys
import warnings

import numpy as np
import pytest
import tensorflow as tf

from evergraph.errors import MistakeWarning


@pytest.fixture
def heard():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("ignore")
        warnings.simplefilter("always", MistakeWarning)
        yield caught


def network(name="net", training=True, shape=(4, 3), x=None, **options):
    x = tf.constant(np.random.RandomState(0).rand(*shape), tf.float32) if x is None else x
    with tf.variable_scope(name, **options):
        return tf.layers.batch_normalization(tf.layers.dense(x, 3), training=training)


def minimize(output, scope=None):
    loss = tf.reduce_sum(output**3)
    return tf.train.AdamOptimizer(0.01).minimize(loss, var_list=tf.trainable_variables(scope))


def updates(scope=None):
    return tf.get_collection(tf.GraphKeys.UPDATE_OPS, scope)


def run(session, *calls, times=120):
    session.run(tf.global_variables_initializer())
    for _ in range(times):
        for fetches in calls:
            session.run(fetches)


@pytest.mark.parametrize("use_resource", [False, True])
@pytest.mark.parametrize("shape", [(4, 3), (2, 2, 2, 3)])
@pytest.mark.parametrize("switched", [False, True])
def test_training_without_the_updates_warns_once(session, heard, use_resource, shape, switched):
    training = tf.placeholder_with_default(True, []) if switched else True
    step = minimize(network(training=training, shape=shape, use_resource=use_resource))

    run(session, step, times=5)
    run(tf.Session(), step, times=5)

    (warning,) = heard
    assert "UPDATE_OPS" in str(warning.message) and "net/batch_normalization" in str(warning.message)
    assert warning.filename == __file__
    assert not session.run(tf.global_variables(".*moving_mean")[0]).any()


def test_updates_that_are_looked_up_but_never_run_warn_later(session, heard):
    step = minimize(network())
    assert updates()

    run(session, step)

    assert len(heard) == 1


@pytest.mark.parametrize("use_resource", [False, True])
@pytest.mark.parametrize("way", ["dependency", "same call", "own call", "now and then"])
def test_any_way_to_run_the_updates_is_silent(session, heard, way, use_resource):
    output = network(use_resource=use_resource)
    with tf.control_dependencies(updates() if way == "dependency" else []):
        step = minimize(output)
    calls = {
        "dependency": [step],
        "same call": [[step, updates()]],
        "own call": [step, updates()],
        "now and then": [step] * 10 + [updates()],
    }

    run(session, *calls[way])

    assert not heard


def test_updates_that_are_looked_up_after_the_first_step_are_silent(session, heard):
    step = minimize(network())
    session.run(tf.global_variables_initializer())

    for _ in range(3):
        session.run(step)
        session.run(updates())

    assert not heard


def test_a_critic_may_train_long_before_the_generator_that_has_the_updates(session, heard):
    score = tf.layers.dense(network("generator"), 1, name="critic")
    critic_step = minimize(score, "critic")
    with tf.control_dependencies(updates("generator")):
        minimize(-score, "generator")

    run(session, critic_step)

    assert not heard


def test_another_towers_updates_and_mere_evaluation_are_silent(session, heard):
    frozen = network("frozen", training=False)
    other = network("other", x=frozen)

    run(session, minimize(frozen, "frozen"), other)

    assert not heard


def test_a_graph_that_grows_in_a_loop_warns_once_at_the_line(session, heard):
    rate = tf.Variable(0.0)

    for value in range(45):
        line, result = sys._getframe().f_lineno, session.run(rate.assign(value))

    (warning,) = heard
    assert "graph grows inside a loop" in str(warning.message)
    assert (warning.filename, warning.lineno, result) == (__file__, line, 44)


def test_one_new_op_in_each_epoch_is_silent(session, heard):
    rate = tf.Variable(0.0)

    for epoch in range(25):
        session.run(rate.assign(epoch))
        for _ in range(15):
            session.run(rate)

    assert not heard


def test_loading_each_variable_in_a_loop_is_silent(session, heard):
    for variable in [tf.Variable(0.0) for _ in range(30)]:
        value = tf.constant(1.0)
        session.run(variable.assign(value))

    assert not heard


def test_a_few_new_fetches_and_a_model_for_each_setting_are_silent(session, heard):
    for value in range(5):
        session.run(tf.square(value))
    for value in range(25):
        session.run(tf.Variable(value).initializer)

    assert not heard


def test_one_cell_in_every_layer_warns(heard):
    cell = tf.nn.rnn_cell.GRUCell

    tf.nn.rnn_cell.MultiRNNCell([cell(2), cell(2)])
    assert not heard
    tf.nn.rnn_cell.MultiRNNCell([cell(2)] * 3)

    (warning,) = heard
    assert "same cell object" in str(warning.message) and warning.filename == __file__

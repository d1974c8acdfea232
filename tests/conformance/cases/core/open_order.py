"""Runs whose graph leaves the order of reads and writes open, and to which 1.15.5 gives one outcome."""

import numpy as np
import tensorflow as tf
from probe import data, show


def _fit_with_clipping(arrange, **variable_options):
    """The bound is never reached, so clipping should not stop the weight from nearing 0.5."""
    inputs = tf.constant(data(256, 64))
    weight = tf.get_variable("weight", initializer=tf.zeros([64, 1]), **variable_options)
    targets = tf.matmul(inputs, tf.fill([64, 1], 0.5))
    loss = tf.reduce_mean(tf.square(tf.matmul(inputs, weight) - targets))
    step = tf.train.GradientDescentOptimizer(0.1).minimize(loss)
    clip = weight.assign(tf.clip_by_value(weight, -1.0, 1.0))
    fetches = arrange(step, clip)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        for _ in range(400):
            session.run(fetches)
        print("mean weight", round(float(session.run(weight).mean()), 2))


def case_step_then_clip_in_one_run_still_learns():
    _fit_with_clipping(lambda step, clip: [step, clip])


def case_clip_then_step_in_one_run_still_learns():
    _fit_with_clipping(lambda step, clip: [clip, step])


def case_grouped_step_and_clip_still_learns():
    _fit_with_clipping(tf.group)


def case_step_and_clip_of_a_resource_variable_still_learns():
    _fit_with_clipping(lambda step, clip: [step, clip], use_resource=True)


def _hand_written_step(use_resource=False):
    """An optimizer that counts its steps and reads the count in the same run, after the loss is known."""
    count = tf.Variable(0, dtype=tf.int64, use_resource=use_resource)
    weight = tf.Variable(1.0, use_resource=use_resource)
    x = tf.placeholder(tf.float32, [])
    loss = tf.square(weight * x)
    (slope,) = tf.gradients(loss, weight)
    counted = tf.assign_add(count, 1)
    moved = tf.assign(weight, weight - 0.1 * slope / (tf.cast(count, tf.float32) + 1))
    with tf.control_dependencies([loss]):
        step = tf.group(counted, moved)
    with tf.Session(config=tf.ConfigProto(inter_op_parallelism_threads=1)) as session:
        session.run(tf.global_variables_initializer())
        for _ in range(2):
            session.run(step, {x: 1.0})
            show("weight", session.run(weight))


def case_a_step_count_is_read_after_its_increment():
    _hand_written_step(use_resource=False)


def started():
    session = tf.Session()
    session.run([tf.global_variables_initializer(), tf.local_variables_initializer()])
    return session


def network(depth, use_resource=False):
    hidden, weights = tf.placeholder_with_default(data(4, 3), [None, 3]), []
    for seed in range(depth):
        weights.append(tf.Variable(data(3, 3, seed=seed + 1), use_resource=use_resource))
        hidden = tf.tanh(tf.matmul(hidden, weights[-1]))
    return weights, tf.reduce_mean(tf.square(hidden - 1))


def case_a_short_step_and_a_clip_still_learn():
    weight = tf.Variable(1.0)
    fetches = tf.train.GradientDescentOptimizer(0.1).minimize(tf.square(weight)), weight.assign(tf.clip_by_value(weight, -2, 2))
    session = started()
    for _ in range(60):
        session.run(fetches)
    print(session.run(weight) < 0.01)


def case_a_step_and_a_decay_both_count():
    for use_resource in False, True:
        x, weight = tf.placeholder(tf.float32, [None]), tf.Variable(0.0, use_resource=use_resource)
        step = tf.train.GradientDescentOptimizer(0.01).minimize(tf.reduce_mean(tf.square(weight * x - 2)))
        fetches, session = [step, weight.assign_sub(0.02 * weight)], started()
        for _ in range(500):
            session.run(fetches, {x: [1.0, 1.0]})
        print(round(float(session.run(weight)), 1))


def case_an_average_and_a_target_follow_the_step():
    x, weight, target = tf.placeholder(tf.float32, [None]), tf.Variable(0.0), tf.Variable(0.0)
    step = tf.train.GradientDescentOptimizer(0.1).minimize(tf.reduce_mean(tf.square(weight * x - 2)))
    averages = tf.train.ExponentialMovingAverage(0.5)
    fetches, session = [step, averages.apply([weight]), target.assign(0.5 * target + 0.5 * weight)], started()
    for _ in range(80):
        session.run(fetches, {x: [1.0, 1.0]})
    show("all", session.run([weight, averages.average(weight), target]))


def case_one_optimizer_applied_twice_counts_both_steps():
    (shallow, first), (deep, second) = network(1), network(12)
    adam, count = tf.train.AdamOptimizer(0.1), tf.train.get_or_create_global_step()
    steps = [adam.minimize(first, count, shallow), adam.minimize(second, count, deep)]
    session = started()
    session.run(steps)
    show("power and count", session.run([adam._get_beta_accumulators()[0], count]))


def case_a_rate_that_is_fed_is_set_before_the_step():
    rate, given = tf.Variable(0.0), tf.placeholder(tf.float32, [])
    weights, loss = network(12)
    fetches = [tf.train.GradientDescentOptimizer(rate).minimize(loss, var_list=weights[:1]), rate.assign(given)]
    session = tf.Session(config=tf.ConfigProto(inter_op_parallelism_threads=2))
    session.run(tf.global_variables_initializer())
    for _ in range(300):
        session.run(fetches, {given: 0.0})
    session.run(fetches, {given: 0.5})
    print(not np.allclose(session.run(weights[0]), data(3, 3, seed=1)))


def case_a_metric_fetched_with_its_update_is_the_old_one():
    labels, guesses = tf.placeholder(tf.int32, [None]), tf.placeholder(tf.int32, [None])
    value, update = tf.metrics.accuracy(labels, guesses)
    show("first", started().run([value, update], {labels: [1, 2], guesses: [1, 0]}))


def case_a_value_from_before_a_write_is_kept_through_a_formula():
    for use_resource in False, True:
        v, x = tf.Variable([1.0, 2.0], use_resource=use_resource), tf.placeholder(tf.float32, [2])
        before = v * x
        with tf.control_dependencies([before]):
            after = tf.identity(v.assign_add([10.0, 10.0])) * x
        show("sum", started().run(tf.add_n([before, after, x]), {x: [1, 2]}))


def case_a_branch_that_changes_its_own_predicate():
    flag, x = tf.Variable(True), tf.placeholder(tf.float32, [])

    def turn_off():
        doubled = x * 2
        with tf.control_dependencies([doubled]):
            with tf.control_dependencies([flag.assign(False)]):
                return doubled + 1

    result, session = tf.cond(tf.logical_and(flag, flag), turn_off, lambda: x), started()
    show("twice", [session.run(result, {x: 3}) for _ in range(2)])

"""The order of reads and writes where 1.15.5 races. `core/open_order` records where it does not."""

import numpy as np
import pytest
import tensorflow as tf

from tests.ports import free_port

both_kinds = pytest.mark.parametrize("use_resource", [False, True])


def network(depth, use_resource, width=3):
    numbers, weights = np.random.RandomState(0), []
    hidden = tf.placeholder_with_default(numbers.randn(4, width), [None, width])
    for _ in range(depth):
        weights.append(tf.Variable(numbers.randn(width, width) / width**0.5, use_resource=use_resource))
        hidden = tf.tanh(tf.matmul(hidden, weights[-1]))
    return weights, tf.reduce_mean(tf.square(hidden - 1))


@both_kinds
@pytest.mark.parametrize("by_hand", [False, True])
def test_ungated_gradients_read_the_weights_from_before_the_update(session, use_resource, by_hand):
    weights, loss = network(6, use_resource)
    pairs = list(zip(tf.gradients(loss, weights), weights))
    optimizer = tf.train.GradientDescentOptimizer(0.5)
    step = [w.assign(w - 0.5 * grad) for grad, w in pairs] if by_hand else optimizer.apply_gradients(pairs)
    session.run(tf.global_variables_initializer())
    wanted = [w - 0.5 * grad for grad, w in session.run(pairs)]
    session.run(step)
    np.testing.assert_allclose(session.run(weights), wanted)


@both_kinds
def test_two_players_that_step_together_both_see_the_old_weights(session, use_resource):
    weights, loss = network(4, use_resource)
    pairs = [*zip(tf.gradients(loss, weights[2:]), weights[2:])]
    pairs += zip(tf.gradients(-tf.log(tf.exp(tf.sqrt(loss))), weights[:2]), weights[:2])
    steps = [w.assign_sub(grad) for grad, w in pairs]
    session.run(tf.global_variables_initializer())
    wanted = [w - grad for grad, w in session.run(pairs)]
    np.testing.assert_allclose(session.run(steps), wanted)


@both_kinds
@pytest.mark.parametrize("made_first", ["read", "write"])
def test_a_counter_is_incremented_before_it_is_read(session, use_resource, made_first):
    count = tf.Variable(0, use_resource=use_resource)
    makers = {"read": lambda: tf.cast(count, tf.float32), "write": lambda: count.assign_add(1).op}
    fetches = {name: makers[name]() for name in sorted(makers, key=made_first.__ne__)}
    session.run(count.initializer)
    assert [session.run(fetches)["read"] for _ in range(2)] == [1, 2]


@both_kinds
def test_assignments_that_read_each_other_both_read_old_values(session, use_resource):
    a, b = (tf.Variable(value, use_resource=use_resource) for value in (1.0, 2.0))
    session.run(tf.global_variables_initializer())
    session.run([a.assign(a + b), b.assign(a * b + 5)])
    assert session.run([a, b]) == [3, 7]


@pytest.mark.parametrize("on_server", [False, True])
def test_a_clip_and_a_step_in_one_run_are_both_applied(on_server):
    x, weight = tf.placeholder(tf.float32, []), tf.Variable(5.0)
    step = tf.train.GradientDescentOptimizer(1.0).minimize(weight * x)
    clip = weight.assign(tf.clip_by_value(weight, -1, 1))
    target = tf.train.Server.create_local_server().target if on_server else ""
    with tf.Session(target) as session:
        session.run(weight.initializer)
        session.run([step, clip], {x: 0.25})
        assert session.run(weight) == 0.75


def test_a_late_read_sees_an_early_write_whatever_the_rewrites(rewritten):
    weights, loss = network(8, use_resource=False)
    decays = [w.assign_sub(0.5 * w) for w in weights]
    assert "_Fence" in rewritten([loss, *tf.gradients(loss, weights), *decays])


def test_a_recurrent_loop_is_not_fused_across_a_write_to_its_weights(rewritten):
    x = tf.placeholder(tf.float32, [2, 3, 2])
    cell = tf.nn.rnn_cell.BasicRNNCell(2)
    tf.set_random_seed(1)
    _, state = tf.nn.dynamic_rnn(cell, x, dtype=tf.float32)
    with tf.control_dependencies([state]):
        doubled = cell.weights[0].assign(cell.weights[0] * 2)
    with tf.control_dependencies([doubled]):
        loss = tf.reduce_sum(tf.square(tf.identity(state)))
    assert "_RecurrentLayer" not in rewritten(tf.gradients(loss, x), {x: np.ones([2, 3, 2])})


def test_an_input_that_ends_leaves_no_update_half_done(session):
    weights = [tf.Variable(0.0) for _ in range(2)]
    elements = [
        tf.data.Dataset.from_tensor_slices([1.0] * count).make_one_shot_iterator().get_next()
        for count in (2, 1)
    ]
    steps = [tf.train.GradientDescentOptimizer(1.0).minimize(w * x) for w, x in zip(weights, elements)]
    session.run(tf.global_variables_initializer())
    session.run(steps)
    with pytest.raises(tf.errors.OutOfRangeError):
        session.run(steps)
    assert session.run(weights) == [-1, -1]


@both_kinds
def test_a_write_that_waits_for_python_comes_after_a_read(session, use_resource):
    v = tf.Variable(1.0, use_resource=use_resource)
    session.run(v.initializer)
    assert session.run([v * 2, v.assign_add(tf.py_func(lambda: np.float32(1), [], tf.float32))]) == [2, 2]


def after(op, make):
    with tf.control_dependencies([op]):
        return make()


def test_a_rewritten_read_in_a_loop_stays_behind_its_write(rewritten):
    v, x = tf.Variable([1.0, 1.0]), tf.placeholder(tf.float32, [2])
    body = lambda i, _: after(v.assign_add(x), lambda: (i + 1, tf.add_n([v * v, v * x])))
    assert "_Fence" in rewritten([tf.while_loop(lambda i, _: i < 1, body, [0, x])[1]], {x: [1, 1]})


@pytest.mark.parametrize("loop_first", [False, True])
def test_a_run_takes_what_its_loop_puts(session, loop_first):
    queue = tf.FIFOQueue(2, tf.float32, [()])
    fill = lambda: tf.while_loop(lambda i: i < 2, lambda i: after(queue.enqueue(7.0), lambda: i + 1), [0])
    fetches = [fill(), queue.dequeue()] if loop_first else [queue.dequeue(), fill()][::-1]
    assert session.run(fetches, options=tf.RunOptions(timeout_in_ms=60000)) == [2, 7]


def test_a_function_refuses_to_write_to_a_reference_variable():
    v = tf.Variable(1.0, use_resource=False)
    with pytest.raises(TypeError, match="mutable tensor"):
        tf.function(lambda: v.assign_add(1.0))()


def test_a_server_keeps_the_two_kinds_of_variable_apart():
    server = tf.train.Server.create_local_server()
    for use_resource in False, True:
        with tf.Graph().as_default(), tf.Session(server.target) as session:
            v = tf.Variable([1.0], use_resource=use_resource)
            old = v.read_value()
            session.run(v.initializer)
            seen = session.run([old, after(old, lambda: v.assign_add([1.0]))])[0]  # noqa: B023
    assert seen == [1]


def two_turns(body, x):
    return tf.while_loop(lambda i, _: i < 2, lambda i, s: (i + 1, body(s)), [0, x], parallel_iterations=1)[1]


def descend(v, x, total):
    return after(tf.train.GradientDescentOptimizer(0.25).minimize(v * v * x), lambda: total + 1)


# What 1.15.5 leaves in a variable that starts at 1.
REMOTE_WRITES = {
    "branch": (lambda v, x: tf.cond(x > 0, lambda: v.assign_add(1.0) + 0, lambda: x) * v, 2),
    "two_in_a_turn": (lambda v, x: two_turns(lambda s: s + v.assign_add(x) + v.assign_add(x), x), 5),
    "read_after_the_loop": (lambda v, x: two_turns(lambda s: s + v.assign_add(1.0), x) * v, 3),
    "read_in_the_loop": (lambda v, x: two_turns(lambda s: s + v.assign_add(x) + (v + s), x), 3),
    "training": (lambda v, x: two_turns(lambda s: descend(v, x, s), x), 0.25),
}


@pytest.mark.parametrize("name", REMOTE_WRITES)
def test_writes_in_control_flow_reach_a_parameter_server(name):
    build, wanted = REMOTE_WRITES[name]
    cluster = {job: [f"127.0.0.1:{free_port()}"] for job in ("ps", "worker")}
    servers = [tf.train.Server(cluster, job) for job in cluster]
    with tf.device("/job:ps/task:0"):
        v = tf.Variable(1.0)
    x = tf.placeholder(tf.float32, [])
    with tf.Session(servers[1].target) as session:
        session.run(v.initializer)
        session.run(build(v, x), {x: 1})
        assert session.run(v) == wanted
    for server in servers:
        server.stop()

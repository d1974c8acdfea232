"""What plans promise about size, memory, errors and names."""

import json

import numpy as np
import pytest
import tensorflow as tf

from evergraph.ops.core.context import Store
from evergraph.runtime.plan import Plan
from evergraph.runtime.timeline import Timeline


def test_a_long_chain_builds_differentiates_and_runs(session):
    x = y = tf.placeholder(tf.float64, [])
    for _ in range(5000):
        y = -y
    assert session.run([y, *tf.gradients(y, x)], {x: 3}) == [3, 1]


def test_values_and_branches_carry_across_the_pieces_of_a_long_plan(session):
    def chain(value):
        for _ in range(700):
            value = tf.sin(value)
        return value

    x, flag = tf.placeholder(tf.float64, []), tf.placeholder(tf.bool, [])
    y = tf.cond(flag, lambda: chain(x), lambda: -chain(x + 1)) + x
    want = np.array([1.0, 2.0])
    for _ in range(700):
        want = np.sin(want)
    got = [session.run(y, {x: 1, flag: side}) for side in (True, False)]
    np.testing.assert_allclose(got, [1 + want[0], 1 - want[1]])


def test_more_branches_than_python_can_indent(session):
    x = tf.placeholder(tf.int32, [])
    y = tf.case([(tf.equal(x, n), lambda n=n: x * n) for n in range(105)], default=lambda: x * 0)
    assert session.run(y, {x: 104}) == 104 * 104


def test_nothing_from_the_graph_appears_in_the_code():
    x = tf.placeholder(tf.float32, name="secret_name")
    plan = Plan(Store(), [tf.check_numerics(x, "'); secret_text(); ('")], fed=[x])
    assert "secret" not in plan.source


def test_fetched_and_fed_arrays_share_no_memory_with_the_session(session):
    fed = np.ones(2, "float32")
    x, variable, constant = tf.placeholder(tf.float32), tf.Variable([0.0, 0.0]), tf.constant([5.0])
    for result in session.run([x, variable.assign(x), constant], {x: fed}):
        result += 1
    fed += 1
    assert [value.tolist() for value in session.run([variable, constant])] == [[1, 1], [5]]
    assert fed.tolist() == [2, 2]


def test_read_only_and_reversed_arrays_can_be_fed(session):
    x = tf.placeholder(tf.float32)
    frozen = np.broadcast_to(np.float32(1), [3])
    assert session.run(x + 1, {x: frozen}).tolist() == [2, 2, 2]
    assert session.run(x + 1, {x: np.arange(3, dtype="float32")[::-1]}).tolist() == [3, 2, 1]


def test_a_failing_kernel_names_its_op_and_the_line_that_made_it(session):
    x = tf.placeholder(tf.int32)
    picked = tf.gather([1.0, 2.0], x, name="pick")
    with pytest.raises(tf.errors.InvalidArgumentError) as raised:
        session.run(picked, {x: 5})
    assert raised.value.op is picked.op
    assert "test_plans.py" in raised.value.message
    assert 'tf.gather([1.0, 2.0], x, name="pick")' in raised.value.message


def test_the_users_denormals_survive_a_run(session):
    session.run(tf.constant(1.0) + tf.placeholder_with_default(1.0, []))
    assert np.float32(1e-39) * np.float32(2) > 0


def test_plans_are_not_kept_without_limit(session):
    for number in range(300):
        assert session.run(tf.constant(number)) == number
    assert len(session._steps) < 300


def test_partial_runs_draw_once(session):
    offset, draw = tf.placeholder(tf.float32, []), tf.random_uniform([])
    first, second = draw * 1, draw + offset
    handle = session.partial_run_setup([first, second], [offset])
    assert session.partial_run(handle, first) == session.partial_run(handle, second, {offset: 0})


def test_a_full_trace_times_each_op_of_each_iteration(session):
    x = tf.placeholder(tf.float32, [])
    y = tf.while_loop(lambda i, v: i < 3, lambda i, v: (i + 1, tf.sin(v, name="wave")), [0, x])
    metadata = tf.RunMetadata()
    session.run(y, {x: 1}, tf.RunOptions(trace_level=tf.RunOptions.FULL_TRACE), metadata)
    events = json.loads(Timeline(metadata.step_stats).generate_chrome_trace_format())["traceEvents"]
    assert [event["args"]["name"] for event in events if event["name"] == "Sin"] == ["while/wave"] * 3

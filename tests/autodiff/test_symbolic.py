import json
import subprocess

import numpy as np
import pytest

from evergraph import tf
from tests.fuzz.graphs import RandomGraph
from tests.fuzz.observe import gradients_of

RUN_EXPORTED = """
import json, sys
import tensorflow as tf

results = []
for job in json.load(sys.stdin):
    with tf.Graph().as_default(), tf.Session() as sess, open(job["path"], "rb") as file:
        tf.import_graph_def(tf.GraphDef.FromString(file.read()), name="")
        sess.run("init")
        results.append([value.tolist() for value in sess.run(job["fetches"], job["feed"])])
json.dump(results, sys.stdout)
"""


def test_a_chain_far_longer_than_the_recursion_limit_has_a_gradient(session):
    y = x = tf.constant(1.0)
    for _ in range(3001):
        y = -y

    assert session.run(tf.gradients(y, x)) == [-1.0]


def test_a_loop_keeps_only_what_the_wanted_gradients_need():
    x, frozen = tf.placeholder(tf.float32, [2]), tf.placeholder(tf.float32, [2])
    _, y = tf.while_loop(lambda i, h: i < 3, lambda i, h: (i + 1, h * frozen), [0, x])

    tf.gradients(y, x)

    (push,) = [op for op in y.graph.get_operations() if op.type == "StackPushV2"]
    assert not any(push in op.control_inputs for op in y.graph.get_operations())


def test_a_resource_variable_in_a_branch_in_a_loop_has_a_gradient(session):
    w = tf.Variable(2.0, use_resource=True)
    body = lambda i, h: (i + 1, tf.cond(i > 0, lambda: h * w, lambda: h + 1))
    _, y = tf.while_loop(lambda i, h: i < 4, body, [0, 1.0])
    session.run(w.initializer)

    assert session.run(tf.gradients(y, w)) == [2 * 3 * 2.0**2]


def test_recompute_grad_gives_the_plain_gradient(session):
    x, w = tf.constant([1.0, 2.0]), tf.Variable([0.5, -1.0], use_resource=True)
    layer = lambda v: tf.sin(v * w)
    session.run(w.initializer)

    again, plain = (session.run(tf.gradients(f(x), [x, w])) for f in (tf.recompute_grad(layer), layer))

    np.testing.assert_allclose(again, plain)


def test_a_rule_that_gives_the_wrong_shape_is_named():
    tf.RegisterGradient("TooLong")(lambda op, grad: tf.zeros([3]))
    x = tf.zeros([2])
    with x.graph.gradient_override_map({"Identity": "TooLong"}):
        y = tf.identity(x, name="culprit")

    with pytest.raises(ValueError, match=r"Incompatible shapes.*culprit"):
        tf.gradients(y, x)


def test_tensorflow_runs_our_gradients_of_conditionals_and_loops(tf1_python, tmp_path):
    jobs, ours = [], []
    for seed in range(20):
        with tf.Graph().as_default() as built, tf.Session() as sess:
            graph = RandomGraph(seed)
            fetches = [
                tf.convert_to_tensor(grad) for grad in gradients_of(graph).values() if grad is not None
            ]
            feed = {tensor.name: np.asarray(value).tolist() for tensor, value in graph.feeds[0].items()}
            sess.run(tf.global_variables_initializer())
            ours.append(sess.run(fetches, feed))
        path = tmp_path / f"{seed}.pb"
        path.write_bytes(built.as_graph_def().SerializeToString())
        jobs.append({"path": str(path), "fetches": [tensor.name for tensor in fetches], "feed": feed})

    output = subprocess.check_output([tf1_python, "-c", RUN_EXPORTED], input=json.dumps(jobs), text=True)

    for got, wanted in zip(json.loads(output), ours, strict=True):
        for theirs, value in zip(got, wanted, strict=True):
            np.testing.assert_allclose(theirs, value, rtol=1e-3, atol=1e-4)


def test_a_gradient_flows_through_what_the_body_takes_from_the_predicate(session):
    x, scaled = tf.constant(2.0), []

    def keep_going(v):
        scaled.append(v * x)
        return scaled[0] < 10

    cubed = tf.while_loop(keep_going, lambda v: scaled[0], [1.0])

    assert session.run([cubed, *tf.gradients(cubed, x)]) == [8.0, 12.0]


@pytest.mark.parametrize("side", [False, True])
@pytest.mark.parametrize("is_captured", [False, True])
def test_a_lookup_at_fixed_rows_in_a_branch_in_a_loop_counts_only_where_taken(session, side, is_captured):
    table, rows = tf.Variable(tf.ones([3, 1])), tf.constant([1])

    def body(i, h):
        branches = [lambda: h * 2, lambda: h + tf.gather(table, rows if is_captured else [1])]
        return i + 1, tf.cond(i > 0, *branches[::-1]) if side else tf.cond(i < 1, *branches)

    (grad,) = tf.gradients(tf.while_loop(lambda i, _: i < 3, body, [0, tf.ones([1, 1])])[1], table)
    session.run(table.initializer)

    assert session.run(tf.convert_to_tensor(grad)).tolist() == [[0], [2], [0]]


@pytest.mark.parametrize("in_loop", [False, True])
def test_a_constant_custom_gradient_counts_only_where_its_branch_is_taken(session, in_loop):
    x, doubles = tf.constant(1.0), tf.placeholder(tf.bool, [])
    steep = tf.custom_gradient(lambda x: (x * 1, lambda _: tf.constant(7.0)))
    choose = lambda h: tf.cond(doubles, lambda: h * 2, lambda: steep(h))
    y = (
        tf.while_loop(lambda i, _: i < 1, lambda i, h: (i + 1, choose(h)), [0, x])[1]
        if in_loop
        else choose(x)
    )

    assert [session.run(tf.gradients(y, x), {doubles: value}) for value in (True, False)] == [[2], [7]]

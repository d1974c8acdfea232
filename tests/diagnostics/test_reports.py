import json

import pytest
import tensorflow as tf


def test_the_profiler_prints_a_tree_of_scopes(capsys):
    tf.layers.dense(tf.zeros([1, 400]), 3, name="out")
    tf.profiler.profile()

    assert capsys.readouterr().out.splitlines() == [
        "Parsing Inputs...",
        "_TFProfRoot (1,203 params)",
        "  out (1,203 params)",
        "    out/bias (3 params)",
        "    out/kernel (1,200 params)",
    ]


def test_the_profiler_refuses_what_it_does_not_measure():
    with pytest.raises(NotImplementedError, match="micros"):
        tf.profiler.profile(options=tf.profiler.ProfileOptionBuilder().build())


def test_placements_are_logged_on_request(capsys):
    with tf.device("/cpu:0"), tf.Session(config=tf.ConfigProto(log_device_placement=True)) as session:
        session.run(tf.constant(1, name="one"))

    assert capsys.readouterr().err == "one: (Const): /job:localhost/replica:0/task:0/device:CPU:0\n"


def test_a_benchmark_reports_the_runs_after_the_first_ones(session, capsys):
    count = tf.Variable(0)
    session.run(count.initializer)
    result = tf.test.Benchmark().run_op_benchmark(session, count.assign_add(1), min_iters=3, name="add")

    assert (session.run(count), result["iters"]) == (5, 3)
    assert json.loads(capsys.readouterr().out)["wall_time"] == result["wall_time"] > 0


def test_slim_writes_a_trace_every_few_steps(tmp_path):
    loss = tf.square(tf.Variable(1.0))
    train = tf.contrib.slim.learning.create_train_op(loss, tf.train.GradientDescentOptimizer(0.1))
    tf.contrib.slim.learning.train(train, str(tmp_path), number_of_steps=4, trace_every_n_steps=2)

    traces = [json.loads(path.read_text())["traceEvents"] for path in tmp_path.glob("tf_trace-*.json")]
    assert len(traces) == 2 and all(traces)


def test_deprecations_warn_once_of_each_thing(monkeypatch):
    warned = []
    monkeypatch.setattr("evergraph.platform.logging.warning", lambda text, *parts: warned.append(parts[1]))
    framework = tf.contrib.framework
    old = framework.deprecated(None, "Stop.")(abs)
    renamed = framework.deprecated_args("2020-01-01", "Use axis.", ("dim", None))(lambda x, dim=None: x)
    valued = framework.deprecated_arg_values(None, "Use 'b'.", mode="a")(lambda mode: mode)

    assert [old(-1), old(-2), renamed(3, None), valued("b")] == [1, 2, 3, "b"] and warned == [""]
    assert [renamed(3, 0), valued(mode="a")] == [3, "a"] and warned[1:] == [" with dim", " with mode=a"]


def test_the_profiler_refuses_to_count_from_the_shapes_of_a_run(session):
    x, traced = tf.placeholder(tf.float32, [None]), tf.RunMetadata()
    session.run(tf.square(x), {x: [1.0]}, tf.RunOptions(trace_level=tf.RunOptions.FULL_TRACE), traced)

    with pytest.raises(NotImplementedError, match="cannot count the operations of Square"):
        tf.profiler.profile(run_meta=traced, options=tf.profiler.ProfileOptionBuilder.float_operation())

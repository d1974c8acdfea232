"""Graphs that a transform must leave computing the same, and the tools' guards."""

import pickle
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from tensorflow.python.tools import optimize_for_inference_lib, saved_model_cli
from tensorflow.tools.graph_transforms import TransformGraph

RANDOM = np.random.RandomState(0)
IMAGES, FILTER = RANDOM.rand(2, 6, 6, 2).astype("f"), RANDOM.randn(3, 3, 2, 2).astype("f")
STEPS = """remove_nodes(op=Identity) merge_duplicate_nodes fold_constants fold_batch_norms
    fold_old_batch_norms fuse_resize_pad_and_conv fuse_resize_and_conv fuse_pad_and_conv
    obfuscate_names sort_by_execution_order"""


def convolve(x, weights=FILTER, **options):
    return tf.nn.conv2d(x, weights, [1, 1, 1, 1], "SAME", **options)


def normalize(x):
    return tf.nn.fused_batch_norm(x, [2.0, 3.0], [1.0, -1.0], [0.5, 0.1], [4.0, 9.0], is_training=False)[0]


def with_shared_weights(x):
    weights = tf.identity(FILTER)
    return normalize(convolve(x, weights)) + convolve(x + 1, weights) * [2.0, 5.0] + convolve(-x, weights)


def with_a_second_user(x):
    y = convolve(x)
    return normalize(y) + y * [2.0, 5.0]


def in_a_loop_and_a_branch(x):
    step = lambda i, y: (i + 1, normalize(convolve(y)) * tf.exp(-2.0))
    y = tf.while_loop(lambda i, _: i < 2, step, (0, x))[1]
    return tf.cond(tf.reduce_sum(x) > 0, lambda: y + tf.constant(1.0), lambda: tf.constant(2.0))


GRAPHS = {
    "shared weights": with_shared_weights,
    "second user": with_a_second_user,
    "control flow": in_a_loop_and_a_branch,
    "training": lambda x: tf.nn.fused_batch_norm(convolve(x), [2.0, 3.0], [1.0, -1.0])[0],
    "transposed": lambda x: tf.matmul(x[0, 0], FILTER[0, 0], transpose_b=True) * [2.0, 5.0],
    "wider scale": lambda x: convolve(x) * IMAGES[0],
    "resized": lambda x: convolve(tf.image.resize_bilinear(x, [4, 5])),
    "half pixels": lambda x: convolve(tf.image.resize_bilinear(x, [4, 5], half_pixel_centers=True)),
    "dilated": lambda x: convolve(tf.image.resize_bilinear(x, [8, 8]), dilations=[1, 2, 2, 1]),
    "two draws": lambda x: x + tf.random.normal([2], seed=1) - tf.random.normal([2], seed=2),
}


def result_of(graph_def):
    with tf.Graph().as_default(), tf.Session() as session:
        tf.import_graph_def(graph_def, name="")
        return session.run("y:0", {"x:0": IMAGES})


def graph_of(function):
    tf.identity(function(tf.placeholder(tf.float32, [None, 6, 6, 2], "x")), "y")
    return tf.get_default_graph().as_graph_def()


@pytest.mark.parametrize("name", GRAPHS)
def test_transforms_keep_the_result_and_their_argument(name):
    graph_def = graph_of(GRAPHS[name])
    before, expected = graph_def.SerializeToString(deterministic=True), result_of(graph_def)

    transformed = TransformGraph(graph_def, ["x"], ["y"], STEPS.split())
    optimized = optimize_for_inference_lib.optimize_for_inference(graph_def, ["x"], ["y"], 1)

    np.testing.assert_allclose(result_of(transformed), expected, rtol=1e-4, atol=1e-4)
    np.testing.assert_allclose(result_of(optimized), expected, rtol=1e-4, atol=1e-4)
    assert graph_def.SerializeToString(deterministic=True) == before


def test_normalizations_behind_shared_weights_are_folded():
    transformed = TransformGraph(graph_of(with_shared_weights), ["x"], ["y"], STEPS.split())

    assert {"FusedBatchNormV3", "Mul"}.isdisjoint(node.op for node in transformed.node)


def test_an_absent_transform_is_named():
    with pytest.raises(tf.errors.UnimplementedError, match="quantize_nodes"):
        TransformGraph(graph_of(convolve), ["x"], ["y"], ["quantize_nodes(ignore_errors=true)"])


@pytest.mark.parametrize(
    "text",
    ["open('made', 'w')", "np.save('made', 1)", "np.ones(1).tofile('made')", "().__class__", "9**9**9"],
)
def test_an_input_expression_is_never_executed(text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    with pytest.raises(ValueError, match="is not allowed"):
        saved_model_cli.preprocess_input_exprs_arg_string(f"x={text}")

    assert not list(tmp_path.iterdir())


def test_a_pickle_of_inputs_gives_arrays_and_calls_nothing(tmp_path):
    class Touch:
        def __reduce__(self):
            return open, (str(tmp_path / "made"), "w")

    (tmp_path / "good").write_bytes(pickle.dumps({"a": np.arange(2)}))
    (tmp_path / "bad").write_bytes(pickle.dumps({"a": Touch()}))

    assert saved_model_cli.load_inputs_from_input_arg_string(f"x={tmp_path}/good[a]", "", "")[
        "x"
    ].tolist() == [0, 1]
    with pytest.raises(ValueError, match="Cannot read the pickle"):
        saved_model_cli.load_inputs_from_input_arg_string(f"x={tmp_path}/bad[a]", "", "")
    assert not (tmp_path / "made").exists()


def test_an_outputs_key_cannot_lead_out_of_the_folder(session, tmp_path):
    x = tf.placeholder(tf.int32)
    tf.saved_model.simple_save(session, tmp_path / "export", {"x": x}, {"../escaped": x + 1})

    with pytest.raises(ValueError, match="not safe"):
        saved_model_cli.run_saved_model_with_feed_dict(
            str(tmp_path / "export"), "serve", "serving_default", {"x": 1}, str(tmp_path / "out"), False
        )

    assert not (tmp_path / "escaped.npy").exists()


def run_tool(monkeypatch, name, *arguments):
    monkeypatch.setattr(sys, "argv", [name, *arguments])
    runpy.run_module(f"tensorflow.python.tools.{name}", run_name="__main__")


def test_a_graph_is_written_for_tensorboard(tmp_path, monkeypatch):
    path = tf.train.write_graph(graph_of(convolve), tmp_path, "m.pb", as_text=False)

    run_tool(monkeypatch, "import_pb_to_tensorboard", "--model_dir", path, "--log_dir", str(tmp_path / "log"))

    (events,) = Path(tmp_path / "log").iterdir()
    stored = next(event.graph_def for event in tf.train.summary_iterator(str(events)) if event.graph_def)
    assert "import/y" in [node.name for node in tf.GraphDef.FromString(stored).node]


def test_a_tool_that_fails_says_why_in_its_exit(monkeypatch):
    with pytest.raises(SystemExit, match=r"absent\.pb does not exist"):
        run_tool(
            monkeypatch,
            "strip_unused",
            "--input_graph=absent.pb",
            "--output_graph=o",
            "--output_node_names=y",
        )


@pytest.mark.parametrize(
    "use", ["tf.lite", "tf.contrib.lite", "tf.compat.v2.lite", "import tensorflow.lite.python"]
)
def test_the_error_for_lite_names_a_route(use):
    with pytest.raises((AttributeError, ImportError), match=r"from_saved_model.*evergraph model convert"):
        exec(use)

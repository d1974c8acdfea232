"""`evergraph model convert`."""

import numpy as np
import onnxruntime
import pytest
import tensorflow as tf
from typer.testing import CliRunner

from evergraph.cli import app


@pytest.fixture
def convert(session, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    x, scale = (
        tf.placeholder(tf.float32, [None, None], name="x"),
        tf.placeholder(tf.float32, [], name="scale"),
    )
    shift = tf.placeholder_with_default(1.0, [], name="shift")
    y = tf.add(tf.multiply(x, tf.Variable(2.0), name="doubled") * scale, shift, name="y")
    session.run(tf.global_variables_initializer())
    tf.saved_model.simple_save(session, "saved", {"values": x, "factor": scale}, {"result": y})
    return lambda *words: CliRunner().invoke(app, ["model", "convert", "saved", *words])


def run(**inputs):
    feeds = {name: np.array(value, np.float32) for name, value in inputs.items()}
    return onnxruntime.InferenceSession("out.onnx").run(None, feeds)[0].tolist()


def test_a_signature_needs_no_other_argument(convert):
    result = convert("out.onnx")

    assert result.exit_code == 0, result.output
    assert "Fixed shift at its default" in result.output
    assert "Output result: float32 [?, ?]" in result.output
    assert "the largest difference is" in result.output
    assert run(values=[[1, 2]], factor=3) == [[7, 13]]


def test_fixing_narrowing_and_cutting(convert):
    np.save("sample.npy", np.ones((4, 2)))

    result = convert(
        "out.onnx", "--set=factor=3", "--input=doubled=sample.npy", "--shape=doubled=-1,2", "--input=shift"
    )

    assert "Input doubled: float32 [?, 2]" in result.output
    assert run(doubled=[[1, 2]], shift=10) == [[13, 16]]


def test_a_file_is_replaced_only_by_force(convert, tmp_path):
    (tmp_path / "out.onnx").write_text("old")

    assert convert("out.onnx").exit_code == 2
    assert (tmp_path / "out.onnx").read_text() == "old"
    assert convert("out.onnx", "--force", "--output", "doubled").exit_code == 0
    assert run(values=[[1]]) == [[2]]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["saved/saved_model.pb", "--force"], "must end in .onnx"),
        (["missing/out.onnx"], "does not exist"),
        (["out.onnx", "--shape", "values=2x2"], "--shape takes sizes"),
        (["out.onnx", "--set", "factor"], "--set takes NAME=VALUE"),
        (["out.onnx", "--set", "factor=1", "--input", "factor"], "--set fixes factor"),
    ],
)
def test_bad_arguments(convert, tmp_path, words, message):
    result = convert(*words)

    assert (result.exit_code, [path.name for path in tmp_path.iterdir()]) == (2, ["saved"])
    assert message in result.output

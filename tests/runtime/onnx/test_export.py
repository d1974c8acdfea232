"""Names, refusals, the check and the files of `to_onnx`."""

import os
import sys

import numpy as np
import onnx
import onnxruntime
import pytest
import tensorflow as tf

import evergraph
from evergraph.runtime.backends.onnx import builder, storing


@pytest.fixture
def dense(session):
    x = tf.placeholder(tf.float32, [None, 40], name="x")
    y = tf.identity(tf.layers.dense(x, 30, tf.tanh), "y")
    session.run(tf.global_variables_initializer())
    return x, y


@pytest.fixture
def wrong_tanh(monkeypatch):
    monkeypatch.setitem(builder.LOWERINGS, "Tanh", lambda b, op: b.emit("Sin", *op.inputs))


def names(values):
    return [value.name for value in values]


def test_names_come_from_a_dict_or_from_the_tensors(session, dense):
    version = session.graph.version

    plain = evergraph.to_onnx(session, "x", ["y:0", dense[0]])
    named = evergraph.to_onnx(session, {"value": dense[0]}, {"value": dense[1]})

    assert (names(plain.graph.input), names(plain.graph.output)) == (["x:0"], ["y:0", "x:0"])
    assert (names(named.graph.input), names(named.graph.output)) == (["value"], ["value_output"])
    assert float({each.key: each.value for each in plain.metadata_props}["largest_difference"]) < 1e-5
    assert session.graph.version == version


def test_one_error_names_all_that_cannot_go(session):
    x, training = tf.placeholder(tf.float32, [2, 2]), tf.placeholder(tf.bool, [], name="training")
    total, unset = tf.Variable(0.0), tf.Variable(1.0, name="unset")
    session.run(total.initializer)
    with tf.control_dependencies([tf.assign_add(total, 1.0, name="count"), tf.assert_positive(x)]):
        counted = tf.identity(total) * unset * tf.placeholder(tf.float32, name="forgotten")
    called = tf.py_func(np.sin, [tf.lgamma(x, name="inner")], tf.float32, name="called")

    with pytest.raises(ValueError) as raised:
        evergraph.to_onnx(
            session, {"x": x, "training": training}, [counted, tf.digamma(called, name="outer")]
        )

    listed = str(raised.value).splitlines()[1:-1]
    assert {line.rpartition(": ")[2] for line in listed} == {
        "unset",
        "count",
        "forgotten",
        "inner",
        "called",
        "outer",
    }
    assert "If training means training, fix it as false" in str(raised.value)


def test_an_op_without_a_conversion_may_work_on_constants(session):
    x = tf.placeholder(tf.float32, [None])
    model = evergraph.to_onnx(session, x, x + tf.reduce_sum(tf.lgamma(tf.fill([9000], 3.0))))

    assert [node.op_type for node in model.graph.node] == ["Add", "Identity"]


def test_a_large_fill_is_not_stored(session):
    x = tf.placeholder(tf.float32, [])

    assert evergraph.to_onnx(session, x, x * tf.ones([500, 500])).ByteSize() < 1000
    assert evergraph.to_onnx(session, x, x * -tf.constant(2.0, shape=[1100, 1000])).ByteSize() < 1000


def test_a_wrong_model_is_an_error_and_leaves_no_file(session, dense, tmp_path, wrong_tanh):
    (tmp_path / "old.onnx").write_bytes(b"old")

    for name in ("new.onnx", "old.onnx"):
        with pytest.raises(ValueError, match=r"differs from the session by .* in y:0"):
            evergraph.to_onnx(session, *dense, tmp_path / name, overwrite=True)

    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"old.onnx": b"old"}


def test_a_file_is_replaced_only_if_asked(session, dense, tmp_path):
    (path := tmp_path / "model.onnx").write_bytes(b"old")

    with pytest.raises(FileExistsError):
        evergraph.to_onnx(session, *dense, path)
    assert path.read_bytes() == b"old"

    assert evergraph.to_onnx(session, *dense, path, overwrite=True) == onnx.load(path)
    assert os.listdir(tmp_path) == ["model.onnx"]


def test_weights_too_large_for_one_message_lie_beside_it(session, dense, tmp_path, monkeypatch):
    monkeypatch.setattr(storing, "LARGEST_MESSAGE", 2000)
    with pytest.raises(ValueError, match="Give a path"):
        evergraph.to_onnx(session, *dense)
    (tmp_path / "taken.onnx.data").write_bytes(b"old")
    with pytest.raises(FileExistsError, match=r"taken\.onnx\.data"):
        evergraph.to_onnx(session, *dense, tmp_path / "taken.onnx")

    evergraph.to_onnx(session, *dense, path := tmp_path / "model.onnx")

    assert sorted(os.listdir(tmp_path)) == ["model.onnx", "model.onnx.data", "taken.onnx.data"]
    assert path.stat().st_size < 2000
    ones = np.ones((1, 40), np.float32)
    (got,) = onnxruntime.InferenceSession(path).run(None, {"x:0": ones})
    np.testing.assert_allclose(got, session.run("y:0", {"x:0": ones}), atol=1e-5)


def test_samples_serve_where_made_up_inputs_do_not(session):
    order = tf.placeholder(tf.int32, [9], name="order")
    inverse = tf.invert_permutation(order)

    with pytest.raises(ValueError, match=r"made up for order:0\. Give samples"):
        evergraph.to_onnx(session, order, inverse)

    assert evergraph.to_onnx(session, order, inverse, samples={order: np.arange(9)}).metadata_props
    assert not evergraph.to_onnx(session, order, inverse, check=False).metadata_props


def test_shapes_narrow_an_input(session):
    x = tf.placeholder(tf.float32, name="x")
    y = tf.matmul(x[None], x[None], adjoint_b=True)
    with pytest.raises(ValueError, match="give the shapes of the inputs"):
        evergraph.to_onnx(session, x, tf.reverse_sequence(x, [1], 1))

    sizes = evergraph.to_onnx(session, x, y, shapes={"x": [3, -1]}).graph.output[0].type.tensor_type.shape.dim

    assert [size.dim_value for size in sizes] == [1, 3, 3]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"shapes": {"x": [1, 2]}}, "do not fit"),
        ({"samples": {"x": [1]}}, "Cannot feed value of shape"),
        ({"samples": {"y": np.ones((1, 30))}}, "not an open input"),
        ({"fixed": {"z": 1}}, "does not exist"),
    ],
)
def test_bad_options(session, dense, options, words):
    with pytest.raises(ValueError, match=words):
        evergraph.to_onnx(session, *dense, **options)


def test_without_the_extra(session, dense, monkeypatch):
    package = sys.modules["evergraph.runtime.backends.onnx"]
    monkeypatch.delitem(sys.modules, f"{package.__name__}.export", raising=False)
    monkeypatch.delattr(package, "export", raising=False)
    monkeypatch.setitem(sys.modules, "onnx", None)

    with pytest.raises(ModuleNotFoundError, match=r"evergraph\[onnx\]"):
        evergraph.to_onnx(session, *dense)


def test_an_unknown_op_is_named_with_the_others(session):
    x = tf.placeholder(tf.float32, [2])
    custom = session.graph.make_op("MyOwnOp", [tf.lgamma(x)], [tf.float32], "mine").outputs[0]

    with pytest.raises(
        ValueError, match=r"Lgamma has no counterpart.*\n  MyOwnOp is an op that evergraph does not"
    ):
        evergraph.to_onnx(session, x, custom)


def test_limits(session):
    x, huge = tf.placeholder(tf.int32, []), tf.placeholder(tf.float32, [10**6, 10**6])

    def nested(i, depth):
        return tf.while_loop(lambda j: j < x, lambda j: nested(j, depth - 1), [i]) if depth else i + 1

    def chosen(count):
        return tf.case([(tf.equal(x, i), lambda i=i: x * i) for i in range(count)], lambda: -x)

    assert evergraph.to_onnx(session, x, [nested(x * 0, 8), chosen(30)]).metadata_props[0].value == "0"
    for output, words in [
        (nested(x, 9), "than 8 nested"),
        (chosen(31), "than 30 nested"),
        (huge, "too many"),
    ]:
        with pytest.raises(ValueError, match=words):
            evergraph.to_onnx(session, [x, huge][: 1 + (output is huge)], output)

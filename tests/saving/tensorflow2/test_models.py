"""Models that TensorFlow 2.22 wrote give what they gave there. `make_models.py` made them."""

import zipfile
from pathlib import Path

import numpy as np
import pytest

from evergraph import tf
from evergraph.eager.context import eager_mode

ARCHIVE = zipfile.Path(Path(__file__).with_name("models.zip"))
NAMES = sorted(folder.name for folder in ARCHIVE.iterdir() if (folder / "values.npz").exists())
FROZEN = [name for name in NAMES if (ARCHIVE / name / "frozen.pb").exists()]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tensorflow2")
    ARCHIVE.root.extractall(folder)
    return folder


def recorded(folder):
    results = dict(np.load(folder / "values.npz"))
    x = results.pop("x")
    return x.astype(object) if x.dtype.kind == "S" else x, results


def check(got, want):
    assert got.keys() == want.keys()
    for name, value in want.items():
        np.testing.assert_allclose(got[name], value, rtol=1e-4, atol=1e-5, err_msg=name, strict=True)


@pytest.mark.parametrize("name", NAMES)
def test_a_saved_model_runs_in_a_session(name, models, session):
    x, want = recorded(models / name)
    signature = tf.saved_model.load(session, ["serve"], models / name).signature_def["serving_default"]
    fetches = {key: info.name for key, info in signature.outputs.items()}

    check(session.run(fetches, {signature.inputs["x"].name: x}), want)


@pytest.mark.parametrize("name", FROZEN)
def test_a_frozen_graph_runs(name, models, session):
    x, want = recorded(models / name)
    tf.import_graph_def(tf.GraphDef.FromString((models / name / "frozen.pb").read_bytes()), name="")
    fetches = {
        key: f"Identity_{index}:0" if index else "Identity:0" for index, key in enumerate(sorted(want))
    }

    check(session.run(fetches, {"x:0": x}), want)


@pytest.mark.parametrize("name", NAMES)
def test_load_v2_gives_the_signature(name, models):
    x, want = recorded(models / name)
    with eager_mode():
        results = tf.saved_model.load_v2(models / name).signatures["serving_default"](x=x)

        check({key: value.numpy() for key, value in results.items()}, want)


def test_load_v2_in_a_graph_keeps_two_models_apart(models, session):
    names = ["vocabulary_file", "text_vectorization", "keras2_gru", "vocabulary_file"]
    values = [recorded(models / name) for name in names]
    loaded = [tf.saved_model.load_v2(models / name) for name in names]
    session.run([tf.global_variables_initializer(), tf.tables_initializer()])

    for model, (x, want) in zip(loaded, values):
        check(session.run(model.compute(x)), want)


def test_a_loaded_object_has_its_attributes_and_traces(models):
    with eager_mode():
        counter = tf.saved_model.load_v2(models / "counter")
        (scale,) = counter.parts["scales"]
        with tf.GradientTape() as tape:
            doubled, more = counter([[1.0, 2.0]], doubled=True)
        counter.step()
        scale.assign([5.0, 5.0])

        assert doubled.numpy().tolist() == [[2, 12]] and more["shifted"].numpy().tolist() == [[11, 22]]
        assert counter([[1.0, 2.0]])[0].numpy().tolist() == [[5, 10]]
        assert tape.gradient(doubled, scale).numpy().tolist() == [2, 4]
        assert counter.count.numpy() == 3 and counter.trainable_variables == [scale]
        with pytest.raises(ValueError, match="Could not find matching function"):
            counter([1.0, 2.0])


def test_a_loaded_recurrent_model_has_gradients(models):
    x, _ = recorded(models / "keras2_masked_lstm")
    with eager_mode():
        model = tf.saved_model.load_v2(models / "keras2_masked_lstm")
        table = model.weights[0]
        with tf.GradientTape() as tape:
            before = tf.reduce_sum(model.compute(x)["y"])
        slope = tf.convert_to_tensor(tape.gradient(before, table)).numpy()
        table.assign_add(1e-3 * slope)
        gain = tf.reduce_sum(model.compute(x)["y"]) - before

        assert gain.numpy() == pytest.approx(1e-3 * np.sum(slope**2), rel=0.02) and np.any(slope)


def test_calls_keep_their_order_in_a_function(models):
    with eager_mode():
        counter = tf.saved_model.load_v2(models / "counter")

        @tf.function
        def twice():
            counter.count.assign(10)
            counter.step()
            counter.step()
            return counter.count.read_value()

        assert twice().numpy() == 12


def pool_with(**attrs):
    with tf.Graph().as_default() as graph:
        tf.nn.max_pool(tf.placeholder(tf.float32, [1, 2, 2, 1], "x"), 2, 1, "VALID", name="y")
    graph_def = graph.as_graph_def()
    for name, value in attrs.items():
        graph_def.node[-1].attr[name].CopyFrom(value)
    return graph_def


def test_a_later_attribute_at_its_default_is_dropped(session):
    tf.import_graph_def(pool_with(explicit_paddings=tf.AttrValue(list={})), name="")

    assert "explicit_paddings" not in session.graph.get_operation_by_name("y").node_def.attr
    assert session.run("y:0", {"x:0": np.arange(4).reshape(1, 2, 2, 1)}).item() == 3


def test_another_value_of_a_later_attribute_is_refused_by_name():
    with tf.Graph().as_default() as graph:
        tf.gather_nd([1.0], [[3]])
    graph_def = graph.as_graph_def()
    graph_def.node[-1].attr["bad_indices_policy"].s = b"IGNORE"

    with pytest.raises(ValueError, match=r"'GatherNd'.* attr 'bad_indices_policy'"):
        tf.import_graph_def(graph_def)
    with pytest.raises(ValueError, match="attr 'dilations'"):
        tf.import_graph_def(pool_with(dilations=tf.AttrValue(list={})))

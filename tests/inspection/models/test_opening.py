import shutil

import numpy as np
import pytest
import tensorflow as tf

from evergraph.inspection.models import Kind, open_model

KINDS = {
    "frozen.pb": Kind.FROZEN_GRAPH,
    "frozen.pbtxt": Kind.FROZEN_GRAPH,
    "run": Kind.META_GRAPH,
    "run/model.ckpt-7": Kind.META_GRAPH,
    "run/model.ckpt-7.index": Kind.META_GRAPH,
    "run/graph.pbtxt": Kind.GRAPH,
    "old.ckpt.meta": Kind.META_GRAPH,
    "export": Kind.SAVED_MODEL,
    "export/9/saved_model.pb": Kind.SAVED_MODEL,
    "hub": Kind.HUB_MODULE,
    "keras.h5": Kind.KERAS,
}


@pytest.mark.parametrize("name", KINDS)
def test_every_kind_opens_and_runs(models, example, name):
    x, y = example

    with open_model(models / name) as model:
        result = model.run({"x": x})

    assert model.kind is KINDS[name]
    assert list(model.signature().inputs) == ["x"]
    np.testing.assert_allclose(result["y"], y, rtol=1e-5)
    assert not tf.get_default_graph().get_operations()


def test_a_folder_of_versions_gives_the_last(models):
    assert open_model(models / "export").file.path.name == "10"


def test_a_downloaded_run_opens_though_its_state_file_has_the_authors_paths(models, example, tmp_path):
    shutil.copytree(models / "run", tmp_path / "run")
    (tmp_path / "run/checkpoint").write_text('model_checkpoint_path: "C:\\\\work\\\\model.ckpt-7"')

    model = open_model(tmp_path / "run")

    np.testing.assert_allclose(model.run({"x": example[0]})["y"], example[1], rtol=1e-5)


def test_any_tensor_can_be_an_input_or_an_output(models):
    model = open_model(models / "export")

    chosen = model.signature(inputs=["fc/MatMul"], outputs=["fc/BiasAdd:0"])

    assert (list(chosen.inputs), list(chosen.outputs)) == (["fc/MatMul"], ["fc/BiasAdd:0"])
    with pytest.raises(ValueError, match="Similar names: fc/BiasAdd"):
        model.signature(outputs=["BiasAdd"])


def test_a_graph_without_its_checkpoint_says_so(models, example, tmp_path):
    shutil.copy(models / "run/model.ckpt-7.meta", tmp_path / "m.meta")

    with pytest.raises(ValueError, match="No checkpoint was found"):
        open_model(tmp_path / "m.meta").run({"x": example[0]})
    result = open_model(tmp_path / "m.meta", checkpoint=models / "run").run({"x": example[0]})

    np.testing.assert_allclose(result["y"], example[1], rtol=1e-5)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (b"\n<!DOCTYPE html>", "web page"),
        (b"\x1c\0\0\0TFL3", "TensorFlow Lite"),
        (b"\x1f\x8b\x08\0", "archive"),
        (b"item { id: 1 }", "holds no TensorFlow graph"),
        (b"\x0a\x40\x0a\x01x", "cut short"),
    ],
)
def test_a_file_that_is_no_model_is_told_apart(tmp_path, content, message):
    (tmp_path / "model.pb").write_bytes(content)

    with pytest.raises(ValueError, match=message):
        open_model(tmp_path / "model.pb")


def test_a_folder_with_several_models_lists_them(models):
    with pytest.raises(ValueError, match=r"several models.*frozen\.pb.*keras\.h5"):
        open_model(models)


def test_local_variables_start_afresh_and_a_table_that_needs_a_feed_stops_only_its_users(session, tmp_path):
    state = tf.Variable(2.0, collections=[tf.GraphKeys.LOCAL_VARIABLES])
    tf.identity(state * tf.Variable(3.0, use_resource=True), "y")
    keys = tf.placeholder(tf.int64, [1], "keys")
    table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(keys, keys), 0)
    tf.identity(table.lookup(tf.constant(1, tf.int64)), "found")
    session.run(tf.global_variables_initializer())
    model = open_model(tf.train.Saver().save(session, str(tmp_path / "m")))

    assert model.run({}, ["y"]) == {"y": 6}
    with pytest.raises(ValueError, match=r"keys \(Placeholder\) has no value"):
        model.run({}, ["found"])

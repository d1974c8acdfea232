"""Pipelines in stored graphs and checkpoints."""

import subprocess

import numpy as np
import pytest

from evergraph import tf

Dataset = tf.data.Dataset


def export_a_model_with_a_pipeline(prefix):
    offset = tf.constant(10, tf.int64)
    dataset = (
        Dataset.range(5).shuffle(5, seed=1).flat_map(lambda n: Dataset.from_tensors(n + offset)).batch(5)
    )
    tf.multiply(dataset.make_one_shot_iterator().get_next(), tf.Variable(np.int64(2)), name="result")
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        tf.train.Saver().save(session, prefix)
        return session.run("result:0").tolist()


def test_a_pipeline_runs_again_from_a_meta_graph(tmp_path):
    expected = export_a_model_with_a_pipeline(str(tmp_path / "model"))
    with tf.Session(graph=tf.Graph()) as session:
        tf.train.import_meta_graph(str(tmp_path / "model.meta")).restore(session, str(tmp_path / "model"))
        assert session.run("result:0").tolist() == expected
    assert sorted(expected) == [20, 22, 24, 26, 28]


def test_tensorflow_runs_an_exported_pipeline(tmp_path, tf1_python):
    expected = export_a_model_with_a_pipeline(str(tmp_path / "model"))
    program = """
import tensorflow as tf
session = tf.Session()
tf.train.import_meta_graph("model.meta").restore(session, "./model")
print(session.run("result:0").tolist())
"""
    done = subprocess.run([tf1_python, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.strip() == str(expected), done.stderr[-2000:]


def test_a_saved_model_holds_a_fed_pipeline(tmp_path, session):
    given = tf.placeholder(tf.float32, [None])
    doubled = tf.data.experimental.get_single_element(
        Dataset.from_tensor_slices(given).map(lambda x: 2 * x).batch(9)
    )
    tf.saved_model.simple_save(session, str(tmp_path / "model"), {"given": given}, {"doubled": doubled})
    with tf.Session(graph=tf.Graph()) as other:
        tf.saved_model.load(other, ["serve"], str(tmp_path / "model"))
        assert other.run(doubled.name, {given.name: [1, 2]}).tolist() == [2, 4]


@pytest.mark.parametrize("one_shot", [True, False])
def test_a_restored_iterator_goes_on_in_the_same_unseeded_order(tmp_path, one_shot):
    dataset = Dataset.range(50).shuffle(50).repeat().batch(20).prefetch(2)
    iterator = dataset.make_one_shot_iterator() if one_shot else dataset.make_initializable_iterator()
    start, element = [] if one_shot else iterator.initializer, iterator.get_next()
    tf.add_to_collection(
        tf.GraphKeys.SAVEABLE_OBJECTS, tf.data.experimental.make_saveable_from_iterator(iterator)
    )
    saver = tf.train.Saver()
    with tf.Session() as session:
        session.run(start)
        session.run(element)
        path = saver.save(session, str(tmp_path / "model"))
        expected = [session.run(element) for _ in range(4)]
    with tf.Session() as session:
        session.run(start)
        saver.restore(session, path)
        np.testing.assert_equal([session.run(element) for _ in range(4)], expected)


def test_an_unfinished_pass_leaves_no_cache_file(tmp_path):
    element = Dataset.range(3).cache(str(tmp_path / "kept")).make_one_shot_iterator().get_next()
    with tf.Session() as session:
        assert session.run(element) == 0
    assert list(tmp_path.iterdir()) == []

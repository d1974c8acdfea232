"""The way from an unknown file to a deployed model."""

import doctest

import numpy as np
import tensorflow as tf
from PIL import Image

from tests.docs.pages import claim

COMMANDS = claim("evergraph .+ .+", page="models.md")
PROGRAMS = claim(".*", "python", "models.md")


def write_model(folder, session):
    image, keep_prob = (
        tf.placeholder(tf.float32, [None, 32, 32, 3], "image"),
        tf.placeholder(tf.float32, [], "keep_prob"),
    )
    features = tf.reduce_mean(tf.layers.conv2d(image, 8, 3, activation=tf.nn.relu), [1, 2])
    scores = tf.nn.softmax(tf.layers.dense(tf.nn.dropout(features, keep_prob), 10), name="scores")
    session.run(tf.global_variables_initializer())
    frozen = tf.graph_util.convert_variables_to_constants(session, session.graph_def, ["scores"])
    tf.train.write_graph(frozen, folder, "model.pb", as_text=False)
    tf.saved_model.simple_save(session, folder / "export", {"image": image}, {"scores": scores})
    return lambda pixels: session.run(scores, {image: pixels, keep_prob: 1})


def test_the_guide_to_stored_models(elsewhere, session):
    scores_of = write_model(elsewhere.folder, session)
    Image.new("RGB", (50, 40), "white").save(elsewhere.folder / "photo.jpg")
    expected = scores_of(np.zeros([2, 32, 32, 3])).tolist()

    for command in COMMANDS:
        printed = elsewhere.run(command.text)
        assert doctest.OutputChecker().check_output(command.shown or "...", printed, doctest.ELLIPSIS), (
            printed
        )
    for program in PROGRAMS:
        check = f"np.testing.assert_allclose(scores, {expected}, rtol=1e-4)\n"
        (elsewhere.folder / "example.py").write_text(program.text + check)
        elsewhere.run("python example.py")

    np.testing.assert_allclose(
        np.load(elsewhere.folder / "scores.npy"), scores_of(np.ones([1, 32, 32, 3])), rtol=1e-4
    )
    assert (elsewhere.folder / "frozen.pb").exists()

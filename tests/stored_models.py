"""One small network in each kind of file, as fixtures."""

from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

KERNEL = np.arange(6, dtype="f").reshape(3, 2) / 10


def network():
    x = tf.placeholder(tf.float32, [None, 3], "x")
    logits = tf.layers.dense(x, 2, kernel_initializer=tf.constant_initializer(KERNEL), name="fc")
    return x, logits, tf.nn.softmax(logits, name="y")


def write_every_kind(folder):
    with tf.Graph().as_default() as graph, tf.Session() as session:
        x, logits, y = network()
        session.run(tf.global_variables_initializer())
        frozen = tf.graph_util.convert_variables_to_constants(session, graph.as_graph_def(), ["y"])
        tf.train.write_graph(frozen, folder, "frozen.pb", as_text=False)
        tf.train.write_graph(frozen, folder, "frozen.pbtxt")
        signature = tf.saved_model.predict_signature_def({"x": x}, {"y": y})
        hub = tf.train.export_meta_graph()
        hub.signature_def["default"].CopyFrom(signature)
        for version in ("9", "10"):
            tf.saved_model.simple_save(session, folder / "export" / version, {"x": x}, {"y": y})
        tf.train.write_graph(SavedModel(meta_graphs=[hub]), folder / "hub", "saved_model.pb", as_text=False)
        (folder / "hub/tfhub_module.pb").write_bytes(b"\x08\x03")
        tf.train.Saver().save(
            session, str(folder / "hub/variables/variables"), write_meta_graph=False, write_state=False
        )
    with tf.Graph().as_default() as graph, tf.Session() as session:
        x, logits, y = network()
        labels = tf.placeholder(tf.float32, [None, 2], "labels")
        loss = tf.reduce_mean(tf.nn.softmax_cross_entropy_with_logits_v2(labels, logits))
        tf.summary.scalar("loss", loss)
        tf.train.AdamOptimizer().minimize(loss, tf.train.get_or_create_global_step())
        session.run(tf.global_variables_initializer())
        tf.train.write_graph(graph, folder / "run", "graph.pbtxt")
        tf.train.Saver().save(session, str(folder / "run/model.ckpt"), 7)
        tf.train.Saver(write_version=1, sharded=True).save(
            session, str(folder / "old.ckpt"), write_state=False
        )
    with tf.Graph().as_default(), tf.Session():
        x = tf.keras.Input([3], name="x")
        logits = tf.keras.layers.Dense(2, name="fc")(tf.keras.layers.Dropout(0.5)(x))
        model = tf.keras.Model(x, tf.keras.layers.Softmax(name="y")(logits))
        model.set_weights([KERNEL, np.zeros(2)])
        model.save(str(folder / "keras.h5"))


@pytest.fixture(scope="session")
def models(tmp_path_factory) -> Path:
    """A folder with one network in each kind of file. Its input is `x` and its output `y`."""
    folder = tmp_path_factory.mktemp("models")
    (folder / "hub/variables").mkdir(parents=True)
    write_every_kind(folder)
    return folder


@pytest.fixture
def example():
    """An input of that network, and its output."""
    x = np.array([[1, 2, 3], [0, -1, 4]], "f")
    powers = np.exp(x @ KERNEL)
    return x, powers / powers.sum(1, keepdims=True)

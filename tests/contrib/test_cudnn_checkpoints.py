"""cuDNN's layers and ordinary cells restore each other's checkpoints."""

import subprocess
import sys

import numpy as np
import pytest
import tensorflow as tf
from tensorflow.contrib import cudnn_rnn

from tests.contrib import cudnn_programs
from tests.contrib.cudnn_programs import X, restore, save, with_cells, with_layers


@pytest.mark.parametrize(
    ("writer", "reader"), [(with_layers, with_cells), (with_cells, with_layers), (with_layers, with_layers)]
)
def test_layers_and_cells_restore_each_other(tmp_path, writer, reader):
    prefix = str(tmp_path / "model")
    wanted = save(writer, prefix)
    np.testing.assert_allclose(restore(reader, prefix, sharded=writer is reader), wanted, atol=1e-5)


@pytest.mark.filterwarnings("ignore:There is no GPU")
def test_checkpoints_and_graphs_pass_to_and_from_tensorflow(tmp_path, tf1_python, session):
    ours = save(with_layers, str(tmp_path / "layers"))
    subprocess.run([tf1_python, cudnn_programs.__file__, tmp_path], check=True, capture_output=True)
    restored, theirs = np.load(tmp_path / "outputs.npz").values()

    np.testing.assert_allclose(restored, ours, atol=1e-5)
    np.testing.assert_allclose(restore(with_layers, str(tmp_path / "cells")), theirs, atol=1e-5)

    stored = tf.train.import_meta_graph(str(tmp_path / "layers.meta"))
    session.run(tf.global_variables_initializer())
    tf.train.Saver(tf.trainable_variables()).restore(session, str(tmp_path / "layers"))
    (outputs,), (step,) = tf.get_collection("outputs"), tf.get_collection("step")
    np.testing.assert_allclose(session.run(outputs), ours, atol=1e-5)
    session.run(step)
    assert (session.run(outputs) ** 2).sum() < (ours**2).sum()
    # The stored saver converts the weights with 1.15.5's own ops.
    prefix = stored.save(session, str(tmp_path / "trained"), write_meta_graph=False)
    trained = session.run(outputs)
    np.testing.assert_allclose(restore(with_cells, prefix), trained, atol=1e-5)
    session.run(step)
    stored.restore(session, prefix)
    np.testing.assert_allclose(session.run(outputs), trained, atol=1e-5)


@pytest.mark.parametrize("use_resource", [False, True])
def test_a_variable_shared_by_auto_reuse_is_saved_once_and_restored_from_cells(
    tmp_path, session, use_resource
):
    for _ in range(2):
        with tf.variable_scope("model", reuse=tf.AUTO_REUSE, use_resource=use_resource):
            output, _ = cudnn_rnn.CudnnGRU(1, 4, name="gru")(tf.constant(X))
    session.run(tf.global_variables_initializer())
    wanted, saveables = session.run(output), tf.get_collection(tf.GraphKeys.SAVEABLE_OBJECTS)
    prefix = tf.train.Saver(saveables).save(session, str(tmp_path / "model"))
    with tf.Session() as other:
        tf.train.Saver().restore(other, prefix)
        np.testing.assert_allclose(other.run(output), wanted, atol=1e-6)
    assert len(saveables) == 1


@pytest.mark.parametrize("layers", [1, 2])
def test_object_based_checkpoints_pass_between_an_lstm_and_cells(tmp_path, session, layers):
    layer = cudnn_rnn.CudnnLSTM(layers, 4, bias_initializer=tf.random_normal_initializer())
    cells = [cudnn_rnn.CudnnCompatibleLSTMCell(4) for _ in range(layers)]
    cell = tf.nn.rnn_cell.MultiRNNCell(cells) if layers > 1 else cells[0]
    outputs = layer(tf.constant(X))[0], tf.nn.dynamic_rnn(cell, X, dtype=tf.float32, time_major=True)[0]
    checkpoints = [tf.train.Checkpoint(rnn=layer), tf.train.Checkpoint(rnn=cell)]
    for writer, reader in (checkpoints, checkpoints[::-1]):
        session.run(tf.global_variables_initializer())
        reader.restore(writer.save(str(tmp_path / "model"))).assert_consumed().run_restore_ops()
        np.testing.assert_allclose(*session.run(outputs), atol=1e-5)


@pytest.mark.parametrize("kind", ["CudnnLSTM", "CudnnGRU"])
def test_an_eager_layer_trains_and_saves_its_current_weights(tmp_path, kind):
    source = f"""if True:
        import sys, numpy as np
        from evergraph import tf
        tf.enable_eager_execution()
        x, layer, other = tf.ones([5, 3, 2]), *(tf.contrib.cudnn_rnn.{kind}(2, 4) for _ in range(2))
        loss = lambda: tf.reduce_sum(layer(x)[0] ** 2)
        before = loss()
        tf.train.GradientDescentOptimizer(0.01).minimize(loss)
        tf.train.Checkpoint(rnn=other).restore(tf.train.Checkpoint(rnn=layer).save(sys.argv[1]))
        np.testing.assert_allclose(other(x)[0], layer(x)[0], atol=1e-6)
        assert loss() < before
    """
    done = subprocess.run([sys.executable, "-c", source, tmp_path / "model"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr

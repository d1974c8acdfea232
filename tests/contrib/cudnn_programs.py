"""cuDNN's layers beside the ordinary cells that share their checkpoints. This also runs on 1.15.5."""

import sys

import numpy as np
import tensorflow as tf
from tensorflow.contrib import cudnn_rnn

CELLS = {
    "CudnnLSTM": lambda: cudnn_rnn.CudnnCompatibleLSTMCell(4),
    "CudnnGRU": lambda: cudnn_rnn.CudnnCompatibleGRUCell(4),
    "CudnnRNNTanh": lambda: tf.nn.rnn_cell.BasicRNNCell(4),
    "CudnnRNNRelu": lambda: tf.nn.rnn_cell.BasicRNNCell(4, tf.nn.relu),
}
MODELS = [(kind, direction) for kind in CELLS for direction in ("unidirectional", "bidirectional")]
X = np.random.RandomState(0).randn(5, 3, 2).astype("f4")
LENGTHS = [3, 5, 1]


def with_layers():
    return [
        getattr(cudnn_rnn, kind)(2, 4, direction=direction, name=kind + direction)(
            tf.constant(X), sequence_lengths=tf.constant(LENGTHS)
        )[0]
        for kind, direction in MODELS
    ]


def with_cells():
    outputs, options = [], {"sequence_length": LENGTHS, "dtype": tf.float32, "time_major": True}
    for kind, direction in MODELS:
        forward, backward = ([CELLS[kind]() for _ in range(2)] for _ in range(2))
        with tf.variable_scope(kind + direction):
            if direction == "unidirectional":
                result = tf.nn.dynamic_rnn(tf.nn.rnn_cell.MultiRNNCell(forward), tf.constant(X), **options)
            else:
                result = tf.contrib.rnn.stack_bidirectional_dynamic_rnn(
                    forward, backward, tf.constant(X), **options
                )
        outputs.append(result[0])
    return outputs


def save(build, prefix):
    """Save random weights, and give the outputs that they lead to."""
    with tf.Graph().as_default(), tf.Session() as session:
        outputs, random = build(), np.random.RandomState(1)
        session.run(tf.global_variables_initializer())
        for variable, value in zip(tf.global_variables(), session.run(tf.global_variables())):
            variable.load(random.uniform(-0.6, 0.6, value.shape))
        tf.train.Saver().save(session, prefix, write_meta_graph=False)
        return np.concatenate(session.run(outputs), 2)


def restore(build, prefix, **options):
    with tf.Graph().as_default(), tf.Session() as session:
        outputs = build()
        tf.train.Saver(**options).restore(session, prefix)
        return np.concatenate(session.run(outputs), 2)


if __name__ == "__main__":
    folder = sys.argv[1]
    np.savez(
        folder + "/outputs", restore(with_cells, folder + "/layers"), save(with_cells, folder + "/cells")
    )
    tf.add_to_collection("outputs", tf.concat(with_layers(), 2))
    tf.add_to_collection("step", tf.train.AdamOptimizer().minimize(tf.get_collection("outputs")[0] ** 2))
    tf.train.Saver().export_meta_graph(folder + "/layers.meta")

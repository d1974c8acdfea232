"""Describes what a random graph builds and computes, as lines of text."""

import zlib

import numpy as np
import tensorflow as tf

from tests.fuzz.graphs import RandomGraph
from tests.recordings import same_text

TOLERANCES = {"float32": 2e-3, "float64": 1e-7}


def gradients_of(graph):
    """The gradients by label; also of second order, where TensorFlow has them."""
    sources = graph.inputs + graph.variables
    first = tf.gradients(tf.sin(graph.result), sources)
    found = {f"d{position}": grad for position, grad in enumerate(first)}
    if not graph.has_loop and first[1] is not None:
        second = tf.gradients(tf.sin(tf.convert_to_tensor(first[1])), sources)
        found.update({f"dd{position}": grad for position, grad in enumerate(second)})
    return found


def session():
    # 1.15.5's optimizer takes most of the time on graphs as small as these.
    config = tf.ConfigProto(inter_op_parallelism_threads=1, intra_op_parallelism_threads=1)
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    config.graph_options.optimizer_options.opt_level = tf.OptimizerOptions.L0
    return tf.Session(config=config)


def digest(array):
    """Two random projections, which change with every element."""
    weights = np.random.RandomState(0).uniform(-1, 1, (2, array.size))
    return " ".join(f"{value:.9e}" for value in weights @ array.ravel())


def observe(seed):
    with tf.Graph().as_default() as built:
        graph = RandomGraph(seed)
        lines = [f"{graph.dtype} {graph.result.shape.as_list()}"]
        # The ops that a gradient adds are free to differ.
        if not graph.has_slope:
            listing = " ".join(f"{op.name}={op.type}" for op in built.get_operations())
            lines.append(f"ops {len(built.get_operations())} {zlib.crc32(listing.encode())}")
        grads = gradients_of(graph)
        lines.append(" ".join(f"{label}={type(grads[label]).__name__}" for label in grads if len(label) == 2))
        fetches = {label: tf.convert_to_tensor(grad) for label, grad in grads.items() if grad is not None}
        with session() as sess:
            sess.run(tf.global_variables_initializer())
            for feed in graph.feeds:
                values = sess.run({"y": graph.result, **fetches}, feed)
                # Whether a gradient of second order is None or zeros depends on how the first is built.
                shown = (f"{label} {digest(values.get(label, np.zeros(1)))}" for label in ["y", *grads])
                lines.append(" ".join(shown).replace("-0.000000000e+00", "0.000000000e+00"))
    return "".join(line + "\n" for line in lines)


def differences(seed, recorded):
    """The (got, wanted) pairs of lines in which this library and the recording disagree."""
    got, wanted = observe(seed).splitlines(), recorded.splitlines()
    tolerance = TOLERANCES[wanted[0].split()[0]]
    return [pair for pair in zip(got, wanted) if not same_text(*pair, tolerance, tolerance)]

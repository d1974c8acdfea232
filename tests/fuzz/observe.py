"""Describes what a random graph builds and computes, as lines of text."""

import functools
import itertools
import zlib

import numpy as np
import tensorflow as tf

from tests.fuzz.effects import untrue_shape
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


OPTIMIZERS = [
    lambda: tf.train.GradientDescentOptimizer(0.1),
    lambda: tf.train.MomentumOptimizer(0.1, 0.9, use_nesterov=True),
    lambda: tf.train.AdagradOptimizer(0.1),
    # With the usual epsilon, these two would magnify the rounding of a gradient near zero.
    lambda: tf.train.AdamOptimizer(0.1, epsilon=0.1),
    lambda: tf.train.RMSPropOptimizer(0.1, epsilon=0.1),
]


def training_of(graph):
    """The fetches of a training step, or None if no variable has a gradient."""
    optimizer, loss = graph.pick(OPTIMIZERS)(), tf.reduce_sum(tf.sin(graph.result))
    pairs = optimizer.compute_gradients(loss)
    if all(grad is None for grad, _ in pairs):
        return None
    count = tf.train.get_or_create_global_step()
    computed = [getattr(grad, "values", grad) for grad, _ in pairs if grad is not None]
    # What only the loss or another gradient reads would otherwise race with an update.
    with tf.control_dependencies([loss, *computed]):
        step = optimizer.apply_gradients(pairs, count)
    if graph.chance(0.3):
        # The bound is never reached, so in any order this leaves the step as it is.
        return [loss, step, [v.assign(tf.clip_by_value(v, -99, 99)).op for v in graph.variables]]
    with tf.control_dependencies([step]):
        return [loss, tf.reduce_sum(graph.matrix().read_value()) + loss]


@functools.lru_cache(None)
def local_server():
    return tf.train.Server.create_local_server()


def session(on_server, optimized=False):
    config = tf.ConfigProto(inter_op_parallelism_threads=1, intra_op_parallelism_threads=1)
    # 1.15.5's optimizer takes most of the time on graphs as small as these.
    if not optimized:
        config.graph_options.rewrite_options.disable_meta_optimizer = True
        config.graph_options.optimizer_options.opt_level = tf.OptimizerOptions.L0
    return tf.Session(local_server().target if on_server else "", config=config)


def digest(array):
    """Two random projections, which change with every element."""
    array = np.asarray(array, "float64")
    weights = np.random.RandomState(0).uniform(-1, 1, (2, array.size))
    return " ".join(f"{value + 0.0:.9e}" for value in weights @ array.ravel())


def runs_of(graph, grads):
    """The fetches by label, and the feed, of each run."""
    values = {label: tf.convert_to_tensor(grad) for label, grad in grads.items() if grad is not None}
    runs = [({"y": graph.result, **values}, feed) for feed in graph.feeds]
    inner, feed = graph.pick(graph.steps), graph.feeds[0]
    runs.append(({"y": graph.result, "inner": inner, "untrue": untrue_shape(graph, inner)}, feed))
    inner = graph.pick(graph.steps[:-1])
    if not inner.dtype._is_ref_dtype and inner.graph.is_feedable(inner):
        value = graph.normal(*feed[graph.inputs[0]].shape)
        runs.append(({"y": graph.result, **({} if graph.has_loop else values)}, {**feed, inner: value}))
    if graph.chance(0.5):
        step = training_of(graph)
        runs += [({"step": step}, feed)] * 2 if step else []
    return runs


def outcome(sess, fetches, feed, labels, forward):
    """What a run gives, and what it leaves in the variables. Only the `forward` ops may refuse it."""
    try:
        values = sess.run(fetches, feed)
    except tf.errors.InvalidArgumentError as error:
        if error.op not in forward:
            raise
        # Which writes a failed run has done is open.
        sess.run(tf.variables_initializer(tf.global_variables()))
        return "InvalidArgumentError"
    # Whether a gradient of second order is None or zeros depends on how the first is built.
    labels = [*values, *labels] if "d0" in fetches or "d1" in fetches else values
    flat = {label: [v for v in tf.nest.flatten(values.get(label, 0)) if v is not None] for label in labels}
    shown = [
        f"{label} {digest(np.concatenate([np.ravel(v) for v in flat[label]]))}" for label in sorted(flat)
    ]
    state = sess.run(tf.global_variables())
    counts = [int(value) for value in state if value.dtype.kind == "i"]
    weights = np.concatenate([value.ravel() for value in state if value.dtype.kind == "f"])
    return " ".join([*shown, f"counts {counts} variables {digest(weights)}"])


def observe(seed, optimized=False):
    with tf.Graph().as_default() as built, tf.container(f"seed{seed}"):
        graph = RandomGraph(seed)
        lines = [f"{graph.dtype} {graph.result.shape.as_list()}"]
        built.seed = 1
        # The ops of a loop's gradient come in another order, so only the draws below compare those.
        if not graph.has_slope:
            listing = " ".join(f"{op.name}={op.type}" for op in built.get_operations())
            lines.append(f"ops {len(built.get_operations())} {zlib.crc32(listing.encode())}")
        forward, grads = set(built.get_operations()), gradients_of(graph)
        lines.append(" ".join(f"{label}={type(grads[label]).__name__}" for label in grads if len(label) == 2))
        # A draw's seed is the number of ops before it.
        draws = [tf.random_uniform([], maxval=10**6, dtype=tf.int32)]
        runs = runs_of(graph, grads)
        draws.append(tf.random_uniform([], maxval=10**6, dtype=tf.int32))
        with session(graph.chance(0.2), optimized) as sess:
            sess.run(tf.global_variables_initializer())
            lines.append("draws {} {}".format(*sess.run(draws)))
            lines += [outcome(sess, fetches, feed, grads, forward) for fetches, feed in runs]
    return "".join(line + "\n" for line in lines)


def differences(seed, recorded):
    """The (got, wanted) pairs of lines in which this library and the recording disagree."""
    pairs = itertools.zip_longest(observe(seed).splitlines(), recorded.splitlines(), fillvalue="")
    tolerance = TOLERANCES[recorded.split()[0]]
    return [pair for pair in pairs if not same_text(*pair, tolerance, tolerance)]

"""Random functions for `map`, from an int64 scalar to another, by way of tensors of any rank."""

import numpy as np
import tensorflow as tf

MODULUS = 9973


def digest(tensor):
    """A scalar that changes with the tensor's shape, its values and their order."""
    shape = tf.shape(tensor, out_type=tf.int64)
    flat = tf.concat([shape, tf.reshape(tensor, [-1])], 0)
    weights = tf.range(1, tf.size(flat, out_type=tf.int64) + 1)
    return tf.reduce_sum(flat * weights * weights) % MODULUS


def checked(number, holds):
    with tf.control_dependencies([tf.Assert(holds, [number])]):
        return tf.identity(number)


def _tensor_ops(axis, size):
    return {
        "sum": lambda x: tf.reduce_sum(x, axis),
        "max": lambda x: tf.reduce_max(x, [axis], keepdims=True),
        "argmax": lambda x: tf.argmax(x, axis),
        "expand": lambda x: tf.expand_dims(x, axis),
        "squeeze": lambda x: tf.squeeze(x, [axis]),
        "reverse": lambda x: tf.reverse(x, [axis]),
        "stack": lambda x: tf.stack([x, x + 1], axis),
        "unstack": lambda x: tf.unstack(x, size, axis)[-1],
        "concat": lambda x: tf.concat([x, x * 2], axis),
        "gather": lambda x: tf.gather(x, [size - 1, 0], axis=axis),
        "lookup": lambda x: tf.gather(np.arange(6, dtype="int64") ** 2, x % (4 + size)),
        "one_hot": lambda x: tf.one_hot(x % 3, size, axis=max(axis, -1), dtype=tf.int64),
        "transpose": lambda x: tf.transpose(x, [[0], [1, 0], [2, 0, 1]][size - 1]),
        "tile": lambda x: tf.tile(x, [2] * size),
        "pad": lambda x: tf.pad(x, [[1, 0]] * size),
        "reshape": lambda x: tf.reshape(x, [size, -1]),
        "index": lambda x: x[size - 1],
        "stride": lambda x: x[..., ::-size, None],
        "slice": lambda x: tf.slice(x, [1] * size, [-1] * size),
        "broadcast": lambda x: x * np.arange(1, size + 1, dtype="int64"),
        "center": lambda x: x - tf.reduce_min(x),
        "clip": lambda x: tf.clip_by_value(x, 2, 9),
        "where": lambda x: tf.where(x > 5, x, -x),
        "cond": lambda x: tf.cond(tf.reduce_sum(x) % 4 > 1, lambda: x + 1, lambda: x * 3),
        "text": lambda x: tf.string_to_number(tf.as_string(x), tf.int64),
        "bytes": lambda x: tf.cast(tf.bitcast(tf.cast(x, tf.int16), tf.uint8), tf.int64),
        "cumsum": lambda x: tf.cumsum(x, axis),
    }


def tensor_ops(random):
    """A few ops by name. Their axes and sizes are drawn blindly, so that some do not fit."""
    chosen = []
    for _ in range(random.randint(1, 4)):
        axis, size = int(random.choice([-3, -2, -1, -1, -1, 0, 0, 0, 1, 1, 2])), int(random.randint(1, 4))
        table = _tensor_ops(axis, size)
        name = sorted(table)[random.randint(len(table))]
        chosen.append((f"{name}:{axis}:{size}", table[name]))
    return chosen


def drawing(random):
    """A function that adds seeded random numbers."""
    seed = int(random.randint(1, 4))

    def draw():
        return tf.random_uniform([], 0, 50, tf.int64, seed=seed)

    functions = {
        "uniform": lambda n: n * 2 + draw() + 1,
        "permutation": lambda n: digest(tf.random_shuffle(n + np.arange(4, dtype="int64"), seed=seed)),
        "checked": lambda n: checked(n + draw(), n % 5 > 0) * 2 + 1,
        "ragged": lambda n: tf.reduce_sum(tf.range(draw())) * 2 + n,
    }
    name = sorted(functions)[random.randint(len(functions))]
    return name, functions[name]

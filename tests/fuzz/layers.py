"""The plain ops that random graphs are made of. Each maps two [rows, WIDTH] tensors to a third.

One shape throughout lets any result feed any op, branch or loop variable. Results stay near 1 in size, so
that rounding does not grow through loops.
"""

import tensorflow as tf

WIDTH = 4


def _rows(x):
    return tf.shape(x)[0]


def _image(x):
    return tf.reshape(x, [-1, 2, 2, 1])


def _flat(x):
    return tf.reshape(x, [-1, WIDTH])


def _normalized(g, a, b):
    mean, variance = tf.nn.moments(a, [1], keep_dims=True)
    return tf.nn.batch_normalization(a, mean, variance, None, None, 0.5)


def _swapped_halves(g, a, b):
    left, right = tf.split(a, 2, axis=1)
    return tf.concat([right, left * b[:, :1]], 1)


def _restacked(g, a, b):
    columns = tf.unstack(a, WIDTH, axis=1)
    return tf.stack([columns[g.integer(WIDTH)] for _ in range(WIDTH)], axis=1)


def _convolved(g, a, b):
    return tf.tanh(_flat(tf.nn.conv2d(_image(a), tf.reshape(g.vector(), [2, 2, 1, 1]), [1, 1, 1, 1], "SAME")))


def _cross_entropy(g, a, b):
    losses = tf.nn.softmax_cross_entropy_with_logits_v2(labels=tf.nn.softmax(b), logits=a)
    return b * tf.expand_dims(tf.tanh(losses), 1)


def _looked_up(g, a, b):
    return a * tf.reduce_mean(tf.gather(g.matrix(), [g.integer(WIDTH), g.integer(WIDTH)]), 0)


def _leaky(x):
    return tf.maximum(x, 0.2 * x)


def _layer_norm(g, a, b):
    mean = tf.reduce_mean(a, -1, keepdims=True)
    normalized = (a - mean) * tf.rsqrt(tf.reduce_mean(tf.square(a - mean), -1, keepdims=True) + 0.1)
    return tf.tanh(normalized * g.vector() + g.vector()) if g.chance(0.5) else normalized


def _dense_on_three_axes(g, a, b):
    projected = tf.nn.bias_add(tf.tensordot(tf.stack([a, b], 1), g.matrix(), 1), g.vector())
    return tf.tanh(tf.reduce_sum(projected, 1))


def _scaled_by_sizes(g, a, b):
    large = (_rows(a) + 1) * g.pick([7, 70000])
    return a * tf.cast(large * large % 1000, a.dtype) / 1000 + b * 0.1


def _biased_by_its_size(g, a, b):
    product = tf.matmul(a, g.matrix())
    return tf.tanh(product + g.vector() / tf.cast(_rows(product) + 1, a.dtype))


def _unary(function):
    return lambda g, a, b: function(a)


MATH = [
    *map(_unary, [tf.tanh, tf.sigmoid, tf.sin, tf.cos, tf.negative, tf.abs, tf.atan, tf.erf]),
    lambda g, a, b: a + b,
    lambda g, a, b: a - g.vector(),
    lambda g, a, b: tf.tanh(a * b),
    lambda g, a, b: a / (2 + tf.square(b)),
    lambda g, a, b: tf.maximum(a, b + 0.013),
    lambda g, a, b: tf.minimum(a, g.vector() + 0.017),
    lambda g, a, b: tf.exp(-tf.square(a)),
    lambda g, a, b: tf.log1p(a * a),
    lambda g, a, b: tf.sqrt(a * a + 1) - tf.rsqrt(b * b + 1),
    lambda g, a, b: tf.pow(tf.sigmoid(a) + 0.5, tf.tanh(b)),
    lambda g, a, b: tf.tanh(tf.squared_difference(a, b)),
    lambda g, a, b: tf.clip_by_value(a, -0.61, 0.73),
    lambda g, a, b: tf.add_n([a, b, a]) * 0.3,
    lambda g, a, b: tf.tanh(tf.matmul(a, g.matrix(), transpose_b=g.chance(0.5))),
    lambda g, a, b: tf.tanh(tf.einsum("ij,kj,kl->il", a, b, a)),
    lambda g, a, b: a - tf.reduce_mean(b, g.pick([0, 1, None]), keepdims=True),
    lambda g, a, b: a * tf.tanh(tf.reduce_sum(b, g.pick([0, None]))),
    lambda g, a, b: a - tf.reduce_logsumexp(b, 1, keepdims=True),
    lambda g, a, b: a + tf.reduce_prod(tf.cos(b), 1, keepdims=True),
    lambda g, a, b: tf.cumsum(a, g.integer(2), exclusive=g.chance(0.5), reverse=g.chance(0.5)) * 0.4,
]
ARRAY = [
    _swapped_halves,
    _restacked,
    _looked_up,
    lambda g, a, b: a + tf.stop_gradient(b) * 0.5,
    lambda g, a, b: tf.where(a > 0.137, b, a * 0.5),
    lambda g, a, b: tf.reverse(a, [g.integer(2)]),
    lambda g, a, b: a[:, ::-1] * b[-1],
    lambda g, a, b: tf.pad(a[:, 1:], [[0, 0], [0, 1]], g.pick(["CONSTANT", "REFLECT"])),
    lambda g, a, b: tf.tile(tf.slice(a, [0, g.integer(3)], [-1, 2]), [1, 2]),
    lambda g, a, b: _flat(tf.transpose(_image(a), [0, 2, 1, 3])),
    lambda g, a, b: tf.gather(a, [g.integer(WIDTH) for _ in range(WIDTH)], axis=1),
    lambda g, a, b: _flat(tf.gather(a, tf.range(_rows(a)) // 2)) + b * 0.1,
    lambda g, a, b: a * tf.one_hot(tf.range(_rows(a)), WIDTH, dtype=a.dtype) + tf.ones_like(b),
]
NN = [
    *map(_unary, [tf.nn.softplus, tf.nn.softsign, tf.nn.softmax, tf.nn.log_softmax]),
    _normalized,
    _convolved,
    _cross_entropy,
    lambda g, a, b: tf.nn.relu(a - 0.019),
    lambda g, a, b: tf.nn.elu(a - 0.019),
    lambda g, a, b: tf.nn.leaky_relu(a - 0.019),
    lambda g, a, b: tf.nn.bias_add(a, g.vector()),
    lambda g, a, b: tf.nn.l2_normalize(a * a + 0.5, 1),
    lambda g, a, b: a + tf.tanh(tf.nn.l2_loss(b)),
    lambda g, a, b: _flat(tf.nn.avg_pool(_image(a), [1, 2, 2, 1], [1, 1, 1, 1], "SAME")),
    lambda g, a, b: tf.nn.sigmoid_cross_entropy_with_logits(labels=tf.sigmoid(b), logits=a + 0.019),
]
# What the passes look for.
FORMULAS = [
    _layer_norm,
    _dense_on_three_axes,
    _scaled_by_sizes,
    lambda g, a, b: _leaky(a - 0.019),
    lambda g, a, b: a * tf.sigmoid(a),
    lambda g, a, b: 0.5 * a * (1 + tf.tanh(0.7978845608028654 * (a + 0.044715 * tf.pow(a, 3)))),
    lambda g, a, b: a * 0.5 * (1.0 + tf.erf(a / 2**0.5)),
    lambda g, a, b: tf.tanh(tf.add_n([a * b, a * tf.cos(b), b])),
    lambda g, a, b: tf.tanh(tf.matmul(a, g.matrix()) + g.vector()),
    lambda g, a, b: tf.cast(a > 0.137, a.dtype) * b + a * 1,
    _biased_by_its_size,
]
LAYERS = MATH + ARRAY + NN + FORMULAS * 2

"""Layers that are spelled out op by op are compiled whole, with their gradients of any order."""

import os
import random

import numpy as np
import pytest
import tensorflow as tf

ROOT = np.sqrt(2 / np.pi)


def data(*shape, seed=0):
    return np.random.RandomState(seed).standard_normal(shape).astype("float32")


def vectors():
    return tf.Variable(data(4, seed=1)), tf.Variable(data(4, seed=2))


def with_moments(x):
    mean, variance = tf.nn.moments(x, [2], keep_dims=True)
    return (x - mean) * tf.rsqrt(variance + 1e-5)


def with_means(x):
    scale, offset = vectors()
    mean = tf.reduce_mean(x, -1, keepdims=True)
    variance = tf.reduce_mean(tf.square(x - mean), -1, keepdims=True)
    return scale * ((x - mean) / (variance + 1e-3) ** 0.5) + offset


def with_a_root(x):
    scale, offset = vectors()
    mean, variance = tf.nn.moments(x, [-1], keep_dims=True)
    return scale * (x - mean) / tf.sqrt(variance + 1e-3) + offset


def as_batch_normalization(x):
    return tf.nn.batch_normalization(x, *tf.nn.moments(x, [2], keep_dims=True), *vectors(), 1e-12)


SPELLINGS = [
    with_moments,
    with_means,
    with_a_root,
    as_batch_normalization,
    lambda x: x * (0.5 * (1.0 + tf.tanh(ROOT * (x + 0.044715 * tf.pow(x, 3))))),
    lambda x: 0.5 * x * (1 + tf.tanh(ROOT * (x + 0.044715 * (x * x * x)))),
    lambda x: x * (0.5 * (1.0 + tf.erf(x / 2**0.5))),
    lambda x: tf.sigmoid(x) * x,
    lambda x: tf.maximum(x, 0.2 * x),
    lambda x: tf.maximum(x * 0.2, x),
]


@pytest.fixture
def x():
    return tf.placeholder(tf.float32, [None, None, 4])


@pytest.fixture
def feeds(x):
    return [{x: data(*shape, 4) * [1, 0, 1, 1]} for shape in [(2, 3), (5, 2), (3, 9)]]


@pytest.mark.parametrize("gate", [False, True])
@pytest.mark.parametrize("layer", SPELLINGS)
def test_stacked_layers_with_shortcuts(compiled, x, feeds, layer, gate):
    hidden = x + layer(x)
    y = layer(hidden) * layer(hidden)
    grads = tf.gradients(tf.sin(y + hidden), [x, *tf.trainable_variables()], gate_gradients=gate)
    assert compiled([y, *grads], feeds, 1e-3).is_whole


@pytest.mark.parametrize("layer", SPELLINGS)
def test_second_derivatives(compiled, x, feeds, layer):
    (slope,) = tf.gradients(tf.sin(layer(x)), x)
    assert compiled(tf.gradients(tf.square(slope), x), feeds, 1e-3).is_whole


def test_a_chain_of_elementwise_ops_is_one_loop(compiled):
    x = tf.placeholder(tf.float32, [6, 4])
    y = 0.5 * x * (1 + tf.tanh(ROOT * (x + 0.044715 * tf.pow(tf.transpose(tf.reshape(x, [4, 6])), 3))))
    assert compiled([y], [{x: data(6, 4)}]).count("fused") == 1


@pytest.mark.parametrize("draw", [tf.random_uniform, tf.random_normal])
def test_seeded_draws_go_on_where_the_python_kernel_would(compiled, x, feeds, draw):
    noise = draw(tf.shape(x)[:2], seed=3)
    assert compiled([noise, tf.nn.dropout(x, 0.5, seed=1), draw([50_001], seed=4)], feeds, 2e-6).is_whole


@pytest.mark.parametrize("unique", [False, True])
def test_sampled_candidates(compiled, unique):
    labels = tf.placeholder(tf.int64, [None, 2])
    sampled = tf.random.log_uniform_candidate_sampler(labels, 2, 40, unique, 700, seed=5)
    assert compiled(list(sampled), [{labels: [[0, 699], [3, 50]]}] * 20, 1e-6).is_whole


@pytest.mark.parametrize("by_transposing", [False, True], ids=["NCHW ops", "as Keras does on a CPU"])
def test_a_network_with_channels_first_is_compiled_whole(compiled, by_transposing):
    def layer(kind, x, *settings):
        if not by_transposing:
            return kind(x, *settings, padding="same", data_format="channels_first")
        return tf.transpose(kind(tf.transpose(x, [0, 2, 3, 1]), *settings, padding="same"), [0, 3, 1, 2])

    tf.set_random_seed(1)
    images = tf.placeholder(tf.float32, [None, 9, 7, 6])
    first = tf.sin(layer(tf.layers.conv2d, images, 8, 3))
    joined = tf.concat([first, layer(tf.layers.separable_conv2d, first, 10, 3)], 1)
    mean, variance = tf.nn.moments(joined, [0, 2, 3], keep_dims=True)
    scaled = tf.pad(
        (joined - mean) * tf.rsqrt(variance + 0.1), [[0, 0], [0, 0], [1, 0], [0, 2]], "CONSTANT", None, -9
    )
    pooled = layer(tf.layers.max_pooling2d, scaled, 2, 2) + layer(tf.layers.average_pooling2d, scaled, 3, 2)
    y = layer(tf.layers.conv2d, pooled, 8, 2, (2, 1))
    fetches = [y, tf.argmax(y, 1), *tf.gradients(tf.sin(y), [images, *tf.trainable_variables()])]
    assert compiled(fetches, [{images: data(rows, 9, 7, 6)} for rows in (2, 3, 5)], 1e-3).is_whole


@pytest.mark.parametrize(
    ("size", "options"),
    [([13, 20], {}), ([3, 2], {"align_corners": True}), ([5, 9], {"half_pixel_centers": True}), ([5, 4], {})],
)
def test_a_bilinear_resize_is_compiled_whole(compiled, size, options):
    images = tf.placeholder(tf.float32, [None, 5, 4, 11])
    y = tf.layers.conv2d(
        tf.image.resize_bilinear(tf.sin(images), size, **options), 2, 1, kernel_initializer="ones"
    )
    fetches = [y, *tf.gradients(tf.sin(y), [images, *tf.trainable_variables()])]
    assert compiled(fetches, [{images: data(rows, 5, 4, 11)} for rows in (2, 3, 70)]).is_whole


@pytest.mark.parametrize("count", [1, 13, 5003])
def test_histograms_have_the_same_buckets(monkeypatch, latest, count):
    numbers = np.random.RandomState(0)
    edges = np.float32(1e-12 * 1.1 ** np.arange(770))
    spread = numbers.randn(3000) * 10.0 ** numbers.randint(-14, 30, 3000)
    pool = np.concatenate(
        [spread, edges, -edges, np.nextafter(edges, 0), [-0.0] * 99, [0] * 99, [-1e-35, 1e-35]]
    )
    x, values = tf.placeholder(tf.float32), pool[-count:]
    summary, found = tf.summary.histogram("h", x), []
    for setting in "off", "always":
        monkeypatch.setenv("EVERGRAPH_COMPILE", setting)
        with tf.Session() as session:
            found.append(tf.Summary.FromString(session.run(summary, {x: values})).value[0].histo)
            with pytest.raises(tf.errors.InvalidArgumentError, match="Infinity in summary histogram"):
                session.run(summary, {x: values + np.inf})
            outcome = latest(session)
    assert outcome.count("_tally") == 1
    for field in "sum", "sum_squares":
        assert getattr(found[1], field) == pytest.approx(getattr(found[0], field), rel=1e-12)
        setattr(found[1], field, getattr(found[0], field))
    assert found[0] == found[1]


@pytest.mark.parametrize("seed", range(int(os.environ.get("CONVOLUTIONS", 6))))
def test_convolutions_to_a_few_channels_and_their_gradients(compiled, seed):
    choose, numbers = random.Random(seed).choice, np.random.RandomState(seed)
    window, stride, few = (
        [choose([1, 3, 4, 5]), choose([2, 3, 5])],
        choose([1, 1, 2, 3]),
        choose([1, 2, 3, 4]),
    )
    dilation, padding = choose([1, 2]) if stride == 1 else 1, choose(["SAME", "VALID"])
    x = tf.placeholder(tf.float32, [None, 11, 14, few])
    widening, narrowing = (
        tf.Variable(numbers.randn(*window, *pair).astype("f") / 5) for pair in [(few, 20), (20, few)]
    )
    y = tf.nn.conv2d(x, widening, [1, stride, stride, 1], padding, dilations=[1, dilation, dilation, 1])
    y = tf.nn.conv2d(
        tf.pad(y, [[0, 0], [4, 4], [4, 4], [0, 0]]),
        narrowing,
        [1] * 4,
        padding,
        dilations=[1, dilation, dilation, 1],
    )
    feeds = [{x: numbers.randn(rows, 11, 14, few)} for rows in (3, 1, 5)]
    assert compiled([y, *tf.gradients(tf.sin(y), [x, widening, narrowing])], feeds).is_whole

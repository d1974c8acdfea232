"""Layers that are spelled out op by op become one kernel, with the same values and gradients."""

import numpy as np
import pytest
import tensorflow as tf

ROOT = np.sqrt(2 / np.pi)


def data(*shape, seed=0):
    return np.random.RandomState(seed).standard_normal(shape)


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
    ("_LayerNorm", with_moments),
    ("_LayerNorm", with_means),
    ("_LayerNorm", with_a_root),
    ("_LayerNorm", as_batch_normalization),
    ("_TanhGelu", lambda x: x * (0.5 * (1.0 + tf.tanh(ROOT * (x + 0.044715 * tf.pow(x, 3)))))),
    ("_TanhGelu", lambda x: 0.5 * x * (1 + tf.tanh(ROOT * (x + 0.044715 * (x * x * x))))),
    ("_Gelu", lambda x: x * (0.5 * (1.0 + tf.erf(x / tf.sqrt(tf.constant(2.0, x.dtype)))))),
    ("_Swish", lambda x: tf.sigmoid(x) * x),
    ("_LeakyRelu", lambda x: tf.maximum(x, 0.2 * x)),
    ("_LeakyRelu", lambda x: tf.maximum(x * 0.2, x)),
]


@pytest.fixture
def x():
    return tf.placeholder(tf.float64, [None, None, 4])


@pytest.fixture
def feed(x):
    return {x: data(2, 3, 4) * [1, 0, 1, 1]}


@pytest.mark.parametrize("gate", [False, True])
@pytest.mark.parametrize(("name", "layer"), SPELLINGS)
def test_stacked_layers_with_shortcuts(rewritten, x, feed, name, layer, gate):
    hidden = x + layer(x)
    y = layer(hidden) * layer(hidden)
    grads = tf.gradients(tf.sin(y + hidden), [x, *tf.trainable_variables()], gate_gradients=gate)
    types = rewritten([y, *grads], feed, 1e-9)
    assert {name, name + "Grad"} <= set(types)
    assert not {"Mean", "Tanh", "Erf", "Sigmoid", "Maximum"} & set(types)
    assert name in rewritten([y], feed, 1e-9)
    assert name + "Grad" in rewritten(grads[-1:], feed, 1e-9)


@pytest.mark.parametrize(("name", "layer"), SPELLINGS)
def test_second_derivatives_are_right(rewritten, x, feed, name, layer):
    (slope,) = tf.gradients(tf.sin(layer(x)), x)
    curvature = tf.gradients(tf.square(slope), x)
    assert name + "Grad" in rewritten([slope], feed, 1e-9)
    # A leaky ReLU's slope does not depend smoothly on anything, so its inner values get no second gradient.
    assert (name + "Grad" in rewritten(curvature, feed, 1e-9)) == (name == "_LeakyRelu")


def test_a_loss_on_an_inner_value_counts(rewritten, x, feed):
    mean, variance = tf.nn.moments(x, [2], keep_dims=True)
    y = (x - mean) * tf.rsqrt(variance + 1e-5)
    assert "_LayerNorm" not in rewritten(tf.gradients([tf.sin(y), mean], x), feed)
    assert "_LayerNorm" not in rewritten([y, variance], feed)


def test_stopped_and_overridden_gradients_are_kept(rewritten, x, feed):
    gate = tf.sigmoid(x)
    stopped = tf.gradients(x * gate, x, stop_gradients=[gate])
    with x.graph.gradient_override_map({"Sigmoid": "Identity"}):
        overridden = tf.gradients(x * tf.sigmoid(x), x)
    assert "_SwishGrad" not in rewritten(stopped + overridden, feed)


def test_other_axes_and_numbers_are_other_formulas(rewritten, x, feed):
    mean, variance = tf.nn.moments(x, [1], keep_dims=True)
    nearly_gelu = 0.5 * x * (1 + tf.tanh(0.8 * (x + 0.044715 * x**3)))
    types = rewritten([(x - mean) * tf.rsqrt(variance + 1e-5), nearly_gelu, tf.maximum(x, 2 * x)], feed)
    assert not {name for name, _ in SPELLINGS} & set(types)


def test_in_a_loop_only_the_value_is_fused(rewritten, x, feed):
    y = tf.map_fn(lambda row: row * tf.sigmoid(row), x)
    assert "_Swish" in rewritten([y], feed)
    assert "_Swish" not in rewritten(tf.gradients(y, x), feed)


def test_a_dropout_mask_is_made_without_booleans(rewritten, x, feed):
    y = tf.nn.dropout(x, 0.5, seed=1)
    types = rewritten([y, *tf.gradients(y, x)], feed)
    assert "_Mask" in types
    assert not {"GreaterEqual", "Cast", "Add"} & set(types)

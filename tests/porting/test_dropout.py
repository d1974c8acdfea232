import warnings

import pytest
import tensorflow as tf
import torch

import evergraph
from evergraph.errors import MistakeWarning


def before_1_14(x, keep=0.5):
    return tf.div(x, keep) * tf.floor(keep + tf.random_uniform(tf.shape(x)))


def wrapped_cell(**options):
    def build(x):
        cell = tf.nn.rnn_cell.BasicRNNCell(50, name="cell", reuse=tf.AUTO_REUSE)
        cell = tf.nn.rnn_cell.DropoutWrapper(cell, 0.5, 0.5, **options) if options else cell
        return tf.nn.dynamic_rnn(cell, tf.reshape(x, [1, 2, 50]), dtype=tf.float32)[0]

    return build


DROPOUTS = {
    "keep_prob": lambda x: tf.nn.dropout(x, 0.3),
    "noise_shape": lambda x: tf.reshape(tf.nn.dropout(x[None], rate=0.3, noise_shape=[1, 100]), [-1]),
    "computed rate": lambda x: tf.nn.dropout(x, rate=x[-1] / 4),
    "layer": lambda x: tf.layers.dropout(x, training=x[-1] > 0),
    "keras": lambda x: tf.keras.layers.Dropout(0.5)(x, training=True),
    "before 1.14": before_1_14,
    "in a loop": lambda x: tf.while_loop(
        lambda i, _: i < 2, lambda i, _: (i + 1, tf.nn.dropout(x, 0.5)), [0, x]
    )[1],
}


@pytest.fixture(autouse=True)
def without_warnings():
    warnings.simplefilter("error", MistakeWarning)


@pytest.mark.parametrize("name", DROPOUTS)
def test_eval_turns_dropout_off_and_train_turns_it_on(session, name):
    x = tf.placeholder(tf.float32, [100])
    module = evergraph.to_torch(session, x, DROPOUTS[name](x))
    given = torch.linspace(1, 2, 100, requires_grad=True)
    result = module.eval()(given)
    result.sum().backward()

    assert torch.equal(result, given) and given.grad.eq(1).all()
    assert 0 < module.train()(given).count_nonzero() < 100


@pytest.mark.parametrize("variational", [False, True])
def test_eval_turns_off_the_dropout_of_a_cell(session, variational):
    x, given = tf.placeholder(tf.float32, [100]), torch.linspace(-1, 1, 100)
    y = wrapped_cell(variational_recurrent=variational, input_size=50, dtype=tf.float32)(x)
    plain = wrapped_cell()(x)
    session.run(tf.global_variables_initializer())

    result = evergraph.to_torch(session, x, y).eval()(given)

    torch.testing.assert_close(result, torch.tensor(session.run(plain, {x: given.numpy()})))


@pytest.mark.parametrize(
    ("build", "named"),
    [
        (lambda x: x + tf.random_normal([2]), "RandomStandardNormal"),
        (lambda x: x * tf.floor(0.5 + tf.random_uniform([2])), "RandomUniform"),
        (lambda x: x / 0.25 * tf.floor(0.5 + tf.random_uniform([2])), "RandomUniform"),
        (lambda x: tf.layers.batch_normalization(x[None, None, None], training=True), "FusedBatchNorm"),
    ],
)
def test_what_else_stays_on_after_eval_is_named_once(session, build, named):
    x = tf.placeholder(tf.float32, [2])
    y = build(x)
    session.run(tf.global_variables_initializer())
    module = evergraph.to_torch(session, x, y)
    module([1, 2])

    with pytest.warns(MistakeWarning, match=named):
        module.eval()([1, 2])
    module([1, 2])

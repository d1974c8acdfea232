"""An optimizer with nothing to do says why."""

import pytest
import tensorflow as tf


def refusal(loss, **options):
    with pytest.raises(ValueError) as caught:
        tf.train.GradientDescentOptimizer(0.1).minimize(loss, **options)
    return str(caught.value)


def logits(**options):
    with tf.variable_scope("model/generator", **options):
        return tf.get_variable("w", [2, 3]) * 2


def test_no_variables_names_the_filter_and_the_scopes():
    message = refusal(tf.reduce_sum(logits()), var_list=tf.trainable_variables("generator"))

    assert message.startswith("No variables to optimize.")
    assert f"The filter 'generator' at {__file__}:" in message
    assert "as 'model/generator' does" in message and "scopes ['model/generator']" in message


def test_a_filter_applied_too_early_is_named():
    early = tf.trainable_variables("model")

    assert "applied before model/generator/w:0 was made" in refusal(tf.reduce_sum(logits()), var_list=early)


def test_a_graph_without_variables_says_so():
    assert "has no trainable variables" in refusal(tf.constant(1.0))


@pytest.mark.parametrize("use_resource", [False, True])
@pytest.mark.parametrize(
    ("cut", "words"),
    [
        (lambda x: tf.cast(tf.argmax(x, name="cut"), tf.float32), "'cut' (ArgMax)"),
        (lambda x: tf.stop_gradient(x, name="cut"), "'cut' (StopGradient)"),
        (lambda x: tf.round(x, name="cut"), "'cut' (Round)"),
        (lambda x: tf.cast(tf.greater(x, 0, name="cut"), tf.float32), "'cut' (Greater)"),
    ],
)
def test_no_gradients_names_the_op_where_they_stop(cut, words, use_resource):
    message = refusal(tf.reduce_sum(cut(logits(use_resource=use_resource))))

    assert message.startswith("No gradients provided for any variable")
    assert f"The gradient stops at {words}, made at {__file__}:" in message
    assert message.count("stops at") == 1


def test_the_two_step_form_names_the_op_too():
    optimizer = tf.train.GradientDescentOptimizer(0.1)
    pairs = optimizer.compute_gradients(tf.reduce_sum(tf.stop_gradient(logits())))

    with pytest.raises(ValueError, match="stops at 'StopGradient'"):
        optimizer.apply_gradients(pairs)


def test_a_loss_of_other_variables_names_them():
    message = refusal(tf.reduce_sum(logits()), var_list=[tf.Variable(1.0)])

    assert "not computed from these variables' values. It depends on model/generator/w." in message

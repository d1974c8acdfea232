"""Graphs rewritten for quantization-aware training: their variables, and their numbers over some steps."""

import numpy as np
import tensorflow as tf
from probe import data, raises, show

TOLERANCE = 2e-3
# After a batch norm, rounding errors can move a value to the next level. Fine levels keep that small.
FINE = {"activation_bits": 15}
slim, quantize = tf.contrib.slim, tf.contrib.quantize


def norm(is_training, **options):
    return dict(normalizer_fn=slim.batch_norm, normalizer_params=dict(is_training=is_training, decay=0.5, **options))


def rewritten(model, is_training, options):
    y = tf.identity(model(tf.placeholder_with_default(data(3, 4, 4, 2), [3, 4, 4, 2], "x"), is_training), "result")
    loss, before = tf.reduce_mean(tf.square(y - 0.5)), tf.global_variables()
    if is_training:
        quantize.experimental_create_training_graph(**options)
    else:
        quantize.experimental_create_eval_graph(**{k: v for k, v in options.items() if "delay" not in k})
    print([each.op.name for each in tf.global_variables()[len(before) :] if each.op.name.endswith(("min", "step", "min/biased")) and "local" not in each.op.name])
    return loss


def report(model, **options):
    with tf.Graph().as_default(), tf.Session() as sess:
        loss = rewritten(model, True, options)
        grads = tf.gradients(loss, tf.trainable_variables()[0])
        sess.run(tf.global_variables_initializer())
        for seed, each in enumerate(tf.trainable_variables()):
            each.load(0.5 * data(*each.shape.as_list(), seed=seed) + ("gamma" in each.name), sess)
        # A range of one batch ends at that batch's maximum, where rounding decides whether a gradient passes.
        show("first", sess.run(loss))
        for seed in (1, 2):
            value, slopes = sess.run([loss, grads], {"x:0": data(3, 4, 4, 2, seed=seed)})
            show("step", [value, np.abs(slopes[0]).sum()])
        # Each alone, as 1.15.5 leaves open whether a step reads a moving statistic before it updates it.
        for update in tf.get_collection("update_ops"):
            sess.run(update)
        show("after", sess.run(loss))
        path = tf.train.Saver().save(sess, "./model")
    with tf.Graph().as_default(), tf.Session() as sess:
        loss = rewritten(model, False, options)
        tf.train.Saver().restore(sess, path)
        show("eval", sess.run(loss))


def plain(x, is_training):
    x = slim.max_pool2d(slim.conv2d(x, 3, 3, scope="conv"), 2)
    return slim.fully_connected(slim.flatten(x), 2, None, scope="logits")


def case_plain_layers():
    report(plain)
    report(plain, quant_delay=3, symmetric=True, weight_bits=4, activation_bits=5)
    report(plain, scope="conv")


def case_core_layers_and_bare_ops():
    def model(x, is_training):
        x = tf.layers.conv2d(x, 2, 1, activation=tf.nn.relu6)
        x = tf.layers.separable_conv2d(x, 3, 2, activation=tf.nn.relu)
        x = tf.reshape(x, [3, -1])
        return tf.matmul(x, tf.get_variable("w", [27, 2], use_resource=True)) + tf.get_variable("b", [2])

    report(model)


def case_fused_batch_norms():
    def model(x, is_training):
        x = slim.conv2d(x, 3, 3, scope="conv", **norm(is_training, scale=True))
        x = slim.separable_conv2d(x, None, 3, 2, scope="depthwise", **norm(is_training))
        x = slim.separable_conv2d(x, None, 3, 1, rate=2, scope="atrous", **norm(is_training))
        return slim.conv2d(x, 2, 1, activation_fn=None, scope="projection", **norm(is_training))

    report(model, **FINE)
    report(model, freeze_bn_delay=2, **FINE)


def case_unfused_batch_norms():
    def model(x, is_training):
        x = slim.conv2d(x, 3, 3, scope="conv", **norm(is_training, scale=True, fused=False))
        return slim.fully_connected(slim.flatten(x), 4, scope="dense", **norm(is_training))

    report(model, **FINE)
    report(model, freeze_bn_delay=2, **FINE)


def case_shortcuts():
    def model(x, is_training):
        x = slim.conv2d(x, 2, 1, scope="stem")
        with tf.variable_scope("early"):
            x = tf.nn.relu(x + slim.conv2d(x, 2, 3, activation_fn=None, **norm(is_training)))
        with tf.variable_scope("late"):
            x = x + slim.conv2d(x, 2, 1)
        with tf.variable_scope("linear"):
            x = tf.identity(slim.conv2d(x, 2, 1, activation_fn=tf.identity, **norm(is_training)) + x)
        return x

    report(model)
    report(model, quant_delay=2, **FINE)


def case_arithmetic_between_layers():
    def model(x, is_training):
        x = slim.conv2d(x, 2, 1, activation_fn=None, scope="conv")
        with tf.name_scope("hard_swish"):
            x = x * tf.nn.relu6(x + 3.0) * (1 / 6)
        gate = slim.conv2d(tf.reduce_mean(x, [1, 2], keepdims=True), 2, 1, activation_fn=tf.sigmoid, scope="gate")
        return tf.nn.relu(tf.tanh(x * gate)) * 2.0 + tf.tanh(x) * 3.0

    report(model)
    report(model, quant_delay=2)


def case_default_forms():
    loss = tf.reduce_sum(plain(tf.constant(data(1, 4, 4, 2)), True))
    quantize.create_training_graph(quant_delay=2)
    count = len(tf.global_variables())
    quantize.create_eval_graph()
    print(count, len(tf.global_variables()), len(tf.trainable_variables()))
    print([op.name for op in tf.get_default_graph().get_operations() if op.type.startswith("FakeQuant")])
    tf.train.GradientDescentOptimizer(0.1).minimize(loss)
    raises("too late", quantize.create_training_graph, "Training op found in graph")

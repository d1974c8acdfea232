"""tf.layers beyond the defaults: the ops that each option adds, and sharing in unusual scopes."""

import inspect

import numpy as np
import tensorflow as tf
from probe import data, names, raises, show

layers = tf.layers


def list_ops():
    listed = [op for op in tf.get_default_graph().get_operations() if "/Initializer/" not in op.name]
    print(" ".join(op.name for op in listed))


def check(build, *shape, run=True):
    """The ops, and under a graph seed the outputs and the variables after one round of updates."""
    with tf.Graph().as_default():
        tf.set_random_seed(3)
        x = tf.placeholder(tf.float32, (None,) + shape[1:], "x")
        y = build(x)
        print(y.name, y.shape.as_list(), names(tf.get_collection(tf.GraphKeys.UPDATE_OPS)))
        list_ops()
        if run:
            with tf.Session() as sess:
                sess.run(tf.global_variables_initializer())
                show("output", sess.run(y, {x: data(*shape)}))
                for update in tf.get_collection(tf.GraphKeys.UPDATE_OPS)[:1]:
                    sess.run(update, {x: data(*shape)})
                for variable in tf.global_variables():
                    show(variable.name, sess.run(variable))


def switch(value):
    return tf.placeholder_with_default(value, [], "training")


def case_signatures():
    for name in sorted(dir(layers)):
        if name[0] != "_" and name not in ("experimental", "lazy_names", "annotations"):
            print(name, " ".join(inspect.signature(getattr(layers, name)).parameters))


def case_transposed_convolutions():
    check(lambda x: layers.conv2d_transpose(x, 2, 3, 2), 2, 3, 2, 2)
    check(lambda x: layers.conv2d_transpose(x, 1, (2, 3), (3, 1), "same", activation=tf.tanh), 1, 3, 2, 2)
    check(lambda x: layers.conv3d_transpose(x, 2, 2, 2, "same"), 1, 2, 1, 2, 2)
    check(lambda x: layers.conv3d_transpose(x, 1, 2, use_bias=False), 1, 2, 1, 2, 2)


def case_separable_convolutions():
    check(lambda x: layers.separable_conv1d(x, 2, 3, 2, depth_multiplier=2), 2, 6, 2)
    check(lambda x: layers.separable_conv1d(x, 2, 2, dilation_rate=2, padding="same"), 2, 6, 2)
    check(lambda x: layers.separable_conv2d(x, 3, 2, activation=tf.nn.relu), 1, 3, 3, 2)


def case_causal_convolution():
    check(lambda x: layers.conv1d(x, 2, 2, padding="causal"), 1, 4, 2)


def case_channels_first():
    first = {"data_format": "channels_first"}
    check(lambda x: layers.max_pooling1d(x, 2, 2, **first), 1, 2, 4)
    check(lambda x: layers.average_pooling3d(x, 2, 1, **first), 1, 2, 2, 3, 2)
    check(lambda x: layers.flatten(x, **first), 2, 2, 3)
    # 1.15.5 has no processor kernels for these.
    check(lambda x: layers.conv1d(x, 2, 3, **first), 1, 2, 5, run=False)
    check(lambda x: layers.conv2d(x, 2, 3, **first), 1, 3, 5, 4, run=False)
    check(lambda x: layers.separable_conv2d(x, 2, 3, **first), 1, 3, 5, 4, run=False)
    check(lambda x: layers.max_pooling2d(x, 2, 2, **first), 1, 3, 5, 4, run=False)


def case_transposed_convolution_with_channels_first():
    tf.set_random_seed(1)
    y = layers.conv2d_transpose(
        tf.constant(data(1, 3, 2, 2)), 2, 2, 2, data_format="channels_first", use_bias=False
    )
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        show(str(y.shape), sess.run(y))


def case_dropout_options():
    check(lambda x: layers.dropout(x, 0.4, training=switch(True)), 3, 4)
    check(lambda x: layers.dropout(x, 0.5, [None, 1], training=True), 6, 2)
    check(lambda x: layers.dropout(x, 0.5, [tf.shape(x)[0], 1], training=True), 6, 2)
    check(lambda x: layers.dropout(x, tf.constant(0.25), training=tf.constant(True)), 3, 4)
    check(lambda x: layers.dropout(x, training=1), 3, 4)
    check(lambda x: layers.dropout(x, training=None), 3, 4)


def case_batch_normalization_with_each_kind_of_switch():
    for fused in (True, False):
        check(lambda x: layers.batch_normalization(x, training=switch(True), fused=fused), 2, 2, 1, 2)
        check(lambda x: layers.batch_normalization(x, training=tf.constant(False), fused=fused), 2, 2, 1, 2)
    check(lambda x: layers.batch_normalization(x, training=tf.Variable(True, trainable=False)), 3, 2)
    check(lambda x: layers.batch_normalization(x, training=True, trainable=False, scale=False), 2, 1, 1, 2)


def case_batch_normalization_over_other_axes_and_types():
    check(lambda x: layers.batch_normalization(x, [1, 2], training=True), 3, 2, 2)
    check(lambda x: layers.batch_normalization(x, 1, training=True), 3, 2, 2)
    check(lambda x: layers.batch_normalization(tf.cast(x, tf.float64), training=True), 3, 2)
    check(lambda x: layers.batch_normalization(tf.cast(x, tf.float16), training=True), 3, 2, run=False)
    raises("axis", lambda: layers.batch_normalization(tf.zeros([2, 2]), 2), "Invalid axis")
    raises("rank", lambda: layers.batch_normalization(tf.placeholder(tf.float32)), "undefined rank")


def case_batch_renormalization():
    limits = {"rmin": 0.9, "rmax": 1.1, "dmax": 0.2}
    check(lambda x: layers.batch_normalization(x, training=True, renorm=True, renorm_clipping=limits), 4, 2)
    check(lambda x: layers.batch_normalization(x, training=switch(True), renorm=True), 4, 2)


def case_virtual_batches_and_adjustment():
    check(lambda x: layers.batch_normalization(x, training=True, virtual_batch_size=2), 6, 2)

    def adjust(shape):
        return tf.fill(shape[-1:], 2.0), tf.fill(shape[-1:], 0.5)

    check(lambda x: layers.batch_normalization(x, training=switch(True), adjustment=adjust), 4, 2)


def case_regularizers_count_once_for_shared_weights_and_each_time_for_outputs():
    x = tf.constant(data(2, 3))
    for reuse in (False, True):
        options = {"kernel_regularizer": tf.nn.l2_loss, "activity_regularizer": tf.nn.l2_loss}
        layers.dense(x, 2, name="fit", reuse=reuse, kernel_initializer=tf.ones_initializer(), **options)
    with tf.variable_scope("scoped", regularizer=tf.reduce_sum):
        layer = layers.Dense(1, kernel_initializer="ones", bias_regularizer=tf.nn.l2_loss)
        layer(x)
    losses = tf.get_collection(tf.GraphKeys.REGULARIZATION_LOSSES)
    print(names(losses), len(layer.losses))
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        show("losses", sess.run(losses))


def case_constraints_apply_after_a_step():
    ones = tf.ones_initializer()
    y = layers.dense(tf.ones([1, 2]), 1, kernel_initializer=ones, kernel_constraint=tf.nn.relu)
    train = tf.train.GradientDescentOptimizer(3.0).minimize(y)
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        sess.run(train)
        print([value.tolist() for value in sess.run(tf.trainable_variables())])


def case_custom_getters_may_return_tensors():
    def doubled(getter, name, **kwargs):
        print(name, kwargs["shape"], kwargs["trainable"], type(kwargs["initializer"]).__name__)
        return 2 * getter(name, **kwargs)

    def build(x):
        with tf.variable_scope("net", custom_getter=doubled):
            layer = layers.Conv1D(2, 2, kernel_regularizer=tf.nn.l2_loss)
            y = layers.dense(layer(x), 1)
        print(names(layer.trainable_weights), names(tf.get_collection(tf.GraphKeys.REGULARIZATION_LOSSES)))
        return y

    check(build, 1, 3, 2)


def case_partitioned_and_resource_variables():
    def build(x, **options):
        with tf.variable_scope("net", **options):
            layer = layers.Dense(2, kernel_regularizer=tf.nn.l2_loss)
            y = layer(x)
        print(names(layer.trainable_weights), names(layer.non_trainable_weights))
        return y

    check(lambda x: build(x, partitioner=tf.fixed_size_partitioner(2)), 2, 4)
    check(lambda x: build(x, use_resource=True), 2, 4)


def case_names_of_layer_objects():
    x = tf.zeros([1, 2])
    for options in ({}, {"name": "a/b"}, {"_scope": "fixed"}, {"_reuse": tf.AUTO_REUSE}, {}):
        with tf.variable_scope("outer"):
            layer = layers.Dense(2, **options)
            first = layer(x)
        with tf.name_scope("later"):
            print(layer.name, layer.scope_name, layer.kernel.name, first.name, layer(x).name)
    with tf.variable_scope("given") as scope:
        print(layers.dense(x, 1, name=scope).name, layers.Dense(1)(x, scope="chosen").name)
    print(names(tf.global_variables()))
    raises("unused", lambda: layers.Dense(1).scope_name)
    raises("keyword", lambda: layers.Dense(1, colour=2), "colour")
    raises("function keyword", lambda: layers.dense(x, 1, colour=2), "colour")
    raises("strides", lambda: layers.max_pooling2d(x, 2), "strides")
    raises("integers", lambda: layers.dense(tf.zeros([1, 2], tf.int32), 1), "non-floating")
    raises("kernel", lambda: layers.conv2d(tf.zeros([1, 3, 3, 1]), 1, (1, 1, 1)), "kernel_size")


def case_layers_inside_control_flow():
    layer = layers.Dense(2, kernel_initializer="ones", kernel_regularizer=tf.nn.l2_loss)
    y = tf.map_fn(layer, tf.constant(data(2, 1, 3)))
    z = tf.cond(switch(True), lambda: layers.dense(y, 1, kernel_initializer="ones"), lambda: y)
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        show("result", sess.run(z))
    print(names(tf.global_variables()))


def case_keras_style():
    with layers.experimental.keras_style_scope():
        layer = layers.Dense(1, name="styled")
        raises("reuse", lambda: layers.dense(tf.zeros([1, 1]), 1, reuse=True), "not allowed")
    with tf.variable_scope("net", initializer=tf.ones_initializer()):
        print(layer(np.zeros([1, 2], "float32")).name, layer.kernel.name, layer.kernel.op.type)


def case_output_shapes_without_building():
    print(layers.Conv2D(2, 3, 2).compute_output_shape([None, 8, None, 1]).as_list())
    print(layers.Conv2DTranspose(2, 3, 2).compute_output_shape([None, 8, None, 1]).as_list())
    print(layers.Conv1D(2, 3, dilation_rate=2).compute_output_shape([4, 8, 1]).as_list())
    print(layers.MaxPooling3D(2, 3, "same", "channels_first").compute_output_shape([1, 2, 7, 6, 4]).as_list())
    print(layers.Flatten().compute_output_shape([None, 2, 3]).as_list(), tf.global_variables())

"""contrib.layers: the ops, variables, collections and seeded values of each layer and option."""

import zlib

import tensorflow as tf
from probe import data, names, raises, show

TOLERANCE = 1e-3
layers, framework = tf.contrib.layers, tf.contrib.framework


def check(shape, *calls, ops=True):
    for number, call in enumerate(calls):
        with tf.Graph().as_default() as graph:
            tf.set_random_seed(1)
            x, flag = tf.constant(data(*shape)), tf.placeholder_with_default(True, [])
            y = call(x, flag)
            listing = " ".join(names(graph.get_operations()))
            print(number, y.name, y.shape, names(tf.model_variables()), len(tf.trainable_variables()))
            if ops:
                print(len(graph.get_operations()), "ops", "x%x" % zlib.crc32(listing.encode()))
            print([names(tf.get_collection(key)) for key in ("regularization_losses", "update_ops", "mine")])
            with tf.Session() as sess:
                sess.run(tf.global_variables_initializer())
                show("output", sess.run(y))
                sess.run(tf.get_collection("update_ops") + tf.get_collection("mine"))
                for variable in tf.global_variables():
                    if "moving" in variable.name:
                        show(variable.name, sess.run(variable))


def case_convolutions():
    l2 = layers.l2_regularizer(0.1)
    check(
        [2, 4, 4, 2],
        lambda x, _: layers.conv2d(x, 2, 3, weights_regularizer=l2, variables_collections={"biases": ["mine"]}),
        lambda x, _: layers.conv2d(x, 2, 3, normalizer_fn=layers.batch_norm, outputs_collections="mine"),
        lambda x, _: layers.conv2d_transpose(x, 1, 3, 2),
        lambda x, _: layers.conv3d(x[None], 1, 2),
        lambda x, _: layers.conv3d_transpose(x[None], 1, 2),
        lambda x, _: layers.separable_conv2d(x, 2, 3, 2, weights_regularizer=l2),
        lambda x, _: layers.separable_conv2d(x, None, 3, 2, stride=2, weights_regularizer=l2),
        lambda x, _: layers.conv2d_in_plane(x, 3),
        lambda x, _: layers.repeat(x, 2, layers.conv2d, 2, 1),
    )
    raises("rank", lambda: layers.conv2d(tf.ones([2, 3, 4]), 1, 1), "expects input with rank 4")
    raises("format", lambda: layers.conv2d(tf.ones([1, 2, 3, 4]), 1, 1, data_format="HWC"), "data_format")


def case_batch_norm():
    norm = layers.batch_norm
    calls = [
        lambda x, flag: norm(x, 0.5, scale=True, param_regularizers={"gamma": layers.l1_regularizer(1.0)}),
        lambda x, flag: norm(x, 0.5, is_training=flag),
        lambda x, flag: norm(x, 0.5, is_training=False, center=False, updates_collections=None),
        lambda x, flag: norm(x, 0.5, is_training=flag, updates_collections=None),
        lambda x, flag: norm(x, 0.5, is_training=flag, updates_collections="mine"),
        lambda x, flag: norm(x, 0.5, is_training=flag, updates_collections=None, fused=False),
        lambda x, flag: norm(x, 0.5, is_training=flag, updates_collections="mine", fused=False),
        lambda x, flag: norm(x, 0.5, scale=True, updates_collections="mine", fused=False, data_format="NCHW"),
        lambda x, flag: norm(x, 0.5, zero_debias_moving_mean=True),
        lambda x, flag: norm(x, 0.5, batch_weights=[1.0, 2.0, 0.5]),
        lambda x, flag: norm(x, 0.5, renorm=True),
    ]
    check([3, 2, 2, 2], *calls)
    check([3, 2], *calls[:4])


def case_other_normalizations():
    check(
        [2, 2, 2, 4],
        lambda x, _: layers.layer_norm(x),
        lambda x, _: layers.instance_norm(x, data_format="NCHW"),
        lambda x, _: layers.group_norm(x, 2),
        lambda x, _: layers.group_norm(x, 2, 1, (2, 3), mean_close_to_zero=True),
    )


def case_pools_and_small_layers():
    check(
        [2, 4, 4, 2],
        lambda x, _: layers.max_pool2d(x, 3, outputs_collections="mine"),
        lambda x, _: layers.avg_pool2d(x, 3, 1, "SAME"),
        lambda x, _: layers.max_pool3d(x[None], 2),
        lambda x, _: tf.contrib.slim.pool(x, 2, "AVG"),
        lambda x, _: layers.dropout(x, 0.7),
        lambda x, flag: layers.dropout(x, is_training=flag, seed=3),
        lambda x, _: layers.flatten(x),
        lambda x, _: layers.softmax(x),
        lambda x, _: layers.maxout(x, 1),
        lambda x, _: layers.spatial_softmax(x, 0.5),
        lambda x, _: layers.relu6(x, 3),
        lambda x, _: layers.one_hot_encoding([1, 0], 3),
        lambda x, _: layers.embed_sequence([[1, 1]], 3, 2, unique=True),
        lambda x, _: layers.l1_l2_regularizer(0.1, 0.2)(x),
        lambda x, _: layers.apply_regularization(layers.l2_regularizer(0.0), [x, x]),
        lambda x, _: layers.variance_scaling_initializer(mode="FAN_OUT")([2, 3]),
    )
    check(
        [2, 3, 4, 1],
        lambda x, _: layers.unit_norm(x, 2),
        lambda x, _: tf.identity(layers.images_to_sequence(x)),
        lambda x, _: tf.identity(layers.sequence_to_images(x[0], 2)),
        lambda x, _: tf.identity(tf.gradients(layers.scale_gradient(x, 3.0), x)[0], "slope"),
        ops=False,
    )


def case_summaries_of_optimize_loss():
    w = tf.Variable([1.0, 2.0], name="w")
    layers.summarize_activation(tf.nn.relu6(w))
    layers.summarize_collection("variables")
    train = layers.optimize_loss(
        tf.reduce_sum(w * w), tf.train.create_global_step(), 0.1, tf.train.AdagradOptimizer,
        gradient_multipliers={"w:0": 2.0}, clip_gradients=1.0, summaries=layers.OPTIMIZER_SUMMARIES,
    )
    print(names(tf.get_collection("summaries")), names(tf.global_variables()))
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        sess.run(train)
        show("w", sess.run(w))


def case_assign_from_checkpoint_slices_partitioned_variables():
    tf.Variable(data(4, 2), name="table")
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        tf.train.Saver().save(sess, "./m")
    with tf.Graph().as_default(), tf.Session() as sess:
        parts = list(framework.model_variable("table", [4, 2], partitioner=tf.fixed_size_partitioner(2)))
        other = framework.local_variable(1.0, name="other")
        raises("missing", lambda: framework.assign_from_checkpoint("./m", [other]), "missing")
        raises("shape", lambda: framework.assign_from_checkpoint("./m", {"table": other}))
        sess.run(*framework.assign_from_checkpoint("./m", parts + [other], ignore_missing_vars=True))
        show("parts", sess.run(parts))
        print(framework.assign_from_checkpoint_fn("./m", [other], ignore_missing_vars=True))
        print(names(framework.filter_variables(parts + [other], ["t"], ["_0"], reg_search=False)))

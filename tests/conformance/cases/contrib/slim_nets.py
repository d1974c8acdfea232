"""slim's networks: the variables that checkpoints need, the end points, and how the weights start."""

import zlib

import tensorflow as tf
import tensorflow.contrib.slim as slim
from probe import data, raises, show
from tensorflow.contrib.slim.nets import alexnet, inception, overfeat, resnet_v1, resnet_v2, vgg

TOLERANCE = 1e-3


def digest(label, items):
    print(label, len(items), "x%x" % zlib.crc32(repr(items).encode()))


def describe(network, defaults, size, **options):
    with tf.Graph().as_default() as graph, slim.arg_scope(defaults()):
        logits, end_points = network(tf.placeholder(tf.float32, [1, size, size, 3]), 10, **options)
        print(logits.name, logits.shape, slim.model_analyzer.analyze_vars(slim.get_model_variables()))
        digest("variables", [(v.name, v.shape.as_list()) for v in tf.global_variables()])
        digest("end points", [(key, t.name, t.shape.as_list()) for key, t in end_points.items()])
        digest("penalties", [t.name for t in tf.losses.get_regularization_losses()])
        digest("ops", [(op.name, op.type) for op in graph.get_operations()])
        spreads = [op for op in graph.get_operations() if op.name.endswith(("/stddev", "/max"))]
        digest("spreads", ["%.4g" % tf.get_static_value(op.outputs[0]) for op in spreads])


def case_plain_networks():
    describe(vgg.vgg_a, vgg.vgg_arg_scope, 256, spatial_squeeze=False)
    describe(vgg.vgg_16, vgg.vgg_arg_scope, 224)
    describe(vgg.vgg_19, vgg.vgg_arg_scope, 224, is_training=False)
    describe(alexnet.alexnet_v2, alexnet.alexnet_v2_arg_scope, 224)
    describe(overfeat.overfeat, overfeat.overfeat_arg_scope, 231)


def case_residual_networks():
    describe(resnet_v1.resnet_v1_50, resnet_v1.resnet_arg_scope, 224)
    describe(resnet_v2.resnet_v2_50, resnet_v2.resnet_arg_scope, 65, is_training=False, output_stride=16, global_pool=False)
    raises("stride", lambda: resnet_v1.resnet_v1_50(tf.ones([1, 8, 8, 3]), output_stride=6), "multiple of 4")


def case_small_residual_network_agrees_under_a_seed():
    tf.set_random_seed(1)
    with slim.arg_scope(resnet_v2.resnet_arg_scope()):
        blocks = [resnet_v2.resnet_v2_block("block", 2, 2, 2)]
        logits, _ = resnet_v2.resnet_v2(tf.constant(data(2, 16, 16, 3)), blocks, 3)
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        show("logits", sess.run(logits))


def case_inception():
    describe(inception.inception_v1, inception.inception_v1_arg_scope, 224, is_training=False)
    describe(inception.inception_v2, inception.inception_v2_arg_scope, 112, is_training=False, depth_multiplier=0.5)
    describe(inception.inception_v3, inception.inception_v3_arg_scope, 299, is_training=False)
    print(list(inception.inception_v3_base(tf.ones([1, 9, 9, 3]), "Conv2d_2a_3x3")[1]))

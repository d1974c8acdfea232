"""Eight-bit layers give 1.15.5's very bits. Each range comes from the values before it, so a slip would grow."""

import zlib

import numpy as np
import tensorflow as tf
from probe import data

ops = tf.raw_ops


def case_the_ops_that_quantize_nodes_writes():
    stages = {}

    def quantized(x):
        return tf.quantize(x, tf.reduce_min(x), tf.reduce_max(x), tf.quint8, "MIN_FIRST")

    def narrowed(name, levels, low, high):
        wide = {"input": levels, "input_min": low, "input_max": high}
        least, most = ops.RequantizationRange(**wide)
        narrow = ops.Requantize(
            **wide, requested_output_min=least, requested_output_max=most, out_type=tf.quint8
        )
        reals = tf.dequantize(*narrow, mode="MIN_FIRST")
        stages[name] = [levels, low, high, *narrow, reals]
        return quantized(reals)

    def weights(*shape):
        return quantized(tf.constant(0.3 * data(*shape, seed=sum(shape))))

    images = tf.placeholder(tf.float32, [2, 8, 8, 3])
    x, w = quantized(images), weights(3, 3, 3, 8)
    x = narrowed("conv", *tf.nn.quantized_conv2d(x[0], w[0], *x[1:], *w[1:], [1, 1, 1, 1], "SAME"))
    w = weights(8)
    ranges = dict(zip(("min_input", "max_input", "min_bias", "max_bias"), x[1:] + w[1:]))
    x = narrowed("bias", *ops.QuantizedBiasAdd(input=x[0], bias=w[0], out_type=tf.qint32, **ranges))
    for name, op, w in (("add", ops.QuantizedAdd, weights(8, 8)), ("mul", ops.QuantizedMul, weights(8))):
        x = narrowed(
            name, *op(x=x[0], y=w[0], **dict(zip(("min_x", "max_x", "min_y", "max_y"), x[1:] + w[1:])))
        )

    sess = tf.Session()
    runs = [sess.run(stages, {images: data(2, 8, 8, 3, seed=seed) * (1 + seed % 3)}) for seed in range(40)]
    for name in stages:
        print(
            name, [zlib.crc32(b"".join(np.asarray(run[name][i]).tobytes() for run in runs)) for i in range(7)]
        )

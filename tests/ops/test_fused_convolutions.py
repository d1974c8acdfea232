"""1.15.5 is no reference for a batch here: it computes the later images wrongly."""

import numpy as np
import tensorflow as tf


def test_every_image_of_a_batch_gets_what_the_separate_ops_give(session):
    random = np.random.RandomState(0)
    images, kernel = random.rand(3, 4, 5, 2).astype("f4"), random.rand(3, 3, 2, 2).astype("f4")
    pads, window = [[0, 0], [1, 2], [2, 1], [0, 0]], {"strides": [1, 1, 1, 1], "padding": "VALID"}
    shared = {"input": images, "paddings": pads, "filter": kernel, "mode": "REFLECT", **window}
    fused = tf.raw_ops.FusedPadConv2D(**shared), tf.raw_ops.FusedResizeAndPadConv2D(size=[6, 7], **shared)
    sources = images, tf.image.resize_bilinear(images, [6, 7])
    separate = [tf.nn.conv2d(tf.pad(x, pads, "REFLECT"), kernel, **window) for x in sources]

    for got, want in zip(*session.run([fused, separate])):
        np.testing.assert_allclose(got, want, rtol=1e-5)

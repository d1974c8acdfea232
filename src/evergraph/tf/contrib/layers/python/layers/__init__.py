"""`tensorflow.contrib.layers.python.layers`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.framework.deprecation import deprecated, deprecated_arg_values
    from evergraph.tf.contrib.slim import (
        avg_pool2d,
        avg_pool3d,
        batch_norm,
        bias_add,
        conv1d,
        conv2d,
        conv2d_in_plane,
        conv2d_transpose,
        conv3d,
        conv3d_transpose,
        convolution,
        convolution1d,
        convolution2d,
        convolution2d_in_plane,
        convolution2d_transpose,
        convolution3d,
        convolution3d_transpose,
        dense_to_sparse,
        dropout,
        elu,
        flatten,
        fully_connected,
        group_norm,
        images_to_sequence,
        instance_norm,
        layer_norm,
        linear,
        max_pool2d,
        max_pool3d,
        maxout,
        one_hot_encoding,
        pool,
        relu,
        relu6,
        repeat,
        scale_gradient,
        separable_conv2d,
        separable_convolution2d,
        sequence_to_images,
        softmax,
        spatial_softmax,
        stack,
        unit_norm,
    )

__getattr__ = lazy_names(
    __name__,
    "evergraph.tf.contrib.layers.python.layers.embedding_ops",
    "evergraph.tf.contrib.layers.python.layers.encoders",
    "evergraph.tf.contrib.layers.python.layers.initializers",
    "evergraph.tf.contrib.layers.python.layers.optimizers",
    "evergraph.tf.contrib.layers.python.layers.regularizers",
    "evergraph.tf.contrib.layers.python.layers.summaries",
)

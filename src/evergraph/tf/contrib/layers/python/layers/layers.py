"""`tensorflow.contrib.layers.python.layers.layers`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.layers.assembly import (
        DATA_FORMAT_NCDHW,
        DATA_FORMAT_NCHW,
        DATA_FORMAT_NDHWC,
        DATA_FORMAT_NHWC,
        add_variable_to_collections as _add_variable_to_collections,
        build_variable_getter as _build_variable_getter,
    )
    from evergraph.contrib.layers.dropout_flatten import poincare_normalize
    from evergraph.tf.contrib.framework.python.ops import variables
    from evergraph.tf.contrib.layers.python.layers import initializers, utils
    from evergraph.tf.contrib.slim import (
        GDN,
        add_arg_scope,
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
        gdn,
        images_to_sequence,
        layer_norm,
        legacy_fully_connected,
        legacy_linear,
        legacy_relu,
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
    from evergraph.tf.python.eager import context
    from evergraph.tf.python.framework import constant_op, dtypes, function, ops, sparse_tensor, tensor_shape
    from evergraph.tf.python.keras.engine import input_spec
    from evergraph.tf.python.layers import (
        base,
        convolutional as convolutional_layers,
        core as core_layers,
        normalization as normalization_layers,
        pooling as pooling_layers,
    )
    from evergraph.tf.python.ops import (
        array_ops,
        check_ops,
        init_ops,
        linalg_ops,
        math_ops,
        nn,
        sparse_ops,
        standard_ops,
        variable_scope,
        variables as tf_variables,
    )
    from evergraph.tf.python.training import moving_averages

__getattr__ = lazy_names(__name__)

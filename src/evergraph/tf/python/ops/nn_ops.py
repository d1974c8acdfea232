"""`tensorflow.python.ops.nn_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.framework.deprecation import deprecated_endpoints
    from evergraph.ops import Convolution, nth_element
    from evergraph.ops.nn.dropout import get_noise_shape as _get_noise_shape
    from evergraph.tf.compat.v2.nn import (
        avg_pool2d,
        conv1d as conv1d_v2,
        conv2d as conv2d_v2,
        conv2d_transpose as conv2d_transpose_v2,
        conv3d as conv3d_v2,
        conv3d_transpose as conv3d_transpose_v2,
        convolution as convolution_v2,
        crelu as crelu_v2,
        dilation2d as dilation2d_v2,
        dropout as dropout_v2,
        erosion2d as erosion2d_v2,
        fractional_avg_pool as fractional_avg_pool_v2,
        fractional_max_pool as fractional_max_pool_v2,
        in_top_k as in_top_k_v2,
        log_softmax as log_softmax_v2,
        max_pool_with_argmax as max_pool_with_argmax_v2,
        pool as pool_v2,
        softmax as softmax_v2,
        softmax_cross_entropy_with_logits as softmax_cross_entropy_with_logits_v2,
        sparse_softmax_cross_entropy_with_logits as sparse_softmax_cross_entropy_with_logits_v2,
    )
    from evergraph.tf.nn import (
        atrous_conv2d,
        atrous_conv2d_transpose,
        avg_pool,
        avg_pool1d,
        avg_pool3d,
        avg_pool_v2,
        bias_add,
        conv1d,
        conv1d_transpose,
        conv2d,
        conv2d_backprop_filter,
        conv2d_backprop_input,
        conv2d_transpose,
        conv3d as conv3d_v1,
        conv3d_transpose,
        conv_transpose,
        convolution,
        crelu,
        dilation2d as dilation2d_v1,
        dropout,
        erosion2d,
        fractional_avg_pool,
        fractional_max_pool,
        in_top_k,
        leaky_relu,
        local_response_normalization,
        log_softmax,
        max_pool,
        max_pool1d,
        max_pool2d,
        max_pool3d,
        max_pool_v2,
        max_pool_with_argmax as max_pool_with_argmax_v1,
        pool,
        relu6,
        softmax,
        softmax_cross_entropy_with_logits,
        softmax_cross_entropy_with_logits_v2 as softmax_cross_entropy_with_logits_v2_helper,
        sparse_softmax_cross_entropy_with_logits,
        top_k,
        with_space_to_batch,
        xw_plus_b,
        xw_plus_b as xw_plus_b_v1,
    )
    from evergraph.tf.python.ops.gen_nn_ops import bias_add_v1

__getattr__ = lazy_names(__name__, "evergraph.tf.python.ops.gen_nn_ops")

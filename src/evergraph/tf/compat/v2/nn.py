"""`tf.compat.v2.nn`."""

from evergraph.tf.compat.v2._shared import shared_names
from evergraph.v2.arrays import depth_to_space, space_to_batch, space_to_depth
from evergraph.v2.math import in_top_k, l2_normalize, log_softmax, softmax
from evergraph.v2.nn import (
    batch_norm_with_global_normalization,
    crelu,
    dropout,
    embedding_lookup,
    embedding_lookup_sparse,
    moments,
    nce_loss,
    safe_embedding_lookup_sparse,
    sampled_softmax_loss,
    sigmoid_cross_entropy_with_logits,
    softmax_cross_entropy_with_logits,
    sparse_softmax_cross_entropy_with_logits,
    sufficient_statistics,
    weighted_cross_entropy_with_logits,
    weighted_moments,
)
from evergraph.v2.windows import (
    avg_pool2d,
    conv1d,
    conv2d,
    conv2d_transpose,
    conv3d,
    conv3d_transpose,
    convolution,
    depthwise_conv2d,
    dilation2d,
    erosion2d,
    fractional_avg_pool,
    fractional_max_pool,
    max_pool_with_argmax,
    pool,
    separable_conv2d,
)

__getattr__ = shared_names(__name__)

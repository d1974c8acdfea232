"""`tensorflow.python.ops.nn_impl`."""

import math
from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.ops import compute_sampled_logits as _compute_sampled_logits
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.compat.v2.nn import (
        batch_norm_with_global_normalization as batch_norm_with_global_normalization_v2,
        depthwise_conv2d as depthwise_conv2d_v2,
        l2_normalize as l2_normalize_v2,
        moments as moments_v2,
        nce_loss as nce_loss_v2,
        sampled_softmax_loss as sampled_softmax_loss_v2,
        separable_conv2d as separable_conv2d_v2,
        sigmoid_cross_entropy_with_logits as sigmoid_cross_entropy_with_logits_v2,
        sufficient_statistics as sufficient_statistics_v2,
        weighted_cross_entropy_with_logits as weighted_cross_entropy_with_logits_v2,
        weighted_moments as weighted_moments_v2,
    )
    from evergraph.tf.linalg import normalize
    from evergraph.tf.nn import (
        batch_norm_with_global_normalization,
        batch_normalization,
        compute_average_loss,
        depthwise_conv2d,
        fused_batch_norm,
        l2_normalize,
        log_poisson_loss,
        moments,
        nce_loss,
        normalize_moments,
        relu_layer,
        sampled_softmax_loss,
        scale_regularization_loss,
        separable_conv2d,
        sigmoid_cross_entropy_with_logits,
        sufficient_statistics,
        swish,
        weighted_cross_entropy_with_logits,
        weighted_moments,
        zero_fraction,
    )

__getattr__ = lazy_names(__name__)

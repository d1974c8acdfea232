"""Neural-network ops: activations, convolutions, pools, normalization, embeddings and losses."""

from evergraph.ops.nn.activations import crelu, elu, leaky_relu, relu, relu6, selu, softplus, softsign, swish
from evergraph.ops.nn.batch_losses import compute_average_loss, scale_regularization_loss
from evergraph.ops.nn.bias import bias_add, relu_layer, xw_plus_b
from evergraph.ops.nn.conv_transpose import (
    atrous_conv2d_transpose,
    conv1d_transpose,
    conv2d_transpose,
    conv3d_transpose,
    conv_transpose,
)
from evergraph.ops.nn.convolutions import (
    conv1d,
    conv2d,
    conv2d_backprop_filter,
    conv2d_backprop_input,
    conv3d,
    conv3d_backprop_filter,
    depthwise_conv2d_backprop_filter,
    depthwise_conv2d_backprop_input,
    depthwise_conv2d_native,
)
from evergraph.ops.nn.cross_entropy import (
    sigmoid_cross_entropy_with_logits,
    softmax_cross_entropy_with_logits,
    softmax_cross_entropy_with_logits_v2,
    sparse_softmax_cross_entropy_with_logits,
    weighted_cross_entropy_with_logits,
)
from evergraph.ops.nn.ctc_decoders import (
    ctc_beam_search_decoder,
    ctc_beam_search_decoder_v2,
    ctc_greedy_decoder,
)
from evergraph.ops.nn.ctc_losses import (
    check_frames,
    collapse_repeated,
    ctc_loss,
    ctc_loss_v2,
    ctc_unique_labels,
    log_probabilities,
)
from evergraph.ops.nn.dilated import (
    Convolution,
    atrous_conv2d,
    convolution,
    depthwise_conv2d,
    separable_conv2d,
    with_space_to_batch,
)
from evergraph.ops.nn.dropout import dropout
from evergraph.ops.nn.embeddings import (
    embedding_lookup,
    embedding_lookup_sparse,
    safe_embedding_lookup_sparse,
)
from evergraph.ops.nn.fractional_pooling import fractional_avg_pool, fractional_max_pool
from evergraph.ops.nn.fused_batch_norm import fused_batch_norm
from evergraph.ops.nn.losses import l2_loss, log_poisson_loss
from evergraph.ops.nn.moments import (
    moments,
    normalize_moments,
    sufficient_statistics,
    weighted_moments,
    zero_fraction,
)
from evergraph.ops.nn.morphology import dilation2d, erosion2d
from evergraph.ops.nn.normalization import (
    batch_norm_with_global_normalization,
    batch_normalization,
    l2_normalize,
    local_response_normalization,
)
from evergraph.ops.nn.pooling import (
    avg_pool,
    avg_pool1d,
    avg_pool3d,
    avg_pool_v2,
    max_pool,
    max_pool1d,
    max_pool2d,
    max_pool3d,
    max_pool_v2,
    max_pool_with_argmax,
    pool,
)
from evergraph.ops.nn.quantized import quantized_avg_pool, quantized_conv2d, quantized_max_pool
from evergraph.ops.nn.sampled_losses import compute_sampled_logits, nce_loss, sampled_softmax_loss
from evergraph.ops.nn.softmax import log_softmax, softmax
from evergraph.ops.nn.top_k import in_top_k, nth_element, top_k

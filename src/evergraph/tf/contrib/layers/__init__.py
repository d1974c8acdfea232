"""`tf.contrib.layers`."""

from evergraph.contrib.layers import initializers, optimizers, regularizers, summaries, utils
from evergraph.contrib.layers.batch_normalization import batch_norm
from evergraph.contrib.layers.convolutions import (
    convolution,
    convolution1d,
    convolution1d as conv1d,
    convolution2d,
    convolution2d as conv2d,
    convolution2d_in_plane,
    convolution2d_in_plane as conv2d_in_plane,
    convolution2d_transpose,
    convolution2d_transpose as conv2d_transpose,
    convolution3d,
    convolution3d as conv3d,
    convolution3d_transpose,
    convolution3d_transpose as conv3d_transpose,
    separable_convolution2d,
    separable_convolution2d as separable_conv2d,
)
from evergraph.contrib.layers.dense import (
    bias_add,
    bow_encoder,
    elu,
    embed_sequence,
    embedding_lookup_unique,
    fully_connected,
    legacy_fully_connected,
    legacy_linear,
    legacy_relu,
    linear,
    relu,
    relu6,
    safe_embedding_lookup_sparse,
)
from evergraph.contrib.layers.gdn import GDN, gdn
from evergraph.contrib.layers.initializers import (
    variance_scaling_initializer,
    xavier_initializer,
    xavier_initializer_conv2d,
)
from evergraph.contrib.layers.normalization import group_norm, instance_norm, layer_norm
from evergraph.contrib.layers.optimizers import OPTIMIZER_CLS_NAMES, OPTIMIZER_SUMMARIES, optimize_loss
from evergraph.contrib.layers.pooling import (
    avg_pool2d,
    avg_pool3d,
    max_pool2d,
    max_pool3d,
    maxout,
    pool,
    spatial_softmax,
)
from evergraph.contrib.layers.regularizers import (
    apply_regularization,
    l1_l2_regularizer,
    l1_regularizer,
    l2_regularizer,
    sum_regularizer,
)
from evergraph.contrib.layers.repetition import repeat, stack
from evergraph.contrib.layers.rev_block_lib import RevBlock, recompute_grad, rev_block
from evergraph.contrib.layers.summaries import (
    summarize_activation,
    summarize_activations,
    summarize_biases,
    summarize_collection,
    summarize_tensor,
    summarize_tensors,
    summarize_variables,
    summarize_weights,
)
from evergraph.contrib.layers.weightless import (
    dense_to_sparse,
    dropout,
    flatten,
    images_to_sequence,
    one_hot_encoding,
    scale_gradient,
    sequence_to_images,
    softmax,
    unit_norm,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)

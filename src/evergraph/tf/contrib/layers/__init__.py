"""`tf.contrib.layers`."""

from typing import TYPE_CHECKING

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
from evergraph.contrib.layers.dropout_flatten import (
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
from evergraph.contrib.layers.sparse_feature_cross import SPARSE_FEATURE_CROSS_DEFAULT_HASH_KEY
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
from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.layers.feature_column import (
        create_feature_spec_for_parsing,
        crossed_column,
        embedding_column,
        infer_real_valued_columns,
        make_place_holder_tensors_for_base_features,
        one_hot_column,
        real_valued_column,
        scattered_embedding_column,
        shared_embedding_columns,
        sparse_column_with_hash_bucket,
        sparse_column_with_integerized_feature,
        sparse_column_with_keys,
        sparse_column_with_vocabulary_file,
        weighted_sparse_column,
    )
    from evergraph.contrib.layers.feature_column_ops import (
        check_feature_columns,
        input_from_feature_columns,
        joint_weighted_sum_from_feature_columns,
        parse_feature_columns_from_examples,
        parse_feature_columns_from_sequence_examples,
        sequence_input_from_feature_columns,
        transform_features,
        weighted_sum_from_feature_columns,
    )
    from evergraph.estimator.columns.numeric import bucketized_column

__getattr__ = lazy_names(__name__)

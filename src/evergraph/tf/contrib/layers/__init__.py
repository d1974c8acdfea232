"""`tf.contrib.layers`."""

from evergraph.contrib.layers import initializers
from evergraph.contrib.layers import optimizers
from evergraph.contrib.layers import regularizers
from evergraph.contrib.layers import summaries
from evergraph.contrib.layers import utils
from evergraph.contrib.layers.batch_normalization import batch_norm
from evergraph.contrib.layers.convolutions import convolution
from evergraph.contrib.layers.convolutions import convolution1d
from evergraph.contrib.layers.convolutions import convolution1d as conv1d
from evergraph.contrib.layers.convolutions import convolution2d
from evergraph.contrib.layers.convolutions import convolution2d as conv2d
from evergraph.contrib.layers.convolutions import convolution3d
from evergraph.contrib.layers.convolutions import convolution3d as conv3d
from evergraph.contrib.layers.convolutions import convolution2d_in_plane
from evergraph.contrib.layers.convolutions import convolution2d_in_plane as conv2d_in_plane
from evergraph.contrib.layers.convolutions import convolution2d_transpose
from evergraph.contrib.layers.convolutions import convolution2d_transpose as conv2d_transpose
from evergraph.contrib.layers.convolutions import convolution3d_transpose
from evergraph.contrib.layers.convolutions import convolution3d_transpose as conv3d_transpose
from evergraph.contrib.layers.convolutions import separable_convolution2d
from evergraph.contrib.layers.convolutions import separable_convolution2d as separable_conv2d
from evergraph.contrib.layers.dense import bias_add
from evergraph.contrib.layers.dense import elu
from evergraph.contrib.layers.dense import embed_sequence
from evergraph.contrib.layers.dense import embedding_lookup_unique
from evergraph.contrib.layers.dense import fully_connected
from evergraph.contrib.layers.dense import linear
from evergraph.contrib.layers.dense import relu
from evergraph.contrib.layers.dense import relu6
from evergraph.contrib.layers.initializers import variance_scaling_initializer
from evergraph.contrib.layers.initializers import xavier_initializer
from evergraph.contrib.layers.initializers import xavier_initializer_conv2d
from evergraph.contrib.layers.normalization import group_norm
from evergraph.contrib.layers.normalization import instance_norm
from evergraph.contrib.layers.normalization import layer_norm
from evergraph.contrib.layers.optimizers import OPTIMIZER_CLS_NAMES
from evergraph.contrib.layers.optimizers import OPTIMIZER_SUMMARIES
from evergraph.contrib.layers.optimizers import optimize_loss
from evergraph.contrib.layers.pooling import avg_pool2d
from evergraph.contrib.layers.pooling import avg_pool3d
from evergraph.contrib.layers.pooling import max_pool2d
from evergraph.contrib.layers.pooling import max_pool3d
from evergraph.contrib.layers.pooling import maxout
from evergraph.contrib.layers.pooling import pool
from evergraph.contrib.layers.pooling import spatial_softmax
from evergraph.contrib.layers.regularizers import apply_regularization
from evergraph.contrib.layers.regularizers import l1_l2_regularizer
from evergraph.contrib.layers.regularizers import l1_regularizer
from evergraph.contrib.layers.regularizers import l2_regularizer
from evergraph.contrib.layers.regularizers import sum_regularizer
from evergraph.contrib.layers.repetition import repeat
from evergraph.contrib.layers.repetition import stack
from evergraph.contrib.layers.summaries import summarize_activation
from evergraph.contrib.layers.summaries import summarize_activations
from evergraph.contrib.layers.summaries import summarize_biases
from evergraph.contrib.layers.summaries import summarize_collection
from evergraph.contrib.layers.summaries import summarize_tensor
from evergraph.contrib.layers.summaries import summarize_tensors
from evergraph.contrib.layers.summaries import summarize_variables
from evergraph.contrib.layers.summaries import summarize_weights
from evergraph.contrib.layers.weightless import dense_to_sparse
from evergraph.contrib.layers.weightless import dropout
from evergraph.contrib.layers.weightless import flatten
from evergraph.contrib.layers.weightless import images_to_sequence
from evergraph.contrib.layers.weightless import one_hot_encoding
from evergraph.contrib.layers.weightless import scale_gradient
from evergraph.contrib.layers.weightless import sequence_to_images
from evergraph.contrib.layers.weightless import softmax
from evergraph.contrib.layers.weightless import unit_norm
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)

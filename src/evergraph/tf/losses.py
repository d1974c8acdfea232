"""`tf.losses`."""

from evergraph.layers.losses import Reduction
from evergraph.layers.losses import absolute_difference
from evergraph.layers.losses import add_loss
from evergraph.layers.losses import compute_weighted_loss
from evergraph.layers.losses import cosine_distance
from evergraph.layers.losses import get_losses
from evergraph.layers.losses import get_regularization_loss
from evergraph.layers.losses import get_regularization_losses
from evergraph.layers.losses import get_total_loss
from evergraph.layers.losses import hinge_loss
from evergraph.layers.losses import huber_loss
from evergraph.layers.losses import log_loss
from evergraph.layers.losses import mean_pairwise_squared_error
from evergraph.layers.losses import mean_squared_error
from evergraph.layers.losses import sigmoid_cross_entropy
from evergraph.layers.losses import softmax_cross_entropy
from evergraph.layers.losses import sparse_softmax_cross_entropy
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)

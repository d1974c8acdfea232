"""`tf.contrib.losses`."""

from evergraph.contrib.losses import absolute_difference
from evergraph.contrib.losses import add_loss
from evergraph.contrib.losses import compute_weighted_loss
from evergraph.contrib.losses import cosine_distance
from evergraph.contrib.losses import hinge_loss
from evergraph.contrib.losses import log_loss
from evergraph.contrib.losses import mean_squared_error
from evergraph.contrib.losses import sigmoid_cross_entropy
from evergraph.contrib.losses import softmax_cross_entropy
from evergraph.contrib.losses import sparse_softmax_cross_entropy
from evergraph.layers.losses import get_losses
from evergraph.layers.losses import get_regularization_losses
from evergraph.layers.losses import get_total_loss
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)

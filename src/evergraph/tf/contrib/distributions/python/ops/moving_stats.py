"""`tensorflow.contrib.distributions.python.ops.moving_stats`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions import (
    assign_log_moving_mean_exp,
    assign_moving_mean_variance,
    moving_mean_variance,
)

__getattr__ = lazy_names(__name__)

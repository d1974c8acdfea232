"""`tensorflow.contrib.distributions.python.ops.normal_conjugate_posteriors`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions import (
    normal_conjugates_known_scale_posterior,
    normal_conjugates_known_scale_predictive,
)

__getattr__ = lazy_names(__name__)

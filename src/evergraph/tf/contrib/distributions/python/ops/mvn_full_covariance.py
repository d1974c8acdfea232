"""`tensorflow.contrib.distributions.python.ops.mvn_full_covariance`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions import MultivariateNormalFullCovariance

__getattr__ = lazy_names(__name__)

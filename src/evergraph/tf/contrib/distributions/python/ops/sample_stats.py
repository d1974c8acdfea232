"""`tensorflow.contrib.distributions.python.ops.sample_stats`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions import auto_correlation, percentile

__getattr__ = lazy_names(__name__)

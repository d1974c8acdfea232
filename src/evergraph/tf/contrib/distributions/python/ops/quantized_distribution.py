"""`tensorflow.contrib.distributions.python.ops.quantized_distribution`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions import QuantizedDistribution

__getattr__ = lazy_names(__name__)

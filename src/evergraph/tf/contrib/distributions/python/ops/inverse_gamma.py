"""`tensorflow.contrib.distributions.python.ops.inverse_gamma`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions import InverseGamma, InverseGammaWithSoftplusConcentrationRate

__getattr__ = lazy_names(__name__)

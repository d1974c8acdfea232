"""`tensorflow.contrib.distributions.python.ops.bijectors.real_nvp`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions.bijectors import RealNVP, real_nvp_default_template

__getattr__ = lazy_names(__name__)

"""`tensorflow.contrib.distributions.python.ops.bijectors.softplus`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions.bijectors import Softplus

__getattr__ = lazy_names(__name__)

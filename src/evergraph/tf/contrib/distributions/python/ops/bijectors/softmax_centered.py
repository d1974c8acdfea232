"""`tensorflow.contrib.distributions.python.ops.bijectors.softmax_centered`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions.bijectors import SoftmaxCentered

__getattr__ = lazy_names(__name__)

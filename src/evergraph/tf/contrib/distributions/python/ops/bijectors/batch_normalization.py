"""`tensorflow.contrib.distributions.python.ops.bijectors.batch_normalization`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions.bijectors import BatchNormalization

__getattr__ = lazy_names(__name__)

"""`tensorflow.contrib.distributions.python.ops.bijectors.power_transform`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions.bijectors import PowerTransform

__getattr__ = lazy_names(__name__)

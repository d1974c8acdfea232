"""`tensorflow.contrib.distributions.python.ops.bijectors.transform_diagonal`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions.bijectors import TransformDiagonal

__getattr__ = lazy_names(__name__)

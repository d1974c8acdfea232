"""`tensorflow.contrib.distributions.python.ops.batch_reshape`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions import BatchReshape

__getattr__ = lazy_names(__name__)

"""`tensorflow.contrib.distributions.python.ops.bijectors.scale_tril`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions.bijectors import ScaleTriL

__getattr__ = lazy_names(__name__)

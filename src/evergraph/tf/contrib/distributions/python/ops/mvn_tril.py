"""`tensorflow.contrib.distributions.python.ops.mvn_tril`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions import MultivariateNormalTriL

__getattr__ = lazy_names(__name__)

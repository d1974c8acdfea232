"""`tensorflow.contrib.distributions.python.ops.mvn_diag`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions import MultivariateNormalDiag, MultivariateNormalDiagWithSoftplusScale

__getattr__ = lazy_names(__name__)

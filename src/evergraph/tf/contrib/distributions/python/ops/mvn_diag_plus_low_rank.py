"""`tensorflow.contrib.distributions.python.ops.mvn_diag_plus_low_rank`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions import MultivariateNormalDiagPlusLowRank

__getattr__ = lazy_names(__name__)

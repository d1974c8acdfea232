"""`tensorflow.contrib.distributions.python.ops.chi2`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions import Chi2, Chi2WithAbsDf

__getattr__ = lazy_names(__name__)

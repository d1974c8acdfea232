"""`tensorflow.contrib.distributions.python.ops.deterministic`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions import Deterministic, VectorDeterministic

__getattr__ = lazy_names(__name__)

"""`tensorflow.contrib.distributions.python.ops.bijectors.softsign`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions.bijectors import Softsign

__getattr__ = lazy_names(__name__)

"""`tensorflow.contrib.training.python.training.hparam`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.training import HParams, parse_values

__getattr__ = lazy_names(__name__)

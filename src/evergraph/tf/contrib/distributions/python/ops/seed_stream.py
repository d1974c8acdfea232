"""`tensorflow.contrib.distributions.python.ops.seed_stream`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions import SeedStream

__getattr__ = lazy_names(__name__)

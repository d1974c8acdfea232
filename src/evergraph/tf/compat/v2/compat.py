"""`tf.compat.v2.compat`."""

from evergraph import tf as v1
from evergraph.tf.compat.v2._shared import shared_names

__getattr__ = shared_names(__name__)

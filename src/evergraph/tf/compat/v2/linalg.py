"""`tf.compat.v2.linalg`."""

from evergraph.tf.compat.v2._shared import shared_names
from evergraph.v2.math import l2_normalize, norm

__getattr__ = shared_names(__name__)

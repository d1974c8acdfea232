"""`tf.compat.v2.losses`."""

from evergraph.tf.compat.v2._shared import shared_names
from evergraph.v2.keras import Reduction

__getattr__ = shared_names(__name__)

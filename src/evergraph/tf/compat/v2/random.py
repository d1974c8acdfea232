"""`tf.compat.v2.random`."""

from evergraph.ops import set_random_seed as set_seed
from evergraph.tf.compat.v2._shared import shared_names
from evergraph.v2.random import poisson

__getattr__ = shared_names(__name__)

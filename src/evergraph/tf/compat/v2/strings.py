"""`tf.compat.v2.strings`."""

from evergraph.tf.compat.v2._shared import shared_names
from evergraph.v2.strings import length, reduce_join, split, substr, to_hash_bucket, to_number

__getattr__ = shared_names(__name__)

"""`tf.bitwise`."""

from evergraph.ops import bitwise_and, bitwise_or, bitwise_xor, invert, left_shift, right_shift
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)

"""`tf.bitwise`."""

from evergraph.ops import bitwise_and
from evergraph.ops import bitwise_or
from evergraph.ops import bitwise_xor
from evergraph.ops import invert
from evergraph.ops import left_shift
from evergraph.ops import right_shift
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)

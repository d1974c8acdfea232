"""`tf.raw_ops`: a builder for each op type."""

from evergraph import all_ops as _all_ops
from evergraph.ops.raw import raw_builder

__getattr__ = raw_builder

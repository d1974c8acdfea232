"""`tf.raw_ops`: a builder for each op type."""

from evergraph.ops.raw import raw_builder

__getattr__ = raw_builder

"""`tensorflow.python.ops.control_flow_grad`."""

from evergraph.platform.tf_export import LazyLoader
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__, "evergraph.tf.python.ops.control_flow_ops")

"""`tf.autograph`."""

from evergraph.ops.control_flow.autograph import to_graph
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)

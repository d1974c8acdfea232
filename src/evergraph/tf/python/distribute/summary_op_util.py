"""`tensorflow.python.distribute.summary_op_util`."""

from evergraph.graph.replicas import skip_summary
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)

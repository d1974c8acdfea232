"""`tensorflow.python.framework.op_def_registry`."""

from evergraph.graph.op_def_registry import get_registered_ops
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)

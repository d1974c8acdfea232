"""`tensorflow.python.framework.composite_tensor`."""

from evergraph.graph.composites import CompositeTensor
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)

"""`tensorflow.python.training.tracking.data_structures`."""

from evergraph.graph.saveables import NoDependency
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)

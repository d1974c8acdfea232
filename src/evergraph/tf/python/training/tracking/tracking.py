"""`tensorflow.python.training.tracking.tracking`."""

from evergraph.graph.saveables import AutoTrackable
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)

"""`tensorflow.python.training.saving.saveable_object`."""

from evergraph.graph.saveables import SaveableObject, SaveSpec
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)

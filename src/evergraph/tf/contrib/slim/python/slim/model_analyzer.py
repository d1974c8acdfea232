"""`tensorflow.contrib.slim.python.slim.model_analyzer`."""

from evergraph.contrib.slim.model_analyzer import analyze_ops, analyze_vars, tensor_description
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)

"""`tensorflow.python.framework.tensor_like`."""

from evergraph.graph.private_names import TensorKind as _TensorLike
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)

"""`tensorflow.python.ops.linalg.linear_operator_addition`."""

from evergraph.ops.linalg.operators.addition import add_operators
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)

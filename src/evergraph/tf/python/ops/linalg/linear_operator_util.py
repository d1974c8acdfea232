"""`tensorflow.python.ops.linalg.linear_operator_util`."""

from evergraph.ops.linalg.operators.base import matrix_triangular_solve_with_broadcast
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)

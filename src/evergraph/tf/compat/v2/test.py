"""`tf.compat.v2.test`."""

from evergraph.tf.compat.v2._shared import shared_names
from evergraph.v2.test import assert_equal_graph_def, compute_gradient

__getattr__ = shared_names(__name__)

"""`tensorflow.python.ops.parallel_for`."""

from evergraph.autodiff.jacobians import batch_jacobian, jacobian
from evergraph.ops.control_flow.map_fn import for_loop, pfor
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)

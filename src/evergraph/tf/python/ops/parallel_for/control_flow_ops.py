"""`tensorflow.python.ops.parallel_for.control_flow_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.ops.control_flow.map_fn import for_loop, pfor
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf import vectorized_map

__getattr__ = lazy_names(__name__)

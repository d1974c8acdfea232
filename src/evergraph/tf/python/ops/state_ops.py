"""`tensorflow.python.ops.state_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.framework.deprecation import deprecated_endpoints
    from evergraph.tf import (
        assign,
        assign_add,
        assign_sub,
        batch_scatter_update,
        count_up_to,
        scatter_add,
        scatter_div,
        scatter_max,
        scatter_min,
        scatter_mul,
        scatter_nd_add,
        scatter_nd_sub,
        scatter_nd_update,
        scatter_sub,
        scatter_update,
    )
    from evergraph.variables.collections import is_initialized as is_variable_initialized

__getattr__ = lazy_names(__name__, "evergraph.tf.python.ops.gen_state_ops")

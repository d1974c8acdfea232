"""Ops on variables."""

from evergraph.ops.state import lifetimes, storage
from evergraph.ops.state.assignment import assign, assign_add, assign_sub, count_up_to, strided_slice_assign
from evergraph.ops.state.inspection import is_variable_initialized, variable_shape
from evergraph.ops.state.scattering import (
    batch_scatter_update,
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

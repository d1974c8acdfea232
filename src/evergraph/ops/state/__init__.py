"""Ops on variables."""

from evergraph.ops.state import storage
from evergraph.ops.state import lifetimes
from evergraph.ops.state.assignment import assign
from evergraph.ops.state.assignment import assign_add
from evergraph.ops.state.assignment import assign_sub
from evergraph.ops.state.assignment import count_up_to
from evergraph.ops.state.assignment import strided_slice_assign
from evergraph.ops.state.inspection import is_variable_initialized
from evergraph.ops.state.inspection import variable_shape
from evergraph.ops.state.scattering import batch_scatter_update
from evergraph.ops.state.scattering import scatter_add
from evergraph.ops.state.scattering import scatter_div
from evergraph.ops.state.scattering import scatter_max
from evergraph.ops.state.scattering import scatter_min
from evergraph.ops.state.scattering import scatter_mul
from evergraph.ops.state.scattering import scatter_nd_add
from evergraph.ops.state.scattering import scatter_nd_sub
from evergraph.ops.state.scattering import scatter_nd_update
from evergraph.ops.state.scattering import scatter_sub
from evergraph.ops.state.scattering import scatter_update

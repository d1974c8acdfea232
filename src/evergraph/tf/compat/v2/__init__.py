"""`tf.compat.v2`. Its files hold what differs from version 1; `_shared.py` finds the rest."""

from evergraph.tf import __compiler_version__, __git_version__, __version__, raw_ops
from evergraph.tf.compat.v2._shared import shared_names
from evergraph.v2.arrays import (
    batch_to_space,
    boolean_mask,
    constant,
    convert_to_tensor,
    expand_dims,
    gather,
    gather_nd,
    ones_like,
    pad,
    reverse_sequence,
    shape,
    size,
    space_to_batch,
    squeeze,
    transpose,
    zeros_like,
)
from evergraph.v2.control_flow import case, cond, gradients, hessians, tuple, while_loop
from evergraph.v2.debugging import assert_equal, assert_greater, assert_less, assert_rank
from evergraph.v2.initializers import (
    Constant as constant_initializer,
    Ones as ones_initializer,
    RandomNormal as random_normal_initializer,
    RandomUniform as random_uniform_initializer,
    Zeros as zeros_initializer,
)
from evergraph.v2.math import (
    argmax,
    argmin,
    norm,
    reduce_all,
    reduce_any,
    reduce_logsumexp,
    reduce_max,
    reduce_mean,
    reduce_min,
    reduce_prod,
    reduce_sum,
    scalar_mul,
)
from evergraph.v2.scopes import DeviceSpec, device, name_scope
from evergraph.variables import (
    VariableAggregationV2 as VariableAggregation,
    VariableV2 as Variable,
    variable_creator_scope,
)

__getattr__ = shared_names(__name__)

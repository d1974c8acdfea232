"""Conditionals, loops, TensorArray, run-time checks and Python callbacks."""

from evergraph.ops.control_flow import stacks, tensor_array_ops
from evergraph.ops.control_flow.assertions import (
    Assert,
    assert_equal,
    assert_greater,
    assert_greater_equal,
    assert_less,
    assert_less_equal,
    assert_near,
    assert_negative,
    assert_non_negative,
    assert_non_positive,
    assert_none_equal,
    assert_positive,
    is_non_decreasing,
    is_strictly_increasing,
)
from evergraph.ops.control_flow.cases import case, switch_case
from evergraph.ops.control_flow.cond import cond, smart_cond, smart_constant_value
from evergraph.ops.control_flow.dependencies import gated_tuple as tuple, group, with_dependencies
from evergraph.ops.control_flow.map_fn import foldl, foldr, map_fn, scan, vectorized_map
from evergraph.ops.control_flow.numerics import (
    add_check_numerics_ops,
    check_numerics,
    verify_tensor_all_finite,
)
from evergraph.ops.control_flow.primitives import merge, switch
from evergraph.ops.control_flow.printing import Print, print_op, timestamp
from evergraph.ops.control_flow.py_func import numpy_function, py_func
from evergraph.ops.control_flow.shape_assertions import (
    assert_rank,
    assert_rank_at_least,
    assert_rank_in,
    assert_scalar,
    assert_shapes,
)
from evergraph.ops.control_flow.tensor_array import TensorArray
from evergraph.ops.control_flow.type_assertions import (
    assert_integer,
    assert_proper_iterable,
    assert_same_float_dtype,
    assert_type,
    is_numeric_tensor,
)
from evergraph.ops.control_flow.while_loop import while_loop

"""Conditionals, loops, TensorArray, run-time checks and Python callbacks."""

from evergraph.ops.control_flow import stacks, tensor_array_ops
from evergraph.ops.control_flow.conditionals import cond, smart_cond, smart_constant_value
from evergraph.ops.control_flow.dependencies import gated_tuple as tuple
from evergraph.ops.control_flow.dependencies import group, with_dependencies
from evergraph.ops.control_flow.loops import while_loop
from evergraph.ops.control_flow.primitives import merge, switch
from evergraph.ops.control_flow.tensor_array import TensorArray

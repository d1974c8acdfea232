"""`tensorflow.python.ops.control_flow_util`."""

from evergraph.ops.control_flow.control_flow_util import (
    ENABLE_CONTROL_FLOW_V2,
    EnableControlFlowV2,
    GetContainingCondContext,
    GetContainingWhileContext,
    GetContainingXLAContext,
    GetOutputContext,
    GetWhileContext,
    InXlaContext,
    InXlaContext as GraphOrParentsInXlaContext,
    IsContainingContext,
    IsInCond,
    IsInWhileLoop,
    IsInXLAContext,
    IsLoopConstantEnter,
    IsLoopEnter,
    IsLoopExit,
    IsMerge,
    IsSwitch,
    OpInContext,
    TensorInContext,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)

"""`tensorflow.python.ops.control_flow_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.framework.deprecation import deprecated_endpoints
    from evergraph.ops import merge, switch, with_dependencies
    from evergraph.ops.control_flow.cases import _case_helper
    from evergraph.ops.control_flow.contexts import CondContext, Context as ControlFlowContext, WhileContext
    from evergraph.tf import Assert, case, cond, group, switch_case, tuple, while_loop
    from evergraph.tf.compat.v2 import (
        case as case_v2,
        cond as cond_for_tf_v2,
        tuple as tuple_v2,
        while_loop as while_loop_v2,
    )
    from evergraph.tf.python.framework import dtypes, errors
    from evergraph.tf.python.ops import tensor_array_ops
    from evergraph.tf.python.ops.gen_control_flow_ops import _exit as exit
    from evergraph.tf.python.platform import tf_logging as logging
    from evergraph.tf.python.util import compat, nest

__getattr__ = lazy_names(__name__, "evergraph.tf.python.ops.gen_control_flow_ops")

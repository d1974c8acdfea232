"""`tensorflow.python.ops.metrics`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.framework.deprecation import deprecated
    from evergraph.tf.python.distribute import distribution_strategy_context
    from evergraph.tf.python.eager import context
    from evergraph.tf.python.framework import sparse_tensor
    from evergraph.tf.python.ops import (
        array_ops,
        check_ops,
        confusion_matrix,
        control_flow_ops,
        math_ops,
        nn,
        sets,
        sparse_ops,
        state_ops,
        variable_scope,
        weights_broadcast_ops,
    )
    from evergraph.tf.python.platform import tf_logging as logging

__getattr__ = lazy_names(__name__, "evergraph.tf.python.ops.metrics_impl")

"""`tensorflow.python.ops.losses.losses`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.framework.deprecation import deprecated_args
    from evergraph.graph import renamed as deprecated_argument_lookup
    from evergraph.tf.python.eager import context
    from evergraph.tf.python.framework import constant_op, dtypes, ops
    from evergraph.tf.python.ops import (
        array_ops,
        check_ops,
        confusion_matrix,
        control_flow_ops,
        math_ops,
        nn,
        nn_ops,
        weights_broadcast_ops,
    )
    from evergraph.tf.python.ops.losses import util
    from evergraph.tf.python.util import tf_contextlib

__getattr__ = lazy_names(
    __name__, "evergraph.tf.python.ops.losses.losses_impl", "evergraph.tf.python.ops.losses.util"
)

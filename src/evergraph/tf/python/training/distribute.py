"""`tensorflow.python.training.distribute`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.python.data.ops import dataset_ops
    from evergraph.tf.python.distribute import distribution_strategy_context, reduce_util
    from evergraph.tf.python.eager import context as eager_context, tape
    from evergraph.tf.python.framework import constant_op, dtypes, ops, tensor_shape
    from evergraph.tf.python.ops import (
        array_ops,
        control_flow_ops,
        custom_gradient,
        math_ops,
        resource_variable_ops,
        variable_scope,
    )
    from evergraph.tf.python.ops.losses import loss_reduction, losses_impl
    from evergraph.tf.python.platform import tf_logging
    from evergraph.tf.python.training import server_lib
    from evergraph.tf.python.training.tracking import base as trackable
    from evergraph.tf.python.util import nest, tf_contextlib

__getattr__ = lazy_names(__name__, "evergraph.tf.python.distribute.distribute_lib")

"""`tensorflow.python.training.optimizer`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.python.distribute import (
        distribute_lib,
        distribution_strategy_context as distribute_ctx,
        reduce_util as ds_reduce_util,
    )
    from evergraph.tf.python.eager import backprop, context
    from evergraph.tf.python.framework import dtypes, ops
    from evergraph.tf.python.ops import (
        array_ops,
        control_flow_ops,
        gradients,
        math_ops,
        resource_variable_ops,
        state_ops,
        variable_scope,
        variables,
    )
    from evergraph.tf.python.training import slot_creator
    from evergraph.tf.python.training.tracking import base as trackable
    from evergraph.tf.python.util import nest
    from evergraph.tf.train import Optimizer
    from evergraph.training.optimizers.base import (
        summed_by_index as _deduplicate_indexed_slices,
        var_key as _var_key,
    )

__getattr__ = lazy_names(__name__)

"""`tensorflow.python.ops.variable_scope`."""

import threading
from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf import (
        AUTO_REUSE,
        Variable as variable,
        VariableAggregation,
        VariableScope,
        VariableSynchronization,
        disable_resource_variables,
        enable_resource_variables,
        get_local_variable,
        get_variable,
        get_variable_scope,
        no_regularizer,
        resource_variables_enabled,
        variable_creator_scope as variable_creator_scope_v1,
        variable_op_scope,
        variable_scope,
    )
    from evergraph.tf.compat.v2 import variable_creator_scope
    from evergraph.tf.contrib.eager import EagerVariableStore
    from evergraph.tf.python.framework import dtypes, ops
    from evergraph.tf.python.platform import tf_logging as logging
    from evergraph.variables import (
        PartitionInfo as _PartitionInfo,
        default_store as _get_default_variable_store,
    )
    from evergraph.variables.store import VariableStore as _VariableStore, with_variable_store
    from evergraph.variables.variable_scope import (
        pure_variable_scope as _pure_variable_scope,
        unique_scope_name as _get_unique_variable_scope,
    )

__getattr__ = lazy_names(__name__)

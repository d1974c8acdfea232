"""`tensorflow.python.ops.variables`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf import (
        Variable as VariableV1,
        VariableAggregation,
        VariableSynchronization,
        all_variables,
        assert_variables_initialized,
        global_variables,
        global_variables_initializer,
        initialize_all_variables,
        initialize_local_variables,
        initialize_variables,
        is_variable_initialized,
        local_variables,
        local_variables_initializer,
        model_variables,
        moving_average_variables,
        report_uninitialized_variables,
        trainable_variables,
        variables_initializer,
    )
    from evergraph.tf.compat.v2 import Variable, VariableAggregation as VariableAggregationV2
    from evergraph.tf.python.framework import dtypes
    from evergraph.tf.python.platform import tf_logging as logging
    from evergraph.tf.python.util import compat
    from evergraph.variables import PartitionedVariable, RefVariable

__getattr__ = lazy_names(__name__)

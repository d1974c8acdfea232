"""`tensorflow.contrib.framework.python.ops.variables`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.framework.deprecation import deprecated
    from evergraph.tf.contrib.slim import (
        VariableDeviceChooser,
        add_arg_scope as contrib_add_arg_scope,
        add_model_variable,
        assert_global_step,
        assert_or_get_global_step,
        assign_from_checkpoint,
        assign_from_checkpoint_fn,
        assign_from_values,
        assign_from_values_fn,
        create_global_step,
        filter_variables,
        get_global_step,
        get_local_variables,
        get_model_variables,
        get_or_create_global_step,
        get_trainable_variables,
        get_unique_variable,
        get_variable_full_name,
        get_variables,
        get_variables_by_name,
        get_variables_by_suffix,
        get_variables_to_restore,
        global_variable,
        local_variable,
        model_variable,
        variable,
    )

__getattr__ = lazy_names(__name__)

"""Variables and how they come to be.

One `Request` passes from the scope's defaults through custom getters, the store and the partitioner to
the creators, which build a variable.
"""

from evergraph.variables.collections import (
    all_variables,
    assert_variables_initialized,
    global_variables,
    global_variables_initializer,
    local_variables,
    local_variables_initializer,
    model_variables,
    moving_average_variables,
    report_uninitialized_variables,
    trainable_variables,
    variables_initializer,
)
from evergraph.variables.creators import (
    disable_resource_variables,
    enable_resource_variables,
    resource_variables_enabled,
    variable_creator_scope,
)
from evergraph.variables.get_variable import (
    create_partitioned_variables,
    get_local_variable,
    library_get_variable as get_variable,
    no_regularizer,
)
from evergraph.variables.global_step import (
    assert_global_step,
    create_global_step,
    get_global_step,
    get_or_create_global_step,
    global_step,
)
from evergraph.variables.partitioned import PartitionedVariable
from evergraph.variables.partitioners import (
    fixed_size_partitioner,
    min_max_variable_partitioner,
    variable_axis_size_partitioner,
)
from evergraph.variables.ref_variable import RefVariable
from evergraph.variables.request import (
    AUTO_REUSE,
    VariableAggregation,
    VariableAggregationV2,
    VariableSynchronization,
)
from evergraph.variables.resource_variable import ResourceVariable
from evergraph.variables.slices import PartitionInfo, SaveSliceInfo
from evergraph.variables.store import default_store
from evergraph.variables.template import Template, make_template
from evergraph.variables.variable import Variable, VariableV2
from evergraph.variables.variable_scope import (
    VariableScope,
    get_variable_scope,
    variable_op_scope,
    variable_scope,
)

"""`tf.compat.v2`: only the names that really have TensorFlow 2's behaviour."""

from evergraph.tf._lazy import lazy_names
from evergraph.variables import (
    VariableAggregationV2 as VariableAggregation,
    VariableSynchronization,
    VariableV2 as Variable,
    variable_creator_scope,
)

__getattr__ = lazy_names(__name__)

"""`tf.compat.v2`: only the names that really have TensorFlow 2's behaviour."""

from evergraph.variables import VariableV2 as Variable
from evergraph.variables import VariableAggregationV2 as VariableAggregation
from evergraph.variables import VariableSynchronization
from evergraph.variables import variable_creator_scope
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)

"""The standard collections of variables, and the ops that initialize and check them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from evergraph import ops
from evergraph.graph import (
    GraphKeys,
    Operation,
    Tensor,
    apply_op,
    colocate_with,
    constant,
    convert_to_tensor,
    device,
    dtypes,
    get_collection,
    get_default_graph,
    name_scope,
)


def global_variables(scope: str | None = None) -> list[Any]:
    """The variables that savers store. `scope` is a regular expression for the start of their names."""
    return get_collection(GraphKeys.GLOBAL_VARIABLES, scope)


def local_variables(scope: str | None = None) -> list[Any]:
    """The variables that savers skip, such as the counters of metrics."""
    return get_collection(GraphKeys.LOCAL_VARIABLES, scope)


def trainable_variables(scope: str | None = None) -> list[Any]:
    """The variables that optimizers change by default.

    Args:
        scope: A regular expression for the start of their names.
    """
    return get_collection(GraphKeys.TRAINABLE_VARIABLES, scope)


def model_variables(scope: str | None = None) -> list[Any]:
    """The variables that slim, or the program itself, has put in `MODEL_VARIABLES`."""
    return get_collection(GraphKeys.MODEL_VARIABLES, scope)


def moving_average_variables(scope: str | None = None) -> list[Any]:
    """The variables that have a moving average, not the averages."""
    return get_collection(GraphKeys.MOVING_AVERAGE_VARIABLES, scope)


def all_variables() -> list[Any]:
    """The old name of `global_variables`."""
    return global_variables()


def variables_initializer(var_list: Sequence[Any], name: str = "init") -> Operation:
    """An op that gives each of these variables its initial value."""
    if not var_list:
        return ops.no_op(name=name)
    return ops.group(*[variable.initializer for variable in var_list], name=name)


def global_variables_initializer() -> Operation:
    """An op that initializes the global variables made so far."""
    return variables_initializer(global_variables())


def local_variables_initializer() -> Operation:
    """An op that initializes the local variables made so far."""
    return variables_initializer(local_variables())


def _to_check(var_list: Sequence[Any] | None) -> Sequence[Any]:
    if var_list is not None:
        return var_list
    # A graph imported without its collections still has the ops.
    return global_variables() + local_variables() or [
        op.outputs[0] for op in get_default_graph().get_operations() if op.type in ("Variable", "VariableV2")
    ]


def report_uninitialized_variables(
    var_list: Sequence[Any] | None = None, name: str = "report_uninitialized_variables"
) -> Tensor:
    """The names of those variables, by default the global and local ones, that have no value yet."""
    variables = _to_check(var_list)
    with name_scope(name):
        ready = [ops.is_variable_initialized(variable) for variable in variables]
        with device("/cpu:0"):
            if not ready:
                return constant([], dtypes.string)
            unready = ops.logical_not(ops.stack(ready))
            return ops.boolean_mask(constant([variable.op.name for variable in variables]), unready)


def assert_variables_initialized(var_list: Sequence[Any] | None = None) -> Tensor | None:
    """A tensor that fails to run if a variable has no value, or None if there are no variables."""
    ranks = []
    for variable in _to_check(var_list):
        with colocate_with(variable.op), name_scope("Rank") as scope:
            convert_to_tensor(variable)  # 1.15 reads a resource twice here, and seeds count ops
            ranks.append(apply_op("Rank", [variable], scope))
    if len(ranks) > 1:
        return ops.stack(ranks)
    return ranks[0] if ranks else None


def is_initialized(ref: Any, name: str | None = None) -> Tensor:
    """As `tf.is_variable_initialized`, with a name. It also takes a bare reference."""
    if ref.dtype._is_ref_dtype:
        return apply_op("IsVariableInitialized", [ref], name=name)
    return ref.is_initialized(name=name)

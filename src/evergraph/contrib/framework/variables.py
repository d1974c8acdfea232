"""Making model variables, and finding variables by name."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from evergraph.contrib.framework.arg_scopes import add_arg_scope
from evergraph.graph import (
    DeviceSpec,
    Graph,
    GraphKeys,
    add_to_collection,
    dtypes,
    get_collection,
    get_default_graph,
)
from evergraph.variables import (
    Variable,
    VariableAggregation,
    VariableScope,
    VariableSynchronization,
    assert_global_step,
    get_global_step,
    get_variable,
    get_variable_scope,
)


@add_arg_scope
def variable(
    name: str,
    shape: Any = None,
    dtype: Any = None,
    initializer: Any = None,
    regularizer: Any = None,
    trainable: bool = True,
    collections: Iterable[str] | None = None,
    caching_device: Any = None,
    device: Any = None,
    partitioner: Any = None,
    custom_getter: Any = None,
    use_resource: bool | None = None,
    synchronization: VariableSynchronization = VariableSynchronization.AUTO,
    aggregation: VariableAggregation = VariableAggregation.NONE,
) -> Any:
    """`get_variable` on a device. A `custom_getter` stands in for `get_variable` itself."""
    getter: Any = get_variable
    if custom_getter is not None:
        getter = functools.partial(custom_getter, reuse=get_variable_scope().reuse)
    keys = [GraphKeys.GLOBAL_VARIABLES] if collections is None else list(dict.fromkeys(collections))
    with get_default_graph().device(device or ""):
        return getter(
            name,
            shape=shape,
            dtype=dtype,
            initializer=initializer,
            regularizer=regularizer,
            trainable=trainable,
            collections=keys,
            caching_device=caching_device,
            partitioner=partitioner,
            use_resource=use_resource,
            synchronization=synchronization,
            aggregation=aggregation,
        )


@add_arg_scope
def model_variable(
    name: str,
    shape: Any = None,
    dtype: Any = dtypes.float32,
    initializer: Any = None,
    regularizer: Any = None,
    trainable: bool = True,
    collections: Iterable[str] | None = None,
    caching_device: Any = None,
    device: Any = None,
    partitioner: Any = None,
    custom_getter: Any = None,
    use_resource: bool | None = None,
    synchronization: VariableSynchronization = VariableSynchronization.AUTO,
    aggregation: VariableAggregation = VariableAggregation.NONE,
) -> Any:
    """A `variable` that is also in `MODEL_VARIABLES`."""
    collections = [*(collections or ()), GraphKeys.GLOBAL_VARIABLES, GraphKeys.MODEL_VARIABLES]
    return variable(**locals())


def _untrained_in(key: str) -> Callable[..., Any]:
    def make(
        initial_value: Any,
        validate_shape: bool = True,
        name: str | None = None,
        use_resource: bool | None = None,
    ) -> Any:
        return Variable(initial_value, False, [key], validate_shape, name=name, use_resource=use_resource)

    make.__doc__ = f"A variable that is not trainable, in the collection {key!r}."
    return make


local_variable = _untrained_in(GraphKeys.LOCAL_VARIABLES)
global_variable = _untrained_in(GraphKeys.GLOBAL_VARIABLES)


def add_model_variable(var: Any) -> None:
    """Put `var` in `MODEL_VARIABLES`, once."""
    if var not in get_collection(GraphKeys.MODEL_VARIABLES):
        add_to_collection(GraphKeys.MODEL_VARIABLES, var)


def get_variables(
    scope: Any = None, suffix: str | None = None, collection: str = GraphKeys.GLOBAL_VARIABLES
) -> list[Any]:
    """The variables whose names start with `scope` and end with `suffix`, both regular expressions."""
    pattern = scope.name if isinstance(scope, VariableScope) else scope
    if suffix is not None:
        pattern = f"{pattern or ''}.*{suffix}{'' if ':' in suffix else ':'}"
    return get_collection(collection, pattern)


def _finder_in(key: str) -> Callable[..., list[Any]]:
    def find(scope: Any = None, suffix: str | None = None) -> list[Any]:
        return get_variables(scope, suffix, key)

    find.__doc__ = f"`get_variables` in the collection {key!r}."
    return find


get_model_variables = _finder_in(GraphKeys.MODEL_VARIABLES)
get_local_variables = _finder_in(GraphKeys.LOCAL_VARIABLES)
get_trainable_variables = _finder_in(GraphKeys.TRAINABLE_VARIABLES)


def get_variables_by_suffix(suffix: str, scope: Any = None) -> list[Any]:
    """The variables whose names end with `suffix`."""
    return get_variables(scope, suffix)


def get_variables_by_name(given_name: str, scope: Any = None) -> list[Any]:
    """The variables whose names end with the whole component `given_name`."""
    return get_variables(scope, f"/{given_name}:|^{given_name}:")


def get_variables_to_restore(
    include: Sequence[Any] | None = None, exclude: Sequence[Any] | None = None
) -> list[Any]:
    """The global variables that match a scope of `include`, if given, and none of `exclude`."""
    for label, scopes in (("include", include), ("exclude", exclude)):
        if not isinstance(scopes, list | tuple | None):
            raise TypeError(f"{label} is provided but is not a list or a tuple: {scopes!r}")
    unwanted = {id(var) for scope in exclude or () for var in get_variables(scope)}
    wanted = [None] if include is None else include
    return [var for scope in wanted for var in get_variables(scope) if id(var) not in unwanted]


def get_unique_variable(var_op_name: str) -> Any:
    """The variable whose op has exactly this name."""
    candidates = get_variables(var_op_name)
    if not candidates:
        raise ValueError(f"Couldn't find variable {var_op_name}")
    for var in candidates:
        if var.op.name == var_op_name:
            return var
    raise ValueError(f"{var_op_name} does not uniquely identify a variable: {[v.name for v in candidates]}")


def get_variable_full_name(var: Any) -> str:
    """The key of `var` in a checkpoint. The parts of a partitioned variable share one."""
    return var._save_slice_info.full_name if var._save_slice_info else var.op.name


def filter_variables(
    var_list: Iterable[Any],
    include_patterns: Sequence[str] | None = None,
    exclude_patterns: Sequence[str] | None = None,
    reg_search: bool = True,
) -> list[Any]:
    """Choose variables by regular expressions, found anywhere in a name or else only at its start."""
    find = re.search if reg_search else re.match
    return [
        var
        for var in var_list
        if (include_patterns is None or any(find(pattern, var.name) for pattern in include_patterns))
        and not any(find(pattern, var.name) for pattern in exclude_patterns or ())
    ]


def assert_or_get_global_step(graph: Graph | None = None, global_step_tensor: Any = None) -> Any:
    """`global_step_tensor`, checked, or without one the graph's."""
    if global_step_tensor is None:
        return get_global_step(graph)
    assert_global_step(global_step_tensor)
    return global_step_tensor


class VariableDeviceChooser:
    """A device function that deals variables out to `num_tasks` parameter servers in turn."""

    def __init__(
        self,
        num_tasks: int = 0,
        job_name: str = "ps",
        device_type: str = "CPU",
        device_index: int = 0,
        replica: int | None = None,
    ) -> None:
        self._num_tasks, self._job_name, self._placed = num_tasks, job_name, 0
        self._device = {"replica": replica, "device_type": device_type, "device_index": device_index}

    def __call__(self, op: Any) -> str:
        spec: dict[str, Any] = dict(self._device)
        if self._num_tasks > 0:
            spec |= {"job": self._job_name, "task": self._placed % self._num_tasks}
            self._placed += 1
        return DeviceSpec(**spec).to_string()

"""Exponential moving averages of variables and tensors."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from evergraph import ops
from evergraph.graph import (
    GraphKeys,
    Operation,
    Tensor,
    TensorLike,
    VariableLike,
    add_to_collection,
    colocate_with,
    convert_to_tensor,
    dtypes,
    get_default_graph,
    init_scope,
    name_scope,
)
from evergraph.graph.replicas import current_stance
from evergraph.training import slots
from evergraph.variables import (
    default_store,
    get_variable,
    get_variable_scope,
    global_variables,
    moving_average_variables,
    trainable_variables,
    variable_scope,
)
from evergraph.variables.initializers import Zeros


def _unused_variable(name: str, shape: Any, dtype: Any) -> Any:
    """A zero variable under `name`, or under the first free suffix of it unless the scope is reusing."""
    scope, free, suffix = get_variable_scope(), name, 0
    while not scope.reuse and f"{scope.name}/{free}" in default_store()._vars:
        suffix += 1
        free = f"{name}_{suffix}"
    return get_variable(free, shape, dtype, Zeros(), trainable=False)


def _debiased(variable: Any, value: TensorLike, rate: Tensor) -> Tensor:
    """The new average, as if it had not started at zero."""
    with (
        variable_scope(slots.primary_name(variable), values=[variable, value, rate]) as scope,
        init_scope(),
        name_scope(scope.name + "/"),
        colocate_with(variable),
    ):
        biased = _unused_variable("biased", variable.shape, variable.dtype.base_dtype)
        count = _unused_variable("local_step", [], variable.dtype.base_dtype)
    moved, steps = ops.assign_sub(biased, (biased - value) * rate), count.assign_add(1)
    return moved / (1 - ops.pow(1.0 - rate, steps))


def assign_moving_average(
    variable: Any, value: TensorLike, decay: TensorLike, zero_debias: bool = True, name: str | None = None
) -> Any:
    """Move `variable` towards `value` by `1 - decay` of the way, and return its new value."""

    def merge(strategy: Any, values: Any) -> Any:
        mean = strategy.extended.reduce_to("MEAN", values, variable)
        return assign_moving_average(variable, mean, decay, zero_debias, name)

    if (replica := current_stance().replica) is not None:
        return replica.merge_call(merge, (value,))
    with name_scope(name, "AssignMovingAvg", [variable, value, decay]) as scope:
        rate = convert_to_tensor(1.0 - decay, name="decay")
        if rate.dtype != variable.dtype.base_dtype:
            rate = ops.cast(rate, variable.dtype.base_dtype)
        if zero_debias:
            return ops.assign(variable, _debiased(variable, value, rate), name=scope)
        return ops.assign_sub(variable, (variable - value) * rate, name=scope)


def weighted_moving_average(
    value: Tensor,
    decay: TensorLike,
    weight: Tensor,
    truediv: bool = True,
    collections: Any = None,
    name: str | None = None,
) -> Tensor:
    """The moving average of `value * weight` over that of `weight`. Computing it updates both."""
    with variable_scope(name, "WeightedMovingAvg", [value, weight, decay]) as scope:
        averages = []
        for label, tensor in (("value_x_weight", value * weight), ("weight", weight)):
            average = get_variable(
                label, tensor.shape, tensor.dtype, Zeros(), trainable=False, collections=collections
            )
            averages.append(assign_moving_average(average, tensor, decay, zero_debias=False))
        return (ops.truediv if truediv else ops.div)(averages[0], averages[1], name=scope.name)


class ExponentialMovingAverage:
    """Keeps a shadow of each variable or tensor. A variable's starts at its value, a tensor's at zero."""

    def __init__(
        self,
        decay: TensorLike,
        num_updates: TensorLike = None,
        zero_debias: bool = False,
        name: str = "ExponentialMovingAverage",
    ) -> None:
        self._decay, self._num_updates, self._zero_debias = decay, num_updates, zero_debias
        self.name = name
        self._averages: dict[Any, Any] = {}

    def _make_average(self, item: Any) -> Any:
        with init_scope():
            if not isinstance(item, VariableLike):
                return slots.create_zeros_slot(
                    item, self.name, colocate_with_primary=item.dtype._is_ref_dtype
                )
            average = slots.create_slot(item, item.initialized_value(), self.name)  # type: ignore[attr-defined]
            add_to_collection(GraphKeys.MOVING_AVERAGE_VARIABLES, item)
            return average

    def apply(self, var_list: Iterable[Any] | None = None) -> Operation:
        """An op that updates the averages of `var_list`, by default the trainable variables."""
        items = trainable_variables() if var_list is None else list(var_list)
        debiased = set()
        for item in items:
            if not item.dtype.is_floating:
                raise TypeError(f"The variables must be half, float, or double: {item.name}")
            if item not in self._averages:
                self._averages[item] = self._make_average(item)
                if self._zero_debias and not isinstance(item, VariableLike):
                    debiased.add(item)
        with name_scope(self.name) as scope:
            decay = convert_to_tensor(self._decay, name="decay")
            if self._num_updates is not None:
                count = ops.cast(self._num_updates, dtypes.float32, name="num_updates")
                decay = ops.minimum(decay, (1.0 + count) / (10.0 + count))
            updates = [
                assign_moving_average(self._averages[item], item, decay, item in debiased) for item in items
            ]
            return ops.group(*updates, name=scope)

    def average(self, var: Any) -> Any:
        """The variable that holds the average of `var`, or None."""
        return self._averages.get(var)

    def average_name(self, var: Any) -> str:
        """The name that the average of `var` has, or would have, in a checkpoint."""
        if var in self._averages:
            return slots.primary_name(self._averages[var])
        return get_default_graph().unique_name(f"{slots.primary_name(var)}/{self.name}", mark_as_used=False)

    def variables_to_restore(self, moving_avg_variables: Iterable[Any] | None = None) -> dict[str, Any]:
        """A Saver's map that loads averages into the averaged variables, and the rest as they are."""
        if moving_avg_variables is None:
            moving_avg_variables = trainable_variables() + moving_average_variables()
        averaged = dict.fromkeys(moving_avg_variables)
        by_name = {self.average_name(variable): variable for variable in averaged}
        for variable in global_variables():
            if variable not in averaged:
                by_name.setdefault(slots.primary_name(variable), variable)
        return by_name

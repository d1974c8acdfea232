"""What the built-in optimizers share: their settings, their slots and one method for every update."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from evergraph import ops
from evergraph.graph import (
    DType,
    Operation,
    Tensor,
    TensorLike,
    control_dependencies,
    convert_to_tensor,
    get_default_graph,
)
from evergraph.keras.backend import settings
from evergraph.keras.optimizers.base import ApplyState, Optimizer
from evergraph.keras.optimizers.schedules import LearningRateSchedule
from evergraph.ops.updates import apply_update
from evergraph.variables import Variable

Setting = TensorLike | Callable[[], TensorLike]
Rate = Setting | LearningRateSchedule
Numbers = Mapping[str, Tensor]


class BuiltIn(Optimizer):
    """A subclass lists its slots in `_zero_slots`, and updates a variable or some of its rows in `_step_for`.

    Each hyperparameter `x` is prepared as `x_t`, the name under which subclasses look for it.
    """

    _config: ClassVar[str]  # the config's keys after "name", "learning_rate" and "decay"
    _counted_in_files = True  # whether standalone Keras keeps `iterations` among this optimizer's weights

    def _configure(
        self, name: str | None, kwargs: Mapping[str, Any], learning_rate: Rate, **hypers: Setting
    ) -> None:
        Optimizer.__init__(self, name, **kwargs)
        hypers = {"learning_rate": kwargs.get("lr", learning_rate), "decay": self._initial_decay} | hypers
        for key, value in hypers.items():
            self._set_hyper(key, value)

    def _zero_slots(self) -> list[str]:
        """The names of the slots that start at zero."""
        return []

    def _create_slots(self, var_list: Sequence[Variable]) -> None:
        # Files list all the slots of one name before those of the next.
        for name in self._zero_slots():
            for variable in var_list:
                self.add_slot(variable, name)

    def _prepare_local(self, var_device: str, var_dtype: DType, apply_state: ApplyState) -> None:
        super()._prepare_local(var_device, var_dtype, apply_state)
        numbers = apply_state[var_device, var_dtype]
        for name in [name for name in self._config.split() if name in self._hyper]:
            numbers[name] = numbers[f"{name}_t"] = ops.identity(self._get_hyper(name, var_dtype))
        if "epsilon" in self._config:
            numbers["epsilon"] = convert_to_tensor(self.epsilon, var_dtype)
        numbers.update(self._derived(numbers, var_dtype))

    def _derived(self, numbers: Numbers, dtype: DType) -> Numbers:
        """What follows from the settings and the step, and is the same for all variables."""
        return {}

    def _step_for(self, var: Variable, grad: Tensor, indices: Tensor | None, numbers: Numbers) -> Operation:
        raise NotImplementedError

    def _numbers(self, var: Variable, apply_state: ApplyState | None) -> Numbers:
        key = var.device, var.dtype.base_dtype
        return (apply_state or {}).get(key) or self._fallback_apply_state(*key)

    def _resource_apply_dense(
        self, grad: Tensor, var: Variable, apply_state: ApplyState | None = None
    ) -> Operation:
        return self._step_for(var, grad, None, self._numbers(var, apply_state))

    def _resource_apply_sparse(
        self, grad: Tensor, var: Variable, indices: Tensor, apply_state: ApplyState | None = None
    ) -> Operation:
        return self._step_for(var, grad, indices, self._numbers(var, apply_state))

    def _by_rule(
        self, rule: str, var: Variable, slots: str, indices: Tensor | None, **given: object
    ) -> Operation:
        """One of the fused ops, for the whole variable or for the rows at `indices`."""
        state = [self.get_slot(var, name) for name in slots.split()]
        rows = {} if indices is None else {"indices": indices}
        return apply_update(rule, var, *state, use_locking=self._use_locking, **rows, **given)

    def _moving_rows(
        self, var: Variable, slot: str, keep: Tensor, added: Tensor, indices: Tensor | None
    ) -> Tensor:
        """Make the slot `keep * slot + added`, and give its rows at `indices`. The other rows only fade."""
        average = self.get_slot(var, slot)
        if indices is None:
            return convert_to_tensor(average.assign(keep * average + added))
        return ops.gather(self._faded_and_added(average, keep, added, indices), indices)

    def _faded_and_added(self, average: Variable, keep: Tensor, added: Tensor, indices: Tensor) -> Tensor:
        with control_dependencies([average.assign(average * keep)]):
            return self._resource_scatter_add(average, indices, added)

    def _descend(
        self, var: Variable, numbers: Numbers, slope: Tensor, spread: Tensor, indices: Tensor | None
    ) -> Operation:
        """Move the variable, or its rows, against `slope / (sqrt(spread) + epsilon)`."""
        amount = (
            numbers["lr_t" if indices is None else "neg_lr_t"]
            * slope
            / (ops.sqrt(spread) + numbers["epsilon"])
        )
        if indices is not None:
            return ops.group(self._resource_scatter_add(var, indices, amount), spread)
        if get_default_graph().executes_eagerly:
            return var.assign_sub(amount, read_value=False)
        return var.assign(var - amount).op

    def set_weights(self, weights: Sequence[np.ndarray]) -> None:
        if not self._counted_in_files and len(weights) == len(self.weights) - 1:
            weights = [np.array(0), *weights]
        super().set_weights(weights)

    def get_config(self) -> dict[str, Any]:
        config = super().get_config()
        for key in ("learning_rate", "decay", *self._config.split()):
            kept_as = key if key in self._hyper or hasattr(self, key) else f"_{key}"
            config[key] = (
                self._serialize_hyperparameter(key) if key in self._hyper else getattr(self, kept_as)
            )
        return config


def epsilon_or_default(epsilon: float | None) -> float:
    return epsilon or settings.epsilon()


def has_momentum(momentum: Setting) -> bool:
    """Whether a slot is needed. A momentum that can change may become positive."""
    if not isinstance(momentum, int | float | np.number):
        return True
    if not 0 <= momentum <= 1:
        raise ValueError(f"`momentum` must be between [0, 1], not {momentum}.")
    return bool(momentum)

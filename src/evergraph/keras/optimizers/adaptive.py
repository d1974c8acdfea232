"""The optimizers that add up or average squared gradients and have no momentum."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Self

from evergraph import ops
from evergraph.graph import DType, Operation, Tensor, dtypes
from evergraph.keras.optimizers.ruled import BuiltIn, Numbers, Rate, Setting, epsilon_or_default
from evergraph.variables import Variable
from evergraph.variables.initializers import Constant


def _require_non_negative(**settings: float) -> None:
    for name, value in settings.items():
        if value < 0:
            raise ValueError(f"{name} must be non-negative, not {value}.")


class _Accumulating(BuiltIn):
    _initial_accumulator_value: float

    def _create_slots(self, var_list: Sequence[Variable]) -> None:
        for variable in var_list:
            self.add_slot(variable, "accumulator", Constant(self._initial_accumulator_value))
            super()._create_slots([variable])


class Adagrad(_Accumulating):
    """Divides by the root of the sum of all squared gradients so far."""

    _config = "initial_accumulator_value epsilon"
    _counted_in_files = False

    def __init__(
        self,
        learning_rate: Rate = 0.001,
        initial_accumulator_value: float = 0.1,
        epsilon: float | None = 1e-7,
        name: str | None = "Adagrad",
        **kwargs: Any,
    ) -> None:
        _require_non_negative(initial_accumulator_value=initial_accumulator_value)
        self._configure(name, kwargs, learning_rate)
        self._initial_accumulator_value, self.epsilon = initial_accumulator_value, epsilon_or_default(epsilon)

    @classmethod
    def from_config(cls, config: Mapping[str, Any], custom_objects: Any = None) -> Self:
        # Standalone Keras starts at zero, and has no such setting.
        return super().from_config({"initial_accumulator_value": 0.0, **config}, custom_objects)

    def _derived(self, numbers: Numbers, dtype: DType) -> Numbers:
        return {"neg_lr_t": -numbers["lr_t"], "zero": ops.zeros([], dtypes.int64)}

    def _step_for(self, var: Variable, grad: Tensor, indices: Tensor | None, numbers: Numbers) -> Operation:
        settings = {"lr": numbers["lr_t"], "epsilon": numbers["epsilon"]}
        return self._by_rule("AdagradV2", var, "accumulator", indices, grad=grad, **settings)


class Adadelta(BuiltIn):
    """Scales each step by the ratio of the recent steps' size to the recent gradients'."""

    _config = "rho epsilon"
    _counted_in_files = False

    def __init__(
        self,
        learning_rate: Rate = 0.001,
        rho: Setting = 0.95,
        epsilon: float | None = 1e-7,
        name: str | None = "Adadelta",
        **kwargs: Any,
    ) -> None:
        self._configure(name, kwargs, learning_rate, rho=rho)
        self.epsilon = epsilon_or_default(epsilon)

    def _zero_slots(self) -> list[str]:
        return ["accum_grad", "accum_var"]

    def _step_for(self, var: Variable, grad: Tensor, indices: Tensor | None, numbers: Numbers) -> Operation:
        settings = {"lr": numbers["lr_t"], "rho": numbers["rho"], "epsilon": numbers["epsilon"]}
        return self._by_rule("Adadelta", var, "accum_grad accum_var", indices, grad=grad, **settings)


class Ftrl(_Accumulating):
    """Follow the regularized leader. The L1 strength makes weights exactly zero."""

    _config = """initial_accumulator_value learning_rate_power l1_regularization_strength
        l2_regularization_strength l2_shrinkage_regularization_strength"""

    def __init__(
        self,
        learning_rate: Rate = 0.001,
        learning_rate_power: float = -0.5,
        initial_accumulator_value: float = 0.1,
        l1_regularization_strength: float = 0.0,
        l2_regularization_strength: float = 0.0,
        name: str | None = "Ftrl",
        l2_shrinkage_regularization_strength: float = 0.0,
        **kwargs: Any,
    ) -> None:
        strengths = {
            "l1_regularization_strength": l1_regularization_strength,
            "l2_regularization_strength": l2_regularization_strength,
        }
        _require_non_negative(
            initial_accumulator_value=initial_accumulator_value,
            l2_shrinkage_regularization_strength=l2_shrinkage_regularization_strength,
            **strengths,
        )
        if learning_rate_power > 0:
            raise ValueError(f"learning_rate_power needs to be negative or zero, not {learning_rate_power}.")
        self._configure(name, kwargs, learning_rate, learning_rate_power=learning_rate_power, **strengths)
        self._initial_accumulator_value = initial_accumulator_value
        self._l2_shrinkage_regularization_strength = l2_shrinkage_regularization_strength

    def _zero_slots(self) -> list[str]:
        return ["linear"]

    def _derived(self, numbers: Numbers, dtype: DType) -> Numbers:
        return {"l2_shrinkage": ops.cast(self._l2_shrinkage_regularization_strength, dtype)}

    def _step_for(self, var: Variable, grad: Tensor, indices: Tensor | None, numbers: Numbers) -> Operation:
        rule, settings = "Ftrl", {name: numbers[f"{name}_regularization_strength"] for name in ("l1", "l2")}
        if self._l2_shrinkage_regularization_strength > 0:
            rule, settings["l2_shrinkage"] = "FtrlV2", numbers["l2_shrinkage"]
        settings |= {"lr": numbers["lr_t"], "lr_power": numbers["learning_rate_power"]}
        return self._by_rule(rule, var, "accumulator linear", indices, grad=grad, **settings)

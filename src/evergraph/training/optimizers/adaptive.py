"""Optimizers that scale each weight's step by its past squared gradients."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, colocate_with, dtypes
from evergraph.training.optimizers.base import Optimizer
from evergraph.training.optimizers.ruled import UpdatesByRule

_REGULARIZED = {"learning_rate": "lr", "l1_regularization_strength": "l1", "l2_regularization_strength": "l2"}


def _positive(name: str, value: float) -> float:
    if value <= 0:
        raise ValueError(f"{name} must be positive: {value}")
    return value


class _SummedSquares(UpdatesByRule):
    _rule: str

    def _create_slots(self: Any, var_list: Sequence[Any]) -> None:
        for var in var_list:
            self._filled_slot(var, self._initial_accumulator_value, "accumulator", self._name)

    def _update(self, var: Any, grad: Tensor, indices: Tensor | None) -> Any:
        return self._by_rule(self._rule, var, "accumulator", grad=grad, indices=indices)


class AdagradOptimizer(Optimizer, _SummedSquares):
    """Divides by the root of the sum of all squared gradients."""

    _settings = {"learning_rate": "lr"}
    _updates_groups = True
    _rule = "Adagrad"

    def __init__(
        self,
        learning_rate: TensorLike,
        initial_accumulator_value: float = 0.1,
        use_locking: bool = False,
        name: str = "Adagrad",
    ) -> None:
        super().__init__(use_locking, name)
        self._keep(learning_rate=learning_rate)
        self._initial_accumulator_value = _positive("initial_accumulator_value", initial_accumulator_value)


class ProximalAdagradOptimizer(Optimizer, _SummedSquares):
    """Adagrad followed by L1 and L2 shrinkage."""

    _settings = _REGULARIZED
    _rule = "ProximalAdagrad"

    def __init__(
        self,
        learning_rate: TensorLike,
        initial_accumulator_value: float = 0.1,
        l1_regularization_strength: float = 0.0,
        l2_regularization_strength: float = 0.0,
        use_locking: bool = False,
        name: str = "ProximalAdagrad",
    ) -> None:
        super().__init__(use_locking, name)
        self._keep(learning_rate=learning_rate)
        self._initial_accumulator_value = _positive("initial_accumulator_value", initial_accumulator_value)
        self._l1_regularization_strength = l1_regularization_strength
        self._l2_regularization_strength = l2_regularization_strength


class AdagradDAOptimizer(Optimizer, UpdatesByRule):
    """Adagrad by dual averaging: each weight is set anew from the sums of its gradients."""

    _settings = {"learning_rate": "lr"}

    def __init__(
        self,
        learning_rate: TensorLike,
        global_step: TensorLike,
        initial_gradient_squared_accumulator_value: float = 0.1,
        l1_regularization_strength: float = 0.0,
        l2_regularization_strength: float = 0.0,
        use_locking: bool = False,
        name: str = "AdagradDA",
    ) -> None:
        super().__init__(use_locking, name)
        self._keep(learning_rate=learning_rate)
        self._l1_regularization_strength = l1_regularization_strength
        self._l2_regularization_strength = l2_regularization_strength
        self._global_step = global_step
        self._start = _positive(
            "initial_gradient_squared_accumulator_value", initial_gradient_squared_accumulator_value
        )

    def _create_slots(self, var_list: Sequence[Any]) -> None:
        for var in var_list:
            self._zeros_slot(var, "gradient_accumulator", self._name)
            self._filled_slot(var, self._start, "gradient_squared_accumulator", self._name)

    def _prepare(self) -> None:
        super()._prepare()
        with colocate_with(None, ignore_existing=True):
            self._this_step = ops.cast(ops.identity(self._global_step) + 1, dtypes.int64)

    def _update(self, var: Any, grad: Tensor, indices: Tensor | None) -> Any:
        sums, step = ("gradient_accumulator", "gradient_squared_accumulator"), ops.identity(self._this_step)
        strengths = self._l1_regularization_strength, self._l2_regularization_strength
        l1, l2 = (ops.cast(each, grad.dtype) for each in strengths)
        return self._by_rule(
            "AdagradDA", var, *sums, grad=grad, indices=indices, global_step=step, l1=l1, l2=l2
        )


class AdadeltaOptimizer(Optimizer, UpdatesByRule):
    """Scales by the ratio of the running sizes of past steps and past gradients."""

    _settings = {"lr": "lr", "rho": "rho", "epsilon": "epsilon"}
    _tensor_suffix = "t"

    def __init__(
        self,
        learning_rate: TensorLike = 0.001,
        rho: TensorLike = 0.95,
        epsilon: TensorLike = 1e-8,
        use_locking: bool = False,
        name: str = "Adadelta",
    ) -> None:
        super().__init__(use_locking, name)
        self._keep(lr=learning_rate, rho=rho, epsilon=epsilon)

    def _create_slots(self, var_list: Sequence[Any]) -> None:
        for var in var_list:
            self._zeros_slot(var, "accum", self._name)
            self._zeros_slot(var, "accum_update", self._name)

    def _update(self, var: Any, grad: Tensor, indices: Tensor | None) -> Any:
        return self._by_rule("Adadelta", var, "accum", "accum_update", grad=grad, indices=indices)


class RMSPropOptimizer(Optimizer, UpdatesByRule):
    """Divides by the root of a running mean square, which starts at one.

    Args:
        learning_rate: The step's factor. It may be a tensor, or a function in eager execution.
        decay: That of the mean square.
        momentum: The share of the last step that is added to this one.
        epsilon: Added to the mean square, under the root.
        use_locking: Whether other threads wait for an update. Here they always do.
        centered: Subtract the square of the gradients' running mean, which gives their variance.
    """

    _settings = {"learning_rate": "lr", "decay": "rho", "momentum": "momentum", "epsilon": "epsilon"}
    _updates_groups = True

    def __init__(
        self,
        learning_rate: TensorLike,
        decay: TensorLike = 0.9,
        momentum: TensorLike = 0.0,
        epsilon: TensorLike = 1e-10,
        use_locking: bool = False,
        centered: bool = False,
        name: str = "RMSProp",
    ) -> None:
        super().__init__(use_locking, name)
        self._keep(learning_rate=learning_rate, decay=decay, momentum=momentum, epsilon=epsilon)
        self._centered = centered

    def _create_slots(self, var_list: Sequence[Any]) -> None:
        for var in var_list:
            self._filled_slot(var, 1.0, "rms", self._name)
            if self._centered:
                self._zeros_slot(var, "mg", self._name)
            self._zeros_slot(var, "momentum", self._name)

    def _update(self, var: Any, grad: Tensor, indices: Tensor | None) -> Any:
        if self._centered:
            return self._by_rule("CenteredRMSProp", var, "mg", "rms", "momentum", grad=grad, indices=indices)
        return self._by_rule("RMSProp", var, "rms", "momentum", grad=grad, indices=indices)


class FtrlOptimizer(Optimizer, UpdatesByRule):
    """Follow the regularized leader."""

    _settings = _REGULARIZED | {"learning_rate_power": "lr_power"}

    def __init__(
        self,
        learning_rate: TensorLike,
        learning_rate_power: float = -0.5,
        initial_accumulator_value: float = 0.1,
        l1_regularization_strength: float = 0.0,
        l2_regularization_strength: float = 0.0,
        use_locking: bool = False,
        name: str = "Ftrl",
        accum_name: str | None = None,
        linear_name: str | None = None,
        l2_shrinkage_regularization_strength: float = 0.0,
    ) -> None:
        strengths = {
            "initial_accumulator_value": initial_accumulator_value,
            "l1_regularization_strength": l1_regularization_strength,
            "l2_regularization_strength": l2_regularization_strength,
            "l2_shrinkage_regularization_strength": l2_shrinkage_regularization_strength,
        }
        for setting, value in strengths.items():
            if value < 0:
                raise ValueError(f"{setting} {value} needs to be positive or zero")
        if learning_rate_power > 0:
            raise ValueError(f"learning_rate_power {learning_rate_power} needs to be negative or zero")
        super().__init__(use_locking, name)
        self._keep(
            learning_rate=learning_rate,
            learning_rate_power=learning_rate_power,
            **strengths,
        )
        self._initial_accumulator_value = initial_accumulator_value
        self._l2_shrinkage_regularization_strength = l2_shrinkage_regularization_strength
        self._accum_name, self._linear_name = accum_name or name, linear_name or name

    def _create_slots(self, var_list: Sequence[Any]) -> None:
        for var in var_list:
            self._filled_slot(var, self._initial_accumulator_value, "accum", self._accum_name)
            self._zeros_slot(var, "linear", self._linear_name)

    def _prepare(self) -> None:
        super()._prepare()
        self._l2_shrinkage_regularization_strength_tensor = ops.constant(
            float(self._l2_shrinkage_regularization_strength), name="l2_shrinkage_regularization_strength"
        )

    def _update(self, var: Any, grad: Tensor, indices: Tensor | None) -> Any:
        shrinkage = None
        if self._l2_shrinkage_regularization_strength:
            shrinkage = ops.cast(self._l2_shrinkage_regularization_strength_tensor, var.dtype.base_dtype)
        rule = "Ftrl" if shrinkage is None else "FtrlV2"
        return self._by_rule(rule, var, "accum", "linear", grad=grad, indices=indices, l2_shrinkage=shrinkage)

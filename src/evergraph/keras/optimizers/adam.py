"""Adam and its two relatives, which keep a first moment `m` and a second moment `v`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from evergraph import ops
from evergraph.graph import DType, Operation, Tensor, dtypes, get_default_graph
from evergraph.keras.optimizers.base import ApplyState
from evergraph.keras.optimizers.ruled import BuiltIn, Numbers, Rate, Setting, epsilon_or_default
from evergraph.keras.optimizers.schedules import LearningRateSchedule
from evergraph.variables import Variable, VariableAggregation


class _Moments(BuiltIn):
    _config = "beta_1 beta_2 epsilon"

    def _zero_slots(self) -> list[str]:
        return ["m", "v"]

    def _derived(self, numbers: Numbers, dtype: DType) -> Numbers:
        derived = {"step": ops.cast(self.iterations + 1, dtype)}
        for beta in ("beta_1", "beta_2"):
            derived[f"{beta}_power"] = ops.pow(numbers[beta], derived["step"])
            derived[f"one_minus_{beta}_t"] = 1 - numbers[beta]
            derived[f"{beta}_correction"] = 1 - derived[f"{beta}_power"]
        return derived

    def _fused(self, rule: str, var: Variable, grad: Tensor, numbers: Numbers, *more: str) -> Operation:
        names = ("beta_1", "beta_2", "beta_1_power", "epsilon", *more)
        settings = {name.replace("beta_", "beta"): numbers[name] for name in names}
        return self._by_rule(
            rule, var, " ".join(self._zero_slots()), None, grad=grad, lr=numbers["lr_t"], **settings
        )


class Adam(_Moments):
    """Adam. A sparse gradient still moves every row, since the moments of all rows fade."""

    _config = "beta_1 beta_2 epsilon amsgrad"

    def __init__(
        self,
        learning_rate: Rate = 0.001,
        beta_1: Setting = 0.9,
        beta_2: Setting = 0.999,
        epsilon: float | None = 1e-7,
        amsgrad: bool = False,
        name: str | None = "Adam",
        **kwargs: Any,
    ) -> None:
        self._configure(name, kwargs, learning_rate, beta_1=beta_1, beta_2=beta_2)
        self.epsilon, self.amsgrad = epsilon_or_default(epsilon), amsgrad

    def _zero_slots(self) -> list[str]:
        return ["m", "v"] + ["vhat"] * bool(self.amsgrad)

    def _derived(self, numbers: Numbers, dtype: DType) -> Numbers:
        derived = super()._derived(numbers, dtype)
        correction = ops.sqrt(derived["beta_2_correction"]) / derived["beta_1_correction"]
        return {**derived, "lr": numbers["lr_t"] * correction}

    def _step_for(self, var: Variable, grad: Tensor, indices: Tensor | None, numbers: Numbers) -> Operation:
        graph = get_default_graph()
        if indices is not None and not (self.amsgrad or graph.executes_eagerly or graph.building_function):
            return self._sparse_step(var, grad, indices, numbers)
        if indices is not None:
            # The other rows' moments fade as with a gradient of zero, so the fused op serves.
            grad = ops.unsorted_segment_sum(grad, indices, var.shape.as_list()[0] or ops.shape(var)[0])
        return self._fused("AdamWithAmsgrad" if self.amsgrad else "Adam", var, grad, numbers, "beta_2_power")

    def _sparse_step(self, var: Variable, grad: Tensor, indices: Tensor, numbers: Numbers) -> Operation:
        """1.15's ops, which later seeds count. Plans run them as one dense update."""
        mean, square = (
            self._faded_and_added(
                self.get_slot(var, slot), numbers[beta], rows * numbers[f"one_minus_{beta}_t"], indices
            )
            for slot, beta, rows in (("m", "beta_1", grad), ("v", "beta_2", grad * grad))
        )
        step = var.assign_sub(numbers["lr"] * mean / (ops.sqrt(square) + numbers["epsilon"]))
        return ops.group(step, mean, square)

    def set_weights(self, weights: Sequence[np.ndarray]) -> None:
        # Standalone Keras stores a third slot even without `amsgrad`.
        has_spares = 2 * (len(weights) - 1) == 3 * (len(self.weights) - 1) and not self.amsgrad
        super().set_weights(weights[: len(self.weights)] if has_spares else weights)


class Adamax(_Moments):
    """Adam with a fading maximum in place of the second moment. A sparse gradient changes only its rows."""

    def __init__(
        self,
        learning_rate: Rate = 0.001,
        beta_1: Setting = 0.9,
        beta_2: Setting = 0.999,
        epsilon: float | None = 1e-7,
        name: str | None = "Adamax",
        **kwargs: Any,
    ) -> None:
        self._configure(name, kwargs, learning_rate, beta_1=beta_1, beta_2=beta_2)
        self.epsilon = epsilon_or_default(epsilon)

    def _derived(self, numbers: Numbers, dtype: DType) -> Numbers:
        power = ops.pow(numbers["beta_1"], ops.cast(self.iterations + 1, dtype))
        return {
            "beta_1_power": power,
            "neg_scaled_lr": -numbers["lr_t"] / (1 - power),
            "one_minus_beta_1_t": 1 - numbers["beta_1"],
            "zero": ops.zeros([], dtypes.int64),
        }

    def _step_for(self, var: Variable, grad: Tensor, indices: Tensor | None, numbers: Numbers) -> Operation:
        if indices is None:
            return self._fused("AdaMax", var, grad, numbers)
        m, v = self.get_slot(var, "m"), self.get_slot(var, "v")
        mean = numbers["beta_1"] * ops.gather(m, indices) + numbers["one_minus_beta_1_t"] * grad
        peak = ops.maximum(numbers["beta_2"] * ops.gather(v, indices), ops.abs(grad))
        return ops.group(
            self._resource_scatter_update(m, indices, mean),
            self._resource_scatter_update(v, indices, peak),
            self._resource_scatter_add(
                var, indices, numbers["neg_scaled_lr"] * (mean / (peak + numbers["epsilon"]))
            ),
        )


class Nadam(_Moments):
    """Adam with Nesterov's momentum, which warms up at the pace of `schedule_decay`. `decay` is ignored."""

    def __init__(
        self,
        learning_rate: Setting = 0.001,
        beta_1: Setting = 0.9,
        beta_2: Setting = 0.999,
        epsilon: float | None = 1e-7,
        name: str | None = "Nadam",
        **kwargs: Any,
    ) -> None:
        if isinstance(kwargs.get("lr", learning_rate), LearningRateSchedule):
            raise ValueError(
                "The Nadam optimizer does not support a LearningRateSchedule as its learning rate."
            )
        kwargs["decay"] = kwargs.pop("schedule_decay", 0.004)
        self._configure(name, kwargs, learning_rate, beta_1=beta_1, beta_2=beta_2)
        self.epsilon = epsilon_or_default(epsilon)
        self._m_cache: Variable | None = None

    @classmethod
    def from_config(cls, config: Any, custom_objects: Any = None) -> Nadam:
        # The config has the pace under "decay", which the constructor ignores.
        return super().from_config({"schedule_decay": config.get("decay", 0.004), **config}, custom_objects)

    def _create_slots(self, var_list: Sequence[Variable]) -> None:
        if self._m_cache is None and var_list:
            once = VariableAggregation.ONLY_FIRST_REPLICA
            dtype = var_list[0].dtype.base_dtype
            self._m_cache = self.add_weight("momentum_cache", [], dtype, "ones", False, aggregation=once)
            self._weights.append(self._m_cache)
        super()._create_slots(var_list)

    def _decayed_lr(self, var_dtype: DType) -> Tensor:
        return self._get_hyper("learning_rate", var_dtype)

    def _prepare(self, var_list: Sequence[Variable]) -> ApplyState:
        self._earlier_product = None if self._m_cache is None else ops.identity(self._m_cache)
        return super()._prepare(var_list)

    def _derived(self, numbers: Numbers, dtype: DType) -> Numbers:
        steps, base = [ops.cast(self.iterations + ahead, dtype) for ahead in (1, 2)], ops.cast(0.96, dtype)
        now, then = (
            numbers["beta_1"] * (1.0 - 0.5 * ops.pow(base, self._initial_decay * step)) for step in steps
        )
        # The product of all momentums so far. Each device stores the same one.
        product = ops.cast(self._earlier_product, dtype) * now
        if self._m_cache is not None and self._m_cache.dtype.base_dtype is dtype:
            product = ops.identity(self._m_cache.assign(product))
        return {
            "m_t_1": then,
            "neg_lr_t": -numbers["lr_t"],
            "one_minus_beta_1_t": 1 - numbers["beta_1"],
            "one_minus_beta_2_t": 1 - numbers["beta_2"],
            "one_minus_m_t": 1.0 - now,
            "one_minus_m_schedule_new": 1.0 - product,
            "one_minus_m_schedule_next": 1.0 - product * then,
            "v_t_prime_denominator": 1.0 - ops.pow(numbers["beta_2"], steps[0]),
        }

    def _step_for(self, var: Variable, grad: Tensor, indices: Tensor | None, numbers: Numbers) -> Operation:
        def moving(slot: str, beta: str, value: Tensor) -> Tensor:
            return self._moving_rows(
                var, slot, numbers[beta], numbers[f"one_minus_{beta}_t"] * value, indices
            )

        own = grad / numbers["one_minus_m_schedule_new"]
        mean = moving("m", "beta_1", grad) / numbers["one_minus_m_schedule_next"]
        square = moving("v", "beta_2", ops.square(grad)) / numbers["v_t_prime_denominator"]
        return self._descend(
            var, numbers, numbers["one_minus_m_t"] * own + numbers["m_t_1"] * mean, square, indices
        )

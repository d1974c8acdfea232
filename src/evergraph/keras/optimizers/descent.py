"""Gradient descent, and RMSprop: the two optimizers whose momentum is optional."""

from __future__ import annotations

from typing import Any

from evergraph import ops
from evergraph.graph import DType, Operation, Tensor
from evergraph.keras.optimizers.ruled import BuiltIn, Numbers, Rate, Setting, epsilon_or_default, has_momentum
from evergraph.variables import Variable


class SGD(BuiltIn):
    """Gradient descent. The velocity includes the rate, so a new rate changes it only gradually."""

    _config = "momentum nesterov"

    def __init__(
        self,
        learning_rate: Rate = 0.01,
        momentum: Setting = 0.0,
        nesterov: bool = False,
        name: str | None = "SGD",
        **kwargs: Any,
    ) -> None:
        self._configure(name, kwargs, learning_rate, momentum=momentum)
        self._momentum, self.nesterov = has_momentum(momentum), nesterov

    def _zero_slots(self) -> list[str]:
        return ["momentum"] * self._momentum

    def _step_for(self, var: Variable, grad: Tensor, indices: Tensor | None, numbers: Numbers) -> Operation:
        rate = numbers["lr_t"]
        if self._momentum:
            settings = {"lr": rate, "momentum": numbers["momentum"], "use_nesterov": self.nesterov}
            return self._by_rule("KerasMomentum", var, "momentum", indices, grad=grad, **settings)
        if indices is None:
            return self._by_rule("GradientDescent", var, "", None, grad=grad, alpha=rate)
        return ops.scatter_sub(var, indices, grad * rate).op

    def _resource_apply_sparse_duplicate_indices(
        self, grad: Tensor, handle: Variable, indices: Tensor, **kwargs: Any
    ) -> Operation:
        if self._momentum:
            return super()._resource_apply_sparse_duplicate_indices(grad, handle, indices, **kwargs)
        return self._resource_apply_sparse(grad, handle, indices, **kwargs)  # repeated rows simply add up


class RMSprop(BuiltIn):
    """Divides by the root of a moving mean square. Only with momentum is `epsilon` under that root."""

    _config = "rho momentum epsilon centered"
    _counted_in_files = False

    def __init__(
        self,
        learning_rate: Rate = 0.001,
        rho: Setting = 0.9,
        momentum: Setting = 0.0,
        epsilon: float | None = 1e-7,
        centered: bool = False,
        name: str | None = "RMSprop",
        **kwargs: Any,
    ) -> None:
        self._configure(name, kwargs, learning_rate, rho=rho, momentum=momentum)
        self._momentum, self.epsilon, self.centered = (
            has_momentum(momentum),
            epsilon_or_default(epsilon),
            centered,
        )

    def _zero_slots(self) -> list[str]:
        return ["rms"] + ["momentum"] * self._momentum + ["mg"] * bool(self.centered)

    def _derived(self, numbers: Numbers, dtype: DType) -> Numbers:
        return {"one_minus_rho": 1.0 - numbers["rho"], "neg_lr_t": -numbers["lr_t"]}

    def _step_for(self, var: Variable, grad: Tensor, indices: Tensor | None, numbers: Numbers) -> Operation:
        if self._momentum:
            rule, slots = (
                ("CenteredRMSProp", "mg rms momentum") if self.centered else ("RMSProp", "rms momentum")
            )
            settings = {name: numbers[name] for name in ("rho", "momentum", "epsilon")}
            return self._by_rule(rule, var, slots, indices, grad=grad, lr=numbers["lr_t"], **settings)

        def moving(slot: str, value: Tensor) -> Tensor:
            return self._moving_rows(var, slot, numbers["rho"], numbers["one_minus_rho"] * value, indices)

        spread = moving("rms", ops.square(grad) if indices is None else grad * grad)
        if self.centered:
            spread -= ops.square(moving("mg", grad))
        return self._descend(var, numbers, grad, spread, indices)

"""Optimizers that scale a plain step: by agreement of signs, or by the size of a layer's weights."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from evergraph import ops
from evergraph.graph import Operation, Tensor, TensorLike
from evergraph.training.optimizers.base import Optimizer
from evergraph.training.optimizers.ruled import UpdatesByRule


class _SignOptimizer(Optimizer, UpdatesByRule):
    _rule: str
    _tensor_suffix = "t"
    _sign_decay_fn: Callable[[Any], TensorLike] | None

    def apply_gradients(
        self, grads_and_vars: Iterable[tuple[Any, Any]], global_step: Any = None, name: str | None = None
    ) -> Operation:
        self._sign_decay = 1.0 if self._sign_decay_fn is None else self._sign_decay_fn(global_step)
        return super().apply_gradients(grads_and_vars, global_step, name)

    def _create_slots(self, var_list: Sequence[Any]) -> None:
        for var in var_list:
            self._zeros_slot(var, "m", self._name)

    def _update(self, var: Any, grad: Tensor, indices: Tensor | None) -> Any:
        if indices is not None:
            # Rows without a gradient stay put while their averages decay, just as under a gradient of 0.
            grad = ops.unsorted_segment_sum(grad, indices, ops.shape(var, out_type=indices.dtype)[0])
        return self._by_rule(self._rule, var, "m", grad=grad)


class AddSignOptimizer(_SignOptimizer):
    """Steps by `alpha + 1` times the gradient where its sign is its average's, and else by `alpha - 1`."""

    _rule = "AddSign"
    _settings = {"lr": "lr", "beta": "beta", "alpha": "alpha", "sign_decay": "sign_decay"}

    def __init__(
        self,
        learning_rate: TensorLike = 0.1,
        alpha: TensorLike = 1.0,
        beta: TensorLike = 0.9,
        sign_decay_fn: Callable[[Any], TensorLike] | None = None,
        use_locking: bool = False,
        name: str = "AddSignOptimizer",
    ) -> None:
        super().__init__(use_locking, name)
        self._keep(lr=learning_rate, alpha=alpha, beta=beta, sign_decay_fn=sign_decay_fn)


class PowerSignOptimizer(_SignOptimizer):
    """Multiplies the gradient by `base` where its sign is its average's, and else divides it."""

    _rule = "PowerSign"
    _settings = {"lr": "lr", "beta": "beta", "logbase": "logbase", "sign_decay": "sign_decay"}

    def __init__(
        self,
        learning_rate: TensorLike = 0.1,
        base: float = math.e,
        beta: TensorLike = 0.9,
        sign_decay_fn: Callable[[Any], TensorLike] | None = None,
        use_locking: bool = False,
        name: str = "PowerSignOptimizer",
    ) -> None:
        super().__init__(use_locking, name)
        self._keep(
            lr=learning_rate,
            logbase=math.log(base),
            beta=beta,
            sign_decay_fn=sign_decay_fn,
        )


class LARSOptimizer(Optimizer, UpdatesByRule):
    """Momentum with a rate for each variable, in proportion to its norm over that of its gradient.

    Variables whose names contain an item of `skip_list` get plain momentum.
    """

    _settings = {"learning_rate": "lr", "momentum": "momentum"}
    _learning_rate: TensorLike
    _momentum: float
    _learning_rate_tensor: Tensor
    _momentum_tensor: Tensor

    def __init__(
        self,
        learning_rate: TensorLike,
        momentum: float = 0.9,
        weight_decay: float = 0.0001,
        eeta: float = 0.001,
        epsilon: float = 0.0,
        name: str = "LARSOptimizer",
        skip_list: Sequence[str] | None = None,
        use_nesterov: bool = False,
    ) -> None:
        for label, value in (("momentum", momentum), ("weight_decay", weight_decay)):
            if value < 0:
                raise ValueError(f"{label} should be positive: {value}")
        super().__init__(False, name)
        self._keep(learning_rate=learning_rate, momentum=momentum)
        self._weight_decay, self._eeta, self._epsilon = weight_decay, eeta, epsilon
        self._skip_list, self._use_nesterov = skip_list or (), use_nesterov

    def _create_slots(self, var_list: Sequence[Any]) -> None:
        for var in var_list:
            self._zeros_slot(var, "momentum", self._name)

    def _update(self, var: Any, grad: Tensor, indices: Tensor | None) -> Any:
        if indices is not None:
            return self._by_rule(
                "Momentum", var, "momentum", grad=grad, indices=indices, use_nesterov=self._use_nesterov
            )
        dtype = grad.dtype.base_dtype
        rate, momentum = (
            given if isinstance(given, float) else ops.cast(tensor, dtype)
            for given, tensor in (
                (self._learning_rate, self._learning_rate_tensor),
                (self._momentum, self._momentum_tensor),
            )
        )
        if not any(part in var.name for part in self._skip_list):
            size, slope = ops.linalg.norm(var), ops.linalg.norm(grad)
            trust = self._eeta * size / (slope + self._weight_decay * size + self._epsilon)
            rate *= ops.where(
                size > 0, ops.where(slope > 0, trust, ops.constant(1, dtype)), ops.constant(1, dtype)
            )
            grad += self._weight_decay * var
        # The rate goes into the average, so that a change of rate does not rescale past steps.
        settings = {"lr": ops.constant(1, dtype), "momentum": momentum, "use_nesterov": self._use_nesterov}
        return self._by_rule("Momentum", var, "momentum", grad=grad * rate, **settings)

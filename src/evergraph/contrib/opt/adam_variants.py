"""Relatives of Adam."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, colocate_with, control_dependencies
from evergraph.training.optimizers.adam import AdamOptimizer


def _by_own_update(self: AdamOptimizer, grad: Tensor, var: Any, indices: Tensor, scatter_add: object) -> Any:
    return self._update(var, grad, indices)


class NadamOptimizer(AdamOptimizer):
    """Adam with Nesterov's momentum. A sparse step decays all averages, but moves only its own rows."""

    _apply_sparse_shared = _by_own_update

    def _update(self, var: Any, grad: Tensor, indices: Tensor | None, **options: Any) -> Any:
        if indices is None:
            return super()._update(var, grad, None, use_nesterov=True)
        rate, beta1, beta2, epsilon = self._numbers(var)
        m, v = self.get_slot(var, "m"), self.get_slot(var, "v")
        with control_dependencies([m.assign(m * beta1), v.assign(v * beta2)]):
            new_m = ops.scatter_add(m, indices, (1 - beta1) * grad, self._use_locking)
            new_v = ops.scatter_add(v, indices, (1 - beta2) * ops.square(grad), self._use_locking)
        ahead = (1 - beta1) * grad + beta1 * ops.gather(new_m, indices)
        step = rate * ahead / (ops.sqrt(ops.gather(new_v, indices)) + epsilon)
        return ops.group(ops.scatter_sub(var, indices, step, self._use_locking))


def _store_rows(adam: AdamOptimizer, var: Any, indices: Tensor, step: Tensor, **slots: Tensor) -> Any:
    writes = [
        ops.scatter_update(adam.get_slot(var, name), indices, rows, adam._use_locking)
        for name, rows in slots.items()
    ]
    return ops.group(ops.scatter_sub(var, indices, step, adam._use_locking), *writes)


class LazyAdamOptimizer(AdamOptimizer):
    """Adam whose sparse steps leave all other rows, and their averages, as they are."""

    _apply_sparse_shared = _by_own_update

    def _update(self, var: Any, grad: Tensor, indices: Tensor | None, **options: Any) -> Any:
        if indices is None:
            return super()._update(var, grad, None)
        rate, beta1, beta2, epsilon = self._numbers(var)
        m = beta1 * ops.gather(self.get_slot(var, "m"), indices) + (1 - beta1) * grad
        v = beta2 * ops.gather(self.get_slot(var, "v"), indices) + (1 - beta2) * ops.square(grad)
        return _store_rows(self, var, indices, rate * m / (ops.sqrt(v) + epsilon), m=m, v=v)


class AdaMaxOptimizer(AdamOptimizer):
    """Adam with a decaying maximum of magnitudes in place of the mean square."""

    def __init__(
        self,
        learning_rate: TensorLike = 0.001,
        beta1: TensorLike = 0.9,
        beta2: TensorLike = 0.999,
        epsilon: TensorLike = 1e-8,
        use_locking: bool = False,
        name: str = "AdaMax",
    ) -> None:
        super().__init__(learning_rate, beta1, beta2, epsilon, use_locking, name)

    def _create_slots(self, var_list: Sequence[Any]) -> None:
        self._create_non_slot_variable(self._beta1, "beta1_power", min(var_list, key=lambda var: var.name))
        for var in var_list:
            self._zeros_slot(var, "m", self._name)
            self._zeros_slot(var, "v", self._name)

    _apply_sparse_shared = _by_own_update

    def _update(self, var: Any, grad: Tensor, indices: Tensor | None, **options: Any) -> Any:
        dtype = var.dtype.base_dtype
        power = ops.cast(self._get_beta_accumulators()[0], dtype)
        if indices is None:
            return self._by_rule("AdaMax", var, "m", "v", grad=grad, beta1_power=power)
        settings = self._lr_t, self._beta1_t, self._beta2_t, self._epsilon_t
        rate, beta1, beta2, epsilon = (ops.cast(each, dtype) for each in settings)
        m = beta1 * ops.gather(self.get_slot(var, "m"), indices) + (1 - beta1) * grad
        v = ops.maximum(beta2 * ops.gather(self.get_slot(var, "v"), indices), ops.abs(grad))
        return _store_rows(self, var, indices, rate / (1 - power) * m / (v + epsilon), m=m, v=v)

    def _finish(self, update_ops: Sequence[Any], name_scope: str) -> Any:
        power = self._get_beta_accumulators()[0]
        with control_dependencies(update_ops), colocate_with(power):
            decay = power.assign(power * self._beta1_t, use_locking=self._use_locking)
        return ops.group(*update_ops, decay, name=name_scope)

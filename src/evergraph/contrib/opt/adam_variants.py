"""Relatives of Adam."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from evergraph import ops
from evergraph.graph import Operation, Tensor, TensorLike, apply_op, colocate_with, control_dependencies
from evergraph.training.optimizers.adam import AdamOptimizer
from evergraph.variables import ResourceVariable


def _by_own_update(self: AdamOptimizer, grad: Tensor, var: Any, indices: Tensor, scatter_add: object) -> Any:
    return self._update(var, grad, indices)


class NadamOptimizer(AdamOptimizer):
    """Adam with Nesterov's momentum. A sparse step decays all averages, but moves only its own rows."""

    _apply_sparse_shared = _by_own_update

    def _update(self, var: Any, grad: Tensor, indices: Tensor | None, **options: Any) -> Any:
        if indices is None:
            return super()._update(var, grad, None, use_nesterov=True)
        rate, beta1, beta2, epsilon = self._numbers(var)

        def moved_rows(slot_name: str, beta: Tensor, share: Tensor) -> Tensor:
            average = self.get_slot(var, slot_name)
            with control_dependencies([ops.assign(average, average * beta, use_locking=self._use_locking)]):
                return ops.gather(self._scatter_add(average, indices, share), indices)

        share = grad * (1 - beta1)
        ahead = share + beta1 * moved_rows("m", beta1, share)
        root = ops.sqrt(moved_rows("v", beta2, grad * grad * (1 - beta2)))
        return ops.group(self._scatter_add(var, indices, -rate * ahead / (root + epsilon)))

    def _scatter_add(self, var: Any, indices: Tensor, rows: Tensor) -> Tensor:
        if isinstance(var, ResourceVariable):
            return self._resource_scatter_add(var, indices, rows)
        return ops.scatter_add(var, indices, rows, self._use_locking)


class LazyAdamOptimizer(AdamOptimizer):
    """Adam whose sparse steps leave all other rows, and their averages, as they are."""

    _apply_sparse_shared = _by_own_update

    def _update(self, var: Any, grad: Tensor, indices: Tensor | None, **options: Any) -> Any:
        if indices is None:
            return super()._update(var, grad, None)
        rate, beta1, beta2, epsilon = self._numbers(var)
        rows, writes = [], []
        for name, beta, value in (("m", beta1, grad), ("v", beta2, ops.square(grad))):
            average = self.get_slot(var, name)
            rows.append(beta * ops.gather(average, indices) + (1 - beta) * value)
            writes.append(self._scatter("Update", average, indices, rows[-1]))
        m, v = rows if isinstance(var, ResourceVariable) else (ops.gather(each, indices) for each in writes)
        return ops.group(self._scatter("Sub", var, indices, rate * m / (ops.sqrt(v) + epsilon)), *writes)

    def _scatter(self, kind: str, var: Any, indices: Tensor, rows: Tensor) -> Tensor | Operation:
        """The write alone, without the read that `ops.scatter_update` adds for a resource variable."""
        if isinstance(var, ResourceVariable):
            return apply_op(f"ResourceScatter{kind}", [var.handle, indices, rows])
        return apply_op(f"Scatter{kind}", [var, indices, rows], use_locking=self._use_locking)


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
        m, v = self.get_slot(var, "m"), self.get_slot(var, "v")
        mean = ops.gather(m, indices) * beta1 + grad * (1 - beta1)
        peak = ops.maximum(ops.gather(v, indices) * beta2, ops.abs(grad))
        step = -rate / (1 - power) * (mean / (peak + epsilon))
        writes = [
            ops.scatter_update(slot, indices, rows, self._use_locking)
            for slot, rows in ((m, mean), (v, peak))
        ]
        return ops.group(ops.scatter_add(var, indices, step, self._use_locking), *writes)

    def _finish(self, update_ops: Sequence[Any], name_scope: str) -> Any:
        power = self._get_beta_accumulators()[0]
        with control_dependencies(update_ops), colocate_with(power):
            decay = power.assign(power * self._beta1_t, use_locking=self._use_locking)
        return ops.group(*update_ops, decay, name=name_scope)

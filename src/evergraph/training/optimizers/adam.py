"""Adam."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from evergraph import ops
from evergraph.graph import (
    IndexedSlices,
    Tensor,
    TensorLike,
    apply_op,
    colocate_with,
    control_dependencies,
    get_default_graph,
)
from evergraph.graph.scopes import graph_outside_functions
from evergraph.training.optimizers.base import Optimizer
from evergraph.training.optimizers.ruled import UpdatesByRule


class AdamOptimizer(Optimizer, UpdatesByRule):
    """Adam, with `epsilon` added before the bias correction. A sparse step decays and moves every row.

    Args:
        learning_rate: About the largest step that an element takes. It may be a tensor, or a function in
            eager execution.
        beta1: The decay of the running mean of gradients.
        beta2: The decay of the running mean of their squares.
        epsilon: Added to the root of the latter.
        use_locking: Whether other threads wait for an update. Here they always do.
    """

    _settings = {"lr": "lr", "beta1": "beta1", "beta2": "beta2", "epsilon": "epsilon"}
    _updates_groups = True
    _tensor_suffix = "t"
    _constant_names = {"lr": "learning_rate"}
    _lr_t: Tensor
    _beta1_t: Tensor
    _beta2_t: Tensor
    _epsilon_t: Tensor

    def __init__(
        self,
        learning_rate: TensorLike = 0.001,
        beta1: TensorLike = 0.9,
        beta2: TensorLike = 0.999,
        epsilon: TensorLike = 1e-8,
        use_locking: bool = False,
        name: str = "Adam",
    ) -> None:
        super().__init__(use_locking, name)
        self._lr, self._beta1, self._beta2, self._epsilon = learning_rate, beta1, beta2, epsilon

    def _create_slots(self, var_list: Sequence[Any]) -> None:
        first = min(var_list, key=lambda var: var.name)
        self._create_non_slot_variable(self._call_if_callable(self._beta1), "beta1_power", first)
        self._create_non_slot_variable(self._call_if_callable(self._beta2), "beta2_power", first)
        for var in var_list:
            self._zeros_slot(var, "m", self._name)
            self._zeros_slot(var, "v", self._name)

    def _get_beta_accumulators(self) -> tuple[Any, Any]:
        graph = graph_outside_functions()
        return self._get_non_slot_variable("beta1_power", graph), self._get_non_slot_variable(
            "beta2_power", graph
        )

    def _update(self, var: Any, grad: Tensor, indices: Tensor | None, **options: Any) -> Any:
        if indices is not None:
            # Every row moves anyway, so one fused pass over a dense gradient does the least work.
            grad = ops.unsorted_segment_sum(grad, indices, ops.shape(var, out_type=indices.dtype)[0])
        first, second = (ops.cast(power, var.dtype.base_dtype) for power in self._get_beta_accumulators())
        return self._by_rule(
            "Adam", var, "m", "v", grad=grad, beta1_power=first, beta2_power=second, **options
        )

    def _apply_sparse(self, grad: IndexedSlices, var: Any) -> Any:
        def scatter_add(x: Any, indices: Tensor, rows: Tensor) -> Tensor:
            return ops.scatter_add(x, indices, rows, self._use_locking)

        return self._apply_sparse_shared(grad.values, var, grad.indices, scatter_add)

    def _resource_apply_sparse(self, grad: Tensor, handle: Any, indices: Tensor) -> Any:
        return self._apply_sparse_shared(grad, handle, indices, self._resource_scatter_add)

    def _resource_scatter_add(self, x: Any, i: Tensor, v: Tensor) -> Tensor:
        with control_dependencies([apply_op("ResourceScatterAdd", [x.handle, i, v])]):
            return x.value()

    def _numbers(self, var: Any) -> tuple[Tensor, ...]:
        """The rate with its bias correction, the two decays and epsilon, in the variable's dtype."""
        settings = (*self._get_beta_accumulators(), self._lr_t, self._beta1_t, self._beta2_t, self._epsilon_t)
        power1, power2, rate, *rest = (ops.cast(each, var.dtype.base_dtype) for each in settings)
        return rate * ops.sqrt(1 - power2) / (1 - power1), *rest

    def _apply_sparse_shared(
        self, grad: Tensor, var: Any, indices: Tensor, scatter_add: Callable[..., Tensor]
    ) -> Any:
        """The step that published variants of Adam override. Plans run its ops as one dense update."""
        graph = get_default_graph()
        if graph.executes_eagerly or graph.building_function:
            return self._update(var, grad, indices)
        rate, beta1, beta2, epsilon = self._numbers(var)

        def decayed(slot_name: str, beta: Tensor, rows: Tensor) -> Tensor:
            average, share = self.get_slot(var, slot_name), rows * (1 - beta)
            with control_dependencies([ops.assign(average, average * beta, use_locking=self._use_locking)]):
                return scatter_add(average, indices, share)

        mean, square = decayed("m", beta1, grad), decayed("v", beta2, grad * grad)
        root = ops.sqrt(square)
        step = ops.assign_sub(var, rate * mean / (root + epsilon), use_locking=self._use_locking)
        return ops.group(step, mean, square)

    def _finish(self, update_ops: Sequence[Any], name_scope: str) -> Any:
        powers = self._get_beta_accumulators()
        with control_dependencies(update_ops), colocate_with(powers[0]):
            betas = self._beta1_t, self._beta2_t
            decays = [
                power.assign(power * beta, use_locking=self._use_locking)
                for power, beta in zip(powers, betas)
            ]
        return ops.group(*update_ops, *decays, name=name_scope)

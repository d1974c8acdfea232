"""Gradient descent: plain, proximal and with momentum."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from evergraph import ops
from evergraph.graph import IndexedSlices, Tensor, TensorLike, apply_op, is_tensor
from evergraph.training.optimizers.base import Optimizer
from evergraph.training.optimizers.ruled import UpdatesByRule


class GradientDescentOptimizer(Optimizer, UpdatesByRule):
    """Steps against the gradient.

    Args:
        learning_rate: The step's factor. It may be a tensor, or a function in eager execution.
        use_locking: Whether other threads wait for an update. Here they always do.
    """

    _settings = {"learning_rate": "alpha"}
    _updates_groups = True
    _learning_rate: TensorLike
    _learning_rate_tensor: Tensor

    def __init__(
        self, learning_rate: TensorLike, use_locking: bool = False, name: str = "GradientDescent"
    ) -> None:
        super().__init__(use_locking, name)
        self._keep(learning_rate=learning_rate)

    def _update(self, var: Any, grad: Tensor, indices: Tensor | None) -> Any:
        if indices is None:
            return self._by_rule("GradientDescent", var, grad=grad)
        step = grad * ops.cast(self._learning_rate_tensor, var.dtype.base_dtype)
        update = ops.scatter_sub(var, indices, step, self._use_locking)
        return getattr(update, "op", None)

    # The update is linear, so repeated rows need no summing first.

    def _apply_sparse_duplicate_indices(self, grad: IndexedSlices, var: Any) -> Any:
        return self._apply_sparse(grad, var)

    def _resource_apply_sparse_duplicate_indices(self, grad: Tensor, handle: Any, indices: Tensor) -> Any:
        return self._resource_apply_sparse(grad, handle, indices)

    def _resource_apply_sparse(self, grad: Tensor, handle: Any, indices: Tensor) -> Any:
        rate = self._learning_rate
        if callable(rate) or is_tensor(rate):
            rate = ops.cast(self._learning_rate_tensor, grad.dtype)
        return apply_op("ResourceScatterAdd", [handle.handle, indices, -grad * rate])


class ProximalGradientDescentOptimizer(Optimizer, UpdatesByRule):
    """Gradient descent followed by L1 and L2 shrinkage."""

    _settings = {
        "learning_rate": "alpha",
        "l1_regularization_strength": "l1",
        "l2_regularization_strength": "l2",
    }

    def __init__(
        self,
        learning_rate: TensorLike,
        l1_regularization_strength: float = 0.0,
        l2_regularization_strength: float = 0.0,
        use_locking: bool = False,
        name: str = "ProximalGradientDescent",
    ) -> None:
        super().__init__(use_locking, name)
        self._keep(
            learning_rate=learning_rate,
            l1_regularization_strength=l1_regularization_strength,
            l2_regularization_strength=l2_regularization_strength,
        )

    def _update(self, var: Any, grad: Tensor, indices: Tensor | None) -> Any:
        return self._by_rule("ProximalGradientDescent", var, grad=grad, indices=indices)


class MomentumOptimizer(Optimizer, UpdatesByRule):
    """Steps against a decaying sum of gradients. A sparse step leaves the other rows' sums as they are."""

    _settings = {"learning_rate": "lr", "momentum": "momentum"}
    _updates_groups = True

    def __init__(
        self,
        learning_rate: TensorLike,
        momentum: TensorLike,
        use_locking: bool = False,
        name: str = "Momentum",
        use_nesterov: bool = False,
    ) -> None:
        super().__init__(use_locking, name)
        self._keep(learning_rate=learning_rate, momentum=momentum)
        self._use_nesterov = use_nesterov

    def _create_slots(self, var_list: Sequence[Any]) -> None:
        for var in var_list:
            self._zeros_slot(var, "momentum", self._name)

    def _update(self, var: Any, grad: Tensor, indices: Tensor | None) -> Any:
        return self._by_rule(
            "Momentum", var, "momentum", grad=grad, indices=indices, use_nesterov=self._use_nesterov
        )

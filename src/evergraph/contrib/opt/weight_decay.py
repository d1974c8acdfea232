"""Weight decay that shrinks the variables directly, unseen by the optimizer's averages."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from evergraph import ops
from evergraph.graph import IndexedSlices, Operation, TensorLike, control_dependencies, convert_to_tensor
from evergraph.training.optimizers.adam import AdamOptimizer
from evergraph.training.optimizers.base import Optimizer, summed_by_index
from evergraph.training.optimizers.gradient_descent import MomentumOptimizer
from evergraph.variables import ResourceVariable


class DecoupledWeightDecayExtension(Optimizer):
    """Goes before an optimizer among a class's bases. The decay is not scaled by the learning rate."""

    def __init__(self, weight_decay: TensorLike, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._weight_decay = weight_decay
        self._decay_var_list: set[Any] = set()

    def minimize(
        self,
        loss: Any,
        global_step: Any = None,
        var_list: Any = None,
        gate_gradients: int = Optimizer.GATE_OP,
        aggregation_method: Any = None,
        colocate_gradients_with_ops: bool = False,
        name: str | None = None,
        grad_loss: TensorLike = None,
        decay_var_list: Sequence[Any] | None = None,
    ) -> Operation:
        """One step. Only `decay_var_list` decays, if it is given."""
        pairs = self.compute_gradients(
            loss, var_list, gate_gradients, aggregation_method, colocate_gradients_with_ops, grad_loss
        )
        return self.apply_gradients(pairs, global_step, name, decay_var_list)

    def apply_gradients(
        self,
        grads_and_vars: Iterable[tuple[Any, Any]],
        global_step: Any = None,
        name: str | None = None,
        decay_var_list: Sequence[Any] | None = None,
    ) -> Operation:
        """Decay the variables, or only `decay_var_list`, and then update them."""
        self._decay_var_list = set(decay_var_list or ())
        return super().apply_gradients(grads_and_vars, global_step, name)

    def _prepare(self) -> None:
        decay = self._call_if_callable(self._weight_decay)
        self._weight_decay_tensor = convert_to_tensor(decay, name="weight_decay")
        super()._prepare()

    def _decay_rate(self, variable: Any) -> TensorLike | None:
        if self._decay_var_list and variable not in self._decay_var_list:
            return None
        if isinstance(self._weight_decay, int | float):
            return self._weight_decay
        return ops.cast(self._weight_decay_tensor, variable.dtype.base_dtype)

    def _constrained_update(self, grad: Any, variable: Any) -> Any:
        if (rate := self._decay_rate(variable)) is None:
            return super()._constrained_update(grad, variable)
        if not isinstance(grad, IndexedSlices):
            with control_dependencies([grad]):
                decay = variable.assign_sub(rate * variable, self._use_locking)
            with control_dependencies([decay]):
                return super()._constrained_update(grad, variable)
        if getattr(variable, "constraint", None) is not None:
            raise RuntimeError("Cannot use a constraint function on a sparse variable.")
        values, indices = summed_by_index(grad.values, grad.indices)
        with control_dependencies([values]):
            shrinkage = -rate * ops.gather(variable, indices)
        with control_dependencies([ops.scatter_add(variable, indices, shrinkage, self._use_locking)]):
            if isinstance(variable, ResourceVariable):
                return self._resource_apply_sparse(values, variable, indices)
            return self._apply_sparse(IndexedSlices(values, indices, grad.dense_shape), variable)


def extend_with_decoupled_weight_decay(base_optimizer: type[Optimizer]) -> type[Any]:
    """A subclass of `base_optimizer` that takes `weight_decay` as its first argument."""
    return type("OptimizerWithDecoupledWeightDecay", (DecoupledWeightDecayExtension, base_optimizer), {})


class AdamWOptimizer(DecoupledWeightDecayExtension, AdamOptimizer):
    """Adam with decoupled weight decay."""

    def __init__(
        self,
        weight_decay: TensorLike,
        learning_rate: TensorLike = 0.001,
        beta1: TensorLike = 0.9,
        beta2: TensorLike = 0.999,
        epsilon: TensorLike = 1e-8,
        use_locking: bool = False,
        name: str = "AdamW",
    ) -> None:
        super().__init__(weight_decay, learning_rate, beta1, beta2, epsilon, use_locking, name)


class MomentumWOptimizer(DecoupledWeightDecayExtension, MomentumOptimizer):
    """Momentum with decoupled weight decay."""

    def __init__(
        self,
        weight_decay: TensorLike,
        learning_rate: TensorLike,
        momentum: TensorLike,
        use_locking: bool = False,
        name: str = "MomentumW",
        use_nesterov: bool = False,
    ) -> None:
        super().__init__(weight_decay, learning_rate, momentum, use_locking, name, use_nesterov)

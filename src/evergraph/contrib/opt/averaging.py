"""An optimizer that keeps moving averages of the variables that it trains."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from evergraph import ops
from evergraph.graph import Operation, TensorLike, control_dependencies, nest
from evergraph.saving.saver import Saver
from evergraph.saving.variable_saveables import op_list_to_dict
from evergraph.training.moving_averages import ExponentialMovingAverage
from evergraph.training.optimizers.base import Optimizer
from evergraph.variables import global_variables


class MovingAverageOptimizer(Optimizer):
    """Wraps `opt`. Checkpoints of `swapping_saver` hold the averages under the variables' own names."""

    def __init__(
        self,
        opt: Optimizer,
        average_decay: TensorLike = 0.9999,
        num_updates: TensorLike = None,
        sequential_update: bool = True,
    ) -> None:
        super().__init__(False, "MovingAverageOptimizer")
        self._optimizer, self._sequential_update = opt, sequential_update
        self._ema = ExponentialMovingAverage(average_decay, num_updates)
        self._partners: dict[Any, Any] = {}

    def compute_gradients(self, *args: Any, **kwargs: Any) -> list[tuple[Any, Any]]:
        return self._optimizer.compute_gradients(*args, **kwargs)

    def apply_gradients(
        self, grads_and_vars: Iterable[tuple[Any, Any]], global_step: Any = None, name: str | None = None
    ) -> Operation:
        pairs = list(grads_and_vars)
        step = self._optimizer.apply_gradients(pairs, global_step=global_step, name=name)
        trained = [var for grad, var in pairs if grad is not None]
        with control_dependencies([step] if self._sequential_update else []):
            averaging = self._ema.apply(trained)
        for var in trained:
            self._partners |= {var: self._ema.average(var), self._ema.average(var): var}
        return ops.group(step, averaging, name="train_with_avg")

    def swapping_saver(self, var_list: Any = None, name: str = "swapping_saver", **kwargs: Any) -> Saver:
        """A Saver that exchanges each variable with its average, when saving and when restoring."""
        if not self._partners:
            raise RuntimeError("Must call apply_gradients or minimize before creating the swapping_saver")
        var_list = global_variables() if var_list is None else var_list
        by_key = var_list if isinstance(var_list, dict) else op_list_to_dict(var_list, False)
        listed = set(nest.flatten(by_key))
        for var in listed & self._partners.keys():
            if self._partners[var] not in listed:
                raise ValueError(
                    f"Variable to swap {self._partners[var].op.name} is not part of variables to save. "
                    "List each variable together with its average."
                )
        return Saver(
            nest.map_structure(lambda var: self._partners.get(var, var), by_key), name=name, **kwargs
        )

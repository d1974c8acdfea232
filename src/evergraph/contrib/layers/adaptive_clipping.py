"""Clipping gradients by the norms that they have had so far."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from evergraph import ops
from evergraph.graph import IndexedSlices, Tensor, TensorLike, dtypes
from evergraph.ops.summaries import scalar
from evergraph.training.moving_averages import assign_moving_average
from evergraph.variables import get_variable, initializers, variable_scope

Pairs = Sequence[tuple[Any, Any]]


def adaptive_clipping_fn(
    std_factor: float = 2.0,
    decay: float = 0.95,
    static_max_norm: TensorLike = None,
    global_step: TensorLike = None,
    report_summary: bool = False,
    epsilon: float = 1e-8,
    name: str | None = None,
) -> Callable[[Pairs], Pairs]:
    """A `clip_gradients` for `optimize_loss`.

    A norm whose logarithm lies `std_factor` deviations above its moving mean is brought back to that mean.
    """

    def average(key: str, value: Tensor) -> Tensor:
        rate: TensorLike = decay
        if global_step is not None:
            step = ops.cast(global_step, dtypes.float32)
            rate = ops.minimum(decay, step / (step + 1))
        variable = get_variable(key, [], value.dtype, initializers.Zeros(), trainable=False)
        return assign_moving_average(variable, value, rate, zero_debias=False)

    def clip(grads_and_vars: Pairs) -> Pairs:
        grads, variables = zip(*grads_and_vars)
        norm = ops.global_norm(grads)
        with variable_scope(name, "AdaptiveMaxNorm", [norm]):
            log_norm = ops.log(norm + epsilon)
            mean, mean_square = average("mean", log_norm), average("sq_mean", ops.square(log_norm))
            limit = ops.exp(
                mean + std_factor * ops.sqrt(ops.maximum(mean_square - ops.square(mean), epsilon))
            )
        if report_summary:
            scalar("global_norm/adaptive_max_gradient_norm", limit)
        factor = ops.where(norm < limit, ops.ones_like(norm), ops.exp(mean) / norm)
        if static_max_norm is not None:
            factor = ops.minimum(factor, static_max_norm / norm)

        def scaled(grad: Tensor | IndexedSlices | None) -> Tensor | IndexedSlices | None:
            return None if grad is None else ops.scalar_mul(factor, grad)

        return list(zip(map(scaled, grads), variables))

    return clip

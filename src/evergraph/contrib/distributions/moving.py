"""Moving means and variances."""

from __future__ import annotations

from collections.abc import Sequence

from evergraph import ops
from evergraph.graph import GraphKeys, Tensor, TensorLike, control_dependencies, convert_to_tensor, name_scope
from evergraph.variables import Variable, get_variable, initializers, variable_scope


def assign_moving_mean_variance(
    mean_var: Variable, variance_var: Variable, value: TensorLike, decay: TensorLike, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """Update an exponentially weighted mean and variance by one value."""
    with name_scope(name, "assign_moving_mean_variance", [mean_var, variance_var, value, decay]):
        dtype = mean_var.dtype.base_dtype
        if not dtype.is_floating or variance_var.dtype.base_dtype != dtype:
            raise TypeError(
                f"The variables need one float dtype, got {dtype.name} and {variance_var.dtype.name}."
            )
        decay, gap = convert_to_tensor(decay, dtype), convert_to_tensor(value, dtype) - mean_var
        with control_dependencies([gap]):
            mean = ops.assign_add(mean_var, (1 - decay) * gap)
        return mean, ops.assign_add(variance_var, (1 - decay) * (decay * ops.square(gap) - variance_var))


def assign_log_moving_mean_exp(
    log_mean_exp_var: Variable, log_value: TensorLike, decay: TensorLike, name: str | None = None
) -> Tensor:
    """Update the logarithm of an exponentially weighted mean by the logarithm of one value."""
    with name_scope(name, "assign_log_moving_mean_exp", [log_mean_exp_var, log_value, decay]):
        log_value, decay = (
            convert_to_tensor(each, log_mean_exp_var.dtype.base_dtype) for each in (log_value, decay)
        )
        kept, added = log_mean_exp_var + ops.log(decay), log_value + ops.log1p(-decay)
        added += ops.zeros_like(kept)
        return ops.assign(log_mean_exp_var, ops.reduce_logsumexp([kept, added], 0))


def moving_mean_variance(
    value: TensorLike, decay: TensorLike, collections: Sequence[str] | None = None, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """Make the two variables, and update them by `value` each time that the results are run."""
    with variable_scope(name, "moving_mean_variance", [value, decay]):
        value = convert_to_tensor(value)
        variance, mean = (
            get_variable(
                key,
                value.shape,
                value.dtype.base_dtype,
                initializers.Zeros(),
                trainable=False,
                collections=[GraphKeys.GLOBAL_VARIABLES] if collections is None else collections,
            )
            for key in ("moving_variance", "moving_mean")
        )
        return assign_moving_mean_variance(mean, variance, value, decay)

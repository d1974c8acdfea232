"""`optimize_loss`: a whole training step from a loss and a few options."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from evergraph import ops
from evergraph.contrib.framework.variables import assert_or_get_global_step
from evergraph.graph import GraphKeys, IndexedSlices, Tensor, TensorLike, convert_to_tensor, get_collection
from evergraph.ops.summaries import histogram, scalar
from evergraph.training.optimizers.adam import AdamOptimizer
from evergraph.training.optimizers.adaptive import AdagradOptimizer, FtrlOptimizer, RMSPropOptimizer
from evergraph.training.optimizers.base import Optimizer
from evergraph.training.optimizers.gradient_descent import GradientDescentOptimizer, MomentumOptimizer
from evergraph.variables import get_variable, trainable_variables, variable_scope
from evergraph.variables.initializers import Constant

Pairs = list[tuple[Any, Any]]

OPTIMIZER_CLS_NAMES: dict[str, Callable[..., Optimizer]] = {
    "Adagrad": AdagradOptimizer,
    "Adam": AdamOptimizer,
    "Ftrl": FtrlOptimizer,
    "Momentum": functools.partial(MomentumOptimizer, momentum=0.9),
    "RMSProp": RMSPropOptimizer,
    "SGD": GradientDescentOptimizer,
}
OPTIMIZER_SUMMARIES = ["learning_rate", "loss", "gradients", "gradient_norm", "global_gradient_norm"]


def _rate_tensor(learning_rate: Any) -> Any:
    if learning_rate is None or (isinstance(learning_rate, Tensor) and learning_rate.rank == 0):
        return learning_rate
    if not isinstance(learning_rate, float):
        raise ValueError(f"Learning rate should be 0d Tensor or float. Got {learning_rate!r}")
    if learning_rate < 0:
        raise ValueError(f"Invalid learning_rate {learning_rate}.")
    return get_variable("learning_rate", [], trainable=False, initializer=Constant(learning_rate))


def _optimizer(choice: Any, rate: Any) -> Optimizer:
    is_class = isinstance(choice, type) and issubclass(choice, Optimizer)
    if isinstance(choice, str) or is_class:
        if rate is None:
            raise ValueError(f"Learning rate is None, but should be specified for the optimizer {choice}.")
        if not is_class and choice not in OPTIMIZER_CLS_NAMES:
            raise ValueError(f"Optimizer name should be one of {list(OPTIMIZER_CLS_NAMES)}, not {choice!r}.")
        return OPTIMIZER_CLS_NAMES.get(choice, choice)(learning_rate=rate)
    if callable(choice):
        choice = choice() if rate is None else choice(rate)
    if not isinstance(choice, Optimizer):
        raise ValueError(f"Unrecognized optimizer: give a name, an Optimizer or a function. Got {choice!r}.")
    return choice


def _noisy(grad: Any, scale: TensorLike) -> Any:
    if grad is None:
        return None
    shape = grad.dense_shape if isinstance(grad, IndexedSlices) else grad.shape
    return grad + ops.truncated_normal(shape) * scale


def _multiplied(grad: Any, variable: Any, multipliers: Mapping[Any, Any]) -> Any:
    factor = multipliers.get(variable, multipliers.get(variable.name))
    if grad is None or factor is None:
        return grad
    if isinstance(grad, IndexedSlices):
        return IndexedSlices(grad.values * factor, grad.indices, grad.dense_shape)
    return grad * ops.cast(factor, grad.dtype)


def _clipped(pairs: Pairs, clip: Any) -> Pairs:
    if callable(clip):
        return clip(pairs)
    if not isinstance(clip, float):
        raise ValueError(f"Unknown type {type(clip)} for clip_gradients: give a float or a function")
    grads, variables = zip(*pairs)
    return list(zip(ops.clip_by_global_norm(grads, clip)[0], variables))


def _summarize_each(pairs: Pairs, wanted: Sequence[str]) -> None:
    for grad, variable in pairs:
        if grad is None:
            continue
        values, label = (
            grad.values if isinstance(grad, IndexedSlices) else grad,
            variable.name.replace(":", "_"),
        )
        if "gradients" in wanted:
            histogram(f"gradients/{label}", values)
        if "gradient_norm" in wanted:
            scalar(f"gradient_norm/{label}", ops.global_norm([values]))


def _summarize_norm(label: str, pairs: Pairs, wanted: Sequence[str]) -> None:
    if "global_gradient_norm" in wanted or "gradient_norm" in wanted:
        scalar(f"global_norm/{label}", ops.global_norm([grad for grad, _ in pairs]))


def optimize_loss(
    loss: TensorLike,
    global_step: Any,
    learning_rate: Any,
    optimizer: Any,
    gradient_noise_scale: TensorLike = None,
    gradient_multipliers: Mapping[Any, Any] | None = None,
    clip_gradients: Any = None,
    learning_rate_decay_fn: Callable[[Any, Any], Any] | None = None,
    update_ops: Sequence[Any] | None = None,
    variables: Sequence[Any] | None = None,
    name: str | None = None,
    summaries: Sequence[str] | None = None,
    colocate_gradients_with_ops: bool = False,
    increment_global_step: bool = True,
) -> Tensor:
    """The loss, as a tensor that runs `update_ops` and a step of `optimizer` when it is fetched."""
    loss = ops.assert_scalar(convert_to_tensor(loss))
    global_step = assert_or_get_global_step(None, global_step)
    wanted = ["loss", "learning_rate", "global_gradient_norm"] if summaries is None else summaries
    if not set(wanted) <= set(OPTIMIZER_SUMMARIES):
        raise ValueError(f"Summaries should be one of {OPTIMIZER_SUMMARIES}, you provided {wanted}.")
    with variable_scope(name, "OptimizeLoss", [loss, global_step]):
        if updates := get_collection(GraphKeys.UPDATE_OPS) if update_ops is None else update_ops:
            loss = ops.with_dependencies(list(updates), loss)
        rate = _rate_tensor(learning_rate)
        if rate is not None and learning_rate_decay_fn is not None:
            if global_step is None:
                raise ValueError("global_step is required for learning_rate_decay_fn.")
            rate = learning_rate_decay_fn(rate, global_step)
            if "learning_rate" in wanted:
                scalar("learning_rate", rate)
        optimizer = _optimizer(optimizer, rate)
        variables = trainable_variables() if variables is None else variables
        pairs = optimizer.compute_gradients(
            loss, variables, colocate_gradients_with_ops=colocate_gradients_with_ops
        )
        if gradient_noise_scale is not None:
            pairs = [(_noisy(grad, gradient_noise_scale), var) for grad, var in pairs]
        if gradient_multipliers is not None:
            pairs = [(_multiplied(grad, var, gradient_multipliers), var) for grad, var in pairs]
        _summarize_norm("gradient_norm", pairs, wanted)
        if clip_gradients is not None:
            pairs = _clipped(pairs, clip_gradients)
        if "loss" in wanted:
            scalar("loss", loss)
        _summarize_each(pairs, wanted)
        if clip_gradients is not None:
            _summarize_norm("clipped_gradient_norm", pairs, wanted)
        step = optimizer.apply_gradients(pairs, global_step if increment_global_step else None, name="train")
        return ops.with_dependencies([step], loss)

"""Learning rates that change with the step."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

from evergraph import ops
from evergraph.graph import (
    Tensor,
    TensorLike,
    convert_n_to_tensor,
    convert_to_tensor,
    dtypes,
    executing_eagerly,
    name_scope,
)


def _deferred(build: Callable[[], Tensor]) -> Any:
    """In eager execution a schedule is a function, so that each update sees the step of its time."""
    return build if executing_eagerly() else build()


def _schedule(
    name: str,
    formula: Callable[..., Tensor],
    learning_rate: TensorLike,
    step: TensorLike,
    *settings: TensorLike,
) -> Any:
    """`learning_rate` changed by `formula(scope, rate, step, *settings)`, all in the rate's dtype."""
    if step is None:
        raise ValueError(f"global_step is required for {name}.")

    def build() -> Tensor:
        with name_scope(name) as scope:
            rate = convert_to_tensor(learning_rate, name="initial_learning_rate")
            cast = [ops.cast(setting, rate.dtype) for setting in settings]
            return formula(scope, rate, ops.cast(step, rate.dtype), *cast)

    return _deferred(build)


def _periods(step: Tensor, decay_steps: Tensor, staircase: bool) -> Tensor:
    return ops.floor(step / decay_steps) if staircase else step / decay_steps


def exponential_decay(
    learning_rate: TensorLike,
    global_step: TensorLike,
    decay_steps: TensorLike,
    decay_rate: TensorLike,
    staircase: bool = False,
    name: str | None = None,
) -> Any:
    """`learning_rate * decay_rate ** (global_step / decay_steps)`; `staircase` rounds the exponent down.

    Args:
        learning_rate: The rate at step 0.
        global_step: The count of steps, which this does not advance.
        decay_steps: The steps in which the rate shrinks by `decay_rate`.
    """

    def formula(scope: str, rate: Tensor, step: Tensor, steps: Tensor, factor: Tensor) -> Tensor:
        return ops.multiply(rate, ops.pow(factor, _periods(step, steps, staircase)), name=scope)

    return _schedule(name or "ExponentialDecay", formula, learning_rate, global_step, decay_steps, decay_rate)


def natural_exp_decay(
    learning_rate: TensorLike,
    global_step: TensorLike,
    decay_steps: TensorLike,
    decay_rate: TensorLike,
    staircase: bool = False,
    name: str | None = None,
) -> Any:
    """`learning_rate * exp(-decay_rate * global_step / decay_steps)`."""
    return exponential_decay(
        learning_rate, global_step, decay_steps, ops.exp(ops.negative(decay_rate)), staircase, name
    )


def inverse_time_decay(
    learning_rate: TensorLike,
    global_step: TensorLike,
    decay_steps: TensorLike,
    decay_rate: TensorLike,
    staircase: bool = False,
    name: str | None = None,
) -> Any:
    """`learning_rate / (1 + decay_rate * global_step / decay_steps)`."""

    def formula(scope: str, rate: Tensor, step: Tensor, steps: Tensor, factor: Tensor) -> Tensor:
        periods = _periods(step, steps, staircase)
        return ops.realdiv(rate, ops.cast(ops.constant(1), rate.dtype) + factor * periods, name=scope)

    return _schedule(name or "InverseTimeDecay", formula, learning_rate, global_step, decay_steps, decay_rate)


def polynomial_decay(
    learning_rate: TensorLike,
    global_step: TensorLike,
    decay_steps: TensorLike,
    end_learning_rate: TensorLike = 0.0001,
    power: TensorLike = 1.0,
    cycle: bool = False,
    name: str | None = None,
) -> Any:
    """Falls to `end_learning_rate` at `decay_steps`. With `cycle` it then aims at each next multiple."""

    def formula(scope: str, rate: Tensor, step: Tensor, end: Tensor, exponent: Tensor) -> Tensor:
        steps = ops.cast(decay_steps, rate.dtype)
        if cycle:
            period = decay_steps if isinstance(decay_steps, (int, float)) else steps
            first = ops.equal(step, 0)
            steps = ops.multiply(
                steps, ops.cond(first, lambda: ops.constant(1, step.dtype), lambda: ops.ceil(step / period))
            )
        else:
            step = ops.minimum(step, decay_steps if isinstance(decay_steps, (int, float)) else steps)
        done = step / steps
        return ops.add(ops.multiply(rate - end, ops.pow(1 - done, exponent)), end, name=scope)

    return _schedule(name or "PolynomialDecay", formula, learning_rate, global_step, end_learning_rate, power)


def _cosine(fraction: Tensor) -> Tensor:
    """Falls from 1 to 0 as `fraction` goes from 0 to 1."""
    return 0.5 * (1.0 + ops.cos(math.pi * fraction))


def cosine_decay(
    learning_rate: TensorLike,
    global_step: TensorLike,
    decay_steps: TensorLike,
    alpha: TensorLike = 0.0,
    name: str | None = None,
) -> Any:
    """Half a cosine wave down to `alpha * learning_rate` at `decay_steps`."""

    def formula(scope: str, rate: Tensor, step: Tensor, steps: Tensor) -> Tensor:
        return ops.multiply(rate, (1 - alpha) * _cosine(ops.minimum(step, steps) / steps) + alpha)

    return _schedule(name or "CosineDecay", formula, learning_rate, global_step, decay_steps)


def cosine_decay_restarts(
    learning_rate: TensorLike,
    global_step: TensorLike,
    first_decay_steps: TensorLike,
    t_mul: TensorLike = 2.0,
    m_mul: TensorLike = 1.0,
    alpha: TensorLike = 0.0,
    name: str | None = None,
) -> Any:
    """Cosine decay that starts again, each round `t_mul` times as long and `m_mul` times as high."""

    def formula(
        scope: str, rate: Tensor, step: Tensor, steps: Tensor, longer: Tensor, higher: Tensor, floor: Tensor
    ) -> Tensor:
        elapsed = step / steps

        def even() -> tuple[Tensor, Tensor]:
            rounds = ops.floor(elapsed)
            return rounds, elapsed - rounds

        def growing() -> tuple[Tensor, Tensor]:
            rounds = ops.floor(ops.log(1.0 - elapsed * (1.0 - longer)) / ops.log(longer))
            return rounds, (elapsed - (1.0 - longer**rounds) / (1.0 - longer)) / longer**rounds

        rounds, fraction = ops.cond(ops.equal(longer, 1.0), even, growing)
        return ops.multiply(rate, (1 - floor) * higher**rounds * _cosine(fraction) + floor, name=scope)

    return _schedule(
        name or "SGDRDecay", formula, learning_rate, global_step, first_decay_steps, t_mul, m_mul, alpha
    )


def _linear_cosine(
    scope: str,
    rate: Tensor,
    step: Tensor,
    steps: Tensor,
    periods: Tensor,
    alpha: Tensor,
    beta: Tensor,
    *noise: Tensor,
) -> Tensor:
    step = ops.minimum(step, steps)
    line = (steps - step) / steps
    if noise:
        variance, fading = noise
        spread = ops.sqrt(variance / ops.pow(1.0 + step, fading))
        line += ops.random_normal(ops.shape(line), stddev=spread, dtype=step.dtype)
    done = step / steps
    wave = _cosine(2.0 * periods * done)
    return ops.multiply(rate, (alpha + line) * wave + beta, name=scope)


def linear_cosine_decay(
    learning_rate: TensorLike,
    global_step: TensorLike,
    decay_steps: TensorLike,
    num_periods: TensorLike = 0.5,
    alpha: TensorLike = 0.0,
    beta: TensorLike = 0.001,
    name: str | None = None,
) -> Any:
    """The product of a falling line and `num_periods` cosine waves."""
    return _schedule(
        name or "LinearCosineDecay",
        _linear_cosine,
        learning_rate,
        global_step,
        decay_steps,
        num_periods,
        alpha,
        beta,
    )


def noisy_linear_cosine_decay(
    learning_rate: TensorLike,
    global_step: TensorLike,
    decay_steps: TensorLike,
    initial_variance: TensorLike = 1.0,
    variance_decay: TensorLike = 0.55,
    num_periods: TensorLike = 0.5,
    alpha: TensorLike = 0.0,
    beta: TensorLike = 0.001,
    name: str | None = None,
) -> Any:
    """`linear_cosine_decay` with fading normal noise on the line."""
    settings = decay_steps, num_periods, alpha, beta, initial_variance, variance_decay
    return _schedule(name or "NoisyLinearCosineDecay", _linear_cosine, learning_rate, global_step, *settings)


def _comparable(limit: Tensor, step: Tensor) -> Tensor:
    if (limit.dtype.base_dtype, step.dtype.base_dtype) == (dtypes.int32, dtypes.int64):
        return ops.cast(limit, dtypes.int64)
    if limit.dtype.base_dtype != step.dtype.base_dtype:
        raise ValueError(f"Boundaries ({limit.dtype!r}) must have the same dtype as x ({step.dtype!r}).")
    return limit


def piecewise_constant(
    x: TensorLike, boundaries: Sequence[Any], values: Sequence[Any], name: str | None = None
) -> Any:
    """`values[i]` for the first boundary with `x <= boundaries[i]`, and the last value beyond them all."""
    if len(boundaries) != len(values) - 1:
        raise ValueError("The length of boundaries should be 1 less than the length of values")

    def build() -> Tensor:
        with name_scope(name or "PiecewiseConstant"):
            step = convert_to_tensor(x)
            limits, levels = convert_n_to_tensor(list(boundaries)), convert_n_to_tensor(list(values))
            if len({level.dtype.base_dtype for level in levels}) > 1:
                raise ValueError(f"Values must have elements all with the same dtype, got {levels}.")
            limits = [_comparable(limit, step) for limit in limits]
            if not limits:
                return levels[0]
            # A `case` costs more than a chain of `where`, but later ops' seeds count the ops that it adds.
            ends = [(step <= limits[0], levels[0]), (step > limits[-1], levels[-1])]
            between = [
                ((step > low) & (step <= high), level)
                for low, high, level in zip(limits, limits[1:], levels[1:])
            ]
            branches = [(holds, lambda level=level: level) for holds, level in ends + between]
            return ops.case(branches, lambda: levels[0], exclusive=True)

    return _deferred(build)

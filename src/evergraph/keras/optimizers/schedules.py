"""`tf.keras.optimizers.schedules`: the decays of `tf.train`, as objects that an optimizer calls."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, convert_to_tensor
from evergraph.keras.utils import catalog
from evergraph.training import learning_rate_decay


class LearningRateSchedule:
    """A function from the step to the learning rate, which can be saved with its optimizer."""

    def __call__(self, step: TensorLike) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} does not define __call__")

    def get_config(self) -> dict[str, Any]:
        raise NotImplementedError(f"{type(self).__name__} does not define get_config")

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> Self:
        return cls(**config)


class _Decay(LearningRateSchedule):
    """The constructor's arguments are the attributes, the config, and the arguments of `_formula`."""

    _formula: Callable[..., Any]

    def _keep(self, arguments: Mapping[str, object]) -> None:
        settings = {name: value for name, value in arguments.items() if name != "self"}
        vars(self).update(settings, _setting_names=tuple(settings))

    def get_config(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in vars(self)["_setting_names"]}

    def __call__(self, step: TensorLike) -> Tensor:
        settings = _Decay.get_config(self)
        return _now(type(self)._formula(settings.pop("initial_learning_rate"), step, **settings))


def _now(rate: Tensor | Callable[[], Tensor]) -> Tensor:
    return rate() if callable(rate) else rate


class _Periodic(_Decay):
    def __init__(
        self,
        initial_learning_rate: TensorLike,
        decay_steps: TensorLike,
        decay_rate: TensorLike,
        staircase: bool = False,
        name: str | None = None,
    ) -> None:
        self._keep(locals())


class ExponentialDecay(_Periodic):
    """`initial_learning_rate * decay_rate ** (step / decay_steps)`; `staircase` rounds the exponent down."""

    _formula = learning_rate_decay.exponential_decay


class InverseTimeDecay(_Periodic):
    """`initial_learning_rate / (1 + decay_rate * step / decay_steps)`."""

    _formula = learning_rate_decay.inverse_time_decay


class PolynomialDecay(_Decay):
    """Falls to `end_learning_rate` at `decay_steps`. With `cycle` it then aims at each next multiple."""

    _formula = learning_rate_decay.polynomial_decay

    def __init__(
        self,
        initial_learning_rate: TensorLike,
        decay_steps: TensorLike,
        end_learning_rate: TensorLike = 0.0001,
        power: TensorLike = 1.0,
        cycle: bool = False,
        name: str | None = None,
    ) -> None:
        self._keep(locals())


class PiecewiseConstantDecay(_Decay):
    """`values[i]` for the first boundary with `step <= boundaries[i]`, and the last value beyond them all."""

    boundaries: Sequence[TensorLike]
    values: Sequence[TensorLike]
    name: str | None

    def __init__(
        self, boundaries: Sequence[TensorLike], values: Sequence[TensorLike], name: str | None = None
    ) -> None:
        if len(boundaries) != len(values) - 1:
            raise ValueError("The length of boundaries should be 1 less than the length of values")
        self._keep(locals())

    def __call__(self, step: TensorLike) -> Tensor:
        step = convert_to_tensor(step)
        limits = [ops.cast(limit, step.dtype.base_dtype) for limit in self.boundaries]
        return _now(learning_rate_decay.piecewise_constant(step, limits, self.values, self.name))


class CosineDecay(_Decay):
    """Half a cosine wave down to `alpha * initial_learning_rate` at `decay_steps`."""

    _formula = learning_rate_decay.cosine_decay

    def __init__(
        self,
        initial_learning_rate: TensorLike,
        decay_steps: TensorLike,
        alpha: TensorLike = 0.0,
        name: str | None = None,
    ) -> None:
        self._keep(locals())


class CosineDecayRestarts(_Decay):
    """Cosine decay that starts again, each round `t_mul` times as long and `m_mul` times as high."""

    _formula = learning_rate_decay.cosine_decay_restarts

    def __init__(
        self,
        initial_learning_rate: TensorLike,
        first_decay_steps: TensorLike,
        t_mul: TensorLike = 2.0,
        m_mul: TensorLike = 1.0,
        alpha: TensorLike = 0.0,
        name: str | None = None,
    ) -> None:
        self._keep(locals())


class LinearCosineDecay(_Decay):
    """The product of a falling line and `num_periods` cosine waves."""

    _formula = learning_rate_decay.linear_cosine_decay

    def __init__(
        self,
        initial_learning_rate: TensorLike,
        decay_steps: TensorLike,
        num_periods: TensorLike = 0.5,
        alpha: TensorLike = 0.0,
        beta: TensorLike = 0.001,
        name: str | None = None,
    ) -> None:
        self._keep(locals())


class NoisyLinearCosineDecay(_Decay):
    """`LinearCosineDecay` with fading normal noise on the line."""

    _formula = learning_rate_decay.noisy_linear_cosine_decay

    def __init__(
        self,
        initial_learning_rate: TensorLike,
        decay_steps: TensorLike,
        initial_variance: TensorLike = 1.0,
        variance_decay: TensorLike = 0.55,
        num_periods: TensorLike = 0.5,
        alpha: TensorLike = 0.0,
        beta: TensorLike = 0.001,
        name: str | None = None,
    ) -> None:
        self._keep(locals())


_catalog = catalog.Catalog("decay", **catalog.defined_in(sys.modules[__name__]))


def serialize(learning_rate_schedule: LearningRateSchedule) -> Any:
    """The schedule's class name and config."""
    return catalog.serialize(learning_rate_schedule)


def deserialize(config: dict[str, Any], custom_objects: Mapping[str, object] | None = None) -> Any:
    """The schedule that a result of `serialize` stands for."""
    return _catalog.deserialize(config, custom_objects)

"""Initializers that get their dtype at the call. One with a seed gives the same values at every call."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any, Self

from evergraph import ops
from evergraph.graph import Tensor, dtypes
from evergraph.v2.arrays import constant
from evergraph.v2.naming import named_after
from evergraph.variables import initializers as v1


class Initializer:
    """The base class. A subclass defines `__call__`, and `get_config` if it has settings."""

    def __call__(self, shape: Any, dtype: Any = None) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} does not define __call__")

    def get_config(self) -> dict[str, Any]:
        return {}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        """An initializer from what `get_config` gave, in either version."""
        return cls(**{key: value for key, value in config.items() if key != "dtype"})


class _Stateless:
    """The stateless random ops, called as version 1's initializers call the others."""

    @staticmethod
    def random_uniform(shape: Any, minval: Any, maxval: Any, dtype: Any, seed: int) -> Tensor:
        return ops.stateless_random_uniform(shape, [seed, 0], minval, maxval, dtype)

    @staticmethod
    def random_normal(
        shape: Any, mean: Any = 0.0, stddev: Any = 1, dtype: Any = None, seed: int = 0
    ) -> Tensor:
        return ops.stateless_random_normal(shape, [seed, 0], mean, stddev, dtype)

    @staticmethod
    def truncated_normal(shape: Any, mean: Any, stddev: Any, dtype: Any, seed: int) -> Tensor:
        return ops.stateless_truncated_normal(shape, [seed, 0], mean, stddev, dtype)


class _BuiltIn(Initializer):
    """Keeps its settings as attributes, and leaves the arithmetic to version 1's class of the same name."""

    _version_1: Callable[..., Any]

    def _keep(self, **settings: Any) -> None:
        checked = self._version_1(**settings)
        vars(self).update({name: getattr(checked, name) for name in settings})

    def __call__(self, shape: Any, dtype: Any = dtypes.float32) -> Tensor:
        initializer = self._version_1(**_BuiltIn.get_config(self), dtype=dtype)
        if getattr(self, "seed", None) is not None:
            initializer._random = _Stateless
        return initializer(shape)

    def get_config(self) -> dict[str, Any]:
        names = inspect.signature(self._version_1).parameters.keys() - {"dtype", "verify_shape"}
        return {name: value for name, value in vars(self).items() if name in names}


class Zeros(_BuiltIn):
    """All zeros."""

    _version_1 = v1.Zeros


class Ones(_BuiltIn):
    """All ones."""

    _version_1 = v1.Ones

    def __call__(self, shape: Any, dtype: Any = dtypes.float32) -> Tensor:
        if dtypes.as_dtype(dtype) == dtypes.string:
            raise ValueError("Expected numeric or boolean dtype, got string.")
        return super().__call__(shape, dtype)


class Constant(_BuiltIn):
    """One value, or as many as the shape holds. Without a dtype, they keep their own."""

    _version_1 = v1.Constant
    value: Any

    def __init__(self, value: Any = 0) -> None:
        self._keep(value=value)

    def __call__(self, shape: Any, dtype: Any = None) -> Tensor:
        return constant(self.value, dtype, shape)


class RandomUniform(_BuiltIn):
    """Values in [minval, maxval)."""

    _version_1 = v1.RandomUniform

    def __init__(self, minval: Any = -0.05, maxval: Any = 0.05, seed: int | None = None) -> None:
        self._keep(minval=minval, maxval=maxval, seed=seed)


class _Gaussian(_BuiltIn):
    def __init__(self, mean: Any = 0.0, stddev: Any = 0.05, seed: int | None = None) -> None:
        self._keep(mean=mean, stddev=stddev, seed=seed)


class RandomNormal(_Gaussian):
    """Normally distributed values."""

    _version_1 = v1.RandomNormal


class TruncatedNormal(_Gaussian):
    """Normal values within two `stddev` of the mean."""

    _version_1 = v1.TruncatedNormal


class Orthogonal(_BuiltIn):
    """A random orthogonal matrix times `gain`."""

    _version_1 = v1.Orthogonal

    def __init__(self, gain: float = 1.0, seed: int | None = None) -> None:
        self._keep(gain=gain, seed=seed)


class Identity(_BuiltIn):
    """The identity matrix times `gain`."""

    _version_1 = v1.Identity

    def __init__(self, gain: float = 1.0) -> None:
        self._keep(gain=gain)


class VarianceScaling(_BuiltIn):
    """Values of variance `scale / n`, where `mode` says whether n counts inputs, outputs or both."""

    _version_1 = v1.VarianceScaling
    seed: int | None

    def __init__(
        self,
        scale: float = 1.0,
        mode: str = "fan_in",
        distribution: str = "truncated_normal",
        seed: int | None = None,
    ) -> None:
        distribution = "truncated_normal" if distribution.lower() == "normal" else distribution
        self._keep(scale=scale, mode=mode, distribution=distribution, seed=seed)


class _Glorot(VarianceScaling):
    _distribution: str

    def __init__(self, seed: int | None = None) -> None:
        super().__init__(1.0, "fan_avg", self._distribution, seed)

    def get_config(self) -> dict[str, Any]:
        return {"seed": self.seed}


class GlorotUniform(_Glorot):
    """Uniform values of variance 2 / (inputs + outputs)."""

    _distribution = "uniform"


class GlorotNormal(_Glorot):
    """Truncated normal values of variance 2 / (inputs + outputs)."""

    _distribution = "truncated_normal"


def _preset(original: Callable[..., v1.VarianceScaling]) -> Callable[..., VarianceScaling]:
    @named_after(original)
    def preset(seed: int | None = None) -> VarianceScaling:
        return VarianceScaling.from_config(original(seed).get_config())

    return preset


he_normal = _preset(v1.he_normal)
he_uniform = _preset(v1.he_uniform)
lecun_normal = _preset(v1.lecun_normal)
lecun_uniform = _preset(v1.lecun_uniform)

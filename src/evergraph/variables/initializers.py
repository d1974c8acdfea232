"""Initializers: callables that build a variable's first value from its shape and dtype."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from evergraph import ops
from evergraph.graph import DType, Tensor, as_dims, dtypes

# The deviation of a standard normal distribution once it is cut off at two deviations.
_TRUNCATED_STDDEV = 0.87962566103423978


def _floating(dtype: Any) -> DType:
    dtype = dtypes.as_dtype(dtype)
    if not dtype.is_floating:
        raise ValueError(f"Expected floating point type, got {dtype}.")
    return dtype


def _full_sizes(shape: Any, partition_info: Any) -> list[int]:
    """The whole variable's sizes, so that a part is scaled as the whole would be."""
    return [int(size) for size in (shape if partition_info is None else partition_info.full_shape)]


def assert_float_dtype(dtype: DType) -> DType:
    if not dtype.is_floating:
        raise ValueError(f"Expected floating point type, got {dtype}.")
    return dtype


def compute_fans(shape: Any) -> tuple[int, int]:
    """The inputs and outputs of one unit; all but a kernel's last two axes are its window."""
    sizes = [int(size) for size in shape] or [1]
    if len(sizes) == 1:
        return sizes[0], sizes[0]
    window = math.prod(sizes[:-2])
    return sizes[-2] * window, sizes[-1] * window


class Initializer:
    """The base class. A subclass defines `__call__`, and `get_config` if it has settings."""

    def __call__(self, shape: Any, dtype: Any = None, partition_info: Any = None) -> Tensor:
        """Build a value. `partition_info` places it in a partitioned variable."""
        raise NotImplementedError(f"{type(self).__name__} does not define __call__")

    def get_config(self) -> dict[str, Any]:
        """The keywords with which `from_config` makes an equal initializer."""
        return {}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        """An initializer from what `get_config` gave."""
        return cls(**config)


class _BuiltIn(Initializer):
    """An initializer that keeps its constructor's arguments as attributes of the same names."""

    dtype: DType
    # Where the random ops come from. Version 2 draws seeded values from the stateless ones.
    _random: Any = ops

    def get_config(self) -> dict[str, Any]:
        built_in = next(cls for cls in type(self).__mro__ if cls.__module__ == __name__)
        names = [name for name in inspect.signature(built_in).parameters if hasattr(self, name)]
        return {name: getattr(self, name) for name in names} | {"dtype": self.dtype.name}


class Zeros(_BuiltIn):
    """All zeros.

    Args:
        dtype: Used only if the caller gives none.
    """

    def __init__(self, dtype: Any = dtypes.float32) -> None:
        self.dtype = dtypes.as_dtype(dtype)

    def __call__(self, shape: Any, dtype: Any = None, partition_info: Any = None) -> Tensor:
        return ops.zeros(shape, dtype or self.dtype)


class Ones(_BuiltIn):
    """All ones."""

    def __init__(self, dtype: Any = dtypes.float32) -> None:
        self.dtype = dtypes.as_dtype(dtype)

    def __call__(self, shape: Any, dtype: Any = None, partition_info: Any = None) -> Tensor:
        return ops.ones(shape, dtype or self.dtype)


class Constant(_BuiltIn):
    """Given values, reshaped to fit. If they are too few, the last one fills the rest.

    Args:
        value: A number, a nested list or an array.
        dtype: Used only if the caller gives none.
        verify_shape: Refuse a `value` that has another shape than the variable.
    """

    def __init__(self, value: Any = 0, dtype: Any = dtypes.float32, verify_shape: bool = False) -> None:
        if not (np.isscalar(value) or isinstance(value, list | tuple | np.ndarray)):
            raise TypeError(
                f"Invalid type for initial value: {type(value)}. Give a scalar, a list or an "
                "array; a tensor can be passed as the initializer itself."
            )
        self.value = value
        self.dtype = dtypes.as_dtype(dtype)
        self._verify_shape = verify_shape

    def __call__(
        self,
        shape: Any,
        dtype: Any = None,
        partition_info: Any = None,
        verify_shape: bool | None = None,
    ) -> Tensor:
        verify = self._verify_shape if verify_shape is None else verify_shape
        return ops.constant(self.value, dtype or self.dtype, shape, verify_shape=verify)


class RandomUniform(_BuiltIn):
    """Values in [minval, maxval)."""

    def __init__(
        self,
        minval: Any = 0,
        maxval: Any = None,
        seed: int | None = None,
        dtype: Any = dtypes.float32,
    ) -> None:
        self.minval, self.maxval, self.seed = minval, maxval, seed
        self.dtype = dtypes.as_dtype(dtype)

    def __call__(self, shape: Any, dtype: Any = None, partition_info: Any = None) -> Tensor:
        return self._random.random_uniform(shape, self.minval, self.maxval, dtype or self.dtype, self.seed)


class _Gaussian(_BuiltIn):
    def __init__(
        self,
        mean: Any = 0.0,
        stddev: Any = 1.0,
        seed: int | None = None,
        dtype: Any = dtypes.float32,
    ) -> None:
        self.mean, self.stddev, self.seed = mean, stddev, seed
        self.dtype = _floating(dtype)


class RandomNormal(_Gaussian):
    """Normally distributed values.

    Args:
        mean, stddev: Those of the distribution.
        seed: The op's seed; see `set_random_seed`.
        dtype: Used only if the caller gives none.
    """

    def __call__(self, shape: Any, dtype: Any = None, partition_info: Any = None) -> Tensor:
        return self._random.random_normal(shape, self.mean, self.stddev, dtype or self.dtype, self.seed)


class TruncatedNormal(_Gaussian):
    """Normal values within two `stddev` of the mean.

    Args:
        mean, stddev: Those of the normal distribution before it is cut.
        seed: The op's seed; see `set_random_seed`.
        dtype: Used only if the caller gives none.
    """

    def __call__(self, shape: Any, dtype: Any = None, partition_info: Any = None) -> Tensor:
        return self._random.truncated_normal(shape, self.mean, self.stddev, dtype or self.dtype, self.seed)


class UniformUnitScaling(_BuiltIn):
    """Uniform values with which a product keeps its input's scale, times `factor`."""

    def __init__(self, factor: float = 1.0, seed: int | None = None, dtype: Any = dtypes.float32) -> None:
        self.factor, self.seed, self.dtype = factor, seed, _floating(dtype)

    def __call__(self, shape: Any, dtype: Any = None, partition_info: Any = None) -> Tensor:
        inputs = max(1, math.prod(_full_sizes(shape, partition_info)[:-1]))
        limit = math.sqrt(3 / inputs) * self.factor
        return self._random.random_uniform(shape, -limit, limit, dtype or self.dtype, self.seed)


class VarianceScaling(_BuiltIn):
    """Values of variance `scale / n`, where `mode` says whether n counts inputs, outputs or both.

    The distribution `"normal"` is the truncated one, as in TensorFlow.
    """

    _MODES = ("fan_in", "fan_out", "fan_avg")
    _DISTRIBUTIONS = ("normal", "truncated_normal", "untruncated_normal", "uniform")

    def __init__(
        self,
        scale: float = 1.0,
        mode: str = "fan_in",
        distribution: str = "truncated_normal",
        seed: int | None = None,
        dtype: Any = dtypes.float32,
    ) -> None:
        if scale <= 0:
            raise ValueError(f"`scale` must be positive float, got {scale}.")
        if mode not in self._MODES:
            raise ValueError(f"Invalid `mode` argument: {mode!r} is not one of {self._MODES}.")
        if distribution.lower() not in self._DISTRIBUTIONS:
            raise ValueError(
                f"Invalid `distribution` argument: {distribution!r} is not one of {self._DISTRIBUTIONS}."
            )
        self.scale, self.mode, self.distribution = scale, mode, distribution.lower()
        self.seed, self.dtype = seed, _floating(dtype)

    def __call__(self, shape: Any, dtype: Any = None, partition_info: Any = None) -> Tensor:
        fan_in, fan_out = compute_fans(_full_sizes(shape, partition_info))
        fans = {"fan_in": fan_in, "fan_out": fan_out, "fan_avg": (fan_in + fan_out) / 2}
        variance = self.scale / max(1, fans[self.mode])
        dtype = dtype or self.dtype
        if self.distribution == "uniform":
            limit = math.sqrt(3 * variance)
            return self._random.random_uniform(shape, -limit, limit, dtype, self.seed)
        stddev = math.sqrt(variance)
        if self.distribution == "untruncated_normal":
            return self._random.random_normal(shape, 0.0, stddev, dtype, self.seed)
        return self._random.truncated_normal(shape, 0.0, stddev / _TRUNCATED_STDDEV, dtype, self.seed)


class GlorotUniform(VarianceScaling):
    """Uniform values of variance 2 / (inputs + outputs): `get_variable`'s default for floats."""

    def __init__(self, seed: int | None = None, dtype: Any = dtypes.float32) -> None:
        super().__init__(1.0, "fan_avg", "uniform", seed, dtype)


class GlorotNormal(VarianceScaling):
    """Truncated normal values of variance 2 / (inputs + outputs)."""

    def __init__(self, seed: int | None = None, dtype: Any = dtypes.float32) -> None:
        super().__init__(1.0, "fan_avg", "truncated_normal", seed, dtype)


def _fan_in_preset(scale: float, distribution: str) -> Callable[..., VarianceScaling]:
    def preset(seed: int | None = None) -> VarianceScaling:
        return VarianceScaling(scale, "fan_in", distribution, seed)

    preset.__doc__ = f"An initializer of {distribution} values with variance {scale:g} / inputs."
    return preset


he_normal = _fan_in_preset(2.0, "truncated_normal")
he_uniform = _fan_in_preset(2.0, "uniform")
lecun_normal = _fan_in_preset(1.0, "truncated_normal")
lecun_uniform = _fan_in_preset(1.0, "uniform")


def orthonormalized(noise: Tensor) -> Tensor:
    """A matrix with orthonormal columns, from normal values that have no more columns than rows."""
    q, r = ops.linalg.qr(noise, full_matrices=False)
    # A positive diagonal makes the factorization unique, and so the matrix uniformly random.
    return q * ops.sign(ops.diag_part(r))


class Orthogonal(_BuiltIn):
    """A random orthogonal matrix times `gain`. All axes but the last count as its rows."""

    def __init__(self, gain: float = 1.0, seed: int | None = None, dtype: Any = dtypes.float32) -> None:
        self.gain, self.seed, self.dtype = gain, seed, _floating(dtype)

    def __call__(self, shape: Any, dtype: Any = None, partition_info: Any = None) -> Tensor:
        if len(shape) < 2:
            raise ValueError(
                f"The tensor to initialize must be at least two-dimensional, not {as_dims(shape)}"
            )
        rows, columns = math.prod(map(int, shape[:-1])), int(shape[-1])
        tall = (max(rows, columns), min(rows, columns))
        q = orthonormalized(self._random.random_normal(tall, dtype=dtype or self.dtype, seed=self.seed))
        return self.gain * ops.reshape(ops.matrix_transpose(q) if rows < columns else q, shape)


class Identity(_BuiltIn):
    """The identity matrix times `gain`."""

    def __init__(self, gain: float = 1.0, dtype: Any = dtypes.float32) -> None:
        self.gain, self.dtype = gain, _floating(dtype)

    def __call__(self, shape: Any, dtype: Any = None, partition_info: Any = None) -> Tensor:
        sizes = _full_sizes(shape, partition_info)
        if len(sizes) != 2:
            raise ValueError(
                f"Identity matrix initializer can only be used for 2D matrices, not shape {sizes}."
            )
        matrix = ops.eye(sizes[0], sizes[1], dtype=dtype or self.dtype)
        if partition_info is not None:
            matrix = ops.slice(matrix, partition_info.var_offset, shape)
        return self.gain * matrix

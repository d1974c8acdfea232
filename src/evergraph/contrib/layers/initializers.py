"""Initializers that keep the variance of activations steady from layer to layer."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from evergraph import ops
from evergraph.graph import Tensor, dtypes
from evergraph.variables.initializers import compute_fans

# contrib's rough correction for truncation. The core's initializers use the exact one.
_TRUNCATION_GAIN = 1.3


def _require_floating(dtype: Any) -> None:
    if not dtypes.as_dtype(dtype).is_floating:
        raise TypeError(f"Cannot create initializer for non-floating point type {dtype}.")


def variance_scaling_initializer(
    factor: float = 2.0,
    mode: str = "FAN_IN",
    uniform: bool = False,
    seed: int | None = None,
    dtype: Any = dtypes.float32,
) -> Callable[..., Tensor]:
    """Values of variance about `factor / n`, where `mode` says whether n counts inputs, outputs or both."""
    _require_floating(dtype)
    if mode not in ("FAN_IN", "FAN_OUT", "FAN_AVG"):
        raise TypeError(f"Unknown mode {mode} [FAN_IN, FAN_OUT, FAN_AVG]")

    def initializer(shape: Any, dtype: Any = dtype, partition_info: Any = None) -> Tensor:
        _require_floating(dtype)
        fan_in, fan_out = compute_fans([int(size) for size in shape])
        fan = {"FAN_IN": fan_in, "FAN_OUT": fan_out, "FAN_AVG": (fan_in + fan_out) / 2}[mode]
        if uniform:
            limit = math.sqrt(3 * factor / fan)
            return ops.random_uniform(shape, -limit, limit, dtype, seed)
        return ops.truncated_normal(shape, 0.0, math.sqrt(_TRUNCATION_GAIN * factor / fan), dtype, seed)

    return initializer


def xavier_initializer(
    uniform: bool = True, seed: int | None = None, dtype: Any = dtypes.float32
) -> Callable[..., Tensor]:
    """Values of variance 2 / (inputs + outputs).

    Args:
        uniform: False gives truncated normal values.
        seed: The op's seed; see `set_random_seed`.
        dtype: Used only if the caller gives none.
    """
    return variance_scaling_initializer(1.0, "FAN_AVG", uniform, seed, dtype)


xavier_initializer_conv2d = xavier_initializer

"""NaN in a search for extremes. In torch it always wins; TensorFlow compares with `<`, so it never does."""

from __future__ import annotations

import math

import torch


def is_surely_finite(x: torch.Tensor) -> bool:
    """A quick test that lets a kernel skip its care for NaN. It says no for a GPU, to avoid waiting."""
    if not x.is_floating_point():
        return True
    return x.is_cpu and math.isfinite((x.sum() if x.ndim else x).item())


def without_nan(x: torch.Tensor, worst: float) -> torch.Tensor:
    """`x` for a search that starts from `worst`: that stands in for NaN and for an infinity beyond it."""
    if is_surely_finite(x):
        return x
    return x.nan_to_num(worst, math.inf, worst) if worst < 0 else x.nan_to_num(worst, worst, -math.inf)


def larger(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    """The maximum, which is `x` if either is NaN."""
    return torch.maximum(x, without_nan(y, -math.inf))


def smaller(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    """The minimum, which is `x` if either is NaN."""
    return torch.minimum(x, without_nan(y, math.inf))

"""Random numbers."""

from __future__ import annotations

from typing import Any

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, dtypes


def op_seeds(seed: int) -> tuple[Any, Any]:
    """An op's two seed attributes, where a `seed` of 0 means none, whatever the graph's seed is."""
    return ops.get_seed(seed) if seed else (0, 0)


def poisson(
    shape: TensorLike,
    lam: TensorLike,
    dtype: Any = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Version 1 takes `lam` first."""
    return ops.random_poisson(lam, shape, dtype, seed, name)

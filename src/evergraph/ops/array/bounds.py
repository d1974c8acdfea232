"""Checks on index tensors, with the words that TensorFlow uses for a bad index."""

from __future__ import annotations

import math
from collections.abc import Sequence

import torch

from evergraph.ops.core import require


def _position(flags: torch.Tensor) -> tuple[tuple[int, ...], str]:
    """The first true entry, and its subscript as text."""
    position = tuple(flags.nonzero()[0].tolist())
    return position, "[" + ",".join(map(str, position)) + "]" if position else ""


def check_indices(indices: torch.Tensor, limit: int, label: str = "indices") -> None:
    """Raise InvalidArgumentError for the first index outside [0, limit)."""
    outside = (indices < 0) | (indices >= limit)
    if outside.any():
        position, text = _position(outside)
        require(False, "{}{} = {} is not in [0, {})", label, text, indices[position].item(), limit)


def flat_offsets(indices: torch.Tensor, shape: Sequence[int], noun: str = "shape") -> torch.Tensor:
    """For each coordinate along the last axis, its row in `shape` with those leading axes flattened."""
    require(indices.ndim >= 1, "indices must be at least a vector")
    depth = indices.shape[-1]
    require(
        depth <= len(shape),
        "index innermost dimension length must be <= params rank; saw: {} vs. {}",
        depth,
        len(shape),
    )
    indices = indices.long()
    outside = (indices < 0) | (indices >= indices.new_tensor(shape[:depth]))
    if outside.any():
        position, text = _position(outside.any(-1))
        require(
            False,
            "indices{} = {} does not index into {} {}",
            text,
            indices[position].tolist(),
            noun,
            list(shape),
        )
    steps = indices.new_tensor([math.prod(shape[axis + 1 : depth]) for axis in range(depth)])
    return (indices * steps).sum(-1).reshape(-1)

"""Checks on index tensors, with the words that TensorFlow uses for a bad index.

They run in NumPy, whose calls cost far less than torch's on the small arrays that indices usually are.
TensorFlow's GPU kernels check nothing, and programs rely on it to pad with -1. There a bad index is moved
into range and flagged, since reading a check would wait for the device and CUDA's own would end the process.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from evergraph import errors
from evergraph.ops.core import require


def _first_bad(indices: np.ndarray, flags: np.ndarray | np.bool_) -> str:
    """The first flagged entry as text, such as `[0,1] = 7`."""
    position = tuple(np.argwhere(flags)[0].tolist())
    subscript = f"[{','.join(map(str, position))}]" if position else ""
    return f"{subscript} = {indices[position].tolist()}"


def check_indices(indices: torch.Tensor, limit: int, label: str = "indices", advice: str = "") -> None:
    """Raise InvalidArgumentError for the first index outside [0, limit)."""
    values = indices.cpu().numpy()
    outside = (values < 0) | (values >= limit)
    if outside.any():
        raise errors.InvalidArgumentError.of(
            f"{label}{_first_bad(values, outside)} is not in [0, {limit}){advice}"
        )


def _coordinate_length(indices: torch.Tensor, shape: Sequence[int]) -> int:
    require(indices.ndim >= 1, "indices must be at least a vector")
    depth = indices.shape[-1]
    require(
        depth <= len(shape),
        "index innermost dimension length must be <= params rank; saw: {} vs. {}",
        depth,
        len(shape),
    )
    return depth


def flat_offsets(indices: torch.Tensor, shape: Sequence[int], noun: str = "shape") -> torch.Tensor:
    """For each coordinate along the last axis, its row in `shape` with those leading axes flattened."""
    depth, values = _coordinate_length(indices, shape), indices.cpu().numpy()
    if values.size == 0:
        return torch.zeros(math.prod(values.shape[:-1]), dtype=torch.int64, device=indices.device)
    sizes = tuple(shape[:depth])
    try:
        offsets = np.ravel_multi_index(tuple(values.reshape(-1, depth).T), sizes)
    except ValueError:
        culprit = _first_bad(values, ((values < 0) | (values >= sizes)).any(axis=-1))
        raise errors.InvalidArgumentError.of(
            f"indices{culprit} does not index into {noun} {list(shape)}"
        ) from None
    return torch.from_numpy(offsets).to(indices.device)


class Rows(NamedTuple):
    """A vector of row numbers that are all in range. `bad` flags those that only stand in for a bad index."""

    numbers: torch.Tensor
    bad: torch.Tensor | None = None

    @classmethod
    def at(cls, indices: torch.Tensor, limit: int, on_gpu: bool) -> Rows:
        """The rows for `indices`, flattened. Without any rows, nothing could stand in."""
        flat = indices.reshape(-1).long()
        if not (on_gpu and limit):
            check_indices(indices, limit)
            return cls(flat)
        numbers = flat.clamp(0, limit - 1)
        return cls(numbers, numbers != flat)

    @classmethod
    def at_coordinates(
        cls, indices: torch.Tensor, shape: Sequence[int], on_gpu: bool, noun: str = "shape"
    ) -> Rows:
        """The rows that `flat_offsets` gives."""
        sizes = shape[: _coordinate_length(indices, shape)] if on_gpu else ()
        if not sizes or 0 in sizes:
            return cls(flat_offsets(indices, shape, noun))
        numbers, bad = cls.at(indices[..., 0], sizes[0], True)
        for axis, size in enumerate(sizes[1:], 1):
            inner = cls.at(indices[..., axis], size, True)
            assert bad is not None and inner.bad is not None
            numbers, bad = numbers * size + inner.numbers, bad | inner.bad
        return cls(numbers, bad)

    def zeroed(self, values: torch.Tensor, axis: int = 0) -> torch.Tensor:
        """`values`, which have a slice for each row, with zeros for the bad ones."""
        if self.bad is None:
            return values
        return values.masked_fill(self.bad.view(-1, *[1] * (values.ndim - axis - 1)), 0)

    def for_replacing(self, table: torch.Tensor, updates: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Row numbers and updates in which each bad write repeats the last good one, or changes nothing."""
        if self.bad is None or not len(self.numbers):
            return self.numbers, updates
        own = torch.arange(len(self.numbers), device=self.numbers.device)
        sources = torch.where(self.bad, own.masked_fill(self.bad, 0).amax(), own)
        numbers, updates = self.numbers.index_select(0, sources), updates.index_select(0, sources)
        return numbers, torch.where(self.bad.all(), table.index_select(0, numbers[:1]), updates)

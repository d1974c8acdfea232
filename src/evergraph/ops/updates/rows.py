"""Updating some rows of a variable and of its slots."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from evergraph.ops.core import require, to_torch

_WIDEST = torch.complex128


def _put_rows(whole: torch.Tensor, where: torch.Tensor, rows: torch.Tensor) -> None:
    # Torch copies one element at a time, however wide it is.
    if whole.is_cpu and whole.ndim > 1 and whole.shape[-1] * whole.itemsize % 16 == 0 and whole.numel():
        whole, rows = whole.view(_WIDEST), rows.view(_WIDEST)
    whole.index_copy_(0, where, rows)


def on_rows(
    rule: Callable[..., None],
    state: list[torch.Tensor],
    grad: torch.Tensor,
    indices: np.ndarray,
    /,
    **rest: Any,
) -> None:
    """Apply `rule` to some rows of the variable and its slots; a repeated row is updated once each time."""
    require(
        grad.shape == (len(indices), *state[0].shape[1:]),
        "grad must have one row of the variable for each index, got {} for {} indices",
        list(grad.shape),
        len(indices),
    )
    rises, limit = (indices[1:] > indices[:-1]).all(), state[0].shape[0]
    ordered = indices if rises else np.sort(indices)
    if len(ordered) and not 0 <= ordered[0] <= ordered[-1] < limit:
        offset = np.flatnonzero((indices < 0) | (indices >= limit))[0]
        require(False, "Index {} at offset {} in indices is out of range", indices[offset], offset)
    chosen = to_torch(indices.astype(np.int64), grad.device)
    repeats = not rises and (ordered[1:] == ordered[:-1]).any()
    for where, slopes in zip(chosen.split(1), grad.split(1)) if repeats else [(chosen, grad)]:
        rows = [whole.index_select(0, where) for whole in state]
        rule(*rows, slopes, **rest)
        for whole, changed in zip(state, rows):
            _put_rows(whole, where, changed)


def row_totals(rows: torch.Tensor, indices: np.ndarray) -> tuple[torch.Tensor, np.ndarray]:
    """The sum of the rows for each distinct index, and those indices, in rising order."""
    shape, device = rows.shape, rows.device
    require(indices.ndim == 1, "unique expects a 1D vector, not shape {}", indices.shape)
    require(
        shape[:1] == indices.shape,
        "data.shape = {} does not start with segment_ids.shape = {}",
        list(shape),
        list(indices.shape),
    )
    if not rows.numel():
        distinct = np.unique(indices)
        return rows[: len(distinct)], distinct
    order = indices.argsort()
    ordered, is_first = indices[order], np.ones(len(order), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_first[1:])
    (starts,) = is_first.nonzero()
    totals = torch.embedding_bag(
        rows.reshape(shape[0], -1), to_torch(order, device), to_torch(starts, device)
    )[0]
    return totals.view(-1, *shape[1:]), ordered[starts]

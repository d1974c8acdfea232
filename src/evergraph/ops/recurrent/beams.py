"""Tracing whole sequences back through the choices of a beam search."""

from __future__ import annotations

import torch

from evergraph.graph import Dims, Operation, Tensor, TensorLike, apply_op, merge_dims
from evergraph.ops.core import PURE, UNDEFINED, define_op, merge_size, require, with_rank


def _gather_tree_shape(op: Operation) -> Dims:
    ids, parents, lengths, end = (tensor.dims for tensor in op.inputs)
    with_rank(end, 0)
    steps, rows, width = with_rank(merge_dims(ids, parents), 3)
    return steps, merge_size(rows, with_rank(lengths, 1)[0]), width


@define_op("GatherTree", shape=_gather_tree_shape, gradient=UNDEFINED, effects=PURE)
def _gather_tree_kernel(
    ids: torch.Tensor, parents: torch.Tensor, lengths: torch.Tensor, end: int
) -> torch.Tensor:
    require(
        ids.ndim == 3 and ids.shape == parents.shape and lengths.shape == ids.shape[1:2],
        "step_ids and parent_ids must be [time, batch, beam], with one length for each row: {}, {}, {}",
        *(ids.shape, parents.shape, lengths.shape),
    )
    steps, rows, width = ids.shape
    live = (torch.arange(steps, device=ids.device)[:, None] < lengths)[..., None]
    beams = torch.arange(width, device=ids.device).expand(rows, width)
    traced = torch.empty_like(ids)
    for step in reversed(range(steps)):
        require(((beams >= 0) & (beams < width)).all(), "Saw invalid parent id at time {}", step + 1)
        traced[step] = ids[step].gather(1, beams)
        beams = torch.where(live[step], parents[step].gather(1, beams), beams)
    return traced.masked_fill_(~live | ((traced == end).cumsum(0) > 0), end)


def gather_tree(
    step_ids: TensorLike,
    parent_ids: TensorLike,
    max_sequence_lengths: TensorLike,
    end_token: TensorLike,
    name: str | None = None,
) -> Tensor:
    """Each final beam's ids, `[time, batch, beam]`, with `end_token` after its first and past its length."""
    return apply_op("GatherTree", [step_ids, parent_ids, max_sequence_lengths, end_token], name=name)

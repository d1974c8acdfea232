"""Greedy matching of two sets by their distances, as detectors match boxes with anchors."""

from __future__ import annotations

import numpy as np

from evergraph.graph import Dims, Operation, Tensor, TensorLike, apply_op
from evergraph.ops.core import PURE, Memory, define_op, require, with_rank


def _match_shapes(op: Operation) -> list[Dims]:
    rows, columns = with_rank(op.inputs[0].dims, 2)
    return [(rows,), (columns,)]


@define_op("BipartiteMatch", shape=_match_shapes, gradient=None, effects=PURE, memory=Memory.NEW)
def _match_kernel(distances: np.ndarray, valid_rows: float, *, top_k: int) -> tuple[np.ndarray, np.ndarray]:
    require(distances.ndim == 2, "distance_mat should be 2-dimensional, but is {}", list(distances.shape))
    rows, columns = distances.shape
    valid = rows if valid_rows < 0 else int(valid_rows)
    require(valid <= rows, "num_valid_rows is {}, but distance_mat has {} rows", valid, rows)
    of_row, of_column = np.full(rows, -1, np.int32), np.full(columns, -1, np.int32)
    remaining = min(valid, columns, top_k if top_k > 0 else rows)
    for place in np.argsort(distances[:valid], axis=None, kind="stable").tolist():
        if not remaining:
            break
        row, column = divmod(place, columns)
        if of_row[row] < 0 and of_column[column] < 0:
            of_row[row], of_column[column], remaining = column, row, remaining - 1
    return of_row, of_column


def bipartite_match(
    distance_mat: TensorLike, num_valid_rows: TensorLike, top_k: int = -1, name: str = "bipartite_match"
) -> tuple[Tensor, Tensor]:
    """Pair rows and columns, the nearest first. Gives each row's column and each column's row, or -1."""
    return apply_op("BipartiteMatch", [distance_mat, num_valid_rows], name, top_k=top_k)

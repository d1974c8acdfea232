"""The V2 diagonal ops, which only stored graphs hold. They pack a band of diagonals into rows.

The highest diagonal comes first, and shorter ones are padded at the end. A single one has no axis of rows.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch

from evergraph import ops
from evergraph.graph import Dims, Operation, Tensor, apply_op
from evergraph.ops.core import (
    PURE,
    Ints,
    define_op,
    known_value,
    require,
    same_shape,
    with_rank_at_least,
)


def _offsets(k: Ints) -> range:
    if len(k) not in (1, 2) or k[0] > k[-1]:
        raise ValueError(f"k must be one diagonal, or a lower and an upper one, not {k}")
    return range(k[-1], k[0] - 1, -1)


def _known_offsets(k: Tensor) -> range | None:
    value = known_value(k)
    return None if value is None else _offsets(value.ravel().tolist())


def _packed_dims(matrices: Sequence[Any], offsets: range) -> tuple[Any, ...]:
    *batch, rows, columns = matrices
    longest = (
        None if None in (rows, columns) else min(rows + min(offsets[0], 0), columns - max(offsets[-1], 0))
    )
    if longest is not None and longest < 0:
        raise ValueError(f"The diagonals {offsets[-1]} to {offsets[0]} are out of bound for {rows}x{columns}")
    return (*batch, len(offsets), longest) if len(offsets) > 1 else (*batch, longest)


def _unpacked_dims(packed: Sequence[Any], offsets: range, rows: int, columns: int) -> tuple[Any, ...]:
    batch, longest = packed[: -2 if len(offsets) > 1 else -1], packed[-1]
    if longest is None:
        return (*batch, *(None if n == -1 else n for n in (rows, columns)))
    least_rows, least_columns = longest - min(offsets[0], 0), longest + max(offsets[-1], 0)
    if rows == columns == -1:
        rows = columns = max(least_rows, least_columns)
    rows, columns = least_rows if rows == -1 else rows, least_columns if columns == -1 else columns
    if min(rows - least_rows, columns - least_columns) != 0:
        raise ValueError(f"Diagonals of length {longest} do not fit a matrix of {rows}x{columns}")
    return (*batch, rows, columns)


def _pairs(
    matrices: torch.Tensor, packed: torch.Tensor, offsets: range
) -> list[tuple[torch.Tensor, torch.Tensor]]:
    """Views of each diagonal of `matrices` and of its place in `packed`."""
    expected = _packed_dims(matrices.shape, offsets)
    require(packed.shape == expected, "Expected diagonals of shape {}, got {}", expected, tuple(packed.shape))
    rows = packed.unbind(-2) if len(offsets) > 1 else [packed]
    diagonals = [matrices.diagonal(offset, -2, -1) for offset in offsets]
    return [(diagonal, row[..., : diagonal.shape[-1]]) for diagonal, row in zip(diagonals, rows)]


def _band(matrices: Tensor, k: Tensor) -> Tensor:
    return apply_op("MatrixDiagPartV2", [matrices, k, ops.zeros([], matrices.dtype)])


def _part_shape(op: Operation) -> Dims:
    dims, offsets = with_rank_at_least(op.inputs[0].dims, 2), _known_offsets(op.inputs[1])
    return None if dims is None or offsets is None else _packed_dims(dims, offsets)


def _is_main(k: Tensor) -> bool:
    return (offsets := _known_offsets(k)) is not None and list(offsets) == [0]


def _part_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    if _is_main(op.inputs[1]):
        rows, columns = (op.inputs[0].dims or (None, None))[-2:]
        if rows is not None and rows == columns:
            return [ops.matrix_diag(grad), None, None]
        return [ops.matrix_set_diag(ops.zeros_like(op.inputs[0]), grad), None, None]
    return [apply_op("MatrixSetDiagV2", [ops.zeros_like(op.inputs[0]), grad, op.inputs[1]]), None, None]


@define_op("MatrixDiagPartV2", shape=_part_shape, gradient=_part_gradient, effects=PURE)
def _part_kernel(x: torch.Tensor, k: Ints, padding: torch.Tensor) -> torch.Tensor:
    offsets = _offsets(k)
    packed = padding.expand(_packed_dims(x.shape, offsets)).clone()
    for diagonal, row in _pairs(x, packed, offsets):
        row.copy_(diagonal)
    return packed


def _set_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    _, packed, k = op.inputs
    return [apply_op("MatrixSetDiagV2", [grad, ops.zeros_like(packed), k]), _band(grad, k), None]


@define_op("MatrixSetDiagV2", shape=same_shape, gradient=_set_gradient, effects=PURE)
def _set_kernel(x: torch.Tensor, packed: torch.Tensor, k: Ints) -> torch.Tensor:
    result = x.clone()
    for diagonal, row in _pairs(result, packed, _offsets(k)):
        diagonal.copy_(row)
    return result


def _make_shape(op: Operation) -> Dims:
    dims, offsets = with_rank_at_least(op.inputs[0].dims, 1), _known_offsets(op.inputs[1])
    if dims is None or offsets is None:
        return None
    rows, columns = known_value(op.inputs[2]), known_value(op.inputs[3])
    if rows is None or columns is None:
        return _unpacked_dims((*dims[:-1], None), offsets, -1, -1)
    return _unpacked_dims(dims, offsets, rows.item(), columns.item())


def _make_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    k = op.inputs[1]
    return [ops.matrix_diag_part(grad) if _is_main(k) else _band(grad, k), None, None, None, None]


@define_op("MatrixDiagV2", shape=_make_shape, gradient=_make_gradient, effects=PURE)
def _make_kernel(
    packed: torch.Tensor, k: Ints, rows: int, columns: int, padding: torch.Tensor
) -> torch.Tensor:
    return _set_kernel(padding.expand(_unpacked_dims(packed.shape, _offsets(k), rows, columns)), packed, k)

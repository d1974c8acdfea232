"""Matrix products. A matrix that many of them share is laid out for them once."""

from __future__ import annotations

import operator
from typing import Any

from evergraph.runtime.backends.native.builder import Builder, Declined
from evergraph.runtime.backends.native.llvm.function import routine
from evergraph.runtime.backends.native.llvm.kinds import KINDS
from evergraph.runtime.backends.native.lowering.registry import Lowering, Term, lowers
from evergraph.runtime.backends.native.lowering.sparse_products import sparse_product
from evergraph.runtime.backends.native.lowering.strides import joined_axes
from evergraph.runtime.backends.native.routines import products
from evergraph.runtime.backends.native.sizes import Size, floor_quotient, hint, less
from evergraph.runtime.backends.native.views import View, weight

# With this many rows, laying a panel out inside the product costs next to nothing.
_MANY_ROWS = 192
# Rows that are so near each other are read as fast where they lie.
_NEAR_BYTES = 160


def panel_sizes(b: Builder, matrix: View) -> tuple[Size, ...]:
    width, (depth, columns) = products.panel_width(b.target, KINDS[matrix.dtype]), matrix.sizes
    return floor_quotient(columns + width - 1, width), depth, width


def pack_into(b: Builder, matrix: View, panels: View) -> View:
    operands = panels.address, matrix.address, *matrix.sizes, *matrix.byte_strides
    pack = routine(products.pack, KINDS[matrix.dtype])
    b.invoke(pack, *operands, writes=panels, work=weight(matrix.sizes) // 4)
    return panels


def _shared_panels(b: Builder, matrix: View, rows: int) -> View | None:
    """Panels of a matrix that a loop does not change, or that an earlier product has used as well."""
    is_narrow = matrix.strides[-1] == 1 and hint(matrix.byte_strides[-2]) <= _NEAR_BYTES
    if matrix.rank != 2 or rows >= _MANY_ROWS or is_narrow:
        return None
    loop = b.regions[-1].loop
    with b.hoisted(matrix.depth):
        uses = b.once(("uses", matrix), list[None])
        uses.append(None)
        if b.regions[-1].loop is loop and len(uses) < 3:
            return None
        sizes = panel_sizes(b, matrix)
        return b.once(("panels", matrix), lambda: pack_into(b, matrix, b.new(matrix.dtype, sizes)))


def multiply(
    b: Builder, left: View, right: View, result: View, adds: bool = False, is_changing: bool = False
) -> None:
    """`right` is a batch of matrices, and `result` has the batch's axes, rows, and adjacent columns.

    `left` has the batch's axes, the rows' and the depth's. `is_changing` says that a loop writes to `right`.
    """
    batch, kind = right.rank - 2, KINDS[result.dtype]
    depth, columns = right.sizes[-2:]
    if not adds:
        b.require(less(0, depth))
    axes = [
        *joined_axes(2, [left, right, result], slice(batch)),
        *joined_axes(3, [left, result], slice(batch, result.rank - 1)),
        *joined_axes(3, [left], slice(result.rank - 1, None)),
    ]
    panels = None if is_changing else _shared_panels(b, right, weight(result.sizes[batch:-1]))
    tiles = products.tiles_for(b.target, kind, columns if isinstance(columns, int) and columns else None)
    strides = (-1, 0) if panels else right.byte_strides[-2:]
    operands = (
        left.address,
        (panels or right).address,
        result.address,
        columns,
        int(adds),
        *strides,
        *axes,
        0,
        *tiles,
    )
    b.invoke(
        routine(products.multiply, kind),
        *operands,
        writes=result,
        work=weight(result.sizes) * hint(depth) // 40,
    )


def matrix_product(
    b: Builder, left: View, right: View, onto: View | None = None, is_changing: bool = False
) -> View:
    """Of matrices, or of batches of equal sizes."""
    if left.rank == 2 and not is_changing and (result := sparse_product(b, left, right, onto)):
        return result
    result = onto or b.new(left.dtype, (*left.sizes[:-1], right.sizes[-1]))
    try:
        multiply(b, left, right, result, onto is not None, is_changing)
    except Declined:
        multiply(b, b.dense(left), b.dense(right), result, adds=onto is not None)
    return result


def _transposed(x: View) -> View:
    return x.permuted([*range(x.rank - 2), x.rank - 1, x.rank - 2])


@lowers("MatMul", "BatchMatMul", "BatchMatMulV2")
def _matmul(c: Lowering, x: Any, y: Any) -> View:
    b, is_plain = c.b, c.node.type == "MatMul"
    left, right = (c.floats(each, 2 if is_plain else None) for each in (x, y))
    b.require(min(left.rank, right.rank) >= 2)
    left = _transposed(left) if c.attrs["transpose_a" if is_plain else "adj_x"] else left
    right = _transposed(right) if c.attrs["transpose_b" if is_plain else "adj_y"] else right
    if c.node.type == "BatchMatMul":
        b.same_sizes(left.sizes[:-2], right.sizes[:-2])
    batch = b.broadcast_sizes([left.sizes[:-2], right.sizes[:-2]])
    rows, depth, columns = left.sizes[-2], b.same_size(left.sizes[-1], right.sizes[-2]), right.sizes[-1]
    left, right = left.broadcast((*batch, rows, depth)), right.broadcast((*batch, depth, columns))
    rank = left.rank
    # With a vector on either side, the lanes of a tile would be idle, or its panel used once.
    if depth == 1:
        return b.map(operator.mul, left, right)
    if (columns == 1 and left.strides[-1] == 1) or (rows == 1 and right.strides[-2] == 1):
        terms = b.map(operator.mul, left.with_axis(rank - 1), _transposed(right).with_axis(rank - 2))
        return b.reduce("sum", terms, [rank]).at(rank, 0)
    if columns == 1 and left.strides[-2] == 1:
        return _transposed(matrix_product(b, _transposed(right), _transposed(left)))
    result = matrix_product(b, left, right)
    if is_plain:
        c.terms[c.node.outputs[0]] = [Term(c.whole(result.sizes), result, (left, right))]
    return result

"""Copying matrices into their transposes, a square of vectors at a time."""

from __future__ import annotations

from evergraph.runtime.backends.native.llvm.function import Function, Words, routine
from evergraph.runtime.backends.native.llvm.kinds import Kind
from evergraph.runtime.backends.native.llvm.values import Value
from evergraph.runtime.backends.native.routines.conventions import in_parallel, operands

# The target's rows that are filled together. They take a line of the cache, or more, from each source row.
_BAND = 32


def transposed(vectors: list[Value]) -> list[Value]:
    lanes, span = len(vectors), len(vectors) // 2
    while span:
        low = [lanes + index - span if index & span else index for index in range(lanes)]
        for first in (index for index in range(lanes) if not index & span):
            x, y = vectors[first], vectors[first + span]
            vectors[first], vectors[first + span] = x.shuffled(low, y), x.shuffled([i + span for i in low], y)
        span //= 2
    return vectors


def _transpose_bands(f: Function, kind: Kind) -> None:
    target, source, _, rows, columns, matrix_stride, column_stride = Words(f.parameters[2]).first(7)
    lanes, bands, pitch = (
        min(f.target.vector_bytes // kind.size, 8),
        rows.divide_up(_BAND),
        columns * kind.size,
    )
    with f.loop(f.parameters[1], f.parameters[0]) as band:
        matrix, first = band // bands, band % bands * _BAND
        into, start = target + matrix * rows * pitch, source + matrix * matrix_stride
        # The last squares move back to end at the edge. So some elements are copied twice.
        with (
            f.loop(columns, step=2 * lanes) as left,
            f.loop((first + _BAND).smaller(rows), first, lanes) as top,
            f.loop((left + 2 * lanes).smaller(columns), left, lanes) as at,
        ):
            row, column = top.smaller(rows - lanes), at.smaller(columns - lanes)
            corner = start + column * column_stride + row * kind.size
            square = [f.load(corner + line * column_stride, kind, lanes) for line in range(lanes)]
            for line, vector in enumerate(transposed(square)):
                f.store(into + (row + line) * pitch + column * kind.size, vector)


def transpose(f: Function, kind: Kind) -> None:
    """Dense matrices of at least 8 by 8, from ones whose rows are adjacent.

    It gets both addresses, the numbers of matrices, rows and columns, and strides for the first and last.
    """
    given = operands(f)[1]
    grain = f.number(1 << 10).divide_up(given[4])
    in_parallel(
        f, routine(_transpose_bands, kind), given[2] * given[3].divide_up(_BAND), grain, given.address
    )

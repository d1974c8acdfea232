"""Products of a matrix that is mostly zeros, which multiply only its other elements.

Its rows stand for the patches of one tensor, and its columns for the rows of a matrix of the patches' length.
One of those two is the target, to which multiples of the other are added. The order of each sum is fixed.
"""

from __future__ import annotations

from evergraph.runtime.backends.native.llvm.function import WORD, Function, Routine, Target, Words, routine
from evergraph.runtime.backends.native.llvm.kinds import Kind
from evergraph.runtime.backends.native.llvm.values import Value
from evergraph.runtime.backends.native.routines.conventions import (
    MISS,
    MOST_ELEMENTS,
    c_function,
    in_parallel,
    operands,
)
from evergraph.runtime.backends.native.routines.products import first_lanes, list_offsets

# The operands, with strides in bytes. The sparse matrix has adjacent columns, and the other one is dense.
_SPARSE, _ROW_STRIDE, _COLUMNS, _PATCHES, _MATRIX = range(5)
# The sizes and strides of three axes of patches. Then a patch: segments, their stride, and their length.
_ROWS, _SEGMENTS, _SEGMENT_STRIDE, _LENGTH = 5, 11, 12, 13
# Rows that go to one thread, the length of a block's lists, and the densest matrix that is no miss.
_TOGETHER, _BLOCK, _LIMIT = 14, 15, 16
# Room for the count of elements, and what `adders_for` gives.
_FOUND, _PIECE, _ADDER, _LAST_ADDER = range(17, 21)
LIMIT_UNIT = 1024
MOST_BLOCK = 1024
# An entry of a list is an address and a factor.
_ENTRY, _MOST_LISTS = 2 * WORD, 128
_GRAIN = 400_000
# What an adder is told.
_TARGETS, _ENDS, _ENTRIES, _PITCH, _LISTS = range(5)


def _add_multiples(f: Function, kind: Kind, width: int) -> None:
    """For each list, to `width` elements of its target. Its other parameters move targets and sources."""
    orders, target_offset, source_offset = Words(f.parameters[0]), *f.parameters[1:]
    lanes, pitch = f.target.vector_bytes // kind.size, orders[_PITCH]
    vectors = [(first * kind.size, min(lanes, width - first)) for first in range(0, width, lanes)]
    targets, ends, entries = Words(orders[_TARGETS]), Words(orders[_ENDS]), orders[_ENTRIES]
    with f.loop(orders[_LISTS]) as index:
        start, end = entries + index * pitch, ends[index]
        with f.when(start < end):
            target = targets[index] + target_offset
            totals = [f.variable(f.load(target + at, kind, count)) for at, count in vectors]
            with f.loop(end, start, _ENTRY) as entry:
                source, factor = f.opaque(f.load(entry) + source_offset), f.load(entry + WORD, kind)
                for (at, count), total in zip(vectors, totals):
                    total.set(factor.splat(count).times_plus(f.load(source + at, kind, count), total.get()))
            for (at, _), total in zip(vectors, totals):
                f.store(target + at, total.get())


def piece_length(target: Target, kind: Kind, length: int) -> int:
    """How much of a segment is summed at once, in three quarters of the registers."""
    lanes = target.vector_bytes // kind.size
    vectors = -(-length // lanes)
    pieces = -(-vectors // (target.vector_registers * 3 // 4))
    return min(-(-vectors // pieces) * lanes, length)


def adders_for(target: Target, kind: Kind, length: int) -> list[Routine | int]:
    piece = piece_length(target, kind, length)
    return [piece, *(routine(_add_multiples, kind, width) for width in (piece, length % piece or piece))]


def _nonzero_bits(start: Value, count: Value, kind: Kind) -> Value:
    """A bit for each of up to 64 elements."""
    f = start.function
    lanes, bits = f.target.vector_bytes // kind.size, f.variable(0)

    def note(at: Value, mask: Value | None = None) -> None:
        bits.set(bits.get() | f.load(start + at * kind.size, kind, lanes, mask).differs(0).bits() << at)

    with f.loop(whole := count & -lanes, step=lanes) as at:
        note(at)
    with f.when(whole < count):
        note(whole, first_lanes(count - whole, lanes))
    return bits.get()


def _block(f: Function, kind: Kind, to_patches: bool) -> None:
    """Some rows and columns. It gives the number of their elements that are not zero."""
    given, entries = Words(f.parameters[0]), f.parameters[2]
    first_row, rows, first_column, columns = Words(f.parameters[1]).first(4)
    patches, ends, lines = (Words(f.scratch(size * WORD)) for size in (MOST_BLOCK, _MOST_LISTS, _MOST_LISTS))
    list_offsets(given.beyond(_ROWS), first_row, rows, patches, (given.beyond(_ROWS + 3), given[_PATCHES]))
    size, pitch = given[_LENGTH] * kind.size, _pitch(given)
    line, lists = given[_SEGMENTS] * size, rows if to_patches else columns
    matrix = given[_MATRIX] + first_column * line
    with f.loop(lists) as index:
        ends[index], lines[index] = entries + index * pitch, matrix + index * line
    found = f.variable(0)
    with f.loop(rows) as row:
        start = given[_SPARSE] + (first_row + row) * given[_ROW_STRIDE] + first_column * kind.size
        patch, end = patches[row], f.variable(entries + row * pitch)
        with f.loop(columns, step=64) as group:
            bits = f.variable(_nonzero_bits(start + group * kind.size, (columns - group).smaller(64), kind))
            with f.repeat() as go_on_if:
                go_on_if(bits.get().differs(0))
                column = group + bits.get().lowest_bit()
                entry = end.get() if to_patches else ends[column]
                f.store(entry, matrix + column * line if to_patches else patch)
                f.store(entry + WORD, f.load(start + column * kind.size, kind))
                if to_patches:
                    end.set(entry + _ENTRY)
                else:
                    ends[column] = entry + _ENTRY
                bits.set(bits.get() & (bits.get() - 1))
                found.set(found.get() + 1)
        if to_patches:
            ends[row] = end.get()
    f.leave_if(found.get().equals(0))
    orders, piece = Words(f.scratch(5 * WORD)), given[_PIECE] * kind.size
    for place, word in enumerate(
        ((patches if to_patches else lines).address, ends.address, entries, pitch, lists)
    ):
        orders[place] = word
    with f.loop(given[_SEGMENTS]) as segment, f.loop(size, step=piece) as at:
        in_patch, in_line = segment * given[_SEGMENT_STRIDE] + at, segment * size + at
        adder = (at + piece < size).where(given[_ADDER], given[_LAST_ADDER])
        f.call(adder, orders.address, *((in_patch, in_line) if to_patches else (in_line, in_patch)))
    f.leave(found.get())


def _pitch(given: Words) -> Value:
    """Lists that lay a power of two apart would fall into one set of the cache."""
    return (given[_BLOCK] + 4) * _ENTRY


def _rows(given: Words) -> Value:
    return given[_ROWS] * given[_ROWS + 1] * given[_ROWS + 2]


def _share(f: Function, kind: Kind, to_patches: bool) -> None:
    """The bounds count groups of rows for patches, and otherwise columns."""
    given, bounds = Words(f.parameters[2]), Words(f.scratch(4 * WORD))
    entries = f.call(c_function("malloc"), _MOST_LISTS * _pitch(given))
    with f.when(entries.equals(0)):
        f.add_atomically(given.beyond(_FOUND).address, MOST_ELEMENTS)
        f.leave()
    # Overlapping patches are added to in the order of the blocks, so those must not depend on the threads.
    unit = given[_TOGETHER] if to_patches else f.number(1)
    begin, end = f.parameters[0] * unit, f.parameters[1] * unit
    span = (unit > 1).where(unit, end - begin)
    sources, own, other = (given[_COLUMNS], 0, 2) if to_patches else (_rows(given), 2, 0)
    found = f.variable(0)
    with f.loop(end, begin, span) as group, f.loop(group + span, group, _MOST_LISTS) as first:
        bounds[own], bounds[own + 1] = first, (group + span - first).smaller(_MOST_LISTS)
        with f.loop(sources, step=given[_BLOCK]) as source:
            bounds[other], bounds[other + 1] = source, (sources - source).smaller(given[_BLOCK])
            found.set(
                found.get()
                + f.call(routine(_block, kind, to_patches), given.address, bounds.address, entries)
            )
    f.call(c_function("free"), entries)
    f.add_atomically(given.beyond(_FOUND).address, found.get())


def multiply_sparse(f: Function, kind: Kind, to_patches: bool) -> None:
    """It is a miss if the matrix turns out too dense."""
    given = operands(f)[1]
    elements = _rows(given) * given[_COLUMNS]
    f.leave_if(elements.equals(0))
    units = _rows(given) // given[_TOGETHER] if to_patches else given[_COLUMNS]
    work = elements * (given[_SEGMENTS] * given[_LENGTH] * given[_LIMIT] // LIMIT_UNIT + 16)
    in_parallel(f, routine(_share, kind, to_patches), units, (units * _GRAIN).divide_up(work), given.address)
    f.leave((given[_FOUND] * LIMIT_UNIT > elements * given[_LIMIT]).where(MISS, 0))


def _look_at_some(f: Function, kind: Kind) -> None:
    begin, end, given = *f.parameters[:2], Words(f.parameters[2])
    lanes = 4 * f.target.vector_bytes // kind.size
    whole, zeros = begin + ((end - begin) & -lanes), f.variable(f.number(0, kind, lanes))
    with f.loop(whole, begin, lanes) as at:
        zeros.set(f.load(given[0] + at * kind.size, kind, lanes).times_plus(0, zeros.get()))
    has_failed = f.variable(zeros.get().differs(0).anywhere())
    with f.loop(end, whole) as at:
        has_failed.set(has_failed.get() | (f.load(given[0] + at * kind.size, kind) * 0).differs(0))
    with f.when(has_failed.get()):
        given[2] = MISS


def check_finite(f: Function, kind: Kind) -> None:
    """Its operands are an address, a count and room for the outcome."""
    given = operands(f)[1]
    in_parallel(f, routine(_look_at_some, kind), given[1], 1 << 16, given.address)
    f.leave(given[2])

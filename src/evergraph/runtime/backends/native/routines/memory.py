"""Blocks of memory with a count of their holders. A tensor's `owner` register holds its block, or 0."""

from __future__ import annotations

import enum
import mmap

from evergraph.platform.process import wants_huge_pages
from evergraph.runtime.backends.native.llvm.function import WORD, Function, Number, Words, routine
from evergraph.runtime.backends.native.llvm.kinds import F64
from evergraph.runtime.backends.native.llvm.values import Value
from evergraph.runtime.backends.native.routines.conventions import (
    MISS,
    MOST_ELEMENTS,
    NO_MEMORY,
    ORPHANS,
    c_function,
    operands,
    python,
)

# A block's first words. `CONTENTS` is one of the two kinds below, or the Python object that has the memory.
HOLDERS, CONTENTS, NEXT = range(3)
BYTES, TABLE = 0, 1
# A table has entries of `WIDTH` words, of which the first is a block. `NEXT` is its array of gradients.
LENGTH, CAPACITY, ENTRIES, WIDTH, WRITTEN, SOURCE = range(3, 9)
TABLE_WORDS = 9
_ALIGNMENT, _LARGE = 64, 1 << 22


class Start(enum.IntEnum):
    """What a new buffer holds."""

    ANYTHING = 0
    DONOR = 1
    ZEROS = 2


def new_block(f: Function, size: Number, contents: Number = BYTES) -> tuple[Value, Value]:
    """A block with one holder, and the address of its bytes. The function ends if there is no memory."""
    block = f.call(c_function("malloc"), size + 3 * WORD + _ALIGNMENT)
    f.leave_if(block.equals(0), NO_MEMORY)
    if wants_huge_pages() and isinstance(size, Value):
        with f.when(size >= _LARGE):
            f.call(c_function("madvise"), block & -mmap.PAGESIZE, size + mmap.PAGESIZE, mmap.MADV_HUGEPAGE)
    header = Words(block)
    header[HOLDERS], header[CONTENTS] = 1, contents
    return block, (block + 3 * WORD + _ALIGNMENT - 1) & -_ALIGNMENT


def hold(block: Value) -> None:
    with block.function.when(block.differs(0)):
        block.function.add_atomically(block, 1)


def let_go(block: Value, registers: Number) -> None:
    """Without `registers`, the caller holds the GIL."""
    with block.function.when(block.differs(0)):
        block.function.call(routine(_let_go), block, registers)


def is_own(block: Value) -> Value:
    """Whether the block is plain memory that has no other holder."""
    result = block.function.variable(0)
    with block.function.when(block.differs(0)):
        result.set((Words(block)[HOLDERS].equals(1) & Words(block)[CONTENTS].equals(BYTES)).where(1, 0))
    return result.get().differs(0)


def _let_go(f: Function) -> None:
    block, registers, _ = f.parameters
    header = Words(block)
    f.leave_if(f.add_atomically(block, -1).differs(1))
    contents = header[CONTENTS]
    with f.when(contents.equals(TABLE)):
        with f.loop(header[LENGTH]) as index:
            let_go(Words(header[ENTRIES])[index * header[WIDTH]], registers)
        let_go(header[NEXT], registers)
        f.call(c_function("free"), header[ENTRIES])
    with f.when(contents.differs(BYTES) & contents.differs(TABLE)):
        with f.when(registers.differs(0)):
            # The object must wait until the run has the GIL again.
            header[NEXT], Words(registers)[ORPHANS] = Words(registers)[ORPHANS], block
            f.leave()
        f.call(python("Py_DecRef"), contents)
    f.call(c_function("free"), block)


def _bounded_product(f: Function, sizes: Words, count: Value, status: int) -> Value:
    """The number of elements. The function ends with `status` if the sizes are no tensor's."""
    exact, rough = f.variable(1), f.variable(f.number(1, F64))
    with f.loop(count) as axis:
        f.leave_if(sizes[axis] < 0, status)
        exact.set(exact.get() * sizes[axis])
        rough.set(rough.get() * sizes[axis].larger(1).to(F64))
    f.leave_if(rough.get() > MOST_ELEMENTS, status)
    return exact.get()


def check_sizes(f: Function) -> None:
    _, sizes, count = operands(f)
    _bounded_product(f, sizes, count, MISS)


def allocate(f: Function) -> None:
    """A new buffer. It takes the memory of the donor, which has its size, if nothing else holds that."""
    registers, given, count = operands(f)
    owner, address, donor, donor_address, start, itemsize = given.first(6)
    with f.when(is_own(donor)):
        hold(donor)
        registers[owner], registers[address] = donor, donor_address
        f.leave()
    size = _bounded_product(f, given.beyond(6), count - 6, NO_MEMORY) * itemsize
    block, data = new_block(f, size)
    registers[owner], registers[address] = block, data
    with f.when(start.equals(Start.DONOR)):
        f.copy(data, donor_address, size)
    with f.when(start.equals(Start.ZEROS)):
        f.clear(data, size)


def release(f: Function) -> None:
    """The operands are owner registers, which are left empty."""
    registers, owners, count = operands(f)
    with f.loop(count) as index:
        let_go(registers[owners[index]], registers.address)
        registers[owners[index]] = 0


def move(f: Function) -> None:
    """Set several registers at once. After a count of owners come pairs of a register and its value."""
    registers, given, count = operands(f)
    owners_end = given[0] * 2 + 1
    with f.loop(owners_end, 1, 2) as index:
        hold(given[index + 1])
    with f.loop(count, 1, 2) as index:
        with f.when(index < owners_end):
            let_go(registers[given[index]], registers.address)
        registers[given[index]] = given[index + 1]

"""Checking indices, and finding the distinct ones and those of true elements."""

from __future__ import annotations

from evergraph.runtime.backends.native.llvm.function import Function
from evergraph.runtime.backends.native.llvm.kinds import I32, I64, U8, U64, Kind
from evergraph.runtime.backends.native.routines.conventions import MISS, NO_MEMORY, c_function, operands

_GOLDEN_RATIO = 0x9E3779B97F4A7C15


def check_range(f: Function, kind: Kind) -> None:
    """Each of some integers must be at least `lowest`, and below `limit`."""
    address, count, stride, lowest, limit = operands(f)[1].first(5)
    with f.loop(count) as position:
        index = f.load(address + position * stride, kind).to(I64)
        f.leave_if((index < lowest) | (index >= limit), MISS)


def nonzero(f: Function) -> None:
    """The places of the true ones among some bools, and their number."""
    registers, given, _ = operands(f)
    flags, count, places, found_register = given.first(4)
    found = f.variable(0)
    with f.loop(count) as place:
        f.store(places + found.get() * I64.size, place)
        found.set(found.get() + f.load(flags + place, U8).differs(0).to(I64))
    registers[found_register] = found.get()


def unique(f: Function, kind: Kind, position_kind: Kind) -> None:
    """The distinct integers in their first order, each one's position among those, and their number."""
    registers, given, _ = operands(f)
    source, count, distinct, positions, found_register = given.first(5)
    bits = f.variable(4)
    with f.repeat() as go_on_if:
        go_on_if(f.number(1) << bits.get() < count * 2)
        bits.set(bits.get() + 1)
    # Open addressing. A bucket holds a position plus one.
    buckets = f.call(c_function("calloc"), size := f.number(1) << bits.get(), 4)
    f.leave_if(buckets.equals(0), NO_MEMORY)
    found = f.variable(0)
    with f.loop(count) as index:
        value = f.load(source + index * kind.size, kind)
        bucket = f.variable(((value.to(I64) * _GOLDEN_RATIO).view(U64) >> (64 - bits.get())).view(I64))
        position = f.variable(0)
        with f.repeat() as go_on_if:
            address = buckets + bucket.get() * 4
            with f.when(f.load(address, I32).equals(0)):
                f.store(distinct + found.get() * kind.size, value)
                found.set(found.get() + 1)
                f.store(address, found.get().to(I32))
            position.set(f.load(address, I32).to(I64) - 1)
            go_on_if(f.load(distinct + position.get() * kind.size, kind).differs(value))
            bucket.set((bucket.get() + 1) & (size - 1))
        f.store(positions + index * position_kind.size, position.get().to(position_kind))
    f.call(c_function("free"), buckets)
    registers[found_register] = found.get()

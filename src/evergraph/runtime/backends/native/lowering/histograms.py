"""Histogram summaries, which many programs fetch for every weight and gradient at every step."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from evergraph.ops.core.values import Form
from evergraph.ops.summaries.scalar_histogram import bucket_limits, histogram_summary
from evergraph.runtime.backends.native import calls
from evergraph.runtime.backends.native.builder import INT64
from evergraph.runtime.backends.native.calls import Known, Opaque
from evergraph.runtime.backends.native.llvm.function import WORD, Function, Words, routine
from evergraph.runtime.backends.native.llvm.kinds import F32, F64, I64, U32
from evergraph.runtime.backends.native.llvm.values import Value
from evergraph.runtime.backends.native.lowering.registry import Lowering, lowers
from evergraph.runtime.backends.native.routines.conventions import MISS, operands
from evergraph.runtime.backends.native.runs import Run
from evergraph.runtime.backends.native.views import OBJECT, weight

# Floats that agree but for so many last bits differ by less than two limits do.
_DROPPED_BITS = 19


@functools.cache
def _first_buckets() -> np.ndarray:
    """For each value of the other bits, the bucket of the lowest float. The rest are in that or the next."""
    starts = np.arange(1 << 32 - _DROPPED_BITS, dtype=np.uint32) << _DROPPED_BITS
    lowest = np.where(starts >> 31, starts | (1 << _DROPPED_BITS) - 1, starts).view(np.float32)
    # Denormal numbers count as zero, and NaN's bucket does not matter.
    lowest = np.where(abs(lowest) >= np.finfo(np.float32).tiny, lowest, 0)
    return np.searchsorted(bucket_limits(), lowest, "right").clip(max=len(bucket_limits()) - 1)


def _tally(f: Function) -> None:
    """It fills the counts, then the lowest and highest value and both sums. It may leave out zeros."""
    counts, figures, values, count, buckets, limits = operands(f)[1].first(6)
    lanes = f.target.vector_bytes // F32.size
    low, high = (f.variable(f.number(sign * np.inf, F32, lanes)) for sign in (1, -1))
    total, squares = (f.variable(f.number(0, F64, lanes)) for _ in range(2))

    def note(vector: Value, is_new: Value | None = None) -> None:
        low.set(low.get().smaller(vector))
        high.set(high.get().larger(vector))
        wide = (vector if is_new is None else is_new.where(vector, 0)).to(F64)
        total.set(total.get() + wide)
        squares.set(wide.times_plus(wide, squares.get()))

    def count_one(address: Value) -> None:
        bucket = Words(buckets)[f.load(address, U32).to(I64) >> _DROPPED_BITS]
        is_next = f.load(address, F32).to(F64) >= f.load(limits + bucket * WORD, F64)
        place = Words(counts).beyond(bucket + is_next.where(1, 0))
        place[0] += 1

    with f.loop(whole := count & -lanes, step=lanes) as first:
        note(vector := f.load(start := values + first * F32.size, F32, lanes))
        with f.when(vector.differs(0).anywhere()):
            for lane in range(lanes):
                count_one(start + lane * F32.size)
    with f.loop(count, whole) as index:
        note(f.load(address := values + index * F32.size, F32).splat(lanes), f.counting(lanes).equals(0))
        count_one(address)
    ways = Value.smaller, Value.larger, Value.__add__, Value.__add__
    for place, (variable, combine) in enumerate(zip((low, high, total, squares), ways)):
        figure = functools.reduce(combine, map(variable.get().to(F64).lane, range(lanes)))
        f.store(figures + place * WORD, figure)
    f.leave((figure * 0).differs(0).where(MISS, 0))


def _summary(tag: bytes, _: Run, counts: np.ndarray, figures: np.ndarray, size: np.ndarray) -> list[Any]:
    counts = counts[:-1].copy()
    counts[len(counts) // 2 + 1] += size - counts.sum()
    # Without values, the lowest and highest are still the infinities that they start as.
    return [histogram_summary(tag, counts, *np.nan_to_num(figures).tolist())]


@lowers("HistogramSummary")
def _histogram(c: Lowering, tag: Any, values: Any) -> Opaque:
    b, values = c.b, c.floats(values)
    b.require(isinstance(tag, Known) and np.ndim(tag.value) == 0 and values.dtype == np.float32)
    b.require(b.may_risk_miss)
    # An infinity lands in a spare bucket, before the run is given up.
    counts, figures = b.new(INT64, [len(bucket_limits()) + 1], zeros=True), b.new(np.dtype(float), [4])
    tables = b.constant(_first_buckets()).address, b.constant(bucket_limits()).address
    given = counts.address, figures.address, b.dense(values).address, values.elements, *tables
    b.invoke(routine(_tally), *given, writes=counts, can_miss=True, work=2 * weight(values.sizes))
    text = functools.partial(_summary, np.asarray(tag.value, object).item())
    calls.call(b, text, [counts, figures, b.number(values.elements, INT64)])
    calls.take(b, 0, buffer := b.buffer(OBJECT))
    return Opaque(buffer, Form.ARRAY)

"""The kernels of the accumulators, which collect workers' gradients for one step."""

from __future__ import annotations

import functools
import math
import threading
from typing import Any

import numpy as np

from evergraph.graph import Dims, Operation, TensorShape
from evergraph.ops.core import (
    Effect,
    KernelContext,
    define_op,
    no_outputs,
    require,
    scalar_shape,
    unknown_shape,
)
from evergraph.ops.queues.shared import Shared, define_both, handle_shape, wait_for

_Rows = tuple[np.ndarray, np.ndarray, np.ndarray]

_define = functools.partial(define_both, newer="Resource{}")


class Accumulator(Shared):
    """A running sum. For sparse gradients that is the rows' indices, sums and counts."""

    def __init__(self, op: Operation) -> None:
        super().__init__(op)
        self.shape = TensorShape(op.attrs["shape"])
        self.averages = op.attrs["reduction_type"] == "MEAN"
        self.changed = threading.Condition()
        self.total: Any = None
        self.count = self.step = 0

    def check_shape(self, dims: Dims, earlier: Dims) -> None:
        for expected in self.shape, TensorShape(earlier):
            message = "Shape mismatch: expected {}, got {}"
            require(expected.is_compatible_with(dims), message, expected, TensorShape(dims))

    def record(self, total: Any) -> None:
        self.total = total
        self.count += 1
        self.changed.notify_all()

    def take(self, required: int, context: KernelContext) -> tuple[Any, int]:
        """The sum and its count, once that is at least `required`. This starts the next step."""
        require(required > 0, "Argument num_required must be positive, but was {}", required)
        with self.changed:
            wait_for(functools.partial(self.changed.wait_for, lambda: self.count >= required), context)
            taken = self.total, self.count
            self.total, self.count, self.step = None, 0, self.step + 1
        return taken

    def reduced(self, total: np.ndarray, count: Any) -> np.ndarray:
        return np.asarray(total / count).astype(total.dtype) if self.averages else total


@define_op("SparseConditionalAccumulator", shape=handle_shape, gradient=None, effects=Effect.HOLDS, once=True)
@_define("ConditionalAccumulator", handle_shape, effects=Effect.HOLDS, once=True)
def _handle_kernel(*, context: KernelContext) -> Accumulator:
    return context.resource(lambda: Accumulator(context.op))


@_define("AccumulatorApplyGradient", no_outputs, effects=Effect.WRITES)
def _apply_kernel(accumulator: Accumulator, local_step: int, gradient: np.ndarray) -> None:
    with accumulator.changed:
        if local_step >= accumulator.step:
            total = accumulator.total
            accumulator.check_shape(gradient.shape, None if total is None else total.shape)
            accumulator.record(np.array(gradient) if total is None else total + gradient)


@_define("AccumulatorTakeGradient", unknown_shape, effects=Effect.WAITS | Effect.WRITES)
def _take_kernel(accumulator: Accumulator, num_required: int, *, context: KernelContext) -> np.ndarray:
    return accumulator.reduced(*accumulator.take(num_required, context))


@_define("AccumulatorNumAccumulated", scalar_shape, effects=Effect.READS)
def _count_kernel(accumulator: Accumulator) -> np.ndarray:
    return np.array(accumulator.count, np.int32)


@_define("AccumulatorSetGlobalStep", no_outputs, effects=Effect.WRITES)
def _set_step_kernel(accumulator: Accumulator, new_global_step: int) -> None:
    with accumulator.changed:
        accumulator.step = new_global_step


def _merged(old: _Rows, new: _Rows) -> _Rows:
    """Merge two lists of rows as if both were sorted. Like 1.15, this leaves repeats where they are not."""
    ours, theirs = old[0].tolist(), new[0].tolist()
    old_places, new_places = list[int](), list[int]()
    size = 0
    while (i := len(old_places)) + (j := len(new_places)) < len(ours) + len(theirs):
        a, b = ours[i] if i < len(ours) else math.inf, theirs[j] if j < len(theirs) else math.inf
        if a <= b:
            old_places.append(size)
        if b <= a:
            new_places.append(size)
        size += 1
    indices, sums, counts = merged = [np.zeros((size, *part.shape[1:]), part.dtype) for part in old]
    for whole, part in zip(merged, old):
        whole[old_places] = part
    indices[new_places] = new[0]
    sums[new_places] += new[1]
    counts[new_places] += new[2]
    return indices, sums, counts


@define_op("SparseAccumulatorApplyGradient", shape=no_outputs, gradient=None, effects=Effect.WRITES)
def _sparse_apply_kernel(
    accumulator: Accumulator,
    local_step: int,
    indices: np.ndarray,
    values: np.ndarray,
    shape: np.ndarray,
    *,
    has_known_shape: bool,
) -> None:
    require(indices.ndim == 1, "Input indices should be vector but received shape: {}", list(indices.shape))
    require(
        values.shape[:1] == indices.shape, "Expected {} rows of values, got {}", len(indices), values.shape
    )
    with accumulator.changed:
        if local_step >= accumulator.step:
            total = accumulator.total
            if has_known_shape:
                accumulator.check_shape(tuple(shape.tolist()), None)
            accumulator.check_shape((None, *values.shape[1:]), total and (None, *total[1].shape[1:]))
            added = indices.copy(), values.copy(), np.ones(len(indices), np.int64)
            accumulator.record(_merged(total, added) if total else added)


@define_op(
    "SparseAccumulatorTakeGradient",
    shape=lambda op: [None] * 3,
    gradient=None,
    effects=Effect.WAITS | Effect.WRITES,
)
def _sparse_take_kernel(
    accumulator: Accumulator, num_required: int, *, context: KernelContext
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    (rows, values, counts), _ = accumulator.take(num_required, context)
    # Each row is averaged over the gradients that had it.
    reduced = accumulator.reduced(values, counts.reshape(-1, *[1] * (values.ndim - 1)))
    first = accumulator.shape.as_list()[0] if accumulator.shape.ndims else None
    return rows, reduced, np.array([-1 if first is None else first, *values.shape[1:]], np.int64)

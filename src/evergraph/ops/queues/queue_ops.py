"""The kernels of the queue ops. Elements live on the host, as copies."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from evergraph.graph import Dims, DType
from evergraph.ops.core import (
    Effect,
    KernelContext,
    define_op,
    no_outputs,
    require,
    scalar_shape,
)
from evergraph.ops.queues.shared import define_both, handle_shape, unknown_shapes
from evergraph.ops.queues.storage import Element, Queue, Request, ShufflingQueue, SortingQueue

# What the users of a shared queue must agree on, and the words for it.
_SETTINGS = {
    "kind": "kind",
    "capacity": "capacity",
    "dtypes": "component types",
    "shapes": "component shapes",
}
_SETTINGS |= {"_reserve": "min_after_dequeue"}


def _handle_kernel(kind: type[Queue], *, context: KernelContext) -> Queue:
    wanted = kind(context.op)
    queue = context.resource(lambda: wanted)
    seeds = getattr(queue, "seeds", None), getattr(wanted, "seeds", (0, 0))
    require(
        seeds[1] in (seeds[0], (0, 0)),
        "Shared queue '{}' has random seeds {}, but requested {}",
        wanted.name,
        *seeds,
    )
    for field, words in _SETTINGS.items():
        has, needs = getattr(queue, field, None), getattr(wanted, field, None)
        require(has == needs, "Shared queue '{}' has {} {}, but requested {}", wanted.name, words, has, needs)
    return queue


for _type, _kind in {
    "FIFOQueue": Queue,
    "PaddingFIFOQueue": Queue,
    "RandomShuffleQueue": ShufflingQueue,
    "PriorityQueue": SortingQueue,
}.items():
    define_both(_type, handle_shape, effects=Effect.HOLDS, once=True)(
        functools.partial(_handle_kernel, _kind)
    )


@define_op("FakeQueue", shape=handle_shape, gradient=None, effects=Effect.HOLDS)
def _fake_queue_kernel(queue: Queue) -> Queue:
    return queue


def _check_call(queue: Queue, given: list[DType], context: KernelContext) -> None:
    require(context.op.attrs["timeout_ms"] == -1, "Timeout not supported yet. Use RunOptions.timeout_in_ms.")
    require(given == queue.dtypes, "Signature mismatch: {} holds {}, not {}", queue, queue.dtypes, given)


def check_shapes(queue: Queue, shapes: Sequence[tuple[int, ...]]) -> None:
    for index, (shape, dims) in enumerate(zip(shapes, queue.shapes)):
        if shape != dims and dims is not None:
            fits = len(shape) == len(dims) and all(size in (None, given) for size, given in zip(dims, shape))
            message = "Shape mismatch in tuple component {}. Expected {}, got {}"
            require(fits, message, index, list(dims), list(shape))


@define_both("QueueEnqueue", no_outputs, effects=Effect.WAITS | Effect.WRITES, posts=True)
def _enqueue_kernel(
    queue: Queue,
    components: list[np.ndarray],
    *,
    Tcomponents: list[DType],
    context: KernelContext,
    wait: bool = True,
) -> Request | None:
    _check_call(queue, Tcomponents, context)
    check_shapes(queue, [component.shape for component in components])
    request = queue.put([tuple([np.array(component)[()] for component in components])], context)
    return request.settle(wait)


@define_both("QueueEnqueueMany", no_outputs, effects=Effect.WAITS | Effect.WRITES, posts=True)
def _enqueue_many_kernel(
    queue: Queue,
    components: list[np.ndarray],
    *,
    Tcomponents: list[DType],
    context: KernelContext,
    wait: bool = True,
) -> Request | None:
    _check_call(queue, Tcomponents, context)
    counts = {component.shape[:1] for component in components}
    require(
        len(counts) == 1 and () not in counts,
        "Shape mismatch: all input tensors must have the same size in the 0th dimension, but have {}",
        [list(component.shape) for component in components],
    )
    check_shapes(queue, [component.shape[1:] for component in components])
    request = queue.put(zip(*[component.copy() for component in components]), context)
    return request.settle(wait)


@define_both("QueueDequeue", unknown_shapes, effects=Effect.WAITS | Effect.WRITES)
def _dequeue_kernel(
    queue: Queue, *, component_types: list[DType], context: KernelContext
) -> list[np.ndarray]:
    _check_call(queue, component_types, context)
    return list(queue.take(1, context)[0])


def _stacked(values: Sequence[Any], dtype: DType, dims: Dims) -> np.ndarray:
    """One component of a batch. Sizes that `dims` leaves open are padded to the largest."""
    assert dims is not None
    if values and None not in dims:
        return np.array(values, dtype.numpy)
    sizes = np.max([[size or 0 for size in dims], *(value.shape for value in values)], axis=0).astype(int)
    batch = np.full((len(values), *sizes), b"" if dtype.numpy.hasobject else 0, dtype.numpy)
    for row, value in zip(batch, values):
        row[tuple(map(slice, value.shape))] = value
    return batch


def _dequeue_batch_kernel(
    queue: Queue, n: int, *, component_types: list[DType], context: KernelContext, up_to: bool
) -> list[np.ndarray]:
    _check_call(queue, component_types, context)
    require(n >= 0, "DequeueMany requested {} < 0 elements", n)
    require(
        queue.shapes,
        "{}: DequeueMany and DequeueUpTo require the components to have specified shapes.",
        queue,
    )
    elements: Sequence[Element] = queue.take(n, context, up_to) if n else ()
    return [
        _stacked([element[index] for element in elements], dtype, dims)
        for index, (dtype, dims) in enumerate(zip(queue.dtypes, queue.shapes))
    ]


for _type, _up_to in ("QueueDequeueMany", False), ("QueueDequeueUpTo", True):
    define_both(_type, unknown_shapes, effects=Effect.WAITS | Effect.WRITES)(
        functools.partial(_dequeue_batch_kernel, up_to=_up_to)
    )


@define_both("QueueClose", no_outputs, effects=Effect.WRITES)
def _close_kernel(queue: Queue, *, cancel_pending_enqueues: bool) -> None:
    queue.close(cancel_pending_enqueues)


@define_both("QueueSize", scalar_shape, effects=Effect.READS)
def _size_kernel(queue: Queue) -> np.ndarray:
    return np.array(queue.size, np.int32)


@define_both("QueueIsClosed", scalar_shape, effects=Effect.READS)
def _is_closed_kernel(queue: Queue) -> np.ndarray:
    return np.array(queue.closed)

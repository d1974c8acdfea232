"""Batching in which each batch comes from one bucket of similar examples."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from evergraph import errors, ops
from evergraph.data.examples import Examples, like, listed
from evergraph.data.input_producers import summarize_fullness
from evergraph.data.queue_runner import QueueRunner, add_queue_runner
from evergraph.graph import Tensor, TensorLike, constant, convert_to_tensor, dtypes, name_scope, static_value
from evergraph.ops.queues import FIFOQueue, PaddingFIFOQueue, QueueBase
from evergraph.ops.queues.components import as_list
from evergraph.ops.summaries import scalar

_ENDINGS = (errors.OutOfRangeError, errors.CancelledError)


def _for_each_bucket(value: Any, count: int, what: str) -> list[Any]:
    values = list(value) if isinstance(value, (list, tuple)) else [value] * count
    if len(values) != count:
        raise ValueError(
            f"If {what} is a list it must have num_buckets ({count}) elements, not {len(values)}"
        )
    return values


def _route(which: Tensor, queues: Sequence[QueueBase], tensors: Any) -> Any:
    enqueues = [
        ops.cond(ops.equal(which, number), functools.partial(queue.enqueue, tensors), ops.no_op)
        for number, queue in enumerate(queues)
    ]
    return ops.group(*enqueues, name="group_enqueues")


def bucket(
    tensors: Any,
    which_bucket: TensorLike,
    batch_size: Any,
    num_buckets: int,
    num_threads: int = 1,
    capacity: int = 32,
    bucket_capacities: Any = None,
    shapes: Any = None,
    dynamic_pad: bool = False,
    allow_smaller_final_batch: bool = False,
    keep_input: TensorLike = True,
    shared_name: str | None = None,
    name: str | None = None,
) -> tuple[Tensor, Any]:
    """The number of whichever bucket fills first, and a batch from it. Sizes may be given for each bucket."""
    sizes = _for_each_bucket(batch_size, num_buckets, "batch_size")
    capacities = _for_each_bucket(bucket_capacities or capacity, num_buckets, "bucket_capacities")
    with name_scope(name, "bucket", listed(tensors)):
        examples = Examples([listed(tensors)], keep_input, many=False)
        shapes = examples.shapes(shapes)
        which = convert_to_tensor(which_bucket)
        tensor_sizes = [convert_to_tensor(size, dtypes.int32, "batch_size") for size in sizes]
        queues = [
            (PaddingFIFOQueue if dynamic_pad else FIFOQueue)(
                room,
                examples.dtypes,
                shapes,
                shared_name=shared_name and f"{shared_name}_{number}",
                name=f"bucket_queue_{number}",
            )
            for number, room in enumerate(capacities)
        ]
        varies = allow_smaller_final_batch or isinstance(batch_size, (list, tuple))
        rows = None if varies else static_value(tensor_sizes[0])
        top = PaddingFIFOQueue(
            capacity,
            [dtypes.int32, *examples.dtypes],
            [[], *([None if rows is None else int(rows), *shape.as_list()] for shape in queues[0].shapes)],
            shared_name=shared_name,
            name="top_queue",
        )
        routing = examples.if_kept(examples.sources[0], functools.partial(_route, which, queues))
        lifts = []
        for number, (queue, size) in enumerate(zip(queues, sizes)):
            label = constant(number)
            dequeue = queue.dequeue_up_to if allow_smaller_final_batch else queue.dequeue_many
            batch = as_list(dequeue(size, name=f"read_bucket_{number}"))
            lifts.append(top.enqueue([label, *batch], name=f"enqueue_from_bucket_{number}"))
        add_queue_runner(QueueRunner(top, lifts, queue_closed_exception_types=_ENDINGS))
        close, cancel = (ops.group(*[queue.close(cancels) for queue in queues]) for cancels in (False, True))
        add_queue_runner(QueueRunner(queues[0], [routing] * num_threads, close, cancel, _ENDINGS))
        for queue in queues:
            scalar(f"bucket/{queue.name}/size", ops.cast(top.size(), dtypes.float32))
        summarize_fullness(f"bucket/{top.name}/fraction_of_{capacity}_full", top, capacity)
        chosen, *batch = top.dequeue(name="dequeue_top")
        result = like(tensors, examples.restored(batch))
        return chosen, result[0] if isinstance(result, list) and len(result) == 1 else result


def bucket_by_sequence_length(
    input_length: TensorLike,
    tensors: Any,
    batch_size: Any,
    bucket_boundaries: Sequence[int],
    num_threads: int = 1,
    capacity: int = 32,
    bucket_capacities: Any = None,
    shapes: Any = None,
    dynamic_pad: bool = False,
    allow_smaller_final_batch: bool = False,
    keep_input: TensorLike = True,
    shared_name: str | None = None,
    name: str | None = None,
) -> tuple[Tensor, Any]:
    """The lengths and the batch from one bucket. A boundary is the least length of the bucket above it."""
    if not isinstance(bucket_boundaries, (list, tuple)) or not all(
        isinstance(b, int) for b in bucket_boundaries
    ):
        raise TypeError(f"bucket_boundaries must be a list or tuple of integers, not {bucket_boundaries!r}")
    if not bucket_boundaries:
        raise ValueError("bucket_boundaries must not be empty")
    if any(low >= high for low, high in itertools.pairwise(bucket_boundaries)):
        raise ValueError(f"Buckets must contain sequential increasing lengths, but saw: {bucket_boundaries}")
    with name_scope(name, "bucket_by_sequence_length", [input_length, *listed(tensors)]):
        length = convert_to_tensor(input_length, dtypes.int32, "input_length")
        limits = np.iinfo(np.int32)
        inside = ops.logical_and(
            ops.less_equal([limits.min, *bucket_boundaries], length),
            ops.less(length, [*bucket_boundaries, limits.max]),
        )
        _, (lengths, *batch) = bucket(
            [length, *listed(tensors)],
            ops.cast(ops.reduce_min(ops.where(inside)), dtypes.int32),
            batch_size,
            len(bucket_boundaries) + 1,
            num_threads,
            capacity,
            bucket_capacities,
            None if shapes is None else [[], *shapes],
            dynamic_pad,
            allow_smaller_final_batch,
            keep_input,
            shared_name,
        )
        return lengths, like(tensors, batch)

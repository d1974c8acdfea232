"""`tf.train.batch` and its relatives: a queue, a runner that fills it, and a batch from it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from evergraph.data.examples import Examples, like, listed
from evergraph.data.input_producers import summarize_fullness
from evergraph.data.queue_runner import QueueRunner, add_queue_runner
from evergraph.graph import TensorLike, name_scope
from evergraph.ops.queues import FIFOQueue, PaddingFIFOQueue, QueueBase, RandomShuffleQueue
from evergraph.ops.queues.components import as_list


@dataclass(frozen=True)
class _Batcher:
    """The queue's settings. It shuffles if it has a `reserve`."""

    capacity: int
    many: bool
    shapes: Any
    allow_smaller: bool
    shared_name: str | None
    pads: bool = False
    reserve: int | None = None
    seed: int | None = None

    def join(
        self, sources: Sequence[Any], batch_size: TensorLike, name: str | None, keep: TensorLike = True
    ) -> Any:
        for source in sources:
            if isinstance(source, dict) and source.keys() != sources[0].keys():
                raise ValueError("All dictionaries in tensors_list must have the same keys.")
        return self._batch(sources, batch_size, name, "batch_join", keep, 1)

    def single(
        self, tensors: Any, batch_size: TensorLike, name: str | None, threads: int, keep: TensorLike = True
    ) -> Any:
        return self._batch([tensors], batch_size, name, "batch", keep, threads)

    def _batch(
        self,
        sources: Sequence[Any],
        batch_size: TensorLike,
        name: str | None,
        kind: str,
        keep: TensorLike,
        threads: int,
    ) -> Any:
        if self.reserve is not None and self.capacity <= self.reserve:
            raise ValueError(
                f"capacity {self.capacity} must be bigger than min_after_dequeue {self.reserve}."
            )
        lists = [listed(source) for source in sources]
        default_name = kind if self.reserve is None else f"shuffle_{kind}"
        with name_scope(name, default_name, [item for items in lists for item in items]) as scope:
            examples = Examples(lists, keep, self.many)
            queue = self._queue(examples)
            enqueues = [examples.enqueue_op(queue, source) for source in examples.sources]
            add_queue_runner(QueueRunner(queue, enqueues * threads))
            above = "" if self.reserve is None else f"over_{self.reserve}_"
            summary = f"fraction_{above}of_{self.capacity - (self.reserve or 0)}_full"
            summarize_fullness(summary, queue, self.capacity, self.reserve)
            dequeue = queue.dequeue_up_to if self.allow_smaller else queue.dequeue_many
            batch = like(sources[0], examples.restored(as_list(dequeue(batch_size, name=scope))))
        return batch[0] if isinstance(batch, list) and len(batch) == 1 else batch

    def _queue(self, examples: Examples) -> QueueBase:
        layout = examples.dtypes, examples.shapes(self.shapes, self.pads)
        if self.reserve is not None:
            return RandomShuffleQueue(
                self.capacity, self.reserve, *layout, seed=self.seed, shared_name=self.shared_name
            )
        return (PaddingFIFOQueue if self.pads else FIFOQueue)(
            self.capacity, *layout, shared_name=self.shared_name
        )


def batch(
    tensors: Any,
    batch_size: TensorLike,
    num_threads: int = 1,
    capacity: int = 32,
    enqueue_many: bool = False,
    shapes: Any = None,
    dynamic_pad: bool = False,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """Batches of the values that `tensors`, a list or a dict, takes in successive runs of a queue runner.

    A list of one tensor gives that tensor's batch alone, outside a list.
    """
    batcher = _Batcher(capacity, enqueue_many, shapes, allow_smaller_final_batch, shared_name, dynamic_pad)
    return batcher.single(tensors, batch_size, name, num_threads)


def maybe_batch(
    tensors: Any,
    keep_input: TensorLike,
    batch_size: TensorLike,
    num_threads: int = 1,
    capacity: int = 32,
    enqueue_many: bool = False,
    shapes: Any = None,
    dynamic_pad: bool = False,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """As `batch`, for only those examples where `keep_input` is true."""
    batcher = _Batcher(capacity, enqueue_many, shapes, allow_smaller_final_batch, shared_name, dynamic_pad)
    return batcher.single(tensors, batch_size, name, num_threads, keep_input)


def batch_join(
    tensors_list: Sequence[Any],
    batch_size: TensorLike,
    capacity: int = 32,
    enqueue_many: bool = False,
    shapes: Any = None,
    dynamic_pad: bool = False,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """As `batch`, with a thread for each of several sources."""
    batcher = _Batcher(capacity, enqueue_many, shapes, allow_smaller_final_batch, shared_name, dynamic_pad)
    return batcher.join(tensors_list, batch_size, name)


def maybe_batch_join(
    tensors_list: Sequence[Any],
    keep_input: TensorLike,
    batch_size: TensorLike,
    capacity: int = 32,
    enqueue_many: bool = False,
    shapes: Any = None,
    dynamic_pad: bool = False,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """As `batch_join`, for only those examples where `keep_input` is true."""
    batcher = _Batcher(capacity, enqueue_many, shapes, allow_smaller_final_batch, shared_name, dynamic_pad)
    return batcher.join(tensors_list, batch_size, name, keep_input)


def shuffle_batch(
    tensors: Any,
    batch_size: TensorLike,
    capacity: int,
    min_after_dequeue: int,
    num_threads: int = 1,
    seed: int | None = None,
    enqueue_many: bool = False,
    shapes: Any = None,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """As `batch`, drawing at random from more than `min_after_dequeue` waiting examples."""
    batcher = _Batcher(
        capacity,
        enqueue_many,
        shapes,
        allow_smaller_final_batch,
        shared_name,
        reserve=min_after_dequeue,
        seed=seed,
    )
    return batcher.single(tensors, batch_size, name, num_threads)


def maybe_shuffle_batch(
    tensors: Any,
    batch_size: TensorLike,
    capacity: int,
    min_after_dequeue: int,
    keep_input: TensorLike,
    num_threads: int = 1,
    seed: int | None = None,
    enqueue_many: bool = False,
    shapes: Any = None,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """As `shuffle_batch`, for only those examples where `keep_input` is true."""
    batcher = _Batcher(
        capacity,
        enqueue_many,
        shapes,
        allow_smaller_final_batch,
        shared_name,
        reserve=min_after_dequeue,
        seed=seed,
    )
    return batcher.single(tensors, batch_size, name, num_threads, keep_input)


def shuffle_batch_join(
    tensors_list: Sequence[Any],
    batch_size: TensorLike,
    capacity: int,
    min_after_dequeue: int,
    seed: int | None = None,
    enqueue_many: bool = False,
    shapes: Any = None,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """As `shuffle_batch`, with a thread for each of several sources."""
    batcher = _Batcher(
        capacity,
        enqueue_many,
        shapes,
        allow_smaller_final_batch,
        shared_name,
        reserve=min_after_dequeue,
        seed=seed,
    )
    return batcher.join(tensors_list, batch_size, name)


def maybe_shuffle_batch_join(
    tensors_list: Sequence[Any],
    batch_size: TensorLike,
    capacity: int,
    min_after_dequeue: int,
    keep_input: TensorLike,
    seed: int | None = None,
    enqueue_many: bool = False,
    shapes: Any = None,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """As `shuffle_batch_join`, for only those examples where `keep_input` is true."""
    batcher = _Batcher(
        capacity,
        enqueue_many,
        shapes,
        allow_smaller_final_batch,
        shared_name,
        reserve=min_after_dequeue,
        seed=seed,
    )
    return batcher.join(tensors_list, batch_size, name, keep_input)

"""Several readers that fill one queue of records."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from evergraph import ops
from evergraph.contrib.slim.queues import summarize_fullness
from evergraph.data.input_producers import string_input_producer
from evergraph.data.queue_runner import QueueRunner, add_queue_runner
from evergraph.graph import Tensor, TensorLike, dtypes, name_scope, nest
from evergraph.ops.queues import FIFOQueue, QueueBase, RandomShuffleQueue
from evergraph.ops.queues.readers import ReaderBase
from evergraph.platform import gfile

_RECORD_DTYPES = [dtypes.string, dtypes.string]


class ParallelReader(ReaderBase):
    """`num_readers` readers, each with a thread that puts its records into `common_queue`."""

    def __init__(
        self,
        reader_class: Callable[..., ReaderBase],
        common_queue: QueueBase,
        num_readers: int = 4,
        reader_kwargs: Mapping[str, Any] | None = None,
    ) -> None:
        if list(common_queue.dtypes) != _RECORD_DTYPES:
            raise TypeError(f"common_queue.dtypes must be [tf.string, tf.string], not {common_queue.dtypes}")
        self._readers = [reader_class(**(reader_kwargs or {})) for _ in range(num_readers)]
        self.common_queue, self.num_readers = common_queue, num_readers

    def _filled_from(self, filenames: QueueBase) -> QueueBase:
        records = self.common_queue
        add_queue_runner(
            QueueRunner(records, [records.enqueue(each.read(filenames)) for each in self._readers])
        )
        return records

    def read(self, queue: QueueBase, name: str | None = None) -> tuple[Tensor, Tensor]:
        return self._filled_from(queue).dequeue(name)

    def read_up_to(
        self, queue: QueueBase, num_records: TensorLike, name: str | None = None
    ) -> tuple[Tensor, Tensor]:
        return self._filled_from(queue).dequeue_up_to(num_records, name)

    def num_records_produced(self, name: str | None = None) -> Tensor:
        return ops.add_n([each.num_records_produced() for each in self._readers], name)

    def num_work_units_completed(self, name: str | None = None) -> Tensor:
        return ops.add_n([each.num_work_units_completed() for each in self._readers], name)


def get_data_files(data_sources: Any) -> list[str]:
    """The files that a path, a pattern or a list of them stands for."""
    paths: list[str] = []
    for source in nest.flatten(data_sources):
        found = gfile.glob(source) if set(source) & set("*?[") else [source]
        if not found:
            raise ValueError(f"No data files found in {source}")
        paths += found
    return paths


def parallel_read(
    data_sources: Any,
    reader_class: Any,
    num_epochs: int | None = None,
    num_readers: int = 4,
    reader_kwargs: Mapping[str, Any] | None = None,
    shuffle: bool = True,
    dtypes: Any = None,
    capacity: int = 256,
    min_after_dequeue: int = 128,
    seed: int | None = None,
    scope: str | None = None,
) -> tuple[Tensor, Tensor]:
    """The key and value of a record, from files that `num_readers` threads read."""
    paths, dtypes = get_data_files(data_sources), dtypes or _RECORD_DTYPES
    with name_scope(scope, "parallel_read"):
        filenames = string_input_producer(paths, num_epochs, shuffle, seed, name="filenames")
        if shuffle:
            records: Any = RandomShuffleQueue(
                capacity, min_after_dequeue, dtypes, seed=seed, name="common_queue"
            )
        else:
            records = FIFOQueue(capacity, dtypes, name="common_queue")
        summarize_fullness(records, capacity)
        return ParallelReader(reader_class, records, num_readers, reader_kwargs).read(filenames)


def single_pass_read(
    data_sources: Any,
    reader_class: Callable[..., ReaderBase],
    reader_kwargs: Mapping[str, Any] | None = None,
    scope: str | None = None,
) -> tuple[Tensor, Tensor]:
    """The key and value of each record once, in order."""
    paths = get_data_files(data_sources)
    with name_scope(scope, "single_pass_read"):
        filenames = string_input_producer(paths, 1, shuffle=False, capacity=1, name="filenames")
        return reader_class(**(reader_kwargs or {})).read(filenames)

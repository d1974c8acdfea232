"""slim's input pipeline: several readers fill one queue of records, which a decoder turns into items."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from evergraph.data.producers import string_input_producer
from evergraph.data.queue_runner import QueueRunner, add_queue_runner, start_queue_runners
from evergraph.graph import Tensor, dtypes, name_scope, nest
from evergraph.ops.queues import FIFOQueue, PaddingFIFOQueue, RandomShuffleQueue
from evergraph.platform import gfile
from evergraph.training.coordinator import Coordinator

_RECORD_DTYPES = [dtypes.string, dtypes.string]


class Dataset:
    """A description of stored data. Every argument becomes an attribute."""

    def __init__(
        self,
        data_sources: Any,
        reader: Any,
        decoder: Any,
        num_samples: int,
        items_to_descriptions: Any,
        **kwargs: Any,
    ) -> None:
        self.data_sources, self.reader, self.decoder = data_sources, reader, decoder
        self.num_samples, self.items_to_descriptions = num_samples, items_to_descriptions
        vars(self).update(kwargs)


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
        readers = [reader_class(**(reader_kwargs or {})) for _ in range(num_readers)]
        add_queue_runner(
            QueueRunner(records, [records.enqueue(reader.read(filenames)) for reader in readers])
        )
        return records.dequeue()


class DatasetDataProvider:
    """The decoded items of one record of a `Dataset` at a time."""

    def __init__(
        self,
        dataset: Dataset,
        num_readers: int = 1,
        reader_kwargs: Mapping[str, Any] | None = None,
        shuffle: bool = True,
        num_epochs: int | None = None,
        common_queue_capacity: int = 256,
        common_queue_min: int = 128,
        record_key: str = "record_key",
        seed: int | None = None,
        scope: str | None = None,
    ) -> None:
        items = dataset.decoder.list_items()
        if record_key in items:
            raise ValueError(
                f"The item name used for `record_key` cannot also be a dataset item: {record_key}"
            )
        key, record = parallel_read(
            dataset.data_sources,
            dataset.reader,
            num_epochs,
            num_readers,
            reader_kwargs,
            shuffle,
            capacity=common_queue_capacity,
            min_after_dequeue=common_queue_min,
            seed=seed,
            scope=scope,
        )
        self._items_to_tensors = dict(zip(items, dataset.decoder.decode(record, items))) | {record_key: key}
        self._num_samples = dataset.num_samples

    def list_items(self) -> list[str]:
        return list(self._items_to_tensors)

    def num_samples(self) -> int:
        return self._num_samples

    def get(self, items: Sequence[str]) -> list[Any]:
        """The tensor of each item."""
        if not isinstance(items, list | tuple):
            raise ValueError(f"items must be a list or tuple, not {items!r}")
        if unknown := [item for item in items if item not in self._items_to_tensors]:
            raise ValueError(f"Items {unknown} are invalid. Valid entries include: {self.list_items()}")
        return [self._items_to_tensors[item] for item in items]


def prefetch_queue(
    tensors: Any,
    capacity: int = 8,
    num_threads: int = 1,
    dynamic_pad: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """A queue that threads keep filled with values of a list or dictionary of tensors."""
    names = list(tensors) if isinstance(tensors, dict) else None
    values = list(tensors.values() if names else tensors)
    kind = PaddingFIFOQueue if dynamic_pad else FIFOQueue
    with name_scope(name, "prefetch_queue", values):
        queue = kind(
            capacity, [each.dtype for each in values], [each.shape for each in values], names, shared_name
        )
        add_queue_runner(QueueRunner(queue, [queue.enqueue(tensors)] * num_threads))
    return queue


@contextlib.contextmanager
def QueueRunners(session: Any) -> Iterator[Coordinator]:
    """Run the graph's queue runners for the length of a block."""
    coordinator = Coordinator()
    threads = start_queue_runners(session, coordinator)
    try:
        yield coordinator
    finally:
        coordinator.request_stop()
        coordinator.join(threads)

"""Descriptions of stored data, and the tensors of its decoded items."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from evergraph.contrib.slim.parallel_reader import parallel_read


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


class DataProvider:
    """Tensors by the names of their items."""

    def __init__(self, items_to_tensors: Mapping[str, Any], num_samples: int) -> None:
        self._items_to_tensors, self._num_samples = items_to_tensors, num_samples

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


class DatasetDataProvider(DataProvider):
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
        tensors = dict(zip(items, dataset.decoder.decode(record, items)))
        super().__init__(tensors | {record_key: key}, dataset.num_samples)

"""Datasets whose elements are dealt out to the replicas."""

from __future__ import annotations

import dataclasses
import enum
from collections.abc import Sequence
from typing import Any

from evergraph import errors, ops
from evergraph.data.datasets import iterators
from evergraph.data.datasets.dataset import Dataset
from evergraph.distribute.values import Devices, regroup
from evergraph.graph import Operation, SparseTensor, dtypes, executing_eagerly, nest


class InputReplicationMode(enum.Enum):
    """How often an input function is called."""

    PER_WORKER = "PER_WORKER"


@dataclasses.dataclass(frozen=True)
class InputContext:
    """Tells an input function which of the workers' pipelines it makes."""

    num_input_pipelines: int = 1
    input_pipeline_id: int = 0
    num_replicas_in_sync: int = 1

    def get_per_replica_batch_size(self, global_batch_size: int) -> int:
        if global_batch_size % self.num_replicas_in_sync:
            raise ValueError(
                f"The `global_batch_size` {global_batch_size} is not divisible by "
                f"`num_replicas_in_sync` {self.num_replicas_in_sync}."
            )
        return global_batch_size // self.num_replicas_in_sync


def _share(batch: Any, index: Any, count: int) -> Any:
    """One of `count` runs of rows. The last ones are shorter or empty if the rows do not divide evenly."""
    if isinstance(batch, SparseTensor):
        sizes = batch.dense_shape
        rows = (sizes[:1] + count - 1) // count
        start = ops.concat([rows * ops.cast(index, dtypes.int64), ops.zeros_like(sizes[1:])], 0)
        return ops.sparse.slice(batch, start, ops.concat([rows, sizes[1:]], 0))
    known = batch.dims and batch.dims[0]
    is_even = bool(known) and known % count == 0
    rows = known // count if is_even else (ops.shape(batch)[0] + count - 1) // count
    share = batch[index * rows : (index + 1) * rows]
    if batch.dims is not None:
        share.set_shape([rows if is_even else None, *batch.dims[1:]])
    return share


def _shares(element: Any, index: Any, count: int) -> Any:
    return element if count == 1 else nest.map_structure(lambda batch: _share(batch, index, count), element)


class DistributedDataset:
    """With `replica_ids`, each batch is cut into `replica_count` shares. Else each replica takes a batch."""

    def __init__(
        self, dataset: Any, devices: Devices, replica_ids: Sequence[int] | None = None, replica_count: int = 1
    ) -> None:
        self.element_spec = dataset.element_spec
        if replica_count > 1 and any(spec.shape.ndims == 0 for spec in nest.flatten(self.element_spec)):
            raise ValueError(
                "Input shape should have at least one dimension. Perhaps your input dataset is not batched? "
                f"Its elements are {self.element_spec}."
            )
        self._dataset, self._devices = dataset, devices
        self._replica_ids, self._replica_count = replica_ids, replica_count

    def make_initializable_iterator(self) -> DistributedIterator:
        if executing_eagerly():
            return iter(self)
        return DistributedIterator(self, iterators.initializable(self._dataset, None))

    def make_one_shot_iterator(self) -> DistributedIterator:
        return (
            iter(self)
            if executing_eagerly()
            else DistributedIterator(self, iterators.one_shot(self._dataset))
        )

    def __iter__(self) -> DistributedIterator:
        return DistributedIterator(self, iter(self._dataset))

    def reduce(self, initial_state: Any, reduce_fn: Any) -> Any:
        """Fold `reduce_fn(state, element)` over the elements, under eager execution."""
        state = initial_state
        for element in self:
            state = reduce_fn(state, element)
        return state

    def _dealt(self, source: Any) -> Any:
        if self._replica_ids is None:
            return regroup(self._devices, [source.get_next() for _ in self._devices])
        element = source.get_next()
        return regroup(self._devices, [_shares(element, i, self._replica_count) for i in self._replica_ids])


def in_workers_shares(dataset: Any, worker_count: int) -> Any:
    """`dataset` with each batch cut into `worker_count` successive ones."""

    def pieces(*parts: Any) -> Any:
        element = parts if isinstance(dataset.element_spec, tuple) else parts[0]
        numbers = Dataset.range(worker_count)
        return numbers.map(lambda index: _shares(element, ops.cast(index, dtypes.int32), worker_count))

    return dataset.flat_map(pieces)


class DistributedIterator:
    """Gives one element for all replicas at each step."""

    def __init__(self, dataset: DistributedDataset, source: Any) -> None:
        self._dataset, self._source = dataset, source
        self.element_spec = dataset.element_spec

    output_types = property(lambda self: self._source.output_types)
    output_shapes = property(lambda self: self._source.output_shapes)
    output_classes = property(lambda self: self._source.output_classes)

    def initialize(self) -> Operation | None:
        """The op that starts from the first element again. Under eager execution, that happens now."""
        if not executing_eagerly():
            return self._source.initializer
        self._source = iter(self._dataset._dataset)
        return None

    initializer = property(initialize)

    def get_next(self, name: str | None = None) -> Any:
        return self._dataset._dealt(self._source)

    def __iter__(self) -> DistributedIterator:
        return self

    def __next__(self) -> Any:
        try:
            return self.get_next()
        except errors.OutOfRangeError:
            raise StopIteration from None

    next = __next__

"""An example's tensors on their way through a batching queue, which holds only lists of dense ones."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

from evergraph import ops
from evergraph.graph import (
    DType,
    SparseTensor,
    Tensor,
    TensorShape,
    apply_op,
    convert_to_tensor,
    dtypes,
    static_value,
)
from evergraph.ops.control_flow.dependencies import with_dependencies
from evergraph.ops.queues import QueueBase


def listed(tensors: Any) -> list[Any]:
    """A list, or a dict's values in the order of its keys."""
    return [tensors[key] for key in sorted(tensors, key=str)] if isinstance(tensors, dict) else list(tensors)


def like(original: Any, tensors: Sequence[Any]) -> Any:
    """The inverse of `listed`."""
    return dict(zip(sorted(original, key=str), tensors)) if isinstance(original, dict) else list(tensors)


class _Parking(NamedTuple):
    """Where a sparse component waits in the session while its ticket is in the queue."""

    name: str
    dtype: DType
    batched_rank: int | None

    def take(self, tickets: Tensor) -> Any:
        inputs = [ops.squeeze(tickets, [1])]
        return apply_op("TakeManySparseFromTensorsMap", inputs, dtype=self.dtype, shared_name=self.name)


class Examples:
    """The same components from each of several sources. With `many`, each source gives a batch of them."""

    def __init__(self, sources: Sequence[Sequence[Any]], keep_input: Any, many: bool) -> None:
        if not sources or not all(sources):
            raise ValueError("Expected at least one tensor to batch.")
        layouts = [[isinstance(item, SparseTensor) for item in source] for source in sources]
        if any(len(layout) != len(layouts[0]) for layout in layouts):
            raise TypeError("Expected types to be consistent, but the lists differ in length.")
        if any(layout != layouts[0] for layout in layouts):
            raise ValueError(
                "Inconsistent SparseTensor list: a component is sparse in only some of the lists."
            )
        converted = [
            [item if isinstance(item, SparseTensor) else convert_to_tensor(item) for item in source]
            for source in sources
        ]
        self._many = many
        self.keep = self._checked_keep(convert_to_tensor(keep_input))
        self._parkings: dict[int, _Parking] = {}
        self.sources = [[self._dense(*item) for item in enumerate(source)] for source in converted]
        self.dtypes = [tensor.dtype.base_dtype for tensor in self.sources[0]]
        for source in self.sources:
            if (others := [tensor.dtype.base_dtype for tensor in source]) != self.dtypes:
                raise TypeError(f"Expected types to be consistent: {self.dtypes} vs. {others}.")

    def _checked_keep(self, keep: Tensor) -> Tensor:
        if keep.rank is None:
            raise ValueError("`keep_input` dimensions must be known at graph construction.")
        if keep.rank == 1 and not self._many:
            raise ValueError("`keep_input` cannot be a vector when `enqueue_many=False`.")
        if keep.rank > 1:
            raise ValueError(f"`keep_input` must be 0 or 1 dimensions, but has the shape {keep.shape}.")
        return keep

    def _dense(self, position: int, item: Any) -> Tensor:
        if not isinstance(item, SparseTensor):
            return item
        parking = self._parkings.get(position)
        op_type = "AddManySparseToTensorsMap" if self._many else "AddSparseToTensorsMap"
        parts = [item.indices, item.values, item.dense_shape]
        tickets = apply_op(op_type, parts, shared_name=parking and parking.name)
        if parking is None:
            rank = item.dense_shape.shape.with_rank(1).as_list()[0]
            batched_rank = rank if self._many or rank is None else rank + 1
            self._parkings[position] = _Parking(tickets.op.name, item.dtype, batched_rank)
        return ops.expand_dims(tickets, -1)

    def shapes(self, given: Any, pads: bool = False) -> Any:
        """The shapes of one example: as given, or else what all the sources agree on."""
        if given is not None:
            return given
        columns = list(zip(*self.sources))
        for tensor in (tensor for column in columns for tensor in column):
            if tensor.rank is None:
                raise ValueError(f"Cannot infer Tensor's rank: {tensor}. Use set_shape, or pass `shapes`.")
        shapes = [[t.shape.with_rank_at_least(1)[1:] if self._many else t.shape for t in c] for c in columns]
        merged = [functools.reduce(TensorShape.merge_with, column) for column in shapes]
        # As in 1.15, a size that the first source leaves open stays open where the queue pads.
        return [column[0] for column in shapes] if pads else merged

    def if_kept(self, source: list[Tensor], enqueue: Any) -> Any:
        """What runs `enqueue(tensors)` for the examples of `source` that are to be kept."""
        if self.keep.rank == 1:
            sides = ops.cast(self.keep, dtypes.int32)
            dropped, kept = zip(*(ops.dynamic_partition(tensor, sides, 2) for tensor in source))
            return ops.group(enqueue(kept), self._discard(dropped)) if self._parkings else enqueue(kept)
        if static_value(self.keep):
            return enqueue(source)
        return ops.cond(self.keep, lambda: enqueue(source), lambda: self._discard(source))

    def _discard(self, tensors: Sequence[Tensor]) -> Any:
        taken = [
            parking.take(ops.reshape(tensors[position], [-1, 1]))[0].op
            for position, parking in self._parkings.items()
        ]
        return ops.group(*taken) if taken else ops.no_op()

    def enqueue_op(self, queue: QueueBase, source: list[Tensor]) -> Any:
        return self.if_kept(source, queue.enqueue_many if self._many else queue.enqueue)

    def restored(self, dequeued: Sequence[Tensor]) -> list[Any]:
        """A dequeued batch with its sparse components back."""
        if not self._parkings:
            return list(dequeued)
        taken = {position: parking.take(dequeued[position]) for position, parking in self._parkings.items()}
        # Fetching any one component must take them all, or the others would pile up.
        takes = [parts[0].op for parts in taken.values()]
        batch: list[Any] = []
        for position, tensor in enumerate(dequeued):
            if position not in taken:
                batch.append(with_dependencies(takes, tensor))
                continue
            indices, values, shape = taken[position]
            rank = self._parkings[position].batched_rank
            indices.set_shape([None, rank])
            shape.set_shape([rank])
            batch.append(SparseTensor(*(with_dependencies(takes, part) for part in (indices, values, shape))))
        return batch

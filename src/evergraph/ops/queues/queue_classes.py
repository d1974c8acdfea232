"""The queue classes, whose methods add ops to the graph."""

from __future__ import annotations

import functools
import hashlib
from collections.abc import Sequence
from typing import Any

from evergraph import ops
from evergraph.graph import (
    DType,
    Operation,
    Tensor,
    TensorLike,
    TensorShape,
    apply_op,
    control_dependencies,
    name_scope,
    static_value,
)
from evergraph.graph.dtypes import int32, int64, resource
from evergraph.ops.queues.components import Components, as_dtypes, as_list, as_shapes
from evergraph.ops.queues.starvation import watch_threads
from evergraph.ops.random.seeds import get_seed


def _common_shape(shapes: Sequence[TensorShape]) -> TensorShape:
    return functools.reduce(TensorShape.most_specific_compatible_shape, shapes)


class QueueBase(Components):
    """A queue of tuples of tensors. Enqueuing waits for room, and dequeuing waits for elements."""

    def __init__(
        self, dtypes: Sequence[DType], shapes: Sequence[Any] | None, names: Any, queue_ref: Tensor
    ) -> None:
        super().__init__(dtypes, shapes, names)
        self.queue_ref = queue_ref
        watch_threads()

    @staticmethod
    def from_list(index: TensorLike, queues: list[QueueBase]) -> QueueBase:
        """The queue `queues[index]`, chosen anew in each run."""
        if not (isinstance(queues, list) and queues and all(isinstance(q, QueueBase) for q in queues)):
            raise TypeError(f"A list of queues expected, not {queues!r}")
        first = queues[0]
        for field, words in ("dtypes", "component dtypes"), ("names", "component names"):
            if any(getattr(queue, field) != getattr(first, field) for queue in queues):
                raise TypeError(f"Queues do not have matching {words}.")
        # Handles cannot be stacked and gathered as numbers can, so a branch picks one.
        index = ops.cast(index, int32)
        valid = ops.Assert(
            (index >= 0) & (index < len(queues)), [f"The queue's index is not in [0, {len(queues)}):", index]
        )
        with control_dependencies([valid]):
            index = ops.identity(index)
        handle = ops.switch_case(index, [functools.partial(ops.identity, q.queue_ref) for q in queues])
        shapes = [_common_shape(column) for column in zip(*(queue.shapes for queue in queues))]
        return QueueBase(first.dtypes, shapes, first.names, handle)

    @property
    def name(self) -> str:
        return "queue" if self.queue_ref.is_eager else self.queue_ref.op.name

    def _default_name(self, action: str) -> str:
        return f"{self.name.rpartition('/')[2]}_{action}"

    def _apply(self, action: str, name: str | None, *inputs: Any, **attrs: Any) -> Any:
        op_type = f"Queue{action.replace('_', '')}{'V2' if self.queue_ref.dtype is resource else ''}"
        return apply_op(op_type, [self.queue_ref, *inputs], name or self._default_name(action), **attrs)

    def _scope(self, name: str | None, action: str, values: Any) -> Any:
        given = list(values.values()) if isinstance(values, dict) else as_list(values)
        return name_scope(name, self._default_name(action), [self.queue_ref, *given])

    def enqueue(self, vals: Any, name: str | None = None) -> Operation:
        """An op that adds one element. On a closed queue it raises `CancelledError`."""
        with self._scope(name, "enqueue", vals) as scope:
            return self._apply("Enqueue", scope, self._element(vals))

    def enqueue_many(self, vals: Any, name: str | None = None) -> Operation:
        """An op that adds an element for each index along the values' first axis."""
        with self._scope(name, "EnqueueMany", vals) as scope:
            tensors, count = self._tensors(vals), TensorShape([None])
            for tensor, shape in zip(tensors, self.shapes):
                count = count.merge_with(tensor.shape.with_rank_at_least(1)[:1])
                tensor.shape[1:].assert_is_compatible_with(shape)
            return self._apply("EnqueueMany", scope, tensors)

    def dequeue(self, name: str | None = None) -> Any:
        """One element. A queue that is closed and empty raises `OutOfRangeError`."""
        return self._packed(self._apply("Dequeue", name, component_types=self.dtypes))

    def dequeue_many(self, n: TensorLike, name: str | None = None) -> Any:
        """`n` elements, stacked. A closed queue with fewer raises `OutOfRangeError`, and keeps them."""
        tensors = self._apply("DequeueMany", name, n, component_types=self.dtypes)
        count = n if tensors[0].is_eager else static_value(tensors[0].op.inputs[1])
        return self._packed(tensors, [None if count is None else int(count)])

    def dequeue_up_to(self, n: TensorLike, name: str | None = None) -> Any:
        """As `dequeue_many`, but a closed queue gives what it has left."""
        return self._packed(self._apply("DequeueUpTo", name, n, component_types=self.dtypes), [None])

    def close(self, cancel_pending_enqueues: bool = False, name: str | None = None) -> Operation:
        """An op after which nothing more can be enqueued."""
        return self._apply("Close", name, cancel_pending_enqueues=cancel_pending_enqueues)

    def is_closed(self, name: str | None = None) -> Tensor:
        return self._apply("Is_Closed", name)

    def size(self, name: str | None = None) -> Tensor:
        return self._apply("Size", name)


def _new_queue(
    op_type: str, dtypes: list[DType], shapes: list[TensorShape] | None, name: str | None, **attrs: Any
) -> Tensor:
    return apply_op(op_type, [], name, component_types=dtypes, shapes=shapes or [], **attrs)


class FIFOQueue(QueueBase):
    """Elements leave in the order in which they came. Batches can be dequeued only if `shapes` is given."""

    def __init__(
        self,
        capacity: int,
        dtypes: Any,
        shapes: Any = None,
        names: Any = None,
        shared_name: str | None = None,
        name: str | None = "fifo_queue",
    ) -> None:
        dtypes, shapes = as_dtypes(dtypes), as_shapes(shapes)
        handle = _new_queue("FIFOQueueV2", dtypes, shapes, name, capacity=capacity, shared_name=shared_name)
        super().__init__(dtypes, shapes, names, handle)


class PaddingFIFOQueue(QueueBase):
    """A FIFO queue whose shapes may have sizes of None, which a batch pads with zeros or empty strings."""

    def __init__(
        self,
        capacity: int,
        dtypes: Any,
        shapes: Any,
        names: Any = None,
        shared_name: str | None = None,
        name: str | None = "padding_fifo_queue",
    ) -> None:
        dtypes, shapes = as_dtypes(dtypes), as_shapes(shapes, partial=True)
        attrs = {"capacity": capacity, "shared_name": shared_name}
        super().__init__(
            dtypes, shapes, names, _new_queue("PaddingFIFOQueueV2", dtypes, shapes, name, **attrs)
        )


class RandomShuffleQueue(QueueBase):
    """Elements leave in random order. Until it is closed, `min_after_dequeue` of them stay behind."""

    def __init__(
        self,
        capacity: int,
        min_after_dequeue: int,
        dtypes: Any,
        shapes: Any = None,
        names: Any = None,
        seed: int | None = None,
        shared_name: str | None = None,
        name: str | None = "random_shuffle_queue",
    ) -> None:
        dtypes, shapes = as_dtypes(dtypes), as_shapes(shapes)
        graph_seed, op_seed = get_seed(seed)
        if graph_seed is not None and seed is None and shared_name is not None:
            # All who share the queue must agree on its seed, whatever else their graphs hold.
            digest = hashlib.md5(f"{graph_seed}{shared_name}".encode(), usedforsecurity=False).digest()
            op_seed = int.from_bytes(digest[:4], "big") & 0x7FFFFFFF
        handle = _new_queue(
            "RandomShuffleQueueV2",
            dtypes,
            shapes,
            name,
            capacity=capacity,
            min_after_dequeue=min_after_dequeue,
            seed=graph_seed,
            seed2=op_seed,
            shared_name=shared_name,
        )
        super().__init__(dtypes, shapes, names, handle)


class PriorityQueue(QueueBase):
    """Each element starts with an int64 priority, which `types` leaves out. The lowest leaves first."""

    def __init__(
        self,
        capacity: int,
        types: Any,
        shapes: Any = None,
        names: Any = None,
        shared_name: str | None = None,
        name: str | None = "priority_queue",
    ) -> None:
        types, shapes = as_dtypes(types), as_shapes(shapes)
        handle = _new_queue(
            "PriorityQueueV2", types, shapes, name, capacity=capacity, shared_name=shared_name
        )
        super().__init__([int64, *types], shapes and [(), *shapes], names, handle)

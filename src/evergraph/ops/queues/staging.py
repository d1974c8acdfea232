"""StagingArea: a small queue whose values stay on their device."""

from __future__ import annotations

import functools
import threading
from typing import Any

import numpy as np
import torch

from evergraph import errors
from evergraph.graph import Operation, Tensor, TensorLike, apply_op, get_default_graph, name_scope
from evergraph.ops.core import (
    Effect,
    KernelContext,
    Value,
    define_op,
    no_outputs,
    scalar_shape,
)
from evergraph.ops.queues.components import Components, as_dtypes, as_list
from evergraph.ops.queues.shared import unknown_shapes, wait_for
from evergraph.ops.queues.storage import Element, Queue, Request


def _bytes_in(element: Element) -> int:
    return sum(value.nbytes for value in element)


class _Area(Queue):
    def __init__(self, op: Operation) -> None:
        super().__init__(op)
        self.capacity = self.capacity or float("inf")
        self.memory_limit = op.attrs["memory_limit"]
        self.grown = threading.Condition(self._lock)

    def _has_room(self, element: Element) -> bool:
        fits = not self.memory_limit or sum(map(_bytes_in, [element, *self._elements])) <= self.memory_limit
        return fits and super()._has_room(element)

    def _push(self, element: Element) -> None:
        super()._push(element)
        self.grown.notify_all()

    def peek(self, index: int, context: KernelContext) -> Element:
        with self.grown:
            wait_for(functools.partial(self.grown.wait_for, lambda: 0 <= index < self.size), context)
            return self._elements[index]

    def clear(self) -> None:
        with self._lock:
            self._elements.clear()
            self._advance()


def _area(context: KernelContext) -> _Area:
    return context.resource(lambda: _Area(context.op))


def _copied(values: Any) -> Element:
    return tuple(value.clone() if isinstance(value, torch.Tensor) else value.copy() for value in values)


@define_op("Stage", shape=no_outputs, gradient=None, effects=Effect.WAITS | Effect.WRITES, posts=True)
def _stage_kernel(values: list[Value], *, context: KernelContext, wait: bool = True) -> Request | None:
    area, element = _area(context), _copied(values)
    if 0 < area.memory_limit < _bytes_in(element):
        raise errors.ResourceExhaustedError.of(
            f"{_bytes_in(element)} bytes cannot fit a Staging Area with a memory limit of {area.memory_limit}"
        )
    request = area.put([element], context)
    return request.settle(wait)


@define_op("Unstage", shape=unknown_shapes, gradient=None, effects=Effect.WAITS | Effect.WRITES)
def _unstage_kernel(*, context: KernelContext) -> list[Value]:
    return list(_area(context).take(1, context)[0])


@define_op("StagePeek", shape=unknown_shapes, gradient=None, effects=Effect.WAITS | Effect.READS)
def _peek_kernel(index: int, *, context: KernelContext) -> list[Value]:
    return list(_copied(_area(context).peek(index, context)))


@define_op("StageSize", shape=scalar_shape, gradient=None, effects=Effect.READS)
def _size_kernel(*, context: KernelContext) -> np.ndarray:
    return np.array(_area(context).size, np.int32)


@define_op("StageClear", shape=no_outputs, gradient=None, effects=Effect.WRITES)
def _clear_kernel(*, context: KernelContext) -> None:
    _area(context).clear()


class StagingArea(Components):
    """Holds tuples of tensors from one run for a later one. A limit of 0 is none."""

    def __init__(
        self,
        dtypes: Any,
        shapes: Any = None,
        names: Any = None,
        shared_name: str | None = None,
        capacity: int = 0,
        memory_limit: int = 0,
    ) -> None:
        super().__init__(as_dtypes(dtypes), shapes, names)
        self.name = get_default_graph().unique_name("StagingArea") if shared_name is None else shared_name
        self.capacity = capacity
        self.memory_limit = memory_limit

    def _apply(self, op_type: str, name: str, *inputs: Any) -> Any:
        limits = {"capacity": self.capacity, "memory_limit": self.memory_limit}
        return apply_op(op_type, list(inputs), name, dtypes=self.dtypes, shared_name=self.name, **limits)

    def _fetched(self, tensors: list[Tensor]) -> Any:
        # Unlike a queue's, a single component stays in its list.
        packed = self._packed(tensors)
        return packed if self.names else as_list(packed)

    def put(self, values: Any, name: str | None = None) -> Operation:
        """An op that adds a tuple, once there is room."""
        if not isinstance(values, dict) and len(as_list(values)) != len(self.dtypes):
            raise ValueError(f"Unexpected number of inputs {len(as_list(values))} vs {len(self.dtypes)}")
        with name_scope(name, f"{self.name}_put") as scope:
            return self._apply("Stage", scope, self._element(values))

    def get(self, name: str | None = None) -> Any:
        """The oldest tuple, which is removed."""
        return self._fetched(self._apply("Unstage", name or f"{self.name}_get"))

    def peek(self, index: TensorLike, name: str | None = None) -> Any:
        """The tuple at `index`, which stays."""
        return self._fetched(self._apply("StagePeek", name or f"{self.name}_peek", index))

    def size(self, name: str | None = None) -> Tensor:
        return self._apply("StageSize", name or f"{self.name}_size")

    def clear(self, name: str | None = None) -> Operation:
        return self._apply("StageClear", name or f"{self.name}_clear")

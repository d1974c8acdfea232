"""The ops that take elements out of datasets: iterators, reductions and the record writer."""

from __future__ import annotations

import collections
import contextlib
import itertools
import threading
import uuid
import weakref
from collections.abc import Iterator
from typing import Any

import numpy as np

from evergraph import errors
from evergraph.data.datasets.stages.calling import Function
from evergraph.data.datasets.stages.files import compression_named
from evergraph.data.datasets.stages.pipeline import (
    INTERRUPTIONS,
    Element,
    Failure,
    Item,
    Pipeline,
    Scope,
    owned,
)
from evergraph.data.datasets.stages.prefetching import Prefetched
from evergraph.formats.records import TFRecordWriter
from evergraph.graph import Dims, DType, FunctionGraph, Operation
from evergraph.ops.core import (
    PURE,
    Effect,
    KernelContext,
    Value,
    define_op,
    no_outputs,
    require,
    scalar_shape,
)
from evergraph.ops.core.context import Store

_POLL_SECONDS = 0.05


class Cursor:
    """An iterator's place in its dataset. Threads may share it."""

    def __init__(self, types: list[DType], home: Store | None = None) -> None:
        self.types = types
        # Set if it outlasts the session that starts it.
        self._home = home
        self.handle = uuid.uuid4().hex.encode()
        self._lock = threading.Lock()
        self._pipeline: Pipeline | None = None
        self._scope: Scope | None = None
        self._items: Iterator[Item] | None = None
        self._count = 0
        self._cut_short = False

    def start(self, pipeline: Pipeline, store: Store, entropy: int | None = None) -> None:
        self.release()
        scope = Scope(self._home or store, entropy)
        with self._lock:
            self._pipeline, self._scope, self._items = pipeline, scope, pipeline.open(scope)
            self._count, self._cut_short = 0, False

    def release(self) -> None:
        if self._scope:
            self._scope.close()
        self._pipeline = self._scope = self._items = None

    def _not_started(self) -> Failure:
        return errors.FailedPreconditionError.of(
            "GetNext() failed because the iterator has not been initialized. Run its initializer first."
        )

    def advance(self, context: KernelContext) -> Item:
        """The next item, or None at the end."""
        while not self._lock.acquire(timeout=_POLL_SECONDS):
            context.check_cancelled()
        try:
            items = self._items
            if self._home:
                self._home.run.deadline = context.store.run.deadline
            if items is None:
                context.check_cancelled()
                return self._not_started()
            try:
                item = next(items, None)
            except BaseException:
                # A generator that an exception has passed through looks as if it had reached its end.
                self._cut_short = not isinstance(items, Prefetched)
                raise
            if item is None and self._cut_short:
                return errors.AbortedError.of(
                    "The iterator was interrupted within an element. Initialize it again."
                )
            self._count += not (item is None or isinstance(item, INTERRUPTIONS))
            return item
        finally:
            self._lock.release()

    def position(self) -> np.ndarray:
        if self._scope is None:
            raise self._not_started()
        return np.array([self._scope.entropy, self._count], np.int64)

    def seek(self, position: np.ndarray, store: Store) -> None:
        """Go to a saved position by reading up to it again, with the same random choices."""
        if self._pipeline is None:
            raise errors.FailedPreconditionError.of("Run the iterator's initializer before restoring it")
        entropy, count = position.tolist()
        self.start(self._pipeline, store, entropy)
        collections.deque(itertools.islice(self._items or (), count), maxlen=0)
        self._count = count


class _Handles(weakref.WeakValueDictionary[bytes, Cursor]):
    """A session's iterators by their string handles."""


def _component_shapes(op: Operation) -> list[Dims]:
    return list(op.attrs["output_shapes"])


def _raised(item: Item) -> Element:
    if isinstance(item, Failure):
        raise item
    return item


@define_op("IteratorV2", shape=scalar_shape, gradient=None, effects=Effect.HOLDS)
def _iterator(*, output_types: list[DType], context: KernelContext) -> Cursor:
    home = context.home
    return context.resource(lambda: Cursor(output_types, None if home is context.store else home))


@define_op("OneShotIterator", shape=scalar_shape, gradient=None, effects=Effect.HOLDS)
def _one_shot_iterator(
    *, dataset_factory: FunctionGraph, output_types: list[DType], context: KernelContext
) -> Cursor:
    def started() -> Cursor:
        cursor = Cursor(output_types)
        (pipeline,) = _raised(Function(dataset_factory, []).bound(Scope(context.store))(()))
        cursor.start(pipeline, context.store)
        return cursor

    return context.resource(started)


@define_op("MakeIterator", shape=no_outputs, gradient=None, effects=Effect.WRITES)
def _make_iterator(pipeline: Pipeline, cursor: Cursor, *, context: KernelContext) -> None:
    cursor.start(pipeline, context.store)


@define_op("IteratorGetNext", shape=_component_shapes, gradient=None, effects=Effect.WAITS | Effect.WRITES)
def _get_next(cursor: Cursor, *, context: KernelContext) -> list[np.ndarray]:
    item = cursor.advance(context)
    if item is None:
        raise errors.OutOfRangeError.of("End of sequence")
    return list(_raised(item))


@define_op("IteratorToStringHandle", shape=scalar_shape, gradient=None, effects=Effect.READS)
def _to_string_handle(cursor: Cursor, *, context: KernelContext) -> np.ndarray:
    context.store.get(("", _Handles), _Handles)[cursor.handle] = cursor
    return np.array(cursor.handle, object)


@define_op("IteratorFromStringHandleV2", shape=scalar_shape, gradient=None, effects=Effect.HOLDS)
def _from_string_handle(handle: bytes, *, output_types: list[DType], context: KernelContext) -> Cursor:
    cursor = context.store.get(("", _Handles), _Handles).get(handle)
    require(
        cursor is not None,
        "Could not parse {!r} as the string_handle() of an iterator in this session",
        handle,
    )
    assert cursor
    message = "Data type mismatch: expected {} but the iterator gives {}"
    require(not output_types or output_types == cursor.types, message, output_types, cursor.types)
    return cursor


@define_op("SerializeIterator", shape=scalar_shape, gradient=None, effects=Effect.READS)
def _serialize_iterator(cursor: Cursor) -> Any:
    return (cursor.position(),)


@define_op("DeserializeIterator", shape=no_outputs, gradient=None, effects=Effect.WRITES)
def _deserialize_iterator(cursor: Cursor, position: Any, *, context: KernelContext) -> None:
    cursor.seek(position[0], context.store)


# An optional's variant holds an element, or None.


@define_op(
    "IteratorGetNextAsOptional", shape=scalar_shape, gradient=None, effects=Effect.WAITS | Effect.WRITES
)
def _get_next_as_optional(cursor: Cursor, *, context: KernelContext) -> Any:
    return _raised(cursor.advance(context))


@define_op("OptionalFromValue", shape=scalar_shape, gradient=None, effects=PURE)
def _optional_from_value(components: list[np.ndarray]) -> Any:
    return owned(components)


@define_op("OptionalNone", shape=scalar_shape, gradient=None, effects=PURE)
def _optional_none() -> Any:
    return None


@define_op("OptionalHasValue", shape=scalar_shape, gradient=None, effects=PURE)
def _optional_has_value(optional: Any) -> np.ndarray:
    return np.array(optional is not None)


@define_op("OptionalGetValue", shape=_component_shapes, gradient=None, effects=PURE)
def _optional_get_value(optional: Any) -> list[np.ndarray]:
    require(optional is not None, "The given optional does not have a value.")
    return list(optional)


@contextlib.contextmanager
def _one_pass(context: KernelContext) -> Iterator[Scope]:
    """Within another dataset's function, its scope is shared, so that plans are not compiled anew."""
    if isinstance(context.store, Scope):
        yield context.store
    else:
        with contextlib.closing(Scope(context.store)) as scope:
            yield scope


@define_op("ReduceDataset", shape=_component_shapes, gradient=None, effects=Effect.WAITS | Effect.WRITES)
def _reduce(
    pipeline: Pipeline,
    initial: list[np.ndarray],
    captured: list[Value],
    *,
    f: FunctionGraph,
    context: KernelContext,
) -> list[np.ndarray]:
    with _one_pass(context) as scope:
        step, state = Function(f, captured).bound(scope), owned(initial)
        for item in pipeline.open(scope):
            state = _raised(scope.interruption() or step(state + _raised(item)))
    return list(state)


@define_op(
    "DatasetToSingleElement", shape=_component_shapes, gradient=None, effects=Effect.WAITS | Effect.WRITES
)
def _single_element(pipeline: Pipeline, *, context: KernelContext) -> list[np.ndarray]:
    with _one_pass(context) as scope:
        elements = list(map(_raised, itertools.islice(pipeline.open(scope), 2)))
    require(elements, "Dataset was empty.")
    require(len(elements) == 1, "Dataset had more than one element.")
    return list(elements[0])


@define_op("DatasetToTFRecord", shape=no_outputs, gradient=None, effects=Effect.WAITS | Effect.WRITES)
def _write_records(
    pipeline: Pipeline, filename: bytes, compression_type: bytes, *, context: KernelContext
) -> None:
    with _one_pass(context) as scope, TFRecordWriter(filename, compression_named(compression_type)) as writer:
        for item in pipeline.open(scope):
            writer.write(_raised(scope.interruption() or item)[0])


@define_op("DatasetCardinality", shape=scalar_shape, gradient=None, effects=PURE)
def _cardinality(pipeline: Pipeline) -> np.ndarray:
    return np.array(pipeline.size, np.int64)

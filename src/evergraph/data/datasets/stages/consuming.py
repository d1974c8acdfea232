"""The ops that take elements out of datasets: iterators, reductions and the record writer."""

from __future__ import annotations

import contextlib
import itertools
import weakref
from collections.abc import Iterator
from typing import Any

import numpy as np

from evergraph import errors
from evergraph.data.datasets.stages.calling import Function
from evergraph.data.datasets.stages.cursor import Cursor
from evergraph.data.datasets.stages.files import compression_named
from evergraph.data.datasets.stages.pipeline import Element, Failure, Item, Pipeline, owned
from evergraph.data.datasets.stages.scope import Choices, Pass, Scope
from evergraph.formats.records import TFRecordWriter
from evergraph.graph import Dims, DType, FunctionGraph, Operation, TensorShape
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


class _Handles(weakref.WeakValueDictionary[bytes, Cursor]):
    """A session's iterators by their string handles."""


def _component_shapes(op: Operation) -> list[Dims]:
    return list(op.attrs["output_shapes"])


def _raised(item: Item) -> Element:
    if isinstance(item, Failure):
        raise item
    return item


@define_op("IteratorV2", shape=scalar_shape, gradient=None, effects=Effect.HOLDS)
def _iterator(*, output_types: list[DType], output_shapes: list[Dims], context: KernelContext) -> Cursor:
    home = None if context.home is context.store else context.home
    return context.resource(lambda: Cursor(output_types, output_shapes, home))


@define_op("OneShotIterator", shape=scalar_shape, gradient=None, effects=Effect.HOLDS)
def _one_shot_iterator(
    *,
    dataset_factory: FunctionGraph,
    output_types: list[DType],
    output_shapes: list[Dims],
    context: KernelContext,
) -> Cursor:
    def started() -> Cursor:
        cursor = Cursor(output_types, output_shapes)
        with _one_pass(context) as scope:
            (pipeline,) = _raised(Function(dataset_factory, []).bound(scope)(()))
        cursor.start(pipeline, context.store)
        return cursor

    return context.resource(started)


@define_op("MakeIterator", shape=no_outputs, gradient=None, effects=Effect.WRITES)
def _make_iterator(pipeline: Pipeline, cursor: Cursor, *, context: KernelContext) -> None:
    cursor.start(pipeline, context.store)


@define_op(
    "IteratorGetNext",
    shape=_component_shapes,
    gradient=None,
    effects=Effect.WAITS | Effect.WRITES,
    gives_back=True,
)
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
def _from_string_handle(
    handle: bytes, *, output_types: list[DType], output_shapes: list[Dims], context: KernelContext
) -> Cursor:
    cursor = context.store.get(("", _Handles), _Handles).get(handle)
    require(
        cursor is not None,
        "Could not parse {!r} as the string_handle() of an iterator in this session",
        handle,
    )
    assert cursor
    message = "Data type mismatch: expected {} but the iterator gives {}"
    require(not output_types or output_types == cursor.types, message, output_types, cursor.types)
    for wanted, found in zip(map(TensorShape, output_shapes), cursor.shapes):
        message = "Incompatible shapes: expected {} but the iterator gives {}"
        require(wanted.is_compatible_with(found), message, wanted, TensorShape(found))
    return cursor


@define_op("SerializeIterator", shape=scalar_shape, gradient=None, effects=Effect.READS)
def _serialize_iterator(cursor: Cursor) -> Any:
    return (cursor.position(),)


@define_op("DeserializeIterator", shape=no_outputs, gradient=None, effects=Effect.WRITES)
def _deserialize_iterator(cursor: Cursor, position: Any, *, context: KernelContext) -> None:
    cursor.seek(position[0], context.store)


# An optional's variant holds an element, or None.


@define_op(
    "IteratorGetNextAsOptional",
    shape=scalar_shape,
    gradient=None,
    effects=Effect.WAITS | Effect.WRITES,
    gives_back=True,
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
    with contextlib.closing(Pass(context.store)) as store:
        yield Scope(store, Choices())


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
            scope.check_cancelled()
            state = _raised(step(state + _raised(item)))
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
            scope.check_cancelled()
            writer.write(_raised(item)[0])


@define_op("DatasetCardinality", shape=scalar_shape, gradient=None, effects=PURE)
def _cardinality(pipeline: Pipeline) -> np.ndarray:
    return np.array(pipeline.size, np.int64)

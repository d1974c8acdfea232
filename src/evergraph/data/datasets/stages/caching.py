"""Keeping a dataset's elements, in memory or in a file, after the first whole pass."""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterator
from typing import Any

import numpy as np

from evergraph import errors
from evergraph.data.datasets.stages.pipeline import (
    Element,
    Failure,
    Item,
    Pipeline,
    Trait,
    chunks,
    owned,
    stage,
    until_failure,
)
from evergraph.data.datasets.stages.scope import Scope
from evergraph.formats.records import TFRecordWriter, tf_record_iterator
from evergraph.graph import DType, dtypes
from evergraph.ops.core import Effect, define_op, to_numpy
from evergraph.ops.io.checkpoints import from_stored
from evergraph.platform.files import accessing, local_path, put_in_place, scratch_path


class _Kept:
    """The elements of a whole pass, and what the functions that made its dataset were called with."""

    elements: list[Element] | None = None
    arguments: tuple[Element, ...] = ()

    def is_for(self, arguments: tuple[Element, ...]) -> bool:
        # TensorFlow does not ask, and gives one file's elements for the next file that takes its place.
        ours, theirs = (list(itertools.chain(*each)) for each in (self.arguments, arguments))
        return len(ours) == len(theirs) and all(map(_is_same, ours, theirs))


def _is_same(a: object, b: object) -> bool:
    first, second = np.asarray(a), np.asarray(b)
    if first.dtype == object and first.ndim:
        return first.shape == second.shape and all(map(_is_same, first.flat, second.flat))
    return np.array_equal(first, second)


def _in_memory(source: Pipeline, shared: _Kept | None = None) -> Pipeline:
    def filling(kept: _Kept, items: Iterator[Item], scope: Scope) -> Iterator[Item]:
        elements = []
        for item in items:
            if not isinstance(item, Failure):
                elements.append(item)
            yield item
        kept.elements, kept.arguments = elements, scope.arguments

    def open_cached(scope: Scope) -> Iterator[Item]:
        kept = shared or scope.state(_Kept, _Kept)
        if kept.elements is not None and kept.is_for(scope.arguments):
            return iter(kept.elements)
        return filling(kept, source.open(scope), scope)

    return Pipeline.using([source], open_cached, source.size)


def _in_file(source: Pipeline, prefix: str, types: list[DType]) -> Pipeline:
    """Each component is a TensorProto in a record. The file appears only once it is whole."""
    from evergraph.graph.tensor_protos import parse_array, serialize_array

    path = prefix + ".records"
    if dtypes.variant in types:
        raise errors.UnimplementedError.of("evergraph caches sparse elements and datasets only in memory")

    def read() -> Iterator[Item]:
        for records in chunks(tf_record_iterator(path), len(types)):
            yield tuple(parse_array(record, dtype)[()] for record, dtype in zip(records, types))

    def read_bundle() -> Iterator[Item]:
        """TensorFlow's own cache is a checkpoint, with keys such as "      7_0"."""
        from evergraph.formats.checkpoint import open_checkpoint

        reader = open_checkpoint(prefix)
        keys = sorted(reader.tensors, key=lambda key: [int(number) for number in key.split("_")])
        for element in chunks(iter(keys), len(types)):
            yield owned(to_numpy(from_stored(reader.read(key), dtype)) for key, dtype in zip(element, types))

    def write(items: Iterator[Item]) -> Iterator[Item]:
        with accessing(path), scratch_path(path) as scratch:
            with TFRecordWriter(scratch) as writer:
                for item in items:
                    for value, dtype in zip(() if isinstance(item, Failure) else item, types):
                        writer.write(serialize_array(np.asarray(value, dtype.numpy), dtype))
                    yield item
            put_in_place(scratch, path)

    def open_cached(scope: Scope) -> Iterator[Item]:
        if os.path.exists(path):
            return until_failure(read())
        return until_failure(
            read_bundle() if os.path.exists(prefix + ".index") else write(source.open(scope))
        )

    return Pipeline.using([source], open_cached, source.size, Trait.READS | Trait.PROCESS)


@stage("CacheDataset")
def _cache(source: Pipeline, filename: bytes, *, output_types: list[DType]) -> Pipeline:
    return _in_file(source, local_path(filename), output_types) if filename else _in_memory(source)


@define_op("AnonymousMemoryCache", shape=lambda op: [(), ()], gradient=None, effects=Effect.HOLDS)
def _memory_cache() -> tuple[_Kept, Any]:
    return _Kept(), None


@stage("CacheDatasetV2")
def _cache_across_iterators(
    source: Pipeline, filename: bytes, kept: _Kept, *, output_types: list[DType]
) -> Pipeline:
    return _in_file(source, local_path(filename), output_types) if filename else _in_memory(source, kept)

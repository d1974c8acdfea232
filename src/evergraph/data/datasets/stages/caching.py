"""Keeping a dataset's elements, in memory or in a file, after the first whole pass."""

from __future__ import annotations

import os
from collections.abc import Iterator

import numpy as np

from evergraph import errors
from evergraph.data.datasets.stages.pipeline import (
    Element,
    Failure,
    Item,
    Pipeline,
    Scope,
    chunks,
    stage,
    until_failure,
)
from evergraph.formats.records import TFRecordWriter, tf_record_iterator
from evergraph.graph import DType, dtypes
from evergraph.platform.files import accessing, local_path, put_in_place, scratch_path


def _in_memory(source: Pipeline) -> Pipeline:
    def open_cached(scope: Scope) -> Iterator[Item]:
        finished: list[list[Element]] = scope.state(source, list)
        if finished:
            yield from finished[0]
            return
        elements = []
        for item in source.open(scope):
            if not isinstance(item, Failure):
                elements.append(item)
            yield item
        finished.append(elements)

    return Pipeline(open_cached, source.size, source.pure)


def _in_file(source: Pipeline, path: str, types: list[DType]) -> Pipeline:
    """Each component is a TensorProto in a record. The file appears only once it is whole."""
    from evergraph.graph.tensor_protos import parse_array, serialize_array

    if dtypes.variant in types:
        raise errors.UnimplementedError.of("evergraph caches sparse elements and datasets only in memory")

    def read() -> Iterator[Item]:
        for records in chunks(tf_record_iterator(path), len(types)):
            yield tuple(parse_array(record, dtype)[()] for record, dtype in zip(records, types))

    def write(scope: Scope) -> Iterator[Item]:
        with accessing(path), scratch_path(path) as scratch:
            with TFRecordWriter(scratch) as writer:
                for item in source.open(scope):
                    for value, dtype in zip(() if isinstance(item, Failure) else item, types):
                        writer.write(serialize_array(np.asarray(value, dtype.numpy), dtype))
                    yield item
            put_in_place(scratch, path)

    return Pipeline(
        lambda scope: until_failure(read() if os.path.exists(path) else write(scope)), source.size, False
    )


@stage("CacheDataset")
def _cache(source: Pipeline, filename: bytes, *, output_types: list[DType]) -> Pipeline:
    return (
        _in_file(source, local_path(filename) + ".records", output_types) if filename else _in_memory(source)
    )

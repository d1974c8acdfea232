"""The kernels of the readers, which take file names from a queue and give records with their keys."""

from __future__ import annotations

import contextlib
import functools
import itertools
import struct
import threading
from collections.abc import Callable, Generator, Iterator
from typing import Any

import numpy as np

from evergraph import errors
from evergraph.formats.records import tf_record_iterator
from evergraph.formats.streams import fixed_length_records, text_lines
from evergraph.graph import Operation, dtypes
from evergraph.ops.core import Effect, KernelContext, no_outputs, require
from evergraph.ops.queues.shared import Shared, define_both, handle_shape, scalar_shapes, wait_for
from evergraph.ops.queues.storage import Queue
from evergraph.platform import gfile

Record = tuple[bytes, bytes]
Records = Generator[Record, None, None]

_FRAMING_BYTES = 16
_STATE = struct.Struct("<QQ")


def _lines(path: bytes, attrs: dict[str, Any]) -> Records:
    for number, line in itertools.islice(enumerate(text_lines(path), 1), attrs["skip_header_lines"], None):
        yield b"%s:%d" % (path, number), line


def _tf_records(path: bytes, attrs: dict[str, Any]) -> Records:
    offset = 0
    for record in tf_record_iterator(path, attrs["compression_type"]):
        yield b"%s:%d" % (path, offset), record
        offset += len(record) + _FRAMING_BYTES


def _fixed_records(path: bytes, attrs: dict[str, Any]) -> Records:
    size, header, footer, hop = [attrs[f"{part}_bytes"] for part in ("record", "header", "footer", "hop")]
    records = fixed_length_records(path, size, header, footer, hop, attrs.get("encoding", ""))
    for number, record in enumerate(records):
        yield b"%s:%d" % (path, number), record


def _whole_file(path: bytes, attrs: dict[str, Any]) -> Records:
    yield path, gfile.read_file_to_string(path, binary_mode=True)


def _itself(work: bytes, attrs: dict[str, Any]) -> Records:
    yield work, work


class Reader(Shared):
    """A place in a series of work units, which are mostly files."""

    def __init__(self, op: Operation, records_of: Callable[..., Records]) -> None:
        super().__init__(op)
        for name, value in op.attrs.items():
            require(not isinstance(value, int) or value >= 0, "{} must be >= 0 not {}", name, value)
        self._open = functools.partial(records_of, attrs=op.attrs)
        # Such a reader is never in the middle of a unit, so two counts are all of its state.
        self.one_per_unit = records_of in (_whole_file, _itself)
        self._records: Records | None = None
        self._lock = threading.Lock()
        self.produced = self.completed = 0

    @contextlib.contextmanager
    def _locked(self, context: KernelContext) -> Iterator[None]:
        wait_for(self._lock.acquire, context)
        try:
            yield
        finally:
            self._lock.release()

    def take(self, count: int, queue: Queue, context: KernelContext) -> list[Record]:
        """Between one and `count` records, all from one unit."""
        require(queue.dtypes == [dtypes.string], "Expected a queue of single strings, not {}", queue.dtypes)
        records: list[Record] = []
        with self._locked(context):
            while count > 0 and not records:
                context.check_cancelled()
                if self._records is None:
                    ((work,),) = queue.take(1, context)
                    self._records = self._opened(work)
                records = self._read(self._records, count)
        return records

    def take_if_ready(self, queue: Queue, context: KernelContext) -> Record | None:
        """The next record, unless that means waiting for a unit or for another thread."""
        if not self._lock.acquire(blocking=False):
            return None
        try:
            while True:
                if self._records is None:
                    if (element := queue.take_if_ready(context)) is None:
                        return None
                    self._records = self._opened(element[0])
                if records := self._read(self._records, 1):
                    return records[0]
                context.check_cancelled()
        finally:
            self._lock.release()

    def _opened(self, work: Any) -> Records:
        require(np.size(work) == 1, "Expected to dequeue a one-element string tensor")
        return self._open(work if isinstance(work, bytes) else work.item())

    def _read(self, unit: Records, count: int) -> list[Record]:
        self._records = None
        records = list(itertools.islice(unit, count))
        if self.one_per_unit or len(records) < count:
            self.completed += 1
        else:
            self._records = unit
        self.produced += len(records)
        return records

    def reset(self, context: KernelContext, produced: int = 0, completed: int = 0) -> None:
        with self._locked(context):
            self._records, self.produced, self.completed = None, produced, completed

    def require_serializable(self) -> None:
        if not self.one_per_unit:
            raise errors.UnimplementedError.of(f"The reader '{self.name}' cannot serialize its state")


def _handle_kernel(records_of: Any, *, context: KernelContext) -> Reader:
    return context.resource(lambda: Reader(context.op, records_of))


for _type, _records_of in {
    "TextLineReader": _lines,
    "TFRecordReader": _tf_records,
    "FixedLengthRecordReader": _fixed_records,
    "WholeFileReader": _whole_file,
    "IdentityReader": _itself,
}.items():
    define_both(_type, handle_shape, effects=Effect.HOLDS, once=True)(
        functools.partial(_handle_kernel, _records_of)
    )


@define_both("ReaderRead", scalar_shapes, effects=Effect.WAITS | Effect.WRITES)
def _read_kernel(reader: Reader, queue: Queue, *, context: KernelContext) -> tuple[np.ndarray, np.ndarray]:
    ((key, value),) = reader.take(1, queue, context)
    return np.array(key, object), np.array(value, object)


@define_both("ReaderReadUpTo", lambda op: [(None,), (None,)], effects=Effect.WAITS | Effect.WRITES)
def _read_up_to_kernel(
    reader: Reader, queue: Queue, num_records: int, *, context: KernelContext
) -> tuple[np.ndarray, np.ndarray]:
    keys, values = np.array(reader.take(num_records, queue, context), object).reshape(-1, 2).T
    return keys, values


@define_both("ReaderNumRecordsProduced", scalar_shapes, effects=Effect.READS)
def _produced_kernel(reader: Reader) -> np.ndarray:
    return np.array(reader.produced, np.int64)


@define_both("ReaderNumWorkUnitsCompleted", scalar_shapes, effects=Effect.READS)
def _completed_kernel(reader: Reader) -> np.ndarray:
    return np.array(reader.completed, np.int64)


@define_both("ReaderReset", no_outputs, effects=Effect.WRITES)
def _reset_kernel(reader: Reader, *, context: KernelContext) -> None:
    reader.reset(context)


@define_both("ReaderSerializeState", scalar_shapes, effects=Effect.READS)
def _serialize_kernel(reader: Reader) -> np.ndarray:
    reader.require_serializable()
    return np.array(_STATE.pack(reader.produced, reader.completed), object)


@define_both("ReaderRestoreState", no_outputs, effects=Effect.WRITES)
def _restore_kernel(reader: Reader, state: bytes, *, context: KernelContext) -> None:
    reader.require_serializable()
    require(
        len(state) == _STATE.size, "Could not parse state for the reader '{}': {!r}", reader.name, state[:40]
    )
    reader.reset(context, *_STATE.unpack(state))

"""Event files, which TensorBoard reads."""

from __future__ import annotations

import contextlib
import logging
import os
import socket
import threading
import time
from collections.abc import Iterator
from typing import Any, Self

from google.protobuf.message import DecodeError
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.graph_pb2 import GraphDef
from tensorboard.compat.proto.meta_graph_pb2 import MetaGraphDef
from tensorboard.compat.proto.summary_pb2 import Summary

from evergraph import errors
from evergraph.formats.records import TFRecordWriter, tf_record_iterator
from evergraph.graph import Graph, get_default_graph
from evergraph.platform import gfile
from evergraph.platform.files import PathLike, accessing
from evergraph.saving.meta_graph import export_meta_graph

_log = logging.getLogger("tensorflow")
_FILE_VERSION = "brain.Event:2"


def _claim_path(prefix: str, suffix: str = "") -> str:
    """Make an empty file that no other writer has, in this process or another."""
    # Files are read in the order of their names, so a taken name gives way to the next second's.
    seconds = int(time.time())
    while True:
        path = f"{prefix}.out.tfevents.{seconds}.{socket.gethostname()}{suffix}"
        with accessing(path) as local, contextlib.suppress(FileExistsError), open(local, "xb"):
            return path
        seconds += 1


class FileWriter:
    """Writes events to a new file in `logdir`.

    Each event is handed to the system before its call returns, so a crash loses none, and `max_queue`
    and `flush_secs` are met whatever they are.

    Args:
        logdir: The folder that TensorBoard reads. It is made if need be.
        graph: A graph to write first.
        graph_def: The same as a `GraphDef`.
        filename_suffix: Added to the file's name.
        session: Share the file with that session's other writers to the folder.
    """

    def __init__(
        self,
        logdir: PathLike,
        graph: Any = None,
        max_queue: int = 10,
        flush_secs: float = 120,
        graph_def: Any = None,
        filename_suffix: str | None = None,
        session: Any = None,
    ) -> None:
        self._logdir = os.fsdecode(logdir)
        self._suffix = ".v2" if filename_suffix is None and session is not None else filename_suffix or ""
        self._lock = threading.RLock()
        self._records: TFRecordWriter | None = None
        self._described_tags: set[str] = set()
        self._run_tags: set[str] = set()
        self.reopen()
        if graph is not None or graph_def is not None:
            self.add_graph(graph, graph_def=graph_def)
            given = graph_def if graph is None else graph
            stored = given.as_graph_def(add_shapes=True) if isinstance(given, Graph) else given
            self.add_meta_graph(export_meta_graph(graph_def=stored))

    @property
    def event_writer(self) -> Self:
        """TensorFlow's writer wraps a second one, which programs reach for to add events or to flush."""
        return self

    def get_logdir(self) -> str:
        return self._logdir

    def reopen(self) -> None:
        """Start a new file, if the writer is closed."""
        with self._lock:
            if self._records is None:
                gfile.makedirs(self._logdir)
                self._records = TFRecordWriter(
                    _claim_path(os.path.join(self._logdir, "events"), self._suffix)
                )
                self._add(None, file_version=_FILE_VERSION)

    def add_event(self, event: Any) -> None:
        with self._lock:
            if self._records is None:
                _log.warning("The FileWriter for %s is closed and drops events. Call reopen().", self._logdir)
                return
            self._records.write(event.SerializeToString())
            self._records.flush()

    def _add(self, step: Any, **what: Any) -> None:
        self.add_event(Event(wall_time=time.time(), step=None if step is None else int(step), **what))

    def add_summary(self, summary: Any, global_step: Any = None) -> None:
        """Add a `Summary`, or the bytes that running a summary op gave."""
        if isinstance(summary, bytes):
            summary = Summary.FromString(summary)
        event = Event(wall_time=time.time(), step=0 if global_step is None else int(global_step))
        event.summary.value.extend(summary.value)
        event.summary.SetInParent()
        # Readers remember a tag's metadata from its first value.
        for value in event.summary.value:
            if value.tag in self._described_tags:
                value.ClearField("metadata")
            self._described_tags.add(value.tag)
        self.add_event(event)

    def add_graph(self, graph: Any, global_step: Any = None, graph_def: Any = None) -> None:
        """Add a `Graph` or a `GraphDef`, given as either argument."""
        if graph is not None and graph_def is not None:
            raise ValueError("Please pass only graph, or graph_def (deprecated), but not both.")
        given = graph_def if graph is None else graph
        stored = given.as_graph_def(add_shapes=True) if isinstance(given, Graph) else given
        if not isinstance(stored, GraphDef):
            raise TypeError(f"The passed graph must be a `Graph` or a `GraphDef`, not {type(given).__name__}")
        self._add(global_step, graph_def=stored.SerializeToString())

    def add_meta_graph(self, meta_graph_def: Any, global_step: Any = None) -> None:
        if not isinstance(meta_graph_def, MetaGraphDef):
            raise TypeError(f"meta_graph_def must be type MetaGraphDef, saw type: {type(meta_graph_def)}")
        self._add(global_step, meta_graph_def=meta_graph_def.SerializeToString())

    def add_run_metadata(self, run_metadata: Any, tag: str, global_step: Any = None) -> None:
        if tag in self._run_tags:
            raise ValueError(f"The provided tag was already used for this event type: {tag}")
        self._run_tags.add(tag)
        tagged = {"tag": tag, "run_metadata": run_metadata.SerializeToString()}
        self._add(global_step, tagged_run_metadata=tagged)

    def add_session_log(self, session_log: Any, global_step: Any = None) -> None:
        self._add(global_step, session_log=session_log)

    def flush(self) -> None:
        with self._lock:
            if self._records is not None:
                self._records.flush()

    def close(self) -> None:
        with self._lock:
            records, self._records = self._records, None
        if records is not None:
            records.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class EventFileWriter(FileWriter):
    """The part of a `FileWriter` that takes whole events, as TensorFlow has it apart."""

    def __init__(
        self,
        logdir: PathLike,
        max_queue: int = 10,
        flush_secs: float = 120,
        filename_suffix: str | None = None,
    ) -> None:
        super().__init__(logdir, None, max_queue, flush_secs, filename_suffix=filename_suffix)


class EventsWriter:
    """The writer underneath `FileWriter` in TensorFlow, which reinforcement learning loggers use directly."""

    def __init__(self, file_prefix: PathLike) -> None:
        self._path = _claim_path(os.fsdecode(file_prefix))
        self._records = TFRecordWriter(self._path)
        self.WriteEvent(Event(wall_time=time.time(), file_version=_FILE_VERSION))

    def FileName(self) -> bytes:
        return os.fsencode(self._path)

    def WriteEvent(self, event: Any) -> None:
        if not isinstance(event, Event):
            raise TypeError(f"Expected an event_pb2.Event proto, but got {type(event)}")
        self._records.write(event.SerializeToString())

    def Flush(self) -> None:
        self._records.flush()

    def Close(self) -> None:
        self._records.close()


class FileWriterCache:
    """One shared writer for each folder."""

    _cache: dict[str, FileWriter] = {}
    _lock = threading.Lock()

    @classmethod
    def get(cls, logdir: PathLike) -> FileWriter:
        """The folder's writer. A new one starts by storing the default graph."""
        folder = os.fsdecode(logdir)
        with cls._lock:
            if folder not in cls._cache:
                cls._cache[folder] = FileWriter(folder, get_default_graph())
            return cls._cache[folder]

    @classmethod
    def clear(cls) -> None:
        """Close and forget all the writers."""
        with cls._lock:
            while cls._cache:
                cls._cache.popitem()[1].close()


def summary_iterator(path: PathLike) -> Iterator[Any]:
    """The `Event` messages in a file."""
    for number, record in enumerate(tf_record_iterator(path)):
        try:
            yield Event.FromString(record)
        except DecodeError:
            raise errors.DataLossError.of(f"Record {number} of {os.fsdecode(path)} is no Event") from None

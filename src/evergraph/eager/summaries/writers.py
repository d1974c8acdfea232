"""Summary writers as resources, and the one that ops write to by default."""

from __future__ import annotations

import contextlib
import os
import threading
import time
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.graph_pb2 import GraphDef
from tensorboard.compat.proto.summary_pb2 import Summary

from evergraph import errors, ops
from evergraph.graph import (
    Graph,
    Operation,
    TensorLike,
    add_to_collection,
    apply_op,
    control_dependencies,
    executing_eagerly,
    get_collection,
    get_default_session,
)
from evergraph.ops.core import (
    Effect,
    KernelContext,
    define_op,
    no_outputs,
    scalar_shape,
)
from evergraph.platform.files import PathLike
from evergraph.saving.file_writer import FileWriter
from evergraph.variables.global_step import get_or_create_global_step

_INITIALIZERS = "_SUMMARY_WRITER_V2"


class EventFile:
    """What is behind a writer's handle."""

    writer: FileWriter | None = None

    def opened(self) -> FileWriter:
        if self.writer is None:
            raise errors.NotFoundError.of(
                "The summary writer's resource does not exist: it was closed, or "
                "tf.contrib.summary.initialize() has not run in this session."
            )
        return self.writer

    def add(self, summary: bytes, step: int) -> None:
        """Unlike `FileWriter.add_summary`, this repeats a tag's metadata with each of its values."""
        self.opened().add_event(Event(wall_time=time.time(), step=step, summary=Summary.FromString(summary)))

    def release(self) -> None:
        writer, self.writer = self.writer, None
        if writer is not None:
            writer.close()


def define_writing_op(op_type: str) -> Any:
    return define_op(op_type, shape=no_outputs, gradient=None, effects=Effect.WRITES)


@define_op("SummaryWriter", shape=scalar_shape, gradient=None, effects=Effect.HOLDS, once=True)
def _handle_kernel(*, context: KernelContext) -> EventFile:
    return context.resource(EventFile)


@define_writing_op("CreateSummaryFileWriter")
def _create_kernel(file: EventFile, logdir: bytes, max_queue: int, flush_millis: int, suffix: bytes) -> None:
    if file.writer is None:
        file.writer = FileWriter(os.fsdecode(logdir), filename_suffix=os.fsdecode(suffix))


@define_writing_op("FlushSummaryWriter")
def _flush_kernel(file: EventFile) -> None:
    file.opened().flush()


@define_writing_op("CloseSummaryWriter")
def _close_kernel(file: EventFile) -> None:
    file.release()


@define_writing_op("ImportEvent")
def _import_kernel(file: EventFile, event: bytes) -> None:
    file.opened().add_event(Event.FromString(event))


@define_writing_op("WriteRawProtoSummary")
def _raw_kernel(file: EventFile, step: int, tensor: np.ndarray) -> None:
    # Messages that follow each other parse as one that has all their values.
    file.add(b"".join(tensor.flat), step)


@define_writing_op("WriteGraphSummary")
def _graph_kernel(file: EventFile, step: int, tensor: bytes) -> None:
    file.opened().add_graph(GraphDef.FromString(tensor), step)


class _Settings(threading.local):
    writer: SummaryWriter | None = None
    # A bool, a tensor, or a function that gives one. None means no for contrib, and yes for version 2.
    should_record: Any = None
    step: Any = None


settings = _Settings()


class SummaryWriter:
    """One event file. In a graph, it is opened by `initialize`."""

    def __init__(self, shared_name: str, *creation: TensorLike) -> None:
        self._resource = apply_op("SummaryWriter", [], shared_name=shared_name)
        self._creation = creation
        self._init_op = self.init()
        if not executing_eagerly():
            add_to_collection(_INITIALIZERS, self._init_op)

    def init(self) -> Operation:
        return apply_op("CreateSummaryFileWriter", [self._resource, *self._creation])

    def set_as_default(self) -> None:
        settings.writer = self

    @contextlib.contextmanager
    def as_default(self) -> Iterator[Self]:
        before, settings.writer = settings.writer, self
        try:
            yield self
        finally:
            settings.writer = before

    def flush(self) -> Operation:
        return apply_op("FlushSummaryWriter", [self._resource])

    def close(self) -> Operation:
        with control_dependencies([self.flush()]):
            return apply_op("CloseSummaryWriter", [self._resource])


class _NoWriter:
    """The writer for no folder, under which summaries are dropped."""

    set_as_default = flush = close = init = staticmethod(ops.no_op)

    def as_default(self) -> contextlib.AbstractContextManager[None]:
        return contextlib.nullcontext()


def create_file_writer(
    logdir: PathLike | None,
    max_queue: int | None = None,
    flush_millis: int | None = None,
    filename_suffix: str | None = None,
    name: str | None = None,
) -> Any:
    """A writer to a new event file in `logdir`. Each event is flushed at once, whatever the limits."""
    if logdir is None:
        return _NoWriter()
    folder = os.fsdecode(logdir)
    suffix = ".v2" if filename_suffix is None else filename_suffix
    return SummaryWriter(name or f"logdir:{folder}", folder, max_queue or 10, flush_millis or 120_000, suffix)


def summary_writer_initializer_op() -> list[Operation]:
    """The ops that open the default graph's writers."""
    if executing_eagerly():
        raise RuntimeError(
            "tf.contrib.summary.summary_writer_initializer_op is only supported in graph mode."
        )
    return get_collection(_INITIALIZERS)


def initialize(graph: Any = None, session: Any = None) -> None:
    """Open the writers in `session`, and write `graph` to the default one. Eagerly it does nothing."""
    if executing_eagerly():
        return
    if settings.writer is None:
        raise RuntimeError("No default tf.contrib.summary.SummaryWriter found: use writer.as_default().")
    if (session := session or get_default_session()) is None:
        raise ValueError("session must be passed if no default session exists")
    session.run(summary_writer_initializer_op())
    if graph is not None:
        text = ops.placeholder("string")
        session.run(write_graph(text, 0), {text: _serialized(graph)})


def _serialized(graph: Any) -> Any:
    graph = graph.as_graph_def(add_shapes=True) if isinstance(graph, Graph) else graph
    return graph.SerializeToString() if isinstance(graph, GraphDef) else graph


def chosen_step(step: TensorLike) -> Any:
    return get_or_create_global_step() if step is None else ops.cast(step, "int64")


def write_graph(param: Any, step: TensorLike = None, name: str | None = None) -> Operation:
    """Write a `Graph`, a `GraphDef`, or a tensor that holds a serialized one."""
    if settings.writer is None:
        return ops.no_op()
    return apply_op(
        "WriteGraphSummary", [settings.writer._resource, chosen_step(step), _serialized(param)], name
    )


def import_event(tensor: TensorLike, name: str | None = None) -> Operation:
    """Write a serialized `Event` as it is."""
    if settings.writer is None:
        raise RuntimeError("No default tf.contrib.summary.SummaryWriter found: use writer.as_default().")
    return apply_op("ImportEvent", [settings.writer._resource, tensor], name)


def flush(writer: Any = None, name: str | None = None) -> Operation:
    """Flush `writer`, or the default one."""
    writer = settings.writer if writer is None else writer
    if writer is None:
        return ops.no_op()
    return apply_op("FlushSummaryWriter", [getattr(writer, "_resource", writer)], name)


def eval_dir(model_dir: str, name: str | None = None) -> str:
    """The folder for an evaluation's summaries."""
    return os.path.join(model_dir, f"eval_{name}" if name else "eval")

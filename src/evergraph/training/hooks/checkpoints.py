"""The hook that saves checkpoints, and its listeners."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

from tensorboard.compat.proto.event_pb2 import SessionLog

from evergraph.graph import Graph, GraphKeys
from evergraph.platform import logging
from evergraph.saving.file_writer import FileWriterCache
from evergraph.saving.message_files import write_graph
from evergraph.saving.meta_graph import export_meta_graph
from evergraph.training.hooks.base import SessionRunContext, SessionRunValues
from evergraph.training.hooks.timing import SecondOrStepTimer, StepHook


def record_graph(graph: Graph, saver: Any, folder: str | None, writer: Any) -> None:
    """Store the graph as `graph.pbtxt` in `folder`, and for TensorBoard in `writer`. Either may be None."""
    graph_def = graph.as_graph_def(add_shapes=True)
    if folder:
        write_graph(graph_def, folder, "graph.pbtxt")
    if writer is not None:
        writer.add_graph(graph_def)
        saver_def = None if saver is None else saver.saver_def
        writer.add_meta_graph(export_meta_graph(graph_def=graph_def, saver_def=saver_def, graph=graph))


def record_checkpoint(writer: Any, save_path: str, step: int) -> None:
    writer.add_session_log(SessionLog(status=SessionLog.CHECKPOINT, checkpoint_path=save_path), step)


class CheckpointSaverListener:
    """Subclasses override any of these, to act when a `CheckpointSaverHook` does."""

    def begin(self) -> None:
        """The last chance to add ops to the default graph."""

    def before_save(self, session: Any, global_step_value: int) -> None:
        """A checkpoint is about to be written."""

    def after_save(self, session: Any, global_step_value: int) -> bool | None:
        """The checkpoint is whole. A true result stops training."""
        return None

    def end(self, session: Any, global_step_value: int) -> None:
        """The session ends, and its last checkpoint is written."""


class CheckpointSaverHook(StepHook):
    """Saves when the session starts, periodically, and when it ends. The default saver is the graph's one."""

    def __init__(
        self,
        checkpoint_dir: str,
        save_secs: float | None = None,
        save_steps: int | None = None,
        saver: Any = None,
        checkpoint_basename: str = "model.ckpt",
        scaffold: Any = None,
        listeners: Sequence[CheckpointSaverListener] | None = None,
    ) -> None:
        logging.info("Create CheckpointSaverHook.")
        if saver is not None and scaffold is not None:
            raise ValueError("You cannot provide both saver and scaffold.")
        self._checkpoint_dir = checkpoint_dir
        self._save_path = os.path.join(checkpoint_dir, checkpoint_basename)
        self._timer = SecondOrStepTimer(save_secs, save_steps)
        self._saver = saver
        self._scaffold = scaffold
        self._listeners = list(listeners or ())

    def begin(self) -> None:
        self._summary_writer = FileWriterCache.get(self._checkpoint_dir)
        super().begin()
        for listener in self._listeners:
            listener.begin()

    def after_create_session(self, session: Any, coord: Any) -> None:
        record_graph(session.graph, self._get_saver(), self._checkpoint_dir, self._summary_writer)
        step = self._step(session)
        self._save(session, step)
        self._timer.update_last_triggered_step(step)

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        step = self._step_if_due(self._timer, run_context.session, run_values.results)
        if step is not None:
            self._timer.update_last_triggered_step(step)
            if self._save(run_context.session, step):
                run_context.request_stop()

    def end(self, session: Any) -> None:
        step = self._step(session)
        if step != self._timer.last_triggered_step():
            self._save(session, step)
        for listener in self._listeners:
            listener.end(session, step)

    def _save(self, session: Any, step: int) -> bool:
        """Write a checkpoint, and return whether a listener wants training to stop."""
        logging.info("Saving checkpoints for %d into %s.", step, self._save_path)
        for listener in self._listeners:
            listener.before_save(session, step)
        self._get_saver().save(session, self._save_path, global_step=step)
        record_checkpoint(self._summary_writer, self._save_path, step)
        verdicts = [listener.after_save(session, step) for listener in self._listeners]
        return any(verdicts)

    def _get_saver(self) -> Any:
        if self._scaffold is not None:
            return self._scaffold.saver
        if self._saver is None:
            savers = self._global_step_tensor.graph.get_collection(GraphKeys.SAVERS)
            if len(savers) != 1:
                found = "More than one item" if savers else "No items"
                raise RuntimeError(f"{found} in collection savers. Pass the hook a saver or a scaffold.")
            self._saver = savers[0]
        return self._saver

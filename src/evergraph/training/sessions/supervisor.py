"""Supervisor, the older harness: background threads save checkpoints and summaries by the clock."""

from __future__ import annotations

import contextlib
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from tensorboard.compat.proto.event_pb2 import SessionLog

from evergraph import errors, variables
from evergraph.graph import Graph, GraphKeys, add_to_collection, get_collection, get_default_graph
from evergraph.ops.summaries import merge_all
from evergraph.platform import logging
from evergraph.platform.overrides import ChecksOverrides
from evergraph.saving.file_writer import FileWriter
from evergraph.saving.saver import Saver
from evergraph.session import Session
from evergraph.training.coordinator import Coordinator, LooperThread
from evergraph.training.hooks.checkpoints import record_checkpoint, record_graph
from evergraph.training.hooks.reporting import report_step_rate
from evergraph.training.hooks.timing import SecondOrStepTimer
from evergraph.training.sessions.scaffold import Scaffold
from evergraph.training.sessions.session_manager import SessionManager

_DEFAULT = 0


def _part(given: Any, key: str, build: Callable[[], Any] = lambda: None) -> Any:
    """What was given, or by default the first item of a collection, built now if that is empty."""
    if given is not _DEFAULT:
        return given
    if not get_collection(key) and (made := build()) is not None:
        add_to_collection(key, made)
    return next(iter(get_collection(key)), None)


def _saver_if_needed() -> Saver | None:
    return Saver() if variables.global_variables() else None


def _step_by_name(graph: Graph) -> Any:
    try:
        step = graph.get_tensor_by_name("global_step:0")
    except KeyError:
        return None
    return step if step.dtype.base_dtype.is_integer else None


class Supervisor(ChecksOverrides):
    """Prepares sessions for a graph, which it finalizes. Pass None for an unwanted op or service."""

    USE_DEFAULT = _DEFAULT

    def __init__(
        self,
        graph: Graph | None = None,
        ready_op: Any = USE_DEFAULT,
        ready_for_local_init_op: Any = USE_DEFAULT,
        is_chief: bool = True,
        init_op: Any = USE_DEFAULT,
        init_feed_dict: Any = None,
        local_init_op: Any = USE_DEFAULT,
        logdir: str | None = None,
        summary_op: Any = USE_DEFAULT,
        saver: Any = USE_DEFAULT,
        global_step: Any = USE_DEFAULT,
        save_summaries_secs: float | None = 120,
        save_model_secs: float | None = 600,
        recovery_wait_secs: float = 30,
        stop_grace_secs: float = 120,
        checkpoint_basename: str = "model.ckpt",
        session_manager: SessionManager | None = None,
        summary_writer: Any = USE_DEFAULT,
        init_fn: Callable[[Session], Any] | None = None,
        local_init_run_options: Any = None,
    ) -> None:
        self._graph = graph = graph or get_default_graph()
        with graph.as_default():
            self.ready_op = _part(ready_op, GraphKeys.READY_OP, variables.report_uninitialized_variables)
            self.ready_for_local_init_op = _part(ready_for_local_init_op, GraphKeys.READY_FOR_LOCAL_INIT_OP)
            self.init_op = _part(init_op, GraphKeys.INIT_OP, variables.global_variables_initializer)
            local_init_op = _part(local_init_op, GraphKeys.LOCAL_INIT_OP, Scaffold.default_local_init_op)
            self.saver = _part(saver, GraphKeys.SAVERS, _saver_if_needed)
            self.summary_op = _part(summary_op, GraphKeys.SUMMARY_OP, merge_all)
            self.global_step = _part(global_step, GraphKeys.GLOBAL_STEP, lambda: _step_by_name(graph))
        self.is_chief = is_chief
        self.init_feed_dict = init_feed_dict
        self.coord = Coordinator()
        self._init_fn = init_fn
        self._stop_grace_secs = stop_grace_secs

        # Only the chief writes anything.
        self._logdir = logdir if is_chief else None
        self.save_summaries_secs = save_summaries_secs if is_chief else None
        self.save_model_secs = save_model_secs if is_chief else None
        self.save_path = os.path.join(self._logdir, checkpoint_basename) if self._logdir else None
        if summary_writer is _DEFAULT:
            summary_writer = FileWriter(self._logdir) if self._logdir else None
        self.summary_writer: Any = summary_writer if is_chief else None
        self._writer_has_graph = False

        self.session_manager = session_manager or SessionManager(
            local_init_op,
            self.ready_op,
            self.ready_for_local_init_op,
            graph,
            recovery_wait_secs,
            local_init_run_options,
        )
        for op in () if is_chief else graph.get_operations():
            if op.type in ("Variable", "VariableV2") and not op.device:
                raise ValueError(f"When using replicas, all Variables must have their device set: {op.name}")
        graph.finalize()

    def prepare_or_wait_for_session(
        self,
        master: str = "",
        config: Any = None,
        wait_for_checkpoint: bool = False,
        max_wait_secs: float = 7200,
        start_standard_services: bool = True,
    ) -> Session:
        """A ready session. The chief restores or initializes the model, and the others wait for that."""
        self.coord.clear_stop()
        if self.summary_writer is not None:
            self.summary_writer.reopen()
        if self.is_chief:
            session = self.session_manager.prepare_session(
                master,
                init_op=self.init_op,
                saver=self.saver,
                checkpoint_dir=self._logdir,
                wait_for_checkpoint=wait_for_checkpoint,
                max_wait_secs=max_wait_secs,
                config=config,
                init_feed_dict=self.init_feed_dict,
                init_fn=self._init_fn,
            )
            writer = None if self._writer_has_graph else self.summary_writer
            record_graph(self._graph, self.saver, self._logdir, writer)
            self._writer_has_graph = True
            if start_standard_services:
                logging.info("Starting standard services.")
                self.start_standard_services(session)
        else:
            session = self.session_manager.wait_for_session(master, config, max_wait_secs)
        if start_standard_services:
            logging.info("Starting queue runners.")
            self.start_queue_runners(session)
        return session

    @contextlib.contextmanager
    def managed_session(
        self,
        master: str = "",
        config: Any = None,
        start_standard_services: bool = True,
        close_summary_writer: bool = True,
    ) -> Iterator[Session]:
        """A ready session for a block. Leaving it stops the threads and raises the first error."""
        with contextlib.ExitStack() as cleanup:
            try:
                session = self.prepare_or_wait_for_session(
                    master, config, start_standard_services=start_standard_services
                )
            except BaseException:
                self.stop(close_summary_writer=close_summary_writer)
                raise
            cleanup.callback(session.close)
            cleanup.callback(self.stop, close_summary_writer=close_summary_writer)
            try:
                yield session
            except Exception as error:
                self.request_stop(error)

    def start_standard_services(self, sess: Session) -> list[LooperThread] | None:
        """Start the threads that write summaries, the step rate and checkpoints to `logdir`."""
        if not self.is_chief:
            raise RuntimeError("Only chief supervisor can start standard services.")
        if not self._logdir:
            logging.warning("Standard services need a 'logdir' passed to the Supervisor")
            return None
        threads = []
        counts = self.global_step is not None and self.summary_writer is not None
        if counts:
            self.summary_writer.add_session_log(SessionLog(status=SessionLog.START), self._step(sess))
        if self.save_summaries_secs and self.summary_writer is not None and self.summary_op is not None:
            threads.append(self.loop(self.save_summaries_secs, self._summarize, [sess]))
        if self.save_summaries_secs and counts:
            timer = SecondOrStepTimer(self.save_summaries_secs)
            timer.update_last_triggered_step(self._step(sess))
            threads.append(self.loop(self.save_summaries_secs, self._count_steps, [sess, timer]))
        if self.save_model_secs and self.saver:
            threads.append(self.loop(self.save_model_secs, self._save, [sess]))
        return threads

    def _step(self, session: Session) -> Any:
        return None if self.global_step is None else variables.global_step(session, self.global_step)

    def _summarize(self, session: Session) -> None:
        summary, step = session.run(self.summary_op), self._step(session)
        logging.info("Recording summary at step %s.", step)
        self.summary_writer.add_summary(summary, step)

    def _count_steps(self, session: Session, timer: SecondOrStepTimer) -> None:
        step = self._step(session)
        seconds, steps = timer.update_last_triggered_step(step)
        rate = steps / seconds if seconds else 0.0
        report_step_rate(f"{self.global_step.op.name}/sec", rate, step, self.summary_writer)

    def _save(self, session: Session) -> None:
        logging.info("Saving checkpoint to path %s", self.save_path)
        step = self._step(session)
        self.saver.save(session, self.save_path, global_step=step)
        if self.summary_writer is not None and step is not None:
            record_checkpoint(self.summary_writer, str(self.save_path), step)

    def start_queue_runners(
        self, sess: Session, queue_runners: Iterable[Any] | None = None
    ) -> list[threading.Thread]:
        """Start these runners, or by default all the graph's."""
        if queue_runners is None:
            queue_runners = self._graph.get_collection(GraphKeys.QUEUE_RUNNERS)
        return [
            thread
            for runner in queue_runners
            for thread in runner.create_threads(sess, coord=self.coord, daemon=True, start=True)
        ]

    def loop(
        self,
        timer_interval_secs: float | None,
        target: Callable[..., Any],
        args: Sequence[Any] | None = None,
        kwargs: Mapping[str, Any] | None = None,
    ) -> LooperThread:
        """Start a thread that calls `target` periodically until the supervisor stops."""
        return LooperThread.loop(self.coord, timer_interval_secs, target, args, kwargs)

    def stop(
        self,
        threads: Iterable[threading.Thread] | None = None,
        close_summary_writer: bool = True,
        ignore_live_threads: bool = False,
    ) -> None:
        """End the threads, and raise the error that stopped them, if any. The session stays open."""
        self.coord.request_stop()
        try:
            self.coord.join(threads, self._stop_grace_secs, ignore_live_threads)
        finally:
            if close_summary_writer and self.summary_writer is not None:
                self.summary_writer.add_session_log(SessionLog(status=SessionLog.STOP))
                self.summary_writer.close()
                self._writer_has_graph = False

    def request_stop(self, ex: Any = None) -> None:
        self.coord.request_stop(ex)

    def should_stop(self) -> bool:
        return self.coord.should_stop()

    def stop_on_exception(self) -> contextlib.AbstractContextManager[None]:
        return self.coord.stop_on_exception()

    def wait_for_stop(self) -> None:
        self.coord.wait_for_stop()

    def summary_computed(self, sess: Session, summary: Any, global_step: int | None = None) -> None:
        """Write a summary that the program has run itself, by default at the current step."""
        if self.summary_writer is None:
            raise RuntimeError("Writing a summary requires a summary writer.")
        self.summary_writer.add_summary(summary, self._step(sess) if global_step is None else global_step)

    PrepareSession = prepare_or_wait_for_session
    StartStandardServices = start_standard_services
    StartQueueRunners = start_queue_runners
    Loop = loop
    Stop = stop
    RequestStop = request_stop
    ShouldStop = should_stop
    StopOnException = stop_on_exception
    WaitForStop = wait_for_stop
    SummaryComputed = summary_computed


def basic_train_loop(
    supervisor: Supervisor,
    train_step_fn: Callable[..., Any],
    args: Sequence[Any] | None = None,
    kwargs: Mapping[str, Any] | None = None,
    master: str = "",
) -> None:
    """Call `train_step_fn(session, ...)` until the supervisor stops, in a new session after an abort."""
    while True:
        with contextlib.suppress(errors.AbortedError):
            with supervisor.managed_session(master) as session:
                while not supervisor.should_stop():
                    train_step_fn(session, *(args or ()), **(kwargs or {}))
            return

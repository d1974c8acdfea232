"""Hooks that report on training: log lines, summaries and traces."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from tensorboard.compat.proto.config_pb2 import RunOptions
from tensorboard.compat.proto.event_pb2 import SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary

from evergraph.graph import get_default_graph
from evergraph.platform import logging
from evergraph.platform.file_object import GFile
from evergraph.platform.overrides import ChecksOverrides
from evergraph.platform.patches import patchable
from evergraph.saving.file_writer import FileWriterCache
from evergraph.training.hooks.base import SessionRunArgs, SessionRunContext, SessionRunHook, SessionRunValues
from evergraph.training.hooks.timing import SecondOrStepTimer, StepHook
from evergraph.variables import get_global_step

# Programs and their tests replace these functions to collect what is logged.
_log_first_n = patchable("python.platform.tf_logging", logging.log_first_n)
_info = patchable("python.platform.tf_logging", logging.info)


def report_step_rate(tag: str, rate: float, step: int, writer: Any) -> None:
    """Log the steps per second, and add them to `writer` if there is one."""
    if writer is not None:
        writer.add_summary(Summary(value=[Summary.Value(tag=tag, simple_value=rate)]), step)
    logging.info("%s: %g", tag, rate)


def _element(wanted: Any) -> Any:
    """The tensor that `wanted` stands for. An op's bare name means its only output."""
    graph = get_default_graph()
    if not isinstance(wanted, str):
        if getattr(wanted, "graph", None) is not graph:
            raise ValueError(f"Passed {wanted} should be a name, or belong to the current graph {graph}.")
        return wanted
    if ":" in wanted:
        return graph.as_graph_element(wanted)
    element = graph.as_graph_element(f"{wanted}:0")
    if len(element.op.outputs) > 1:
        raise ValueError(f"Name {wanted} is ambiguous, as this op has several outputs. Add the index.")
    return element


class LoggingTensorHook(SessionRunHook):
    """Logs `tensors`, a list or a dict by label of tensors or their names, at the INFO level."""

    def __init__(
        self,
        tensors: Any,
        every_n_iter: int | None = None,
        every_n_secs: float | None = None,
        at_end: bool = False,
        formatter: Callable[[dict[Any, Any]], str] | None = None,
    ) -> None:
        periods = (every_n_iter is not None) + (every_n_secs is not None)
        if periods == 2 or not (periods or at_end):
            raise ValueError(
                "either at_end and/or exactly one of every_n_iter and every_n_secs must be provided."
            )
        if every_n_iter is not None and every_n_iter <= 0:
            raise ValueError(f"invalid every_n_iter={every_n_iter}. It must be positive.")
        labelled = isinstance(tensors, Mapping)
        self._tensors = tensors if labelled else {tensor: tensor for tensor in tensors}
        self._tag_order = sorted(tensors) if labelled else list(self._tensors)
        self._timer = SecondOrStepTimer(every_n_secs, every_n_iter) if periods else None
        self._log_at_end = at_end
        self._formatter = formatter

    def begin(self) -> None:
        if self._timer is not None:
            self._timer.reset()
        self._iter_count = 0
        self._current_tensors = {tag: _element(tensor) for tag, tensor in self._tensors.items()}

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs | None:
        due = self._timer is not None and self._timer.should_trigger_for_step(self._iter_count)
        self._should_trigger = due
        return SessionRunArgs(self._current_tensors) if due else None

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        if self._should_trigger:
            self._log_tensors(run_values.results)
        self._iter_count += 1

    def end(self, session: Any) -> None:
        if self._log_at_end:
            self._log_tensors(session.run(self._current_tensors))

    def _log_tensors(self, values: dict[Any, Any]) -> None:
        seconds = self._timer and self._timer.update_last_triggered_step(self._iter_count)[0]
        with np.printoptions(suppress=True):
            if self._formatter is not None:
                _info(self._formatter(values))
                return
            line = ", ".join(f"{tag} = {values[tag]!s}" for tag in self._tag_order)
        _info("%s", line if seconds is None else f"{line} ({seconds:.3f} sec)")


class StepCounterHook(StepHook):
    """Reports the global steps per second."""

    _step_seen: int | None = None

    def __init__(
        self,
        every_n_steps: int | None = 100,
        every_n_secs: float | None = None,
        output_dir: str | None = None,
        summary_writer: Any = None,
    ) -> None:
        if (every_n_steps is None) == (every_n_secs is None):
            raise ValueError("exactly one of every_n_steps and every_n_secs should be provided.")
        self._timer = SecondOrStepTimer(every_n_secs, every_n_steps)
        self._output_dir = output_dir
        self._summary_writer = summary_writer

    def begin(self) -> None:
        if self._summary_writer is None and self._output_dir:
            self._summary_writer = FileWriterCache.get(self._output_dir)
        super().begin()
        self._summary_tag = f"{get_global_step().op.name}/sec"

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        if run_values.results == self._step_seen:
            message = (
                "The global step has not been increased from %s. Pass it to minimize or apply_gradients."
            )
            _log_first_n(logging.WARN, message, 5, run_values.results)
        self._step_seen = run_values.results
        step = self._step_if_due(self._timer, run_context.session, run_values.results)
        if step is not None:
            seconds, steps = self._timer.update_last_triggered_step(step)
            if seconds:
                self._log_and_record(steps, seconds, step)

    def _log_and_record(self, elapsed_steps: int, elapsed_time: float, global_step: int) -> None:
        report_step_rate(self._summary_tag, elapsed_steps / elapsed_time, global_step, self._summary_writer)


class _RidingHook(StepHook):
    """Its work rides on the caller's run, so it must decide beforehand, from the step that it expects."""

    def __init__(self, save_secs: float | None, save_steps: int | None) -> None:
        self._timer = SecondOrStepTimer(save_secs, save_steps)
        self._next_step: Any = None
        self._due = False

    def begin(self) -> None:
        self._next_step = None
        super().begin()

    def _advance(self, session: Any, step_before: int) -> Any:
        """The step that this run has reached."""
        step = self._step(session) if self._due else step_before + 1
        if self._due:
            self._timer.update_last_triggered_step(step)
        self._next_step = step + 1
        return step


class SummarySaverHook(_RidingHook, ChecksOverrides):
    """Fetches `summary_op` (one or a list), or the scaffold's, with the first run and then periodically."""

    def __init__(
        self,
        save_steps: int | None = None,
        save_secs: float | None = None,
        output_dir: str | None = None,
        summary_writer: Any = None,
        scaffold: Any = None,
        summary_op: Any = None,
    ) -> None:
        if (scaffold is None) == (summary_op is None):
            raise ValueError("Exactly one of scaffold or summary_op must be provided.")
        super().__init__(save_secs, save_steps)
        self._output_dir = output_dir
        self._summary_writer = summary_writer
        self._scaffold = scaffold
        self._summary_op = summary_op

    def begin(self) -> None:
        if self._summary_writer is None and self._output_dir:
            self._summary_writer = FileWriterCache.get(self._output_dir)
        super().begin()

    def _summary_ops(self) -> list[Any]:
        given = self._summary_op if self._scaffold is None else self._scaffold.summary_op
        return [] if given is None else given if isinstance(given, list) else [given]

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs:
        self._due = self._next_step is None or self._timer.should_trigger_for_step(self._next_step)
        summaries = self._summary_ops() if self._due else []
        return SessionRunArgs({"global_step": self._global_step_tensor, "summary": summaries})

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        if self._summary_writer is None:
            return
        is_first = self._next_step is None
        step = self._advance(run_context.session, run_values.results["global_step"])
        if is_first:
            # This tells TensorBoard to drop what an earlier, abandoned run wrote for later steps.
            self._summary_writer.add_session_log(SessionLog(status=SessionLog.START), step)
        for summary in run_values.results["summary"]:
            self._summary_writer.add_summary(summary, step)

    def end(self, session: Any = None) -> None:
        if self._summary_writer is not None:
            self._summary_writer.flush()


class ProfilerHook(_RidingHook):
    """Periodically traces a run, and writes it to `timeline-<step>.json` for chrome://tracing."""

    def __init__(
        self,
        save_steps: int | None = None,
        save_secs: float | None = None,
        output_dir: str = "",
        show_dataflow: bool = True,
        show_memory: bool = False,
    ) -> None:
        super().__init__(save_secs, save_steps)
        self._output_dir = output_dir
        self._file_writer = FileWriterCache.get(output_dir or os.curdir)
        self._shown = {"show_dataflow": show_dataflow, "show_memory": show_memory}

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs:
        # The first run includes planning, so it is never the one that is traced.
        self._due = self._next_step is not None and self._timer.should_trigger_for_step(self._next_step)
        options = RunOptions(trace_level=RunOptions.FULL_TRACE) if self._due else None
        return SessionRunArgs(self._global_step_tensor, options=options)

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        from evergraph.runtime.timeline import Timeline

        if self._next_step is None:
            self._timer.update_last_triggered_step(run_values.results)
        step = self._advance(run_context.session, run_values.results)
        if self._due:
            path = os.path.join(self._output_dir, f"timeline-{step}.json")
            logging.info("Saving timeline for %d into '%s'.", step, path)
            trace = Timeline(run_values.run_metadata.step_stats).generate_chrome_trace_format(**self._shown)
            with GFile(path, "w") as file:
                file.write(trace)
            self._file_writer.add_run_metadata(run_values.run_metadata, f"step_{step}")

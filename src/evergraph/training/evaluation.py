"""Evaluating checkpoints: restore one, run the update ops until told to stop, then read the results."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from evergraph import ops
from evergraph.graph import GraphKeys, Tensor, control_dependencies, dtypes, get_collection
from evergraph.ops.summaries import merge_all
from evergraph.platform import logging
from evergraph.saving.checkpoint_state import checkpoints_iterator
from evergraph.saving.file_writer import FileWriterCache
from evergraph.training.hooks.base import SessionRunArgs, SessionRunContext, SessionRunHook, SessionRunValues
from evergraph.training.hooks.control import FinalOpsHook
from evergraph.training.sessions.monitored_session import Hooks, MonitoredSession
from evergraph.training.sessions.scaffold import ChiefSessionCreator, Scaffold
from evergraph.variables import get_or_create_global_step, get_variable
from evergraph.variables.initializers import Zeros


def get_or_create_eval_step() -> Any:
    """The local int64 variable that counts the runs of an evaluation."""
    steps = get_collection(GraphKeys.EVAL_STEP)
    if len(steps) > 1:
        raise ValueError(f"Multiple tensors added to tf.GraphKeys.EVAL_STEP: {steps}")
    if steps:
        return steps[0]
    collections = [GraphKeys.LOCAL_VARIABLES, GraphKeys.EVAL_STEP]
    return get_variable("eval_step", [], dtypes.int64, Zeros(), trainable=False, collections=collections)


class StopAfterNEvalsHook(SessionRunHook):
    """Ends an evaluation after `num_evals` runs. With None, only the end of input does."""

    def __init__(self, num_evals: int | None, log_progress: bool = True) -> None:
        self._num_evals = num_evals
        self._log_progress = log_progress
        self._evals_completed: Tensor | None = None

    def _set_evals_completed_tensor(self, updated_eval_step: Tensor) -> None:
        self._evals_completed = updated_eval_step

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs:
        return SessionRunArgs({"evals_completed": self._evals_completed})

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        done, total = run_values.results["evals_completed"], self._num_evals
        if total is None:
            logging.log_if(logging.INFO, "Evaluation [%d]", self._log_progress, done)
            return
        at_milestone = done == total or done % (1 if total < 20 else total // 10) == 0
        logging.log_if(logging.INFO, "Evaluation [%d/%d]", self._log_progress and at_milestone, done, total)
        if done >= total:
            run_context.request_stop()


class SummaryAtEndHook(SessionRunHook):
    """Writes `summary_op`, by default all the summaries, as the session ends."""

    def __init__(
        self,
        log_dir: str | None = None,
        summary_writer: Any = None,
        summary_op: Any = None,
        feed_dict: Any = None,
    ) -> None:
        if log_dir is None and summary_writer is None:
            raise ValueError("One of log_dir or summary_writer should be used.")
        self._log_dir = log_dir
        self._summary_writer = summary_writer
        self._given_op = summary_op
        self._feed_dict = feed_dict

    def begin(self) -> None:
        self._summary_op = merge_all() if self._given_op is None else self._given_op
        self._global_step = get_or_create_global_step()
        if self._summary_writer is None and self._log_dir:
            self._summary_writer = FileWriterCache.get(self._log_dir)

    def end(self, session: Any) -> None:
        if self._summary_op is not None:
            step = session.run(self._global_step)
            self._summary_writer.add_summary(session.run(self._summary_op, self._feed_dict), step)
        self._summary_writer.flush()


class _Evaluation:
    """The ops and hooks of an evaluation, which are built once however many checkpoints follow."""

    def __init__(self, eval_ops: Any, feed_dict: Any, final: FinalOpsHook, hooks: Hooks) -> None:
        self._feed_dict = feed_dict
        self._final = final
        self._hooks = [*(hooks or ()), final]
        self._fetches = None
        step = get_or_create_eval_step()
        if eval_ops is not None:
            counted = ops.assign_add(step, 1, use_locking=True)
            self._fetches = [eval_ops, counted]
            with control_dependencies([counted]):
                completed = ops.identity(step.read_value())
            for hook in self._hooks:
                if isinstance(hook, StopAfterNEvalsHook):
                    hook._set_evals_completed_tensor(completed)

    def run(self, path: str | None, master: str, scaffold: Scaffold | None, config: Any) -> Any:
        creator = ChiefSessionCreator(scaffold, master, config, checkpoint_filename_with_path=path)
        logging.info("Starting evaluation at %s", time.strftime("%Y-%m-%dT%H:%M:%SZ"))
        with MonitoredSession(creator, self._hooks) as session:
            while self._fetches is not None and not session.should_stop():
                session.run(self._fetches, self._feed_dict)
        logging.info("Finished evaluation at %s", time.strftime("%Y-%m-%d-%H:%M:%S"))
        return self._final.final_ops_values


def evaluate_once(
    checkpoint_path: str | None,
    master: str = "",
    scaffold: Scaffold | None = None,
    eval_ops: Any = None,
    feed_dict: Any = None,
    final_ops: Any = None,
    final_ops_feed_dict: Any = None,
    hooks: Hooks = None,
    config: Any = None,
) -> Any:
    """Restore a checkpoint, run `eval_ops` until a hook or the input ends it, and return `final_ops`."""
    evaluation = _Evaluation(eval_ops, feed_dict, FinalOpsHook(final_ops, final_ops_feed_dict), hooks)
    return evaluation.run(checkpoint_path, master, scaffold, config)


def evaluate_repeatedly(
    checkpoint_dir: str,
    master: str = "",
    scaffold: Scaffold | None = None,
    eval_ops: Any = None,
    feed_dict: Any = None,
    final_ops: Any = None,
    final_ops_feed_dict: Any = None,
    eval_interval_secs: float = 60,
    hooks: Hooks = None,
    config: Any = None,
    max_number_of_evaluations: int | None = None,
    timeout: float | None = None,
    timeout_fn: Callable[[], bool] | None = None,
) -> Any:
    """Evaluate each new checkpoint in a folder, and return the last result."""
    evaluation = _Evaluation(eval_ops, feed_dict, FinalOpsHook(final_ops, final_ops_feed_dict), hooks)
    result = None
    paths = checkpoints_iterator(checkpoint_dir, eval_interval_secs, timeout, timeout_fn)
    for count, path in enumerate(paths, 1):
        result = evaluation.run(path, master, scaffold, config)
        if max_number_of_evaluations is not None and count >= max_number_of_evaluations:
            break
    return result

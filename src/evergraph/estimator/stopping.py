"""Hooks that end training early, most of them by what the evaluations have shown."""

from __future__ import annotations

import operator
import os
import time
from collections.abc import Callable
from typing import Any

from evergraph import ops
from evergraph.estimator.estimator import Estimator
from evergraph.estimator.results import read_results
from evergraph.graph import GraphKeys, dtypes
from evergraph.platform import logging
from evergraph.saving.checkpoint_reader import load_variable
from evergraph.training.hooks.base import SessionRunArgs, SessionRunContext, SessionRunHook, SessionRunValues
from evergraph.training.hooks.control import StopAtStepHook
from evergraph.training.hooks.timing import SecondOrStepTimer, StepHook
from evergraph.variables import AUTO_REUSE, get_variable, variable_scope
from evergraph.variables.initializers import Constant

Better = Callable[[float, float], bool]


def _stop_signal() -> Any:
    """A variable through which the chief tells the other workers."""
    with variable_scope("signal_early_stopping", reuse=AUTO_REUSE):
        collections = [GraphKeys.GLOBAL_VARIABLES]
        return get_variable(
            "STOP", [], dtypes.bool, Constant(False), trainable=False, collections=collections
        )


class _DecideToStop(StepHook):
    def __init__(self, should_stop: Callable[[], bool], timer: SecondOrStepTimer) -> None:
        self._should_stop = should_stop
        self._timer = timer

    def begin(self) -> None:
        super().begin()
        self._signal = ops.assign(_stop_signal(), True)

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        step = run_values.results
        if self._timer.should_trigger_for_step(step):
            self._timer.update_last_triggered_step(step)
            if self._should_stop():
                logging.info("Requesting early stopping at global step %d", step)
                run_context.session.run(self._signal)
                run_context.request_stop()


class _FollowTheChief(SessionRunHook):
    def begin(self) -> None:
        self._signal = _stop_signal()

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs:
        return SessionRunArgs(self._signal)

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        if run_values.results:
            run_context.request_stop()


def make_early_stopping_hook(
    estimator: Estimator,
    should_stop_fn: Callable[[], bool],
    run_every_secs: float | None = 60,
    run_every_steps: int | None = None,
) -> SessionRunHook:
    """A hook that asks `should_stop_fn` periodically. To count in steps, pass `run_every_secs=None`."""
    if not isinstance(estimator, Estimator):
        raise TypeError(f"`estimator` must have type `tf.estimator.Estimator`. Got: {type(estimator)}")
    if run_every_secs is not None and run_every_steps is not None:
        raise ValueError("Only one of `run_every_secs` and `run_every_steps` must be set.")
    if not estimator.config.is_chief:
        return _FollowTheChief()
    return _DecideToStop(should_stop_fn, SecondOrStepTimer(run_every_secs, run_every_steps))


def _history(estimator: Estimator, metric: str, folder: str | None, min_steps: int) -> dict[int, float]:
    results = read_results(os.path.join(folder or estimator.eval_dir(), "events.out.tfevents.*"))
    return {step: metrics[metric] for step, metrics in results.items() if step >= min_steps}


def _passing(better: Better) -> Callable[..., SessionRunHook]:
    def stop_if_past_hook(
        estimator: Estimator,
        metric_name: str,
        threshold: float,
        eval_dir: str | None = None,
        min_steps: int = 0,
        run_every_secs: float | None = 60,
        run_every_steps: int | None = None,
    ) -> SessionRunHook:
        """A hook that stops training once an evaluation's metric has passed `threshold`."""

        def passed() -> bool:
            values = _history(estimator, metric_name, eval_dir, min_steps).values()
            return any(better(value, threshold) for value in values)

        return make_early_stopping_hook(estimator, passed, run_every_secs, run_every_steps)

    return stop_if_past_hook


stop_if_higher_hook = _passing(operator.gt)
stop_if_lower_hook = _passing(operator.lt)


def _stalled(history: dict[int, float], better: Better, patience: int) -> bool:
    best = None
    for step, value in history.items():
        if best is None or better(value, history[best]):
            best = step
        if step - best >= patience:
            return True
    return False


def stop_if_no_increase_hook(
    estimator: Estimator,
    metric_name: str,
    max_steps_without_increase: int,
    eval_dir: str | None = None,
    min_steps: int = 0,
    run_every_secs: float | None = 60,
    run_every_steps: int | None = None,
) -> SessionRunHook:
    """A hook that stops training once the metric's highest value is that many steps old."""

    def stalled() -> bool:
        history = _history(estimator, metric_name, eval_dir, min_steps)
        return _stalled(history, operator.gt, max_steps_without_increase)

    return make_early_stopping_hook(estimator, stalled, run_every_secs, run_every_steps)


def stop_if_no_decrease_hook(
    estimator: Estimator,
    metric_name: str,
    max_steps_without_decrease: int,
    eval_dir: str | None = None,
    min_steps: int = 0,
    run_every_secs: float | None = 60,
    run_every_steps: int | None = None,
) -> SessionRunHook:
    """A hook that stops training once the metric's lowest value is that many steps old."""

    def stalled() -> bool:
        history = _history(estimator, metric_name, eval_dir, min_steps)
        return _stalled(history, operator.lt, max_steps_without_decrease)

    return make_early_stopping_hook(estimator, stalled, run_every_secs, run_every_steps)


class _StopAtCheckpointStep(StepHook):
    def __init__(self, estimator: Estimator, last_step: int, wait_secs: float) -> None:
        self._estimator = estimator
        self._last_step = last_step
        self._wait_secs = wait_secs

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        if run_values.results + 1 >= self._last_step:
            checkpoint = self._estimator.latest_checkpoint()
            if checkpoint and load_variable(checkpoint, GraphKeys.GLOBAL_STEP) >= self._last_step:
                run_context.request_stop()
            else:
                time.sleep(self._wait_secs)


def make_stop_at_checkpoint_step_hook(
    estimator: Estimator, last_step: int, wait_after_file_check_secs: float = 30
) -> SessionRunHook:
    """The chief stops at `last_step`, and the other workers once a checkpoint has reached it."""
    if estimator.config.is_chief:
        return StopAtStepHook(last_step=last_step)
    return _StopAtCheckpointStep(estimator, last_step, wait_after_file_check_secs)

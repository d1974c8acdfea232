"""`contrib.learn.monitors`, which came before hooks. They count steps from 1."""

from __future__ import annotations

import math
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from evergraph.estimator import estimator as core
from evergraph.graph import GraphKeys, Tensor, get_collection
from evergraph.platform import logging
from evergraph.platform.arguments import call_with_named
from evergraph.platform.overrides import ChecksOverrides
from evergraph.saving.checkpoint_state import latest_checkpoint
from evergraph.training.hooks.base import SessionRunArgs, SessionRunContext, SessionRunHook, SessionRunValues
from evergraph.variables.global_step import get_global_step

if TYPE_CHECKING:
    from evergraph.contrib.learn.data_feeder import Data, InputFn
    from evergraph.contrib.learn.estimator import Estimator
    from evergraph.contrib.learn.metric_spec import Metrics
    from evergraph.session import Session

# A tensor, or its name, or its op's.
Request = Tensor | str
Outputs = Mapping[Request, object]


class BaseMonitor:
    """Subclasses override any of these steps. Only the chief runs them, unless `run_on_all_workers`."""

    run_on_all_workers = False
    _estimator: Estimator | core.Estimator | None = None

    def set_estimator(self, estimator: Estimator | core.Estimator) -> None:
        self._estimator = estimator

    def begin(self, max_steps: int | None = None) -> None:
        """The graph is built, and can still be added to."""

    def step_begin(self, step: int) -> list[Request]:
        """What to fetch with this step."""
        return []

    def step_end(self, step: int, output: Outputs) -> bool | None:
        """`output` has the values that all monitors asked for. True stops the training."""
        return False

    def post_step(self, step: int, session: Session) -> None:
        """The step is over, and the session is free for other runs."""

    def end(self, session: Session | None = None) -> None:
        """Training is over."""


class EveryN(BaseMonitor):
    """Calls its `every_n_*` methods in the first steps, and then every so many."""

    def __init__(self, every_n_steps: int = 100, first_n_steps: int = 1) -> None:
        self._every_n_steps, self._first_n_steps = every_n_steps, first_n_steps
        self._last_active_step = self._latest_step = 0

    def every_n_step_begin(self, step: int) -> list[Request]:
        return []

    def every_n_step_end(self, step: int, outputs: Outputs) -> bool | None:
        return False

    def every_n_post_step(self, step: int, session: Session | None) -> None:
        """Also called for the last step of all."""

    def _is_due(self, step: int) -> bool:
        return step <= self._first_n_steps or step - self._last_active_step >= self._every_n_steps

    def step_begin(self, step: int) -> list[Request]:
        return self.every_n_step_begin(step) if self._is_due(step) else []

    def step_end(self, step: int, output: Outputs) -> bool | None:
        return self._is_due(step) and self.every_n_step_end(step, output)

    def post_step(self, step: int, session: Session) -> None:
        self._latest_step = step
        if self._is_due(step):
            self.every_n_post_step(step, session)
            self._last_active_step = step

    def end(self, session: Session | None = None) -> None:
        if self._latest_step != self._last_active_step:
            self.every_n_post_step(self._latest_step, session)


class StopAtStep(BaseMonitor):
    """Stops after `num_steps` more steps, or at `last_step`."""

    run_on_all_workers = True

    def __init__(self, num_steps: int | None = None, last_step: int | None = None) -> None:
        if (num_steps is None) == (last_step is None):
            raise ValueError("StopAtStep takes num_steps, or else last_step.")
        self._num_steps, self._last_step = num_steps or 0, last_step

    def step_end(self, step: int, output: Outputs) -> bool:
        if self._last_step is None:
            self._last_step = step - 1 + self._num_steps
        return step >= self._last_step


class PrintTensor(EveryN):
    """Logs tensors, given as a list of names or as a dict from labels to names."""

    def __init__(
        self, tensor_names: Iterable[str] | dict[str, Request], every_n: int = 100, first_n: int = 1
    ) -> None:
        super().__init__(every_n, first_n)
        self._labelled: Mapping[str, Request] = (
            tensor_names if isinstance(tensor_names, dict) else {name: name for name in tensor_names}
        )

    def every_n_step_begin(self, step: int) -> list[Request]:
        return list(self._labelled.values())

    def every_n_step_end(self, step: int, outputs: Outputs) -> None:
        shown = (f"{label} = {outputs[name]!s}" for label, name in self._labelled.items())
        logging.info("Step %d: %s", step, ", ".join(shown))


class LoggingTrainable(PrintTensor):
    """Logs the trainable variables whose names match `scope`."""

    def __init__(self, scope: str | None = None, every_n: int = 100, first_n: int = 1) -> None:
        super().__init__((), every_n, first_n)
        self._scope = scope

    def begin(self, max_steps: int | None = None) -> None:
        variables = get_collection(GraphKeys.TRAINABLE_VARIABLES, self._scope)
        self._labelled = {variable.name: variable.value() for variable in variables}


class CaptureVariable(EveryN):
    """Keeps the values of a named tensor in `values`, by step."""

    def __init__(self, var_name: str, every_n: int = 100, first_n: int = 1) -> None:
        super().__init__(every_n, first_n)
        self._var_name, self.values = var_name, dict[int, object]()

    def every_n_step_begin(self, step: int) -> list[Request]:
        return [self._var_name]

    def every_n_step_end(self, step: int, outputs: Outputs) -> None:
        self.values[step] = outputs[self._var_name]


class ValidationMonitor(EveryN, ChecksOverrides):
    """Every so many steps it evaluates the latest checkpoint, if that is new.

    Training stops when the metric was last at its best `early_stopping_rounds` steps ago.
    """

    def __init__(
        self,
        x: Data = None,
        y: Data = None,
        input_fn: InputFn | None = None,
        batch_size: int | None = None,
        eval_steps: int | None = None,
        every_n_steps: int = 100,
        metrics: Metrics | None = None,
        hooks: Sequence[SessionRunHook] | None = None,
        early_stopping_rounds: int | None = None,
        early_stopping_metric: str = "loss",
        early_stopping_metric_minimize: bool = True,
        name: str | None = None,
        check_interval_secs: float | None = 5,
    ) -> None:
        if x is None and input_fn is None:
            raise ValueError("There is no data to validate on: pass x, or input_fn.")
        super().__init__(every_n_steps, first_n_steps=-1)
        self.x, self.y, self.batch_size, self.metrics = x, y, batch_size, metrics
        self.input_fn, self.eval_steps, self.hooks, self.name = input_fn, eval_steps, hooks, name
        self.early_stopping_rounds = early_stopping_rounds
        self.early_stopping_metric = early_stopping_metric
        self.early_stopping_metric_minimize = early_stopping_metric_minimize
        self._interval, self._last_time = check_interval_secs or 0, -math.inf
        self._checkpoint: str | None = None
        self.early_stopped = False
        self.best_step: int | None = None
        self.best_value: float | None = None
        self.best_metrics: dict[str, float] | None = None

    def every_n_step_end(self, step: int, outputs: Outputs) -> bool:
        if self._estimator is None:
            raise ValueError("Missing call to set_estimator, which replace_monitors_with_hooks makes.")
        if time.monotonic() < self._last_time + self._interval:
            return False
        self._last_time, checkpoint = time.monotonic(), latest_checkpoint(self._estimator.model_dir)
        if checkpoint in (None, self._checkpoint):
            return False
        self._checkpoint = checkpoint
        names = "x", "y", "batch_size", "metrics", "input_fn", "hooks", "name"
        given: dict[str, Any] = {
            name: getattr(self, name) for name in names if getattr(self, name) is not None
        }
        if isinstance(self._estimator, core.Estimator) and given.keys() & names[:4]:
            raise ValueError(
                "A tf.estimator.Estimator needs input_fn, and takes no x, y, batch_size or metrics."
            )
        metrics = self._estimator.evaluate(steps=self.eval_steps, **given)
        logging.info("Validation (step %d): %s", step, ", ".join(f"{k} = {v!s}" for k, v in metrics.items()))
        self.early_stopped = self._is_stale(step, metrics)
        return self.early_stopped

    def _is_stale(self, step: int, metrics: dict[str, float]) -> bool:
        if self.early_stopping_rounds is None:
            return False
        if self.early_stopping_metric not in metrics:
            raise ValueError(f"Metric {self.early_stopping_metric} missing from outputs {sorted(metrics)}.")
        value, sign = metrics[self.early_stopping_metric], 1 if self.early_stopping_metric_minimize else -1
        if self.best_value is None or sign * value < sign * self.best_value:
            self.best_step, self.best_value, self.best_metrics = step, value, metrics
        return step - (self.best_step or 0) >= self.early_stopping_rounds


Monitors = Iterable[BaseMonitor | SessionRunHook] | None


class RunHookAdapterForMonitors(SessionRunHook):
    """One hook that runs several monitors."""

    def __init__(self, monitors: Sequence[BaseMonitor]) -> None:
        self._monitors = monitors

    def begin(self) -> None:
        self._global_step = get_global_step()
        for monitor in self._monitors:
            monitor.begin(max_steps=None)

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs:
        self._step = int(run_context.session.run(self._global_step)) + 1
        self._requests = [each for monitor in self._monitors for each in monitor.step_begin(self._step) or ()]
        return SessionRunArgs(
            [f"{each}:0" if isinstance(each, str) and ":" not in each else each for each in self._requests]
        )

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        output = dict(zip(self._requests, run_values.results or ()))
        for monitor in self._monitors:
            if monitor.step_end(self._step, output):
                run_context.request_stop()
        for monitor in self._monitors:
            monitor.post_step(self._step, run_context.session)

    def end(self, session: Session) -> None:
        for monitor in self._monitors:
            call_with_named(monitor.end, session=session)


def replace_monitors_with_hooks(
    monitors_or_hooks: Monitors, estimator: Estimator | core.Estimator
) -> list[SessionRunHook]:
    """The hooks, and then one more for the monitors that this task runs."""
    hooks, monitors = list[SessionRunHook](), list[BaseMonitor]()
    for each in monitors_or_hooks or ():
        if isinstance(each, SessionRunHook):
            hooks.append(each)
        elif estimator.config.is_chief or each.run_on_all_workers:
            each.set_estimator(estimator)
            monitors.append(each)
    return [*hooks, RunHookAdapterForMonitors(monitors)] if monitors else hooks

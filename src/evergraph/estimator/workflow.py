"""`train_and_evaluate`: training with an evaluation of each new checkpoint, alone or as a cluster's task."""

from __future__ import annotations

import math
import os
import time
from collections import namedtuple
from collections.abc import Iterable
from typing import Any, Self

from evergraph.distribute.servers.server import Server
from evergraph.estimator.estimator import Estimator, InputFn
from evergraph.estimator.exporters import Exporter
from evergraph.estimator.spec import checked_hooks
from evergraph.graph import GraphKeys
from evergraph.platform import logging
from evergraph.saving.checkpoint_state import checkpoints_iterator
from evergraph.training.hooks.checkpoints import CheckpointSaverListener
from evergraph.training.sessions.monitored_session import Hooks

_DELAY_PER_WORKER_SECS = 5
_MAX_DELAY_SECS = 60


def _check_input(input_fn: Any, role: str, steps: int | None) -> None:
    if not callable(input_fn):
        raise TypeError(f"`input_fn` must be callable, given: {input_fn!r}")
    if steps is not None and steps <= 0:
        raise ValueError(f"Must specify {role} > 0, given: {steps}")


_TrainFields = namedtuple("_TrainFields", "input_fn max_steps hooks")
_EvalFields = namedtuple("_EvalFields", "input_fn steps name hooks exporters start_delay_secs throttle_secs")


class TrainSpec(_TrainFields):
    """The arguments of `Estimator.train`."""

    __slots__ = ()

    def __new__(cls, input_fn: InputFn, max_steps: int | None = None, hooks: Hooks = None) -> Self:
        _check_input(input_fn, "max_steps", max_steps)
        return super().__new__(cls, input_fn, max_steps, checked_hooks(hooks))


def _checked_exporters(given: Any) -> tuple[Exporter, ...]:
    exporters = tuple(given) if isinstance(given, Iterable) else (given,) if given else ()
    if not all(isinstance(exporter, Exporter) for exporter in exporters):
        raise TypeError(f"`exporters` must be an Exporter, an iterable of Exporter, or `None`: {given!r}")
    names = [exporter.name for exporter in exporters]
    if not all(name and isinstance(name, str) for name in names) or len(set(names)) < len(names):
        raise ValueError(f"`exporters` must have unique names, which are strings. They are {names}.")
    return exporters


class EvalSpec(_EvalFields):
    """The arguments of `Estimator.evaluate`, the least time between evaluations, and what to export."""

    __slots__ = ()

    def __new__(
        cls,
        input_fn: InputFn,
        steps: int | None = 100,
        name: str | None = None,
        hooks: Hooks = None,
        exporters: Exporter | Iterable[Exporter] | None = None,
        start_delay_secs: float = 120,
        throttle_secs: float = 600,
    ) -> Self:
        _check_input(input_fn, "steps", steps)
        if not isinstance(name, str | None):
            raise TypeError(f"`name` must be string, given: {name!r}")
        for role, secs in {"start_delay_secs": start_delay_secs, "throttle_secs": throttle_secs}.items():
            if secs < 0:
                raise ValueError(f"Must specify {role} >= 0, given: {secs}")
        checked = checked_hooks(hooks), _checked_exporters(exporters)
        return super().__new__(cls, input_fn, steps, name, *checked, start_delay_secs, throttle_secs)


class _Evaluator(CheckpointSaverListener):
    """Evaluates checkpoints, and then calls the exporters."""

    def __init__(self, estimator: Estimator, spec: EvalSpec, max_steps: int | None) -> None:
        self._estimator = estimator
        self._spec = spec
        self._max_steps = max_steps
        self._saved_before = False
        self._last_step: int | None = None
        self._last_time = -math.inf
        self.outcome: tuple[Any, Any] = (None, None)

    def evaluate(self, checkpoint: str | None) -> bool:
        """Return whether that was the last checkpoint of the training."""
        estimator, spec = self._estimator, self._spec
        self._last_time = time.monotonic()
        results = estimator.evaluate(spec.input_fn, spec.steps, spec.hooks, checkpoint, spec.name)
        self._last_step = results[GraphKeys.GLOBAL_STEP]
        is_final = bool(self._max_steps and self._last_step >= self._max_steps)
        base = os.path.join(estimator.model_dir, "export")
        exports = [
            exporter.export(
                estimator=estimator,
                export_path=os.path.join(base, exporter.name),
                checkpoint_path=checkpoint,
                eval_result=results,
                is_the_final_export=is_final,
            )
            for exporter in spec.exporters
        ]
        self.outcome = results, exports
        return is_final

    def after_save(self, session: Any, global_step_value: int) -> None:
        # The first checkpoint is written before any step.
        if self._saved_before and time.monotonic() >= self._last_time + self._spec.throttle_secs:
            self.evaluate(self._estimator.latest_checkpoint())
        self._saved_before = True

    def end(self, session: Any, global_step_value: int) -> None:
        if global_step_value != self._last_step:
            self.evaluate(self._estimator.latest_checkpoint())


def _run_task(
    estimator: Estimator, train_spec: TrainSpec, eval_spec: EvalSpec, evaluator: _Evaluator
) -> None:
    config = estimator.config
    if config.task_type == "evaluator":
        time.sleep(eval_spec.start_delay_secs)
        for checkpoint in checkpoints_iterator(estimator.model_dir, eval_spec.throttle_secs):
            if evaluator.evaluate(checkpoint):
                return
    if config.master:
        server = Server(
            config.cluster_spec, config.task_type, config.task_id, config.protocol, config.session_config
        )
        if config.task_type == "ps":
            server.join()
    if config.task_type == "worker" and not config._task.is_mirrored:
        # Workers join one by one, which steadies the first asynchronous steps.
        longest = config.experimental_max_worker_delay_secs
        delay = min(
            _MAX_DELAY_SECS if longest is None else longest, (config.task_id + 1) * _DELAY_PER_WORKER_SECS
        )
        logging.info("Waiting %d secs before starting training.", delay)
        time.sleep(delay)
    listeners = [evaluator] if config.task_type == "master" else []
    estimator.train(train_spec.input_fn, train_spec.hooks, None, train_spec.max_steps, listeners)


def train_and_evaluate(estimator: Estimator, train_spec: TrainSpec, eval_spec: EvalSpec) -> Any:
    """Train, and return the last evaluation's results and exports. A task of a cluster does its part only."""
    for role, given, kind in [
        ("estimator", estimator, Estimator),
        ("train_spec", train_spec, TrainSpec),
        ("eval_spec", eval_spec, EvalSpec),
    ]:
        if not isinstance(given, kind):
            raise TypeError(f"`{role}` must have type `tf.estimator.{kind.__name__}`. Got: {type(given)}")
    evaluator, config = _Evaluator(estimator, eval_spec, train_spec.max_steps), estimator.config
    if config.cluster_spec or config.task_type == "evaluator":
        return _run_task(estimator, train_spec, eval_spec, evaluator)
    estimator.train(train_spec.input_fn, train_spec.hooks, None, train_spec.max_steps, [evaluator])
    return evaluator.outcome

"""When a periodic hook is due, by the clock or by the global step."""

from __future__ import annotations

import time
from typing import Any

from evergraph import ops
from evergraph.graph import Graph, Tensor, TensorLike, get_default_graph, name_scope
from evergraph.training.hooks.base import SessionRunArgs, SessionRunContext, SessionRunHook
from evergraph.variables import get_global_step

_READ_KEY = "global_step_read_op_cache"


def _read(step: Any) -> Tensor:
    # Among several workers the initial value is a broadcast, which one worker's hook must not run alone.
    strategy = getattr(step, "distribute_strategy", None)
    is_shared = strategy is not None and strategy.extended._worker_count > 1
    return step.read_value() if is_shared else step.initialized_value()


def global_step_read(graph: Graph | None = None) -> Tensor | None:
    """The graph's one copy of the global step as it is before a run's update, or None if there is no step."""
    graph = graph or get_default_graph()
    if not graph.get_collection(_READ_KEY):
        step = get_global_step(graph)
        if step is None:
            return None
        with graph.as_default(), name_scope(None), name_scope(f"{step.op.name}/"):
            value = step if isinstance(step, Tensor) else _read(step)
            # The sum has a buffer of its own, which a later increment cannot change.
            graph.add_to_collection(_READ_KEY, value + 0)
    return graph.get_collection(_READ_KEY)[0]


def increment_global_step(increment: TensorLike, graph: Graph | None = None) -> Tensor:
    """An op that adds to the step, after the read that the hooks of the same run see."""
    graph = graph or get_default_graph()
    step = get_global_step(graph)
    if step is None:
        raise ValueError("There is no global step to increment. Call tf.train.get_or_create_global_step().")
    read = global_step_read(graph)
    with graph.as_default(), graph.name_scope(f"{step.op.name}/"), graph.control_dependencies([read]):
        return ops.assign_add(step, increment)


class SecondOrStepTimer:
    """Due at first, and then once `every_secs` or `every_steps` have passed since it last triggered."""

    def __init__(self, every_secs: float | None = None, every_steps: int | None = None) -> None:
        if every_secs is None and every_steps is None:
            raise ValueError("Either every_secs or every_steps should be provided.")
        if every_secs is not None and every_steps is not None:
            raise ValueError("Can not provide both every_secs and every_steps.")
        self._every_secs = every_secs
        self._every_steps = every_steps
        self.reset()

    def reset(self) -> None:
        self._last_triggered_step: Any = None
        self._last_triggered_time = 0.0

    def should_trigger_for_step(self, step: int) -> bool:
        last = self._last_triggered_step
        if last is None or last == step:
            return last is None
        if self._every_secs is not None:
            return time.time() >= self._last_triggered_time + self._every_secs
        return bool(step >= last + self._every_steps)

    def update_last_triggered_step(self, step: int) -> tuple[Any, Any]:
        """Note a trigger, and return the seconds and steps since the one before: both None the first time."""
        last, then = self._last_triggered_step, self._last_triggered_time
        self._last_triggered_step, self._last_triggered_time = step, time.time()
        return (None, None) if last is None else (self._last_triggered_time - then, step - last)

    def last_triggered_step(self) -> int | None:
        return self._last_triggered_step


class StepHook(SessionRunHook):
    """A hook that follows the global step.

    Each run fetches the step from before its update. Only when one more step would make the hook act does
    it spend a second run on learning whether the step really moved.
    """

    _global_step_tensor: Any = None
    _steps_per_run = 1

    def _set_steps_per_run(self, steps_per_run: int) -> None:
        """For a training loop in the graph, which takes several steps in one run."""
        self._steps_per_run = steps_per_run

    def begin(self) -> None:
        self._global_step_tensor = global_step_read()
        if self._global_step_tensor is None:
            raise RuntimeError(
                f"Global step should be created to use {type(self).__name__}. "
                "Call tf.train.get_or_create_global_step() while building the graph."
            )

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs | None:
        return SessionRunArgs(self._global_step_tensor)

    def _step(self, session: Any) -> Any:
        return session.run(self._global_step_tensor)

    def _step_if_due(self, timer: SecondOrStepTimer, session: Any, step_before: int) -> Any:
        """The step after this run if `timer` triggers for it, or else None."""
        if not timer.should_trigger_for_step(step_before + self._steps_per_run):
            return None
        step = self._step(session)
        return step if timer.should_trigger_for_step(step) else None

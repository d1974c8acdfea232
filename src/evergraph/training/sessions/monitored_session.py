"""Sessions that set up their model, start its threads and call hooks around each run."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable
from typing import Any, NoReturn, Self

from evergraph import errors
from evergraph.data.queue_runner import start_queue_runners
from evergraph.graph import Graph, get_default_graph
from evergraph.session import Session
from evergraph.training.coordinator import Coordinator
from evergraph.training.hooks.base import SessionRunHook
from evergraph.training.hooks.checkpoints import CheckpointSaverHook
from evergraph.training.hooks.reporting import StepCounterHook, SummarySaverHook
from evergraph.training.sessions.scaffold import (
    ChiefSessionCreator,
    Scaffold,
    SessionCreator,
    WorkerSessionCreator,
)
from evergraph.training.sessions.wrappers import CoordinatedSession, HookedSession, RecoverableSession

Hooks = Iterable[SessionRunHook] | None

USE_DEFAULT: Any = object()


class _Launcher:
    """Makes each session, with its threads, and remembers the latest."""

    def __init__(self, creator: SessionCreator, hooks: list[SessionRunHook], grace_secs: float) -> None:
        self._creator = creator
        self._hooks = hooks
        self._grace_secs = grace_secs
        self._graph = get_default_graph()
        self.tf_sess: Any = None
        self.coord: Any = None

    def __call__(self) -> CoordinatedSession:
        # Recovery may happen where another graph is the default.
        with self._graph.as_default():
            self.tf_sess = self._creator.create_session()
            self.coord = Coordinator(clean_stop_exception_types=())
            start_queue_runners(self.tf_sess, self.coord)
            for hook in self._hooks:
                hook.after_create_session(self.tf_sess, self.coord)
        return CoordinatedSession(HookedSession(self.tf_sess, self._hooks), self.coord, self._grace_secs)


class MonitoredSession:
    """A ready session with hooks, which is made anew after an `AbortedError` or `UnavailableError`.

    Making one finalizes the graph. In a `with` block, `OutOfRangeError` and `StopIteration` end it quietly.
    """

    _recovers = True

    class StepContext:
        """What `run_step_fn` hands to its function. Running `session` calls no hooks."""

        def __init__(self, session: Session, run_with_hooks_fn: Callable[..., Any]) -> None:
            self.session = session
            self.run_with_hooks = run_with_hooks_fn

        def request_stop(self) -> NoReturn:
            """Leave the monitored session's `with` block."""
            raise StopIteration("step_fn has requested the iterations to stop.")

    def __init__(
        self,
        session_creator: SessionCreator | None = None,
        hooks: Hooks = None,
        stop_grace_period_secs: float = 120,
    ) -> None:
        self._graph_was_finalized = get_default_graph().finalized
        self._hooks = list(hooks or ())
        for hook in self._hooks:
            hook.begin()
        launcher = _Launcher(session_creator or ChiefSessionCreator(), self._hooks, stop_grace_period_secs)
        self._coordinated_creator = launcher
        self._sess: RecoverableSession | CoordinatedSession | None = (
            RecoverableSession(launcher) if self._recovers else launcher()
        )

    def _tf_sess(self) -> Any:
        return self._coordinated_creator.tf_sess

    def _is_closed(self) -> bool:
        return self._sess is None

    def _open(self) -> RecoverableSession | CoordinatedSession:
        if self._sess is None:
            raise RuntimeError("Session is already closed.")
        return self._sess

    @property
    def graph(self) -> Graph | None:
        return None if self._sess is None else self._tf_sess().graph

    def run(self, fetches: Any, feed_dict: Any = None, options: Any = None, run_metadata: Any = None) -> Any:
        """`Session.run`, together with what the hooks add."""
        return self._open().attempt(lambda hooked: hooked.run(fetches, feed_dict, options, run_metadata))

    def run_step_fn(self, step_fn: Callable[..., Any]) -> Any:
        """Return `step_fn(step_context)`. After a recovery the whole function is called again."""
        parameters = tuple(inspect.signature(step_fn).parameters)
        if parameters not in (("step_context",), ("self", "step_context")):
            raise ValueError(
                f"`step_fn` may either have one `step_context` argument, or `self` too. Got {parameters}."
            )
        return self._open().attempt(lambda hooked: step_fn(self.StepContext(self._tf_sess(), hooked.run)))

    def should_stop(self) -> bool:
        """Whether a hook or a thread has asked to stop, or the session is closed."""
        return self._sess is None or self._sess.should_stop()

    def close(self) -> None:
        """End the hooks and the threads, and raise the error of a thread that failed."""
        self._close(orderly=True)

    def _close(self, orderly: bool) -> None:
        self._open()
        graph = self._tf_sess().graph
        try:
            for hook in self._hooks if orderly else ():
                hook.end(self._tf_sess())
        finally:
            try:
                self._open().close()
            finally:
                self._sess = self._coordinated_creator.tf_sess = self._coordinated_creator.coord = None
                if not self._graph_was_finalized:
                    graph._unsafe_unfinalize()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> bool:
        orderly = kind in (None, errors.OutOfRangeError, StopIteration)
        self._close(orderly)
        return orderly


class SingularMonitoredSession(MonitoredSession):
    """A monitored session for one process: it is always the chief, and does not recover."""

    _recovers = False

    def __init__(
        self,
        hooks: Hooks = None,
        scaffold: Scaffold | None = None,
        master: str = "",
        config: Any = None,
        checkpoint_dir: str | None = None,
        stop_grace_period_secs: float = 120,
        checkpoint_filename_with_path: str | None = None,
    ) -> None:
        creator = ChiefSessionCreator(scaffold, master, config, checkpoint_dir, checkpoint_filename_with_path)
        super().__init__(creator, hooks, stop_grace_period_secs)

    def raw_session(self) -> Session:
        """The plain session, whose runs call no hooks."""
        return self._tf_sess()


def _period(steps: Any, secs: Any, **default: float) -> dict[str, Any]:
    """A hook's `save_steps` and `save_secs`. It is empty if the hook is not wanted."""
    named = {"save_steps": steps, "save_secs": secs}
    given = {name: value for name, value in named.items() if value is not USE_DEFAULT} or default
    return given if any(value and value > 0 for value in given.values()) else {}


def MonitoredTrainingSession(
    master: str = "",
    is_chief: bool = True,
    checkpoint_dir: str | None = None,
    scaffold: Scaffold | None = None,
    hooks: Hooks = None,
    chief_only_hooks: Hooks = None,
    save_checkpoint_secs: float | None = USE_DEFAULT,
    save_summaries_steps: int | None = USE_DEFAULT,
    save_summaries_secs: float | None = USE_DEFAULT,
    config: Any = None,
    stop_grace_period_secs: float = 120,
    log_step_count_steps: int | None = 100,
    max_wait_secs: float = 7200,
    save_checkpoint_steps: int | None = USE_DEFAULT,
    summary_dir: str | None = None,
) -> MonitoredSession:
    """A monitored session for training. Other workers wait for the chief, which restores and saves.

    By default the chief writes a checkpoint every 600 seconds and summaries every 100 steps.
    """
    scaffold = scaffold or Scaffold()
    if not is_chief:
        waiter = WorkerSessionCreator(scaffold, master, config, max_wait_secs)
        return MonitoredSession(waiter, hooks, stop_grace_period_secs)
    chores = list(chief_only_hooks or ())
    if summary_dir := summary_dir or checkpoint_dir:
        if log_step_count_steps and log_step_count_steps > 0:
            chores.append(StepCounterHook(log_step_count_steps, output_dir=summary_dir))
        if period := _period(save_summaries_steps, save_summaries_secs, save_steps=100):
            chores.append(SummarySaverHook(output_dir=summary_dir, scaffold=scaffold, **period))
    if checkpoint_dir and (period := _period(save_checkpoint_steps, save_checkpoint_secs, save_secs=600)):
        chores.append(CheckpointSaverHook(checkpoint_dir, scaffold=scaffold, **period))
    creator = ChiefSessionCreator(scaffold, master, config, checkpoint_dir)
    return MonitoredSession(creator, [*chores, *(hooks or ())], stop_grace_period_secs)

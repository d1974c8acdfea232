"""The layers of a monitored session, from the inside out: hooks, threads, recovery.

Each keeps the next in `_sess`, a chain that programs follow to reach the plain session.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from tensorboard.compat.proto.config_pb2 import RunMetadata, RunOptions

from evergraph import errors
from evergraph.platform import logging
from evergraph.session import Session
from evergraph.training.coordinator import Coordinator
from evergraph.training.hooks.base import SessionRunArgs, SessionRunContext, SessionRunHook, SessionRunValues

T = TypeVar("T")

# How a run fails when another task of the cluster has gone away or restarted.
PREEMPTIONS = (errors.AbortedError, errors.UnavailableError)

_STRONGEST_WINS = (
    "trace_level",
    "timeout_in_ms",
    "inter_op_thread_pool",
    "output_partition_graphs",
    "report_tensor_allocations_upon_oom",
)


def _add_feeds(feeds: dict[Any, Any], more: Any, by_whom: str) -> None:
    if twice := [key for key in more or () if key in feeds]:
        raise RuntimeError(f"Same tensor is fed by {by_whom}. Conflict(s): {twice}")
    feeds.update(more or ())


class HookedSession:
    """Joins what the hooks ask for to each run."""

    def __init__(self, sess: Session, hooks: Sequence[SessionRunHook]) -> None:
        self._sess = sess
        self._hooks = hooks
        self._should_stop = False

    graph = property(lambda self: self._sess.graph)

    def should_stop(self) -> bool:
        return self._should_stop

    def close(self) -> None:
        self._sess.close()

    def run(self, fetches: Any, feed_dict: Any = None, options: Any = None, run_metadata: Any = None) -> Any:
        if self._should_stop:
            raise RuntimeError("Run called even after should_stop requested.")
        context = SessionRunContext(SessionRunArgs(fetches, feed_dict), self._sess)
        requests = [hook.before_run(context) or SessionRunArgs(None) for hook in self._hooks]
        options, run_metadata = options or RunOptions(), run_metadata or RunMetadata()
        feeds: dict[Any, Any] = {}
        for request in requests:
            _add_feeds(feeds, request.feed_dict, "two hooks")
            for field in _STRONGEST_WINS if request.options else ():
                setattr(options, field, max(getattr(options, field), getattr(request.options, field)))
        _add_feeds(feeds, feed_dict, "a SessionRunHook and user")

        extra = [request.fetches for request in requests if request.fetches is not None]
        result, extra_results = self._sess.run([fetches, extra], feeds, options, run_metadata)
        shares = iter(extra_results)
        for hook, request in zip(self._hooks, requests):
            share = None if request.fetches is None else next(shares)
            hook.after_run(context, SessionRunValues(share, options, run_metadata))
        self._should_stop |= context.stop_requested
        return result


class CoordinatedSession:
    """Ties a session to the threads that feed it."""

    def __init__(self, hooked: HookedSession, coord: Coordinator, stop_grace_period_secs: float) -> None:
        self._sess = hooked
        self._coord = coord
        self._grace = stop_grace_period_secs

    def attempt(self, action: Callable[[HookedSession], T]) -> T:
        try:
            return action(self._sess)
        except Exception:
            # A queue that closed because its thread lost a task is a preemption, not the end of input.
            try:
                self._coord.raise_requested_exception()
            except PREEMPTIONS:
                raise
            except Exception:
                pass
            raise

    def should_stop(self) -> bool:
        self._coord.raise_requested_exception()
        return self._coord.should_stop() or self._sess.should_stop()

    def close(self) -> None:
        self._coord.request_stop()
        try:
            self._coord.join(stop_grace_period_secs=self._grace, ignore_live_threads=True)
        finally:
            with contextlib.suppress(errors.OpError):
                self._sess._sess.close()


class RecoverableSession:
    """Replaces its session after a preemption, and tries again."""

    def __init__(self, create: Callable[[], CoordinatedSession]) -> None:
        self._create = create
        self._sess = self._connect()

    def _connect(self) -> CoordinatedSession:
        while True:
            try:
                return self._create()
            except PREEMPTIONS as error:
                logging.info("A task went away while the session was made; trying again. Error: %s", error)

    def _recovering(self, action: Callable[[CoordinatedSession], T]) -> T:
        while True:
            try:
                return action(self._sess)
            except PREEMPTIONS as error:
                logging.info("A task went away; going on in a new session. Error: %s", error)
                self.close()
                self._sess = self._connect()

    def attempt(self, action: Callable[[HookedSession], T]) -> T:
        return self._recovering(lambda session: session.attempt(action))

    def should_stop(self) -> bool:
        try:
            return self._recovering(CoordinatedSession.should_stop)
        except Exception:
            return True  # A thread has failed. Closing the session raises its error.

    def close(self) -> None:
        with contextlib.suppress(*PREEMPTIONS):
            self._sess.close()

"""The threads that keep queues filled."""

from __future__ import annotations

import atexit
import contextlib
import functools
import threading
import time
import weakref
from collections.abc import Callable, Sequence
from typing import Any

from evergraph import errors
from evergraph.data.bursts import run_enqueue
from evergraph.formats.protos.queue_runner_pb2 import QueueRunnerDef
from evergraph.graph import GraphKeys, add_to_collection, get_default_graph, get_default_session
from evergraph.graph.naming import prepend_scope, strip_scope
from evergraph.platform import logging
from evergraph.runtime.session import BaseSession

_EXIT_GRACE_SECS = 2.0
_filling: dict[threading.Thread, BaseSession] = {}


@atexit.register
def _end_threads() -> None:
    # A daemon thread that is inside a kernel when the interpreter goes away aborts the process.
    threads = _filling.copy()
    for session in threads.values():
        BaseSession.close(session)
    deadline = time.monotonic() + _EXIT_GRACE_SECS
    for thread in threads:
        thread.join(max(deadline - time.monotonic(), 0))


class QueueRunner:
    """Runs each of `enqueue_ops` over and over in a thread, and closes `queue` when all their input ends."""

    def __init__(
        self,
        queue: Any = None,
        enqueue_ops: Sequence[Any] | None = None,
        close_op: Any = None,
        cancel_op: Any = None,
        queue_closed_exception_types: tuple[type[errors.OpError], ...] | None = None,
        queue_runner_def: Any = None,
        import_scope: str | None = None,
    ) -> None:
        endings = queue_closed_exception_types
        if queue_runner_def is not None:
            if queue or enqueue_ops:
                raise ValueError("queue_runner_def and queue are mutually exclusive.")
            stored = queue_runner_def
            names = [stored.queue_name, stored.close_op_name, stored.cancel_op_name, *stored.enqueue_op_name]
            find = get_default_graph().as_graph_element
            queue, close_op, cancel_op, *enqueue_ops = [
                find(prepend_scope(name, import_scope)) for name in names
            ]
            codes = stored.queue_closed_exception_types
            endings = tuple(map(errors.exception_type_from_error_code, codes)) or None
        if not queue or not enqueue_ops:
            raise ValueError("Must provide queue and enqueue_ops.")
        if endings is not None and not (
            isinstance(endings, tuple) and endings and all(issubclass(t, errors.OpError) for t in endings)
        ):
            raise TypeError(
                f"queue_closed_exception_types, when provided, must be a tuple of tf.error types, but saw: "
                f"{endings}"
            )
        self.queue = queue
        self.enqueue_ops = enqueue_ops
        self.close_op = queue.close() if close_op is None else close_op
        self.cancel_op = queue.close(cancel_pending_enqueues=True) if cancel_op is None else cancel_op
        self.queue_closed_exception_types = endings or (errors.OutOfRangeError,)
        self.exceptions_raised: list[Exception] = []
        self._running: weakref.WeakKeyDictionary[Any, int] = weakref.WeakKeyDictionary()
        self._lock = threading.Lock()

    @property
    def name(self) -> str:
        return self.queue.name

    def create_threads(
        self, sess: Any, coord: Any = None, daemon: bool = False, start: bool = False
    ) -> list[threading.Thread]:
        """A thread for each op and, with `coord`, one that cancels them; none if they run already.

        Errors go to `coord`, or else to `exceptions_raised`. The threads are always daemons, so that a
        forgotten one cannot keep the process alive.
        """
        with self._lock:
            if self._running.get(sess):
                return []
            self._running[sess] = len(self.enqueue_ops)
            self.exceptions_raised = []
        jobs: list[tuple[str, Callable[[], None]]] = [
            (getattr(op, "name", str(op)), functools.partial(self._fill, sess, op, coord))
            for op in self.enqueue_ops
        ]
        if coord is not None:
            jobs.append(("close_on_stop", functools.partial(self._cancel_on_stop, sess, coord)))
        threads = [
            threading.Thread(target=job, name=f"QueueRunnerThread-{self.name}-{name}", daemon=True)
            for name, job in jobs
        ]
        for thread in threads:
            if coord is not None:
                coord.register_thread(thread)
            if start:
                thread.start()
        return threads

    def _enqueue(self, sess: Any, op: Any) -> None:
        run_enqueue(sess, op, len(self.enqueue_ops))

    def _fill(self, sess: Any, op: Any, coord: Any) -> None:
        exhausted = False
        if isinstance(sess, BaseSession):
            _filling[threading.current_thread()] = sess
        try:
            while coord is None or not coord.should_stop():
                self._enqueue(sess, op)
        except self.queue_closed_exception_types:
            exhausted = True
        except Exception as error:
            if getattr(sess, "_closed", False):
                return
            if coord is None:
                logging.error("Exception in QueueRunner: %s", error)
                self.exceptions_raised.append(error)
                raise
            coord.request_stop(error)
        finally:
            with self._lock:
                self._running[sess] -= 1
                if exhausted and not self._running[sess]:
                    _run_unless_gone(sess, self.close_op)
            _filling.pop(threading.current_thread(), None)

    def _cancel_on_stop(self, sess: Any, coord: Any) -> None:
        coord.wait_for_stop()
        _run_unless_gone(sess, self.cancel_op)

    def to_proto(self, export_scope: str | None = None) -> Any:
        """A `QueueRunnerDef`, or None for a queue outside `export_scope`."""
        if export_scope is not None and not self.name.startswith(export_scope):
            return None
        codes: Any = map(errors.error_code_from_exception_type, self.queue_closed_exception_types)
        return QueueRunnerDef(
            queue_name=strip_scope(self.name, export_scope),
            enqueue_op_name=[strip_scope(op.name, export_scope) for op in self.enqueue_ops],
            close_op_name=strip_scope(self.close_op.name, export_scope),
            cancel_op_name=strip_scope(self.cancel_op.name, export_scope),
            queue_closed_exception_types=codes,
        )

    @staticmethod
    def from_proto(queue_runner_def: Any, import_scope: str | None = None) -> QueueRunner:
        return QueueRunner(queue_runner_def=queue_runner_def, import_scope=import_scope)


def _run_unless_gone(sess: Any, op: Any) -> None:
    # A session that is closed or out of reach has no queue left to close.
    with contextlib.suppress(RuntimeError, errors.OpError):
        sess.run(op)


def add_queue_runner(qr: QueueRunner, collection: str = GraphKeys.QUEUE_RUNNERS) -> None:
    """Have `start_queue_runners` start this runner."""
    add_to_collection(collection, qr)


def start_queue_runners(
    sess: Any = None,
    coord: Any = None,
    daemon: bool = True,
    start: bool = True,
    collection: str = GraphKeys.QUEUE_RUNNERS,
) -> list[threading.Thread]:
    """Start the threads of all the runners in the session's graph."""
    sess = get_default_session() if sess is None else sess
    if sess is None:
        raise ValueError(
            "Cannot start queue runners: No default session is registered. "
            "Pass `sess`, or call this inside `with sess.as_default():`."
        )
    if hasattr(sess, "run_step_fn"):
        return []  # A monitored session has started them itself.
    if not isinstance(sess, BaseSession):
        raise TypeError(f"sess must be a `tf.Session` object. Given class: {type(sess)}")
    with sess.graph.as_default():
        return [
            thread
            for runner in sess.graph.get_collection(collection)
            for thread in runner.create_threads(sess, coord=coord, daemon=daemon, start=start)
        ]

"""Making a session whose variables are ready: restored, initialized, or set up by another task."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from evergraph import errors
from evergraph.graph import Graph, get_default_graph
from evergraph.platform import logging
from evergraph.platform.overrides import ChecksOverrides
from evergraph.saving.checkpoint_state import get_checkpoint_state
from evergraph.session import Session

# A chief is usually only moments behind, so a worker's pauses start short and grow.
_FIRST_PAUSE_SECS = 0.25


def _lacking(check: Any, session: Session) -> str | None:
    """What `check`, a tensor of the names of uninitialized variables, finds missing. None if nothing."""
    if check is None:
        return None
    try:
        names = session.run(check)
    except errors.FailedPreconditionError as error:
        if "uninitialized" not in str(error):
            raise
        return str(error)
    # `assert_variables_initialized` fails by raising, and its int32 result means nothing.
    if names is None or names.dtype == np.int32 or not names.size:
        return None
    return f"Variables not initialized: {', '.join(name.decode() for name in names)}"


class SessionManager(ChecksOverrides):
    """Creates sessions. `ready_op` and `ready_for_local_init_op` give the names of what has no value yet."""

    def __init__(
        self,
        local_init_op: Any = None,
        ready_op: Any = None,
        ready_for_local_init_op: Any = None,
        graph: Graph | None = None,
        recovery_wait_secs: float = 30,
        local_init_run_options: Any = None,
    ) -> None:
        if ready_for_local_init_op is not None and local_init_op is None:
            raise ValueError(
                "If you pass a ready_for_local_init_op you must also pass a local_init_op to run."
            )
        self._local_init_op = local_init_op
        self._ready_op = ready_op
        self._ready_for_local_init_op = ready_for_local_init_op
        self._graph = graph or get_default_graph()
        self._recovery_wait_secs = recovery_wait_secs
        self._local_init_run_options = local_init_run_options

    def prepare_session(
        self,
        master: str,
        init_op: Any = None,
        saver: Any = None,
        checkpoint_dir: str | None = None,
        checkpoint_filename_with_path: str | None = None,
        wait_for_checkpoint: bool = False,
        max_wait_secs: float = 7200,
        config: Any = None,
        init_feed_dict: Any = None,
        init_fn: Callable[[Session], Any] | None = None,
    ) -> Session:
        """A session restored from a checkpoint, or else set up by `init_op` and `init_fn`."""
        session = Session(master, graph=self._graph, config=config)
        patience = max_wait_secs if wait_for_checkpoint else 0
        if not self._restore(session, saver, checkpoint_dir, checkpoint_filename_with_path, patience):
            if init_op is None and not init_fn and self._local_init_op is None:
                raise RuntimeError(
                    "Model is not initialized and no init_op or init_fn or local_init_op was given"
                )
            if init_op is not None:
                session.run(init_op, init_feed_dict)
            if init_fn:
                init_fn(session)
        tried = f"Init op: {getattr(init_op, 'name', init_op)}, init fn: {init_fn}"
        if problem := self._initialize_locals(session):
            raise RuntimeError(
                f"Init operations did not make model ready for local_init.  {tried}, error: {problem}"
            )
        if problem := _lacking(self._ready_op, session):
            raise RuntimeError(f"Init operations did not make model ready.  {tried}, error: {problem}")
        return session

    def recover_session(
        self,
        master: str,
        saver: Any = None,
        checkpoint_dir: str | None = None,
        checkpoint_filename_with_path: str | None = None,
        wait_for_checkpoint: bool = False,
        max_wait_secs: float = 7200,
        config: Any = None,
    ) -> tuple[Session, bool]:
        """A session, and whether a checkpoint made it ready."""
        session = Session(master, graph=self._graph, config=config)
        patience = max_wait_secs if wait_for_checkpoint else 0
        restored = self._restore(session, saver, checkpoint_dir, checkpoint_filename_with_path, patience)
        problem = self._initialize_locals(session)
        if restored and (problem := problem or _lacking(self._ready_op, session)):
            logging.info("Restoring the model did not make it ready: %s", problem)
        return session, restored and not problem

    def wait_for_session(
        self, master: str, config: Any = None, max_wait_secs: float | None = float("inf")
    ) -> Session:
        """A session, once another task has initialized the variables that they share."""
        deadline = time.monotonic() + (float("inf") if max_wait_secs is None else max_wait_secs)
        pause = _FIRST_PAUSE_SECS
        while True:
            session = Session(master, graph=self._graph, config=config)
            problem = self._initialize_locals(session) or _lacking(self._ready_op, session)
            if not problem:
                return session
            with contextlib.suppress(errors.OpError):
                session.close()
            if time.monotonic() + self._recovery_wait_secs > deadline:
                raise errors.DeadlineExceededError.of(
                    f"Session was not ready after waiting {max_wait_secs:.0f} secs. {problem}"
                )
            logging.info("Waiting for model to be ready. %s", problem)
            time.sleep(min(pause, self._recovery_wait_secs))
            pause *= 2

    def _restore(
        self, session: Session, saver: Any, folder: str | None, path: str | None, patience: float
    ) -> bool:
        if folder and path:
            raise ValueError("Can not provide both checkpoint_dir and checkpoint_filename_with_path.")
        if not saver or not (folder or path):
            return False
        if not folder:
            saver.restore(session, path)
            return True
        deadline = time.monotonic() + patience
        while not ((state := get_checkpoint_state(folder)) and state.model_checkpoint_path):
            if time.monotonic() >= deadline:
                return False
            logging.info("Waiting for checkpoint to be available.")
            time.sleep(self._recovery_wait_secs)
        saver.restore(session, state.model_checkpoint_path)
        saver.recover_last_checkpoints(state.all_model_checkpoint_paths)
        return True

    def _initialize_locals(self, session: Session) -> str | None:
        """Run the local init op, or return why that is not possible yet."""
        if self._local_init_op is None:
            return None
        if problem := _lacking(self._ready_for_local_init_op, session):
            return problem
        logging.info("Running local_init_op.")
        session.run(self._local_init_op, options=self._local_init_run_options)
        logging.info("Done running local_init_op.")
        return None

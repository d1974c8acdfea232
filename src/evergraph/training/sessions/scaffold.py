"""The ops that set a model up, and the creators that make sessions from them."""

from __future__ import annotations

import abc
import functools
from collections.abc import Callable
from typing import Any, Self

from evergraph import ops, variables
from evergraph.graph import GraphKeys, Operation, add_to_collection, get_collection, get_default_graph
from evergraph.ops.summaries import merge_all
from evergraph.platform import logging
from evergraph.saving.saver import Saver
from evergraph.session import Session
from evergraph.training.sessions.session_manager import SessionManager


def _report_globals() -> Any:
    return variables.report_uninitialized_variables(variables.global_variables())


class Scaffold:
    """What initializes, checks, summarizes and saves a model. `finalize` supplies the parts not given.

    `init_fn(scaffold, session)` runs after `init_op`; neither runs when a checkpoint is restored.
    """

    def __init__(
        self,
        init_op: Any = None,
        init_feed_dict: Any = None,
        init_fn: Callable[[Scaffold, Session], Any] | None = None,
        ready_op: Any = None,
        ready_for_local_init_op: Any = None,
        local_init_op: Any = None,
        summary_op: Any = None,
        saver: Any = None,
        copy_from_scaffold: Scaffold | None = None,
    ) -> None:
        if not isinstance(copy_from_scaffold, Scaffold | None):
            raise TypeError(f"copy_from_scaffold is not a Scaffold instance: {copy_from_scaffold!r}")

        def part(name: str, given: Any) -> Any:
            return getattr(copy_from_scaffold, name, None) if given is None else given

        self._init_op = part("_init_op", init_op)
        self._init_feed_dict = part("_init_feed_dict", init_feed_dict)
        self._user_init_fn = part("_user_init_fn", init_fn)
        self._ready_op = part("_ready_op", ready_op)
        self._ready_for_local_init_op = part("_ready_for_local_init_op", ready_for_local_init_op)
        self._local_init_op = part("_local_init_op", local_init_op)
        self._summary_op = part("_summary_op", summary_op)
        self._saver = part("_saver", saver)

    init_op = property(lambda self: self._init_op)
    init_feed_dict = property(lambda self: self._init_feed_dict)
    ready_op = property(lambda self: self._ready_op)
    ready_for_local_init_op = property(lambda self: self._ready_for_local_init_op)
    local_init_op = property(lambda self: self._local_init_op)
    summary_op = property(lambda self: self._summary_op)
    saver = property(lambda self: self._saver)

    @property
    def init_fn(self) -> Callable[[Session], Any] | None:
        return functools.partial(self._user_init_fn, self) if self._user_init_fn else None

    def finalize(self) -> Self:
        """Take each missing part from its collection or build it, and finalize the default graph."""
        defaults: list[tuple[str, str, Callable[[], Any]]] = [
            ("init_op", GraphKeys.INIT_OP, variables.global_variables_initializer),
            ("ready_op", GraphKeys.READY_OP, variables.report_uninitialized_variables),
            ("ready_for_local_init_op", GraphKeys.READY_FOR_LOCAL_INIT_OP, _report_globals),
            ("local_init_op", GraphKeys.LOCAL_INIT_OP, self.default_local_init_op),
            ("summary_op", GraphKeys.SUMMARY_OP, merge_all),
            ("saver", GraphKeys.SAVERS, functools.partial(Saver, sharded=True, allow_empty=True)),
        ]
        for name, key, build in defaults:
            if getattr(self, name) is None:
                setattr(self, f"_{name}", self.get_or_default(name, key, build))
        self._saver.build()
        get_default_graph().finalize()
        logging.info("Graph was finalized.")
        return self

    @staticmethod
    def get_or_default(arg_name: str, collection_key: str, default_constructor: Callable[[], Any]) -> Any:
        """The collection's one item. An empty collection first gets what the constructor makes."""
        items = get_collection(collection_key)
        if len(items) > 1:
            raise RuntimeError(
                f'More than one item in the collection "{collection_key}". '
                f"Choose one with tf.train.Scaffold({arg_name}=...)."
            )
        if items:
            return items[0]
        made = default_constructor()
        if made is not None:
            add_to_collection(collection_key, made)
        return made

    @staticmethod
    def default_local_init_op() -> Operation:
        """An op that initializes the local variables and the lookup tables."""
        tables = get_collection(GraphKeys.TABLE_INITIALIZERS)
        return ops.group(variables.local_variables_initializer(), *tables)


class SessionCreator(abc.ABC):
    """What a monitored session asks for a new session, at first and after each failure."""

    @abc.abstractmethod
    def create_session(self) -> Session: ...


def _manager_for(scaffold: Scaffold) -> SessionManager:
    scaffold.finalize()
    return SessionManager(scaffold.local_init_op, scaffold.ready_op, scaffold.ready_for_local_init_op)


class ChiefSessionCreator(SessionCreator):
    """Restores the model from a checkpoint, or initializes it if there is none."""

    def __init__(
        self,
        scaffold: Scaffold | None = None,
        master: str = "",
        config: Any = None,
        checkpoint_dir: str | None = None,
        checkpoint_filename_with_path: str | None = None,
    ) -> None:
        self._scaffold = scaffold or Scaffold()
        self._master = master
        self._config = config
        self._checkpoint_dir = checkpoint_dir
        self._checkpoint_filename_with_path = checkpoint_filename_with_path

    def create_session(self) -> Session:
        scaffold = self._scaffold
        return _manager_for(scaffold).prepare_session(
            self._master,
            init_op=scaffold.init_op,
            saver=scaffold.saver,
            checkpoint_dir=self._checkpoint_dir,
            checkpoint_filename_with_path=self._checkpoint_filename_with_path,
            config=self._config,
            init_feed_dict=scaffold.init_feed_dict,
            init_fn=scaffold.init_fn,
        )


class WorkerSessionCreator(SessionCreator):
    """Waits until the chief has made the model ready."""

    def __init__(
        self,
        scaffold: Scaffold | None = None,
        master: str = "",
        config: Any = None,
        max_wait_secs: float = 1800,
    ) -> None:
        self._scaffold = scaffold or Scaffold()
        self._master = master
        self._config = config
        self._max_wait_secs = max_wait_secs

    def create_session(self) -> Session:
        manager = _manager_for(self._scaffold)
        return manager.wait_for_session(self._master, config=self._config, max_wait_secs=self._max_wait_secs)

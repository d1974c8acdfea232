"""What `Checkpoint.restore` returns: the restore still to be run, and checks of what it covers."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Self

from evergraph.formats.checkpoint import Reader, open_checkpoint
from evergraph.graph import (
    SaveableObject,
    executing_eagerly,
    get_default_graph,
    get_default_session,
    init_scope,
)
from evergraph.saving import object_graph
from evergraph.saving.eager_saving import restore_now
from evergraph.saving.saver import Saver
from evergraph.variables import VariableV2

# The node and the attribute that each checkpoint key goes to.
Values = dict[str, tuple[Any, str]]


def session_or_default(session: Any) -> Any:
    session = session or get_default_session()
    if session is None and not executing_eagerly():
        raise ValueError("A checkpoint needs a session: pass one, or make one the default session.")
    return session


def saveables_of(values: Values) -> dict[str, SaveableObject]:
    return {key: object_graph.attributes(node)[name](name=key) for key, (node, name) in values.items()}


class LoadStatus:
    """Matches objects at each call, so that those made since `restore()` count too."""

    def __init__(self, root: Any, path: str | None, saver_for: Callable[[Values], Saver]) -> None:
        self._root, self._path, self._saver_for = root, path, saver_for
        if path is not None:
            reader = open_checkpoint(path)
            self._proto = object_graph.stored_graph(reader)
            self._keys = set(reader.tensors)
            if self._proto is not None:  # One key may stand for several tensors, as a table's does.
                self._keys = {entry.checkpoint_key for node in self._proto.nodes for entry in node.attributes}
            self._begin(reader)

    def _begin(self, reader: Reader) -> None:
        # Now, since the graph may be finalized by the time of the run.
        self._saver_for(self._matched())

    def _matched(self) -> Values:
        if self._path is None:
            raise AssertionError("No checkpoint specified (save_path=None); nothing is being restored.")
        if self._proto is None:
            # A Saver's checkpoint. It must have every variable, but knows no counter.
            found = object_graph.snapshot(self._root).values.values()
            named = {node._shared_name: (node, name) for node, name in found if isinstance(node, VariableV2)}
            counter = self._root.save_counter
            return {
                key: value for key, value in named.items() if key in self._keys or value[0] is not counter
            }
        return {
            entry.checkpoint_key: (node, entry.name)
            for number, node in object_graph.match(self._root, self._proto).items()
            for entry in self._proto.nodes[number].attributes
            if entry.name in object_graph.attributes(node)
        }

    def _unmatched(self, matched: Values) -> Values:
        covered = {(id(node), name) for key, (node, name) in matched.items() if key in self._keys}
        values = object_graph.snapshot(self._root).values
        return {key: (node, name) for key, (node, name) in values.items() if (id(node), name) not in covered}

    def assert_existing_objects_matched(self) -> Self:
        """Raise AssertionError unless the checkpoint has a value for all of the objects' state."""
        if missing := self._unmatched(self._matched()):
            raise AssertionError(
                f"Python objects were not bound to checkpointed values in {self._path}: {sorted(missing)}"
            )
        return self

    def assert_consumed(self) -> Self:
        """Raise AssertionError unless the objects and the checkpoint match in both directions."""
        self.assert_existing_objects_matched()
        # Keras stores a layer's configuration too, and never reads it.
        if unused := sorted(
            key for key in self._keys - self._matched().keys() if not key.endswith("_CONFIG_JSON")
        ):
            raise AssertionError(f"Unresolved object in checkpoint {self._path}: nothing here takes {unused}")
        return self

    def assert_nontrivial_match(self) -> Self:
        """Raise AssertionError if nothing but the save counter matches."""
        counter = self._root.save_counter
        if not any(node is not counter and key in self._keys for key, (node, _) in self._matched().items()):
            raise AssertionError(
                f"Nothing except the root object matched a checkpointed value in {self._path}."
            )
        return self

    def expect_partial(self) -> Self:
        """Accept unused values. They are never warned about, so this only says so to the reader."""
        return self

    def run_restore_ops(self, session: Any = None) -> None:
        """Restore all that matches."""
        self._saver_for(self._matched()).restore(session_or_default(session), self._path)

    def initialize_or_restore(self, session: Any = None) -> None:
        """Restore all that matches, and initialize the other variables."""
        session, matched = session_or_default(session), {}
        if self._path is not None:
            matched = self._matched()
            self.run_restore_ops(session)
        others = [node for node, _ in self._unmatched(matched).values() if isinstance(node, VariableV2)]
        session.run([variable.initializer for variable in others])


class EagerLoadStatus(LoadStatus):
    """Restores at once what exists. What joins the objects later is restored before any variable is used."""

    def __init__(self, root: Any, path: str | None, saver_for: Callable[[Values], Saver]) -> None:
        self._deferred = get_default_graph().deferred_restores
        super().__init__(root, path, saver_for)

    def _begin(self, reader: Reader) -> None:
        self._restored: set[str] = set()
        self._deferred.waiting.pop(self._root, None)
        self._restore_due(reader)

    def run_restore_ops(self, session: Any = None) -> None:
        self._deferred.restore_due(is_first_use=True)

    def _restore_due(self, reader: Reader) -> None:
        due = {
            key: value
            for key, value in self._matched().items()
            if key not in self._restored and (self._proto is not None or key in self._keys)
        }
        with init_scope():
            restore_now(reader, list(saveables_of(due).values()))
        self._restored.update(due)
        if any(not key.endswith("_CONFIG_JSON") for key in self._keys - self._restored):
            self._await_more(reader)
        else:
            self._deferred.waiting.pop(self._root, None)

    def _await_more(self, reader: Reader) -> None:
        """Keep the reader open, so that all variables get their values from one checkpoint."""
        # A new weight or slot is in its place by its first use. Anything else is attached by the program.
        has_changed: Callable[[], bool] = bool
        if self._proto is not None:
            has_changed = object_graph.watch_vacancies(
                object_graph.match(self._root, self._proto), self._proto
            )

        def look_again(is_first_use: bool) -> None:
            if is_first_use or has_changed():
                self._restore_due(reader)

        self._deferred.waiting[self._root] = look_again

    initialize_or_restore = run_restore_ops

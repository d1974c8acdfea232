"""Named lists that a graph keeps, and the standard names."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager
from typing import Any, TypeVar

from evergraph.graph.origin import Origin, user_line
from evergraph.graph.surroundings import Surroundings

T = TypeVar("T")


class GraphKeys:
    """The collections that the library itself fills and reads."""

    GLOBAL_VARIABLES = "variables"
    VARIABLES = GLOBAL_VARIABLES
    LOCAL_VARIABLES = "local_variables"
    METRIC_VARIABLES = "metric_variables"
    MODEL_VARIABLES = "model_variables"
    TRAINABLE_VARIABLES = "trainable_variables"
    TRAINABLE_RESOURCE_VARIABLES = "trainable_resource_variables"
    MOVING_AVERAGE_VARIABLES = "moving_average_variables"
    CONCATENATED_VARIABLES = "concatenated_variables"
    GLOBAL_STEP = "global_step"
    EVAL_STEP = "eval_step"

    WEIGHTS = "weights"
    BIASES = "biases"
    ACTIVATIONS = "activations"
    LOSSES = "losses"
    REGULARIZATION_LOSSES = "regularization_losses"
    UPDATE_OPS = "update_ops"
    TRAIN_OP = "train_op"
    SUMMARIES = "summaries"
    SUMMARY_OP = "summary_op"

    INIT_OP = "init_op"
    LOCAL_INIT_OP = "local_init_op"
    READY_OP = "ready_op"
    READY_FOR_LOCAL_INIT_OP = "ready_for_local_init_op"
    TABLE_INITIALIZERS = "table_initializer"
    QUEUE_RUNNERS = "queue_runners"
    RESOURCES = "resources"
    LOCAL_RESOURCES = "local_resources"

    SAVERS = "savers"
    SAVEABLE_OBJECTS = "saveable_objects"
    ASSET_FILEPATHS = "asset_filepaths"
    COND_CONTEXT = "cond_context"
    WHILE_CONTEXT = "while_context"

    # Tuples, which no export or listing of keys includes. Programs read and clear them all the same.
    _VARSTORE_KEY = ("__variable_store",)
    _VARSCOPESTORE_KEY = ("__varscope",)

    _VARIABLE_COLLECTIONS = (
        GLOBAL_VARIABLES,
        LOCAL_VARIABLES,
        METRIC_VARIABLES,
        MODEL_VARIABLES,
        TRAINABLE_VARIABLES,
        MOVING_AVERAGE_VARIABLES,
        CONCATENATED_VARIABLES,
        TRAINABLE_RESOURCE_VARIABLES,
    )


# What a function adds to these reaches its caller: variables, and what a session needs to run the graph.
_SHARED_WITH_FUNCTIONS = (
    *GraphKeys._VARIABLE_COLLECTIONS,
    GraphKeys._VARSTORE_KEY,
    GraphKeys._VARSCOPESTORE_KEY,
    GraphKeys.GLOBAL_STEP,
    GraphKeys.TABLE_INITIALIZERS,
    GraphKeys.ASSET_FILEPATHS,
    GraphKeys.SAVEABLE_OBJECTS,
    GraphKeys.COND_CONTEXT,
    GraphKeys.WHILE_CONTEXT,
)


class Collections:
    """The part of Graph that keeps collections."""

    surroundings: Surroundings

    def __init__(self) -> None:
        self._collections: dict[Hashable, list[Any]] = {}
        self._finalized = False
        # For errors and warnings: the collections that were read, and the filters that found no variable.
        self.looked_up: set[Hashable] = set()
        self.empty_filters: dict[tuple[Hashable, str], Origin] = {}

    def _check_not_finalized(self) -> None:
        if self._finalized:
            raise RuntimeError(
                "Graph is finalized and cannot be modified. Build this op before the graph is "
                "finalized, and feed it the values that change."
            )

    def _home_of(self, name: Hashable) -> dict[Hashable, list[Any]]:
        own = self.surroundings.function_collections
        return self._collections if own is None or name in _SHARED_WITH_FUNCTIONS else own

    def collections_of_a_function(self) -> AbstractContextManager[None]:
        """A block that sees the present losses, updates and so on, and keeps its own to itself."""
        seen = self.surroundings.function_collections or self._collections
        copies = {name: list(items) for name, items in seen.items() if name not in _SHARED_WITH_FUNCTIONS}
        return self.surroundings.changed(function_collections=copies)

    def private_collection(self, name: Hashable, make: Callable[[], T]) -> T:
        """The one item of a collection, which is made if there is none, even in a finalized graph."""
        items: list[T] = self.get_collection_ref(name)
        if not items:
            items.append(make())
        return items[0]

    @property
    def collections(self) -> list[Hashable]:
        return list(self._collections)

    def get_all_collection_keys(self) -> list[str]:
        return [key for key in self._collections if isinstance(key, str)]

    def add_to_collection(self, name: Hashable, value: Any) -> None:
        self._check_not_finalized()
        self.get_collection_ref(name).append(value)

    def add_to_collections(self, names: Any, value: Any) -> None:
        """Add `value` once to each of `names`, which may also be a single name."""
        for name in [names] if isinstance(names, str) else dict.fromkeys(names):
            self.add_to_collection(name, value)

    def get_collection_ref(self, name: Hashable) -> list[Any]:
        """The list itself, so that changing it changes the collection."""
        return self._home_of(name).setdefault(name, [])

    def get_collection(self, name: Hashable, scope: str | None = None) -> list[Any]:
        """A copy of the list. `scope` is a regular expression that the start of an item's name must match."""
        self.looked_up.add(name)
        items = self._home_of(name).get(name, [])
        if scope is None:
            return list(items)
        matches = re.compile(scope).match
        found = [item for item in items if hasattr(item, "name") and matches(item.name)]
        if not found and name in GraphKeys._VARIABLE_COLLECTIONS and isinstance(scope, str):
            self.empty_filters[name, scope] = user_line()
        return found

    def clear_collection(self, name: Hashable) -> None:
        self._check_not_finalized()
        self._home_of(name).pop(name, None)

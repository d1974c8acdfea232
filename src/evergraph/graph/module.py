"""`tf.Module`: a named owner of variables and other modules."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from typing import Any

from evergraph.graph import nest
from evergraph.graph.operators import VariableLike
from evergraph.graph.saveables import AutoTrackable
from evergraph.graph.scopes import name_scope
from evergraph.platform.snake_case import snake_case


class Module(AutoTrackable):
    """Finds its variables and submodules among its attributes, however they are nested."""

    # Attributes that a subclass keeps out of the search.
    _TF_MODULE_IGNORED_PROPERTIES = frozenset(
        ("_self_unconditional_checkpoint_dependencies", "_self_unconditional_dependency_names")
    )

    def __init__(self, name: str | None = None) -> None:
        if name is None:
            name = snake_case(type(self).__name__, word_ends="a-z0-9")
        elif not name.isidentifier():
            raise ValueError(f"{name!r} is not a valid module name: it must be a Python identifier.")
        self._name = name
        with name_scope(name) as self._scope_name:
            pass

    @property
    def name(self) -> str:
        return self._name

    @property
    def name_scope(self) -> name_scope:
        return name_scope(self._scope_name)

    @classmethod
    def with_name_scope(cls, method: Callable[..., Any]) -> Callable[..., Any]:
        """Decorates a method to run in its module's name scope."""

        @functools.wraps(method)
        def scoped(self: Module, *args: Any, **kwargs: Any) -> Any:
            with self.name_scope:
                return method(self, *args, **kwargs)

        return scoped

    def _flatten(
        self,
        recursive: bool = True,
        predicate: Callable[[Any], bool] | None = None,
        attribute_traversal_key: Callable[[str], Any] | None = None,
        with_path: bool = False,
    ) -> Iterator[Any]:
        """The values that pass `predicate`. With `with_path`, a value comes once for each path to it."""
        seen = None if with_path else {id(self)}
        for path, leaf in _members(self, recursive, attribute_traversal_key, seen):
            if predicate is None or predicate(leaf):
                yield (path, leaf) if with_path else leaf

    @property
    def variables(self) -> tuple[Any, ...]:
        return tuple(Module._flatten(self, predicate=lambda member: isinstance(member, VariableLike)))

    @property
    def trainable_variables(self) -> tuple[Any, ...]:
        return tuple(variable for variable in self.variables if variable.trainable)

    @property
    def submodules(self) -> tuple[Any, ...]:
        return tuple(Module._flatten(self, predicate=_is_module))


def _members(
    module: Any, recursive: bool, order: Callable[[str], Any] | None, seen: set[int] | None
) -> Iterator[tuple[tuple[Any, ...], Any]]:
    """A module's own values with their paths, by attribute name, and then those of its submodules."""
    children = []
    ignored = getattr(module, "_TF_MODULE_IGNORED_PROPERTIES", ())
    for name in sorted(vars(module), key=order):
        if name.startswith("_self_") or name in ignored:
            continue
        held = vars(module)[name]
        # A layer's record for checkpoints is in another order than its weights, and keeps replaced ones.
        held = getattr(module, "_sublayers", held) if name == "_tracked" else held
        for path, leaf in nest.flatten_with_tuple_paths(held):
            if seen is not None:
                if id(leaf) in seen:
                    continue
                seen.add(id(leaf))
            yield (name, *path), leaf
            children += [((name, *path), leaf)] if recursive and _is_module(leaf) else []
    for start, child in children:
        yield from (((*start, *path), leaf) for path, leaf in _members(child, recursive, order, seen))


def _is_module(value: Any) -> bool:
    """Layers are modules too, though not by their class."""
    return hasattr(type(value), "submodules")

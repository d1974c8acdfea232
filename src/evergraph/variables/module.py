"""`tf.Module`: a named owner of variables and other modules."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterator
from typing import Any

from evergraph.graph import AutoTrackable, VariableLike, name_scope, nest


class Module(AutoTrackable):
    """Finds its variables and submodules among its attributes, however they are nested."""

    def __init__(self, name: str | None = None) -> None:
        if name is None:
            name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=.)(?=[A-Z][a-z])", "_", type(self).__name__).lower()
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

    def _members(self, seen: set[int]) -> Iterator[Any]:
        """The module's own values by attribute name, and then those of its submodules."""
        children = []
        for name, value in sorted(vars(self).items()):
            # A layer's record for checkpoints is in another order than its weights, and keeps replaced ones.
            held = getattr(self, "_sublayers", value) if name == "_tracked" else value
            for leaf in () if name.startswith("_self_") else nest.flatten(held):
                if id(leaf) not in seen:
                    seen.add(id(leaf))
                    yield leaf
                    children += [leaf] if _is_module(leaf) else []
        for child in children:
            yield from Module._members(child, seen)

    @property
    def variables(self) -> tuple[Any, ...]:
        return tuple(member for member in self._members({id(self)}) if isinstance(member, VariableLike))

    @property
    def trainable_variables(self) -> tuple[Any, ...]:
        return tuple(variable for variable in self.variables if variable.trainable)

    @property
    def submodules(self) -> tuple[Any, ...]:
        return tuple(filter(_is_module, self._members({id(self)})))


def _is_module(value: Any) -> bool:
    """Layers are modules too, though not by their class."""
    return hasattr(type(value), "submodules")

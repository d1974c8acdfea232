"""Templates: functions that create their variables on the first call and share them afterwards."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Mapping
from typing import Any

from evergraph.graph import GraphKeys, Trackable, executing_eagerly, get_collection, user_line
from evergraph.variables.creators import variable_creator_scope
from evergraph.variables.request import Function
from evergraph.variables.store import EagerVariableStore, default_store
from evergraph.variables.variable_scope import VariableScope, enter_scope, unique_scope_name, variable_scope


def make_template(
    name_: str,
    func_: Function,
    create_scope_now_: bool = False,
    unique_name_: str | None = None,
    custom_getter_: Function | None = None,
    **kwargs: Any,
) -> Template:
    """Wrap `func_` so that all calls share what it gets from `get_variable`. `kwargs` go to each call.

    The scope is `unique_name_`, or `name_` made unique, under the scope of the first call, or under the
    current one with `create_scope_now_`.
    """
    function = functools.partial(func_, **kwargs) if kwargs else func_
    return Template(name_, function, create_scope_now_, unique_name_, custom_getter_)


class Template(Trackable):
    """A function with a variable scope of its own. Checkpoints know its variables by their names in it."""

    def __init__(
        self,
        name: str,
        func: Function,
        create_scope_now: bool = False,
        unique_name: str | None = None,
        custom_getter: Function | None = None,
    ) -> None:
        if name is None:
            raise ValueError("name cannot be None: a template needs one for its variable scope.")
        if unique_name is not None and executing_eagerly():
            raise ValueError(
                "unique_name_ cannot be used when eager execution is enabled: each eager template keeps "
                "its own variables. To share them, share the template."
            )
        self.name, self.func = name, func
        self.variable_scope: VariableScope | None = None
        self._unique_name, self._custom_getter = unique_name, custom_getter
        self._sharing = self._variables_created = False
        self._origin = user_line()
        self._children: dict[str, Any] = {}
        # Eagerly, only a store keeps variables. A template made inside another shares that one's.
        self._template_store = EagerVariableStore(default_store()) if executing_eagerly() else None
        if create_scope_now:
            with contextlib.ExitStack() as stack:
                self.variable_scope = enter_scope(
                    stack, unique_name or unique_scope_name(name), custom_getter=custom_getter
                )

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self.variable_scope is None:
            with variable_scope(self._unique_name, self.name, custom_getter=self._custom_getter) as scope:
                self.variable_scope = scope
                return self._call(args, kwargs)
        with variable_scope(self.variable_scope, reuse=self._sharing):
            return self._call(args, kwargs)

    def _call(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        trainable = get_collection(GraphKeys.TRAINABLE_VARIABLES)
        # Sharing starts now, so that a function which calls its own template finds its variables.
        was_sharing, self._sharing = self._sharing, True
        try:
            with contextlib.ExitStack() as stack:
                if self._template_store is not None:
                    stack.enter_context(self._template_store.as_default())
                if not was_sharing:
                    stack.enter_context(variable_creator_scope(self._adopt))
                result = self.func(*args, **kwargs)
            added = get_collection(GraphKeys.TRAINABLE_VARIABLES)[len(trainable) :]
            if was_sharing and added:
                raise ValueError(
                    f"Trainable variable created when calling a template after the first time: {added}. "
                    "A template shares only what comes from tf.get_variable, not from tf.Variable."
                )
        except Exception as error:
            self._sharing = was_sharing
            message, *rest = error.args or ("",)
            error.args = (
                f'{message}\nThe template "{self.name}" was originally defined at {self._origin}.',
                *rest,
            )
            raise
        self._variables_created = True
        return result

    def _adopt(self, make: Function, trackable_parent: Any = None, **keywords: Any) -> Any:
        """The creator of the first call. An inner template's variables are that template's children."""
        prefix = self.variable_scope_name or ""
        variable = make(trackable_parent=(self, prefix[:-1]), **keywords)
        child, name = trackable_parent or (variable, keywords["name"])
        if name and name.startswith(prefix):
            self._children[name.removeprefix(prefix)] = child
        return variable

    def _trackable_children(self) -> Mapping[str, Any]:
        return self._children

    @property
    def variable_scope_name(self) -> str | None:
        """The scope's name with a closing slash, which makes it a safe prefix to filter by."""
        if self.variable_scope is None:
            return None
        name = self.variable_scope.name
        return name if not name or name.endswith("/") else name + "/"

    def _own(self, key: str) -> list[Any]:
        if not self._variables_created:
            return []
        if self._template_store is None or key == GraphKeys.LOCAL_VARIABLES:
            return get_collection(key, self.variable_scope_name)
        only_trainable = key == GraphKeys.TRAINABLE_VARIABLES
        kept = (
            self._template_store.trainable_variables() if only_trainable else self._template_store.variables()
        )
        return [variable for variable in kept if variable.name.startswith(self.variable_scope_name)]

    @property
    def global_variables(self) -> list[Any]:
        return self._own(GraphKeys.GLOBAL_VARIABLES)

    @property
    def local_variables(self) -> list[Any]:
        return self._own(GraphKeys.LOCAL_VARIABLES)

    @property
    def trainable_variables(self) -> list[Any]:
        return self._own(GraphKeys.TRAINABLE_VARIABLES)

    @property
    def non_trainable_variables(self) -> list[Any]:
        trainable = set(self.trainable_variables)
        return [variable for variable in self.global_variables if variable not in trainable]

    @property
    def variables(self) -> list[Any]:
        return self.global_variables + self.local_variables

    weights = variables
    trainable_weights = trainable_variables
    non_trainable_weights = non_trainable_variables
    var_scope = property(lambda self: self.variable_scope)

"""Variable scopes: the prefix and defaults that `get_variable` works under."""

from __future__ import annotations

import bisect
import contextlib
import itertools
import threading
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from evergraph.graph import (
    GraphKeys,
    TensorLike,
    convert_to_tensor,
    dtypes,
    get_collection,
    get_default_graph,
    graph_of,
    name_scope,
    user_line,
)
from evergraph.variables.provenance import ChainedGetter
from evergraph.variables.request import (
    Device,
    Function,
    Request,
    Reuse,
    VariableAggregation,
    VariableSynchronization,
)

if TYPE_CHECKING:
    from evergraph.variables.store import VariableStore

# A scope's constraint is a default for its own variables too, but no other scope inherits it.
_INHERITED = ("initializer", "regularizer", "caching_device", "partitioner", "dtype", "use_resource")
_OPTIONS = (*_INHERITED, "reuse", "custom_getter", "constraint")


class VariableScope:
    """A prefix for variables' names, whether to share them, and defaults for making them."""

    def __init__(
        self,
        reuse: Reuse,
        name: str = "",
        initializer: Function | TensorLike = None,
        regularizer: Function | None = None,
        caching_device: Device = None,
        partitioner: Function | None = None,
        custom_getter: Function | None = None,
        name_scope: str = "",
        dtype: Any = dtypes.float32,
        use_resource: bool | None = None,
        constraint: Function | None = None,
    ) -> None:
        # Programs assign to `_reuse`, `_name` and the like, so the values live under those names.
        self._reuse = reuse
        self._name = name
        self._initializer = initializer
        self._regularizer = regularizer
        self._caching_device = caching_device
        self._partitioner = partitioner
        self._custom_getter = custom_getter
        self._name_scope = name_scope
        self._dtype = dtype
        self._use_resource = use_resource
        self._constraint = constraint
        self.reuse_cause: str | None = None  # what switched reuse on, for error messages

    reuse = property(lambda self: self._reuse)
    name = property(lambda self: self._name)
    initializer = property(lambda self: self._initializer)
    regularizer = property(lambda self: self._regularizer)
    caching_device = property(lambda self: self._caching_device)
    partitioner = property(lambda self: self._partitioner)
    custom_getter = property(lambda self: self._custom_getter)
    original_name_scope = property(lambda self: self._name_scope)
    dtype = property(lambda self: self._dtype)
    use_resource = property(lambda self: self._use_resource)
    constraint = property(lambda self: self._constraint)

    def reuse_variables(self) -> None:
        """Only share from here on, in this scope and in those opened inside it."""
        self._reuse = True
        where = f'the scope "{self.name}"' if self.name else "the root scope"
        self.reuse_cause = f"reuse_variables() on {where} at {user_line()}"

    def set_initializer(self, initializer: Function | TensorLike) -> None:
        self._initializer = initializer

    def set_regularizer(self, regularizer: Function | None) -> None:
        self._regularizer = regularizer

    def set_caching_device(self, caching_device: Device) -> None:
        self._caching_device = caching_device

    def set_partitioner(self, partitioner: Function | None) -> None:
        self._partitioner = partitioner

    def set_custom_getter(self, custom_getter: Function | None) -> None:
        self._custom_getter = custom_getter

    def set_dtype(self, dtype: Any) -> None:
        self._dtype = dtype

    def set_use_resource(self, use_resource: bool | None) -> None:
        self._use_resource = use_resource

    def get_collection(self, name: Any) -> list[Any]:
        """The members of a collection whose names lie under this scope."""
        return get_collection(name, self.full_name(""))

    def global_variables(self) -> list[Any]:
        return self.get_collection(GraphKeys.GLOBAL_VARIABLES)

    def local_variables(self) -> list[Any]:
        return self.get_collection(GraphKeys.LOCAL_VARIABLES)

    def trainable_variables(self) -> list[Any]:
        return self.get_collection(GraphKeys.TRAINABLE_VARIABLES)

    def get_variable(
        self,
        var_store: VariableStore,
        name: str,
        shape: Any = None,
        dtype: Any = None,
        initializer: Function | TensorLike = None,
        regularizer: Function | None = None,
        reuse: Reuse = None,
        trainable: bool | None = None,
        collections: Collection[Any] | None = None,
        caching_device: Device = None,
        partitioner: Function | None = None,
        validate_shape: bool = True,
        use_resource: bool | None = None,
        custom_getter: Function | None = None,
        constraint: Function | None = None,
        synchronization: VariableSynchronization = VariableSynchronization.AUTO,
        aggregation: VariableAggregation = VariableAggregation.NONE,
    ) -> Any:
        """As `tf.get_variable`, but under this scope and in the given store."""
        request = Request.of(locals())
        with name_scope(None):
            _check_constant_initializer(request)
            request = self.with_defaults(request.but(name=self.full_name(request.name)))
            return var_store.get(request, self.custom_getter if custom_getter is None else custom_getter)

    def with_defaults(self, request: Request) -> Request:
        keys = (*_INHERITED, "reuse", "constraint")
        return request.but(**{key: getattr(self, key) for key in keys if getattr(request, key) is None})

    def full_name(self, name: str) -> str:
        return self.name + "/" + name if self.name else name

    def derive(self, name: str, name_scope: str, options: dict[str, Any]) -> VariableScope:
        """A scope with this one's defaults, except where `options` has others."""
        inherited = {
            key: getattr(self, key) if options.get(key) is None else options[key] for key in _INHERITED
        }
        scope = VariableScope(
            options.get("reuse") or self.reuse,  # so False cannot switch reuse off
            name,
            custom_getter=_chain(options.get("custom_getter"), self.custom_getter),
            name_scope=name_scope,
            constraint=options.get("constraint"),
            **inherited,
        )
        scope.reuse_cause = f"reuse=True at {user_line()}" if options.get("reuse") else self.reuse_cause
        return scope


def _check_constant_initializer(request: Request) -> None:
    if request.dtype is None or request.initializer is None or callable(request.initializer):
        return
    found = convert_to_tensor(request.initializer).dtype.base_dtype
    if found != request.dtype:
        raise ValueError(
            f"Initializer type '{found!r}' and explicit dtype '{request.dtype}' don't match for variable "
            f"{request.name}. A constant initializer is not cast: convert it, or leave dtype out."
        )


def _chain(inner: Function | None, outer: Function | None) -> Function | None:
    if inner is None or outer is None:
        return outer if inner is None else inner
    return ChainedGetter(inner, outer)


class _ScopeState(threading.local):
    """Where one thread stands in one graph."""

    def __init__(self) -> None:
        self.current_scope = VariableScope(False)
        self.taken: list[str] = []  # the scope names that a default name must avoid, sorted

    def take(self, name: str) -> None:
        index = bisect.bisect_left(self.taken, name)
        if self.taken[index : index + 1] != [name]:
            self.taken.insert(index, name)

    def release_children(self, name: str) -> None:
        # "0" is the character after "/", so this range is exactly the names under `name`.
        del self.taken[
            bisect.bisect_left(self.taken, name + "/") : bisect.bisect_left(self.taken, name + "0")
        ]


def _state() -> _ScopeState:
    return get_default_graph().private_collection(GraphKeys._VARSCOPESTORE_KEY, _ScopeState)


def get_variable_scope() -> VariableScope:
    """The current scope of this thread in the default graph."""
    return _state().current_scope


@contextlib.contextmanager
def default_names_restarted(taken: Sequence[str] = ()) -> Iterator[None]:
    """Give out default scope names as if only `taken` were, so that a second pass gets the same ones."""
    state = _state()
    before, state.taken = state.taken, list(taken)
    try:
        yield
    finally:
        state.taken = before


@contextlib.contextmanager
def scope_resumed(scope: VariableScope) -> Iterator[None]:
    """Make `scope` itself the current one, where `variable_scope` would derive another from it."""
    state = _state()
    before, state.current_scope = state.current_scope, scope
    try:
        yield
    finally:
        state.current_scope = before


def taken_scope_names() -> tuple[str, ...]:
    return tuple(_state().taken)


def unique_scope_name(prefix: str) -> str:
    """The first of `prefix`, `prefix_1`, ... that has not been opened in the current scope."""
    state = _state()
    taken, full_name = set(state.taken), state.current_scope.full_name(prefix)
    suffixes = itertools.chain([""], (f"_{index}" for index in itertools.count(1)))
    return prefix + next(suffix for suffix in suffixes if full_name + suffix not in taken)


def enter_scope(
    stack: contextlib.ExitStack, target: str | VariableScope, op_prefix: str | None = None, **options: Any
) -> VariableScope:
    """Make a scope current until `stack` closes, leaving the names of ops alone.

    A name opens a child, whose own children are forgotten afterwards: entering it again then repeats
    their default names, and so finds the same variables. A scope object is a jump, which leaves no
    trace of what was opened inside it.
    """
    state = _state()
    if isinstance(target, VariableScope):
        scope = target.derive(target.name, target.original_name_scope, options)
        state.take(scope.name)
        stack.callback(setattr, state, "taken", state.taken.copy())
    else:
        scope = state.current_scope.derive(
            state.current_scope.full_name(target), target if op_prefix is None else op_prefix, options
        )
        state.take(scope.name)
        stack.callback(state.release_children, scope.name)
    stack.callback(setattr, state, "current_scope", state.current_scope)
    state.current_scope = scope
    return scope


class pure_variable_scope:
    """Open a variable scope and no name scope. `old_name_scope` becomes its `original_name_scope`."""

    def __init__(
        self,
        name_or_scope: str | VariableScope,
        reuse: Reuse = None,
        initializer: Function | TensorLike = None,
        regularizer: Function | None = None,
        caching_device: Device = None,
        partitioner: Function | None = None,
        custom_getter: Function | None = None,
        old_name_scope: str | None = None,
        dtype: Any = dtypes.float32,
        use_resource: bool | None = None,
        constraint: Function | None = None,
    ) -> None:
        given = locals()
        self._chosen = name_or_scope, old_name_scope or None
        self._options = {key: given[key] for key in _OPTIONS}
        self._exits: list[contextlib.ExitStack] = []

    def __enter__(self) -> VariableScope:
        self._exits.append(contextlib.ExitStack())
        return enter_scope(self._exits[-1], *self._chosen, **self._options)

    def __exit__(self, *exception: object) -> None:
        self._exits.pop().close()


class variable_scope(contextlib.ContextDecorator):
    """Open a variable scope, and a name scope with it unless `auxiliary_name_scope` is False.

    `name_or_scope` is a name under the current scope, a scope object to jump to, or None for
    `default_name` made unique. Options left at None are inherited, and so is `reuse=False`.

    Args:
        name_or_scope: A name, a `VariableScope` or None, as above.
        default_name: Gets a suffix such as "_1" if this scope has had one of that name.
        values: Tensors whose graph becomes the default inside.
        initializer: The default of `get_variable` inside. So are the next three, `dtype`, `use_resource` and
            `constraint`.
        regularizer: Gives a loss for each new variable.
        caching_device: Where reads of a variable are kept.
        partitioner: Cuts each new variable into parts.
        custom_getter: Called in place of `get_variable`'s own work, with that as its first argument.
        reuse: True finds existing variables only. `AUTO_REUSE` also creates those that are missing.
        auxiliary_name_scope: False leaves the names of ops as they are, for coming back to a scope.
    """

    def __init__(
        self,
        name_or_scope: str | VariableScope | None,
        default_name: str | None = None,
        values: Sequence[Any] | None = None,
        initializer: Function | TensorLike = None,
        regularizer: Function | None = None,
        caching_device: Device = None,
        partitioner: Function | None = None,
        custom_getter: Function | None = None,
        reuse: Reuse = None,
        dtype: Any = None,
        use_resource: bool | None = None,
        constraint: Function | None = None,
        auxiliary_name_scope: bool = True,
    ) -> None:
        given = locals()
        if name_or_scope is None and default_name is None:
            raise TypeError("If default_name is None then name_or_scope is required: give the scope a name.")
        if not isinstance(reuse, Reuse):
            raise ValueError(
                f"The reuse parameter must be True or False or None, or tf.AUTO_REUSE: got {reuse!r}."
            )
        if not isinstance(auxiliary_name_scope, bool):
            raise TypeError(
                f"The auxiliary_name_scope must be `True` or `False`, not {auxiliary_name_scope!r}."
            )
        self._target = name_or_scope
        self._default_name = default_name or ""
        self._values = values
        self._names_ops = auxiliary_name_scope
        self._options = {key: given[key] for key in _OPTIONS}
        self._chosen: tuple[str | VariableScope, str] | None = None
        self._exits: list[tuple[_ScopeState, VariableScope, contextlib.ExitStack]] = []

    def __enter__(self) -> VariableScope:
        target = self._target
        if not isinstance(target, str | VariableScope | None):
            raise TypeError(
                f"VariableScope: name_or_scope must be a string or VariableScope, not {target!r}."
            )
        if target is None and self._options["reuse"]:
            raise ValueError(
                "reuse=True cannot be used without a name_or_scope: the default name "
                f'"{self._default_name}" is made unique, so there would be nothing to share.'
            )
        with contextlib.ExitStack() as stack:
            if self._values:
                stack.enter_context(graph_of(self._values).as_default())
            op_prefix = self._enter_name_scope(stack)
            # Entering one of these objects again repeats the names that it chose the first time.
            self._chosen = self._chosen or (
                unique_scope_name(self._default_name) if target is None else target,
                op_prefix,
            )
            scope = enter_scope(stack, *self._chosen, **self._options)
            self._exits.append((_state(), scope, stack.pop_all()))
        return scope

    def __exit__(self, *exception: Any) -> None:
        state, scope, stack = self._exits[-1]
        if state.current_scope is not scope and exception[0] is None:
            raise RuntimeError(
                f'Improper nesting of variable_scope: "{scope.name}" is being left while '
                f'"{state.current_scope.name}" is the current one. Leave the inner scope first.'
            )
        del self._exits[-1]
        stack.close()

    def _enter_name_scope(self, stack: contextlib.ExitStack) -> str:
        if not self._names_ops:
            current = get_default_graph().get_name_scope()
            return stack.enter_context(name_scope(current and current + "/"))
        if self._target is None:
            return stack.enter_context(name_scope(self._default_name))
        name = self._target if isinstance(self._target, str) else self._target.name.rpartition("/")[2]
        return name and stack.enter_context(name_scope(name))


@contextlib.contextmanager
def variable_op_scope(
    values: Sequence[Any] | None,
    name_or_scope: str | VariableScope | None,
    default_name: str | None = None,
    initializer: Function | TensorLike = None,
    regularizer: Function | None = None,
    caching_device: Device = None,
    partitioner: Function | None = None,
    custom_getter: Function | None = None,
    reuse: Reuse = None,
    dtype: Any = None,
    use_resource: bool | None = None,
    constraint: Function | None = None,
) -> Iterator[VariableScope]:
    """The old spelling of `variable_scope`, with `values` first."""
    with variable_scope(**locals()) as scope:
        yield scope

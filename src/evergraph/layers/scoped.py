"""`tf.layers.Layer`: a layer whose weights come from `get_variable`, and so can be shared by name."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Iterator
from typing import Any, Self

from evergraph.graph import (
    GraphKeys,
    Operation,
    Tensor,
    VariableLike,
    dtypes,
    executing_eagerly,
    get_collection_ref,
    init_scope,
    name_scope,
    nest,
)
from evergraph.keras import regularizers
from evergraph.keras.backend import settings
from evergraph.keras.engine import base_layer
from evergraph.keras.engine.calls import call_parameters
from evergraph.variables import (
    PartitionedVariable,
    VariableAggregation,
    VariableScope,
    VariableSynchronization,
    get_variable,
    variable_scope,
)


def _collect(key: str, items: list[Any]) -> None:
    if items and not executing_eagerly():
        collection = get_collection_ref(key)
        present = set(map(id, collection))
        collection += [item for item in items if id(item) not in present]


class _Style:
    keras = False


def set_keras_style() -> None:
    """Have all `tf.layers` layers and cells that are made from now on ignore variable scopes."""
    _Style.keras = True


@contextlib.contextmanager
def keras_style_scope() -> Iterator[None]:
    """As `set_keras_style`, for those that are made in the block."""
    before, _Style.keras = _Style.keras, True
    try:
        yield
    finally:
        _Style.keras = before


class Layer(base_layer.Layer):
    """A layer with a variable scope of its own, which it opens at its first call and returns to later.

    Its losses also go to `REGULARIZATION_LOSSES`, and its updates to `UPDATE_OPS`. The keywords `_scope`
    and `_reuse` fix the scope at once and have it reuse.
    """

    _scope: Any = None
    _current_scope: Any = None
    _reuse: Any = None
    _keras_style = False
    _has_variable_scope = True
    _casts_inputs = _follows_global_policy = False
    _owns_attributes = False  # As in 1.15, its weights are only those that it adds itself.
    _use_resource_variables = False

    def __init__(self, trainable: bool = True, name: Any = None, dtype: Any = None, **kwargs: Any) -> None:
        scope, self._reuse = kwargs.pop("_scope", None), kwargs.pop("_reuse", None)
        self._keras_style = _Style.keras
        if self._keras_style and (scope is not None or self._reuse is not None):
            raise ValueError(
                f"scope and reuse arguments not allowed when keras style layers are enabled: {name}"
            )
        super().__init__(trainable=trainable, name=name, dtype=dtype, **kwargs)
        if scope:
            with variable_scope(scope) as self._scope:
                pass

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """A layer with the same settings. Its scope, tensors and variables are shared, not copied."""
        shared = (Tensor, Operation, VariableLike, VariableScope)
        memo.update({id(item): item for item in nest.flatten(vars(self)) if isinstance(item, shared)})
        twin = memo[id(self)] = type(self).__new__(type(self))
        vars(twin).update(copy.deepcopy(vars(self), memo))
        return twin

    def _init_set_name(self, name: Any) -> None:
        default = base_layer.default_layer_name(type(self).__name__)
        is_scope = isinstance(name, VariableScope)
        self._base_name = name.name if is_scope else name or default
        self._name = name if name and not is_scope else f"{default}_{settings.get_uid(default)}"

    @property
    def graph(self) -> None:
        return None

    @property
    def scope_name(self) -> str:
        """The full name of the layer's variable scope."""
        if self._scope is None:
            raise ValueError(f'No name available for layer scope: "{self.name}" has not been used yet.')
        return self._scope.name

    def _set_scope(self, scope: Any = None) -> None:
        if self._scope is None:
            # A default name would be made unique, which leaves nothing to reuse.
            target = self._base_name if scope is None and self._reuse else scope
            with variable_scope(target, default_name=self._base_name) as self._scope:
                pass

    def _own_scope(self) -> variable_scope:
        return variable_scope(self._scope, reuse=self.built or self._reuse, auxiliary_name_scope=False)

    def _name_scope(self) -> str:
        return self.name if self._keras_style else self._current_scope.original_name_scope

    def add_weight(  # type: ignore[override]
        self,
        name: str,
        shape: Any,
        dtype: Any = None,
        initializer: Any = None,
        regularizer: Any = None,
        trainable: bool | None = None,
        constraint: Any = None,
        use_resource: bool | None = None,
        synchronization: VariableSynchronization = VariableSynchronization.AUTO,
        aggregation: VariableAggregation = VariableAggregation.NONE,
        partitioner: Any = None,
        **kwargs: Any,
    ) -> Any:
        """Get a variable in the layer's scope. Only a variable that is new is regularized."""
        if self._keras_style:
            options = constraint, partitioner, use_resource, synchronization, aggregation
            return super().add_weight(
                name, shape, dtype, initializer, regularizer, trainable, *options, **kwargs
            )
        with init_scope():
            known = set(map(id, get_collection_ref(GraphKeys.GLOBAL_VARIABLES))) if regularizer else set()
        if trainable is None:
            trainable = synchronization != VariableSynchronization.ON_READ
        self._set_scope()
        with self._own_scope() as self._current_scope, name_scope(self._name_scope()):
            scope = self._current_scope
            weight = super().add_weight(
                name,
                shape,
                dtype=dtype or self.dtype or dtypes.float32,
                initializer=scope.initializer if initializer is None else initializer,
                trainable=trainable and self.trainable,
                constraint=constraint,
                partitioner=partitioner,
                use_resource=use_resource or self._use_resource_variables or scope.use_resource,
                synchronization=synchronization,
                aggregation=aggregation,
                getter=get_variable,
                **kwargs,
            )
            if not getattr(weight, "trainable", False):  # a custom getter has the last word
                self._freeze(weight)
            parts = weight if isinstance(weight, PartitionedVariable) else [weight]
            if regularizer and known.isdisjoint(map(id, parts)):
                self._penalize_weight(name, weight, regularizers.get(regularizer))
        return weight

    def add_loss(self, losses: Any, inputs: Any = None) -> None:
        """Add to `losses` and to the collection. A function is called once now, for the collection."""
        tensors, functions = len(self._losses), len(self._callable_losses)
        super().add_loss(losses, inputs)
        if not executing_eagerly():
            new = [loss for loss, _ in self._losses[tensors:]]
            new += [function() for function in self._callable_losses[functions:]]
            _collect(GraphKeys.REGULARIZATION_LOSSES, [loss for loss in new if loss is not None])

    def __call__(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        """Call the layer in its variable scope. The keyword `scope` chooses that at the first call."""
        scope = kwargs.pop("scope", None)
        if self._keras_style:
            if scope is not None:
                raise ValueError(f"scope argument not allowed when keras style layers are enabled: {scope}")
            return super().__call__(inputs, *args, **kwargs)
        self._set_scope(scope)
        with self._own_scope() as self._current_scope:
            if "scope" in call_parameters(self)[0]:
                kwargs["scope"] = self._current_scope
            outputs = super().__call__(inputs, *args, **kwargs)
        if not executing_eagerly():
            _collect(GraphKeys.UPDATE_OPS, self.updates)
        return outputs

"""`get_variable` and its relatives, where a call becomes a request."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

from evergraph.graph import GraphKeys, TensorLike, dtypes, name_scope
from evergraph.platform.patches import patchable
from evergraph.variables.request import (
    Device,
    Function,
    Request,
    Reuse,
    VariableAggregation,
    VariableSynchronization,
)
from evergraph.variables.store import default_store
from evergraph.variables.variable_scope import get_variable_scope, variable_scope


def get_variable(
    name: str,
    shape: Any = None,
    dtype: Any = None,
    initializer: Function | TensorLike = None,
    regularizer: Function | None = None,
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
    """Create the variable `name` in the current variable scope, or find it if the scope is reusing.

    Name scopes play no part. Arguments left at None come from the scope, and without any initializer
    floats are Glorot uniform and other types zero.

    Args:
        name: Its full name is the scope's, a slash, and this.
        shape: Needed for a new variable, unless `initializer` is a value. An existing one must match it.
        dtype: By default the scope's, which is float32 at first.
        initializer: A function of the shape and dtype, or the initial value itself.
        regularizer: A function of the new variable, whose result joins `REGULARIZATION_LOSSES`.
        trainable: Whether it joins `TRAINABLE_VARIABLES`, as it does by default.
        collections: The collections that it joins in place of `GLOBAL_VARIABLES`.
        caching_device: Where its reads are kept.
        partitioner: Cuts it into parts, and makes the result a `PartitionedVariable`.
        validate_shape: False allows an initial value of unknown shape.
        use_resource: True gives a resource variable, whose reads are snapshots.
        custom_getter: Called in place of this function's own work, with that as its first argument.
        constraint: A function that optimizers apply to it after each update.
        synchronization, aggregation: How a distribution strategy keeps and combines its copies.
    """
    keywords = dict(locals())
    # Through the method, with the name as its second argument, because programs patch it.
    return get_variable_scope().get_variable(default_store(), keywords.pop("name"), **keywords)


# What layers, cells and optimizers call. `tf.get_variable` stays as it is, so a patch can call that.
library_get_variable = patchable("python.ops.variable_scope", get_variable)


def get_local_variable(
    name: str,
    shape: Any = None,
    dtype: Any = None,
    initializer: Function | TensorLike = None,
    regularizer: Function | None = None,
    trainable: bool | None = False,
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
    """As `get_variable`, but in `LOCAL_VARIABLES`, which savers skip, and never trainable."""
    trainable, collections = False, [*(collections or ()), GraphKeys.LOCAL_VARIABLES]
    keywords = dict(locals())
    return library_get_variable(keywords.pop("name"), **keywords)


def create_partitioned_variables(
    shape: Sequence[int],
    slicing: Sequence[int],
    initializer: Function | TensorLike,
    dtype: Any = dtypes.float32,
    trainable: bool = True,
    collections: Collection[Any] | None = None,
    name: str | None = None,
    reuse: Reuse = None,
) -> list[Any]:
    """The parts of a variable cut `slicing[axis]` ways, along one axis."""
    if len(shape) != len(slicing) or len(shape) == 0:
        raise ValueError(
            f"The 'shape' and 'slicing' must have the same length, at least 1: got {shape} and {slicing}."
        )
    with variable_scope(name, "PartitionedVariable", reuse=reuse) as scope:
        if scope.custom_getter is not None:
            raise ValueError(
                "create_partitioned_variables is not allowed when a custom getter is set. "
                "Use tf.get_variable with a partitioner."
            )
        request = Request(
            scope.name,
            shape,
            dtype,
            initializer,
            trainable=trainable,
            collections=collections,
            partitioner=lambda **_: slicing,
        )
        with name_scope(None):
            return list(default_store().get(scope.with_defaults(request)))


def no_regularizer(_: Any) -> None:
    """A regularizer that adds no loss, to override a scope's."""
    return None

"""Small helpers that programs import from TensorFlow's internals, and that evergraph has no other use for."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from evergraph import ops
from evergraph.graph import (
    GraphKeys,
    Tensor,
    TensorShape,
    add_to_collection,
    executing_eagerly,
    get_collection,
    static_dims,
)


def as_shape(shape: Any) -> TensorShape:
    return shape if isinstance(shape, TensorShape) else TensorShape(shape)


def unknown_shape(rank: int | None = None, ndims: int | None = None) -> TensorShape:
    rank = ndims if rank is None else rank
    return TensorShape(None if rank is None else [None] * rank)


def scalar() -> TensorShape:
    return TensorShape([])


def vector(length: Any) -> TensorShape:
    return TensorShape([length])


def matrix(rows: Any, cols: Any) -> TensorShape:
    return TensorShape([rows, cols])


def constant_value_as_shape(tensor: Tensor) -> TensorShape:
    return TensorShape(static_dims(tensor))


def in_graph_mode() -> bool:
    return not executing_eagerly()


def marking(*args: Any, **kwargs: Any) -> Callable[[Any], Any]:
    """For the decorators that only mark a function as exported or deprecated."""
    return lambda function: function


def make_decorator(target: Any, decorator_func: Any, *args: Any, **kwargs: Any) -> Any:
    return functools.update_wrapper(decorator_func, target)


def to_snake_case(name: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z][a-z0-9])|(?<=[a-z])(?=[A-Z])", "_", name).lower()


class _Resource(NamedTuple):
    handle: Any
    create: Any
    is_initialized: Any


def register_resource(handle: Any, create_op: Any, is_initialized_op: Any, is_shared: bool = True) -> None:
    key = GraphKeys.RESOURCES if is_shared else GraphKeys.LOCAL_RESOURCES
    add_to_collection(key, _Resource(handle, create_op, is_initialized_op))


def shared_resources() -> list[Any]:
    return get_collection(GraphKeys.RESOURCES)


def local_resources() -> list[Any]:
    return get_collection(GraphKeys.LOCAL_RESOURCES)


def initialize_resources(resource_list: Iterable[Any], name: str = "init") -> Any:
    return ops.group(*(resource.create for resource in resource_list), name=name)

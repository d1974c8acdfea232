"""Resources other than variables that a session has to create before use."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from evergraph import ops
from evergraph.graph import (
    GraphKeys,
    Operation,
    Tensor,
    add_to_collection,
    constant,
    dtypes,
    get_collection,
    name_scope,
)


class Resource(NamedTuple):
    handle: Tensor
    create: Operation
    is_initialized: Tensor


def register_resource(
    handle: Tensor, create_op: Operation, is_initialized_op: Tensor, is_shared: bool = True
) -> None:
    key = GraphKeys.RESOURCES if is_shared else GraphKeys.LOCAL_RESOURCES
    add_to_collection(key, Resource(handle, create_op, is_initialized_op))


def shared_resources() -> list[Resource]:
    return get_collection(GraphKeys.RESOURCES)


def local_resources() -> list[Resource]:
    return get_collection(GraphKeys.LOCAL_RESOURCES)


def initialize_resources(resource_list: Iterable[Resource], name: str = "init") -> Operation:
    return ops.group(*(resource.create for resource in resource_list), name=name)


def report_uninitialized_resources(
    resource_list: list[Resource] | None = None, name: str = "report_uninitialized_resources"
) -> Tensor:
    """The names of the handles whose resources do not exist yet."""
    resources = shared_resources() + local_resources() if resource_list is None else resource_list
    with name_scope(name):
        names = constant([each.handle.name for each in resources], dtypes.string)
        if not resources:
            return names
        return ops.boolean_mask(names, ~ops.stack([each.is_initialized for each in resources]))

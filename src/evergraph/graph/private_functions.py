"""The functions of TensorFlow's `framework.ops` that have no public name, and that libraries call."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any

from evergraph.graph.composites import DENSE_TYPES, CompositeTensor, checked_dtype
from evergraph.graph.conversion import convert_n_to_tensor, convert_to_tensor
from evergraph.graph.dtypes import DType
from evergraph.graph.graph import Graph
from evergraph.graph.scopes import get_default_graph, graph_of, graph_outside_functions
from evergraph.graph.stacks import Pushed
from evergraph.graph.tensor import Tensor, TensorLike

_uids = itertools.count(1)


def uid() -> int:
    """A number that no other call in this process gets."""
    return next(_uids)


def tensor_id(tensor: Tensor) -> int:
    return id(tensor)


def is_dense_tensor_like(t: object) -> bool:
    return isinstance(t, tuple(DENSE_TYPES))


def register_dense_tensor_like_type(tensor_type: type) -> None:
    """Have `is_tensor` accept a class, which must have the properties `name` and `dtype`."""
    for name in ("name", "dtype"):
        if not isinstance(getattr(tensor_type, name, None), property):
            raise TypeError(f"Type {tensor_type.__name__} does not define a `{name}` property")
    DENSE_TYPES.append(tensor_type)


def as_graph_element(obj: Any) -> Any:
    """The tensor or operation that stands for a variable or the like; None for anything else."""
    convert = getattr(obj, "_as_graph_element", None)
    return convert() if callable(convert) else None


def get_graph_from_inputs(op_input_list: Iterable[Any], graph: Graph | None = None) -> Graph:
    """The graph that the inputs share, which must be `graph` if that is given."""
    if graph is None:
        return graph_of(op_input_list)
    if inside_function():
        return get_default_graph()
    for value in op_input_list:
        if isinstance(getattr(value, "graph", None), Graph) and value.graph is not graph:
            raise ValueError(f"{value!r} is not from the passed-in graph.")
    return graph


def internal_convert_to_tensor(
    value: TensorLike,
    dtype: DType | None = None,
    name: str | None = None,
    as_ref: bool = False,
    preferred_dtype: DType | None = None,
    ctx: object = None,
    accepted_result_types: object = None,
) -> Tensor:
    return convert_to_tensor(value, dtype, name, preferred_dtype, as_ref=as_ref)


def internal_convert_n_to_tensor(
    values: Sequence[TensorLike],
    dtype: DType | None = None,
    name: str | None = None,
    as_ref: bool = False,
    preferred_dtype: DType | None = None,
    ctx: object = None,
) -> list[Tensor]:
    return convert_n_to_tensor(values, dtype, name, preferred_dtype, as_ref=as_ref)


def convert_to_tensor_or_composite(
    value: TensorLike, dtype: DType | None = None, name: str | None = None, as_ref: bool = False
) -> Tensor | CompositeTensor:
    if isinstance(value, CompositeTensor):
        return checked_dtype(value, dtype)
    return convert_to_tensor(value, dtype, name, as_ref=as_ref)


def convert_n_to_tensor_or_composite(
    values: Sequence[TensorLike], dtype: DType | None = None, name: str | None = None, as_ref: bool = False
) -> list[Tensor | CompositeTensor | None]:
    """None stays None."""
    return [
        None
        if value is None
        else convert_to_tensor_or_composite(value, dtype, name and f"{name}_{i}", as_ref)
        for i, value in enumerate(values)
    ]


def name_from_scope_name(name: str) -> str:
    return name and name.removesuffix("/")


def inside_function() -> bool:
    return get_default_graph().building_function


def executing_eagerly_outside_functions() -> bool:
    return graph_outside_functions().executes_eagerly


def get_all_collection_keys() -> list[str]:
    return get_default_graph().get_all_collection_keys()


def default_session(session: object) -> AbstractContextManager[Any]:
    return Pushed("sessions", session)

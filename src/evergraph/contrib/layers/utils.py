"""What slim's layers share with users' own: named outputs, and sizes given as one number or several."""

from __future__ import annotations

import collections as containers
from collections.abc import Callable, Iterable
from typing import Any

from evergraph import ops
from evergraph.graph import (
    Tensor,
    TensorShape,
    VariableLike,
    add_to_collections,
    get_collection,
    get_default_graph,
    static_value,
)

NamedOutputs = containers.namedtuple("NamedOutputs", "name outputs")


def append_tensor_alias(tensor: Any, alias: str) -> Any:
    """Give `tensor` one more name in its `aliases`."""
    tensor.aliases = [*getattr(tensor, "aliases", ()), alias.removesuffix("/")]
    return tensor


def collect_named_outputs(collections: Any, alias: str, outputs: Any) -> Any:
    """Return `outputs`, after adding it to `collections`, if there are any, under `alias`."""
    if collections:
        add_to_collections(collections, append_tensor_alias(outputs, alias))
    return outputs


def get_tensor_aliases(tensor: Any) -> list[str]:
    """The aliases of `tensor`, or else its own name."""
    return getattr(tensor, "aliases", None) or [tensor.name.removesuffix(":0")]


def gather_tensors_aliases(tensors: Iterable[Any]) -> list[str]:
    """The aliases of all `tensors` in one list."""
    return [alias for tensor in tensors for alias in get_tensor_aliases(tensor)]


def convert_collection_to_dict(collection: str, clear_collection: bool = False) -> dict[str, Any]:
    """The tensors of a collection by alias, in order."""
    pairs = [(alias, each) for each in get_collection(collection) for alias in get_tensor_aliases(each)]
    if clear_collection:
        get_default_graph().clear_collection(collection)
    return containers.OrderedDict(pairs)


def get_variable_collections(variables_collections: Any, name: str) -> Any:
    """The collections for the variable `name`, from a list for all variables or a dictionary by name."""
    is_by_name = isinstance(variables_collections, dict)
    return variables_collections.get(name) if is_by_name else variables_collections


def constant_value(value_or_tensor_or_var: Any, dtype: Any = None) -> Any:
    """A Python value itself, the value of a constant tensor, or None."""
    value = value_or_tensor_or_var
    if value is None:
        raise ValueError("value_or_tensor_or_var cannot be None")
    if not isinstance(value, Tensor | VariableLike):
        return value
    given: Any = value
    if dtype and given.dtype != dtype:
        raise ValueError(f"It has the wrong type {given.dtype} instead of {dtype}")
    return static_value(value) if isinstance(value, Tensor) else None


def static_cond(pred: Any, fn1: Callable[[], Any], fn2: Callable[[], Any]) -> Any:
    """Call one of two functions, chosen by a Python value."""
    for label, function in (("fn1", fn1), ("fn2", fn2)):
        if not callable(function):
            raise TypeError(f"{label} must be callable.")
    return fn1() if pred else fn2()


def smart_cond(pred: Any, fn1: Callable[[], Any], fn2: Callable[[], Any], name: str | None = None) -> Any:
    """`cond`, which builds only one branch if `pred` is a constant."""
    known = constant_value(pred)
    return ops.cond(pred, fn1, fn2, name=name) if known is None else static_cond(known, fn1, fn2)


def _known_size(shape: TensorShape, axis: int, min_rank: int) -> int:
    if shape.ndims is None:
        raise ValueError("dims of shape must be known but is None")
    if shape.ndims < min_rank:
        raise ValueError(f"rank of shape must be at least {min_rank} not: {shape.ndims}")
    size = shape.as_list()[axis]
    if size is None:
        raise ValueError(f"Shape {shape} has an undefined channels dimension: it must be known but is None")
    return size


def last_dimension(shape: TensorShape, min_rank: int = 1) -> int:
    """The last size, which must be known."""
    return _known_size(shape, -1, min_rank)


def channel_dimension(shape: TensorShape, data_format: str, min_rank: int = 1) -> int:
    """The number of channels, which must be known."""
    return _known_size(shape, 1 if data_format == "channels_first" else -1, min_rank)


def n_positive_integers(n: int, value: Any) -> tuple[int, ...]:
    """`n` positive integers, from as many or from one."""
    values = tuple(map(int, value)) if isinstance(value, Iterable) else (int(value),) * n
    if len(values) != n or any(each < 1 for each in values):
        raise ValueError(f"Expected a positive integer or a sequence of {n}, but received {value!r}")
    return values


def two_element_tuple(int_or_tuple: Any) -> tuple[int, ...]:
    """A height and a width, from both or from one integer."""
    if isinstance(int_or_tuple, int):
        return int_or_tuple, int_or_tuple
    if not isinstance(int_or_tuple, list | tuple | TensorShape) or len(int_or_tuple) != 2:
        raise ValueError(f"Must be an int, a list with 2 elements or a TensorShape: {int_or_tuple!r}")
    return tuple(map(int, int_or_tuple))

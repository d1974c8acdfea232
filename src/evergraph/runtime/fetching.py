"""Taking nested fetches apart, and putting their values back in the same structure."""

from __future__ import annotations

import collections
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import torch

from evergraph import errors
from evergraph.graph import Graph, Operation, Tensor
from evergraph.ops.core.buffers import is_whole_buffer
from evergraph.ops.core.values import Form, to_numpy
from evergraph.runtime.conversions import CONVERSIONS, conversion_for

# Up to here, a copy is quicker than finding out that none is needed.
_MOST_BYTES_COPIED = 1 << 15


def _children(fetch: Any) -> Any:
    """The parts of a nested fetch, or None for a single one."""
    if isinstance(fetch, (list, tuple)):
        return fetch
    if isinstance(fetch, (Tensor, Operation)):
        return None
    if isinstance(fetch, Mapping):
        return fetch.values()
    if CONVERSIONS and (conversion := conversion_for(fetch)):
        return conversion.fetch(fetch)[0]
    if hasattr(fetch, "_fetched"):
        return fetch._components()
    if hasattr(type(fetch), "__attrs_attrs__"):
        return [getattr(fetch, field.name) for field in fetch.__attrs_attrs__]
    return None


def flatten(fetch: Any, leaves: list[Any]) -> list[Any]:
    children = _children(fetch)
    if children is None:
        leaves.append(fetch)
    else:
        for child in children:
            flatten(child, leaves)
    return leaves


def rebuild(fetch: Any, values: Iterator[Any]) -> Any:
    children = _children(fetch)
    if children is None:
        return next(values)
    parts = [rebuild(child, values) for child in children]
    if isinstance(fetch, list):
        return parts
    if isinstance(fetch, collections.defaultdict):
        return type(fetch)(fetch.default_factory, zip(fetch, parts))
    if isinstance(fetch, Mapping):
        return type(fetch)(zip(fetch, parts))  # type: ignore[call-arg]
    if CONVERSIONS and (conversion := conversion_for(fetch)):
        return conversion.fetch(fetch)[1](parts)
    if hasattr(fetch, "_fetched"):
        return fetch._fetched(parts)
    return tuple(parts) if type(fetch) is tuple else type(fetch)(*parts)


def resolve(graph: Graph, fetch: Any) -> Tensor | Operation:
    """The tensor or operation that a single fetch stands for."""
    if fetch is None:
        raise TypeError(
            "Fetch argument None has invalid type <class 'NoneType'>. "
            "Is it a missing gradient, or the result of a function that returns nothing?"
        )
    try:
        element = graph.as_graph_element(fetch)
    except TypeError as error:
        raise TypeError(
            f"Fetch argument {fetch!r} has invalid type {type(fetch)}, must be a string or Tensor. ({error})"
        ) from None
    except (ValueError, KeyError) as error:
        raise ValueError(f"Fetch argument {fetch!r} cannot be interpreted as a Tensor. ({error})") from None
    if not graph.is_fetchable(element):
        op = element.op if isinstance(element, Tensor) else element
        raise errors.InaccessibleTensorError(
            f"Operation {op.name!r} has been marked as not fetchable, because it is inside a cond or a "
            "loop. Return it from there and fetch the result."
        )
    return element


def _from_array(array: Any) -> Any:
    return array.copy() if array.ndim else array[()]


def _from_tensor(tensor: torch.Tensor) -> Any:
    return _from_array(to_numpy(tensor))


def _from_fresh_tensor(tensor: torch.Tensor) -> Any:
    if tensor.nbytes > _MOST_BYTES_COPIED and is_whole_buffer(tensor):
        return to_numpy(tensor)
    array = to_numpy(tensor)
    return array.copy() if array.ndim else array[()]


def _from_handle(handle: Any) -> np.ndarray:
    return np.frombuffer(str(getattr(handle, "name", "")).encode(), np.uint8)


def delivery(form: Form, is_fresh: bool = False) -> Callable[[Any], Any]:
    """What hands a result out, so that it shares no memory with a variable, a constant or a feed."""
    if form is Form.TENSOR:
        return _from_fresh_tensor if is_fresh else _from_tensor
    return _from_array if form is Form.ARRAY else _from_handle

"""Turning a feed dictionary into tensors and checked host arrays."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from evergraph.graph import Graph, IndexedSlices, SparseTensor, Tensor, dtypes, nest
from evergraph.ops.ragged import RaggedTensor, RaggedTensorValue
from evergraph.runtime import fetching
from evergraph.runtime.conversions import CONVERSIONS, conversion_for


def flatten_feeds(feed_dict: Mapping[Any, Any]) -> Iterator[tuple[Any, Any]]:
    """Pairs of a single key and its value, with nested and sparse keys taken apart."""
    if not hasattr(feed_dict, "items"):
        raise TypeError(f"The feed input must be a dictionary, not a {type(feed_dict).__name__}.")
    for key, value in feed_dict.items():
        if isinstance(key, (SparseTensor, IndexedSlices)):
            yield from zip(key._components(), value)
        elif isinstance(key, RaggedTensor):
            if not isinstance(value, RaggedTensorValue) or value.ragged_rank != key.ragged_rank:
                raise TypeError(
                    f"Feed a RaggedTensor with a tf.ragged.constant_value of ragged_rank {key.ragged_rank}."
                )
            yield from zip(key._components(), value._components())
        elif isinstance(key, tuple):
            nest.assert_same_structure(key, value, check_types=False)
            yield from flatten_feeds(dict(zip(nest.flatten(key), nest.flatten(value))))
        elif CONVERSIONS and (conversion := conversion_for(key)) and conversion.feed:
            yield from conversion.feed(key, value)
        else:
            yield key, value


def partial_keys(feeds: Any) -> list[Any]:
    """The single keys behind what `partial_run_setup` is told will be fed."""
    if isinstance(feeds, list | tuple):
        return [key for feed in feeds for key in partial_keys(feed)]
    if (conversion := conversion_for(feeds)) and conversion.partial_feed:
        return list(conversion.partial_feed(feeds))
    return fetching.flatten(feeds, [])


def resolve(graph: Graph, key: Any) -> Tensor:
    try:
        tensor = graph.as_graph_element(key, allow_operation=False)
    except (TypeError, ValueError, KeyError) as error:
        raise TypeError(f"Cannot interpret feed_dict key as Tensor: {error.args[0]}") from None
    if not graph.is_feedable(tensor):
        raise ValueError(f"Tensor {tensor} may not be fed: the graph was built on its constant value.")
    return tensor


def _as_bytes(item: Any) -> bytes:
    if not isinstance(item, (str, bytes)):
        raise TypeError(f"Expected binary or unicode string, got {item!r}")
    return item.encode() if isinstance(item, str) else bytes(item)


def echoed(tensor: Tensor, value: Any) -> np.ndarray:
    """What fetching a fed tensor gives: an array even for a scalar, with text left unencoded."""
    return (
        np.array(value, object)
        if tensor.dtype.base_dtype is dtypes.string
        else fed_array(tensor, value).copy()
    )


def fed_array(tensor: Tensor, value: Any) -> np.ndarray:
    """`value` cast to the tensor's dtype, and checked against its static shape."""
    dtype = tensor.dtype.base_dtype
    if isinstance(value, Tensor) and not value.is_eager:
        raise TypeError(
            f"The value of a feed cannot be a tf.Tensor object, but {tensor.name} was fed {value}. "
            "Feed numbers, strings, lists or NumPy arrays."
        )
    if type(value) is int and dtype.is_integer and not dtype.min <= value <= dtype.max:
        raise TypeError(f"Type of feed value {value} is not compatible with Tensor type {dtype.name}.")
    try:
        array = np.asarray(value, dtype.numpy)
    except OverflowError:
        # NumPy 1 wrapped Python integers around, and programs rely on it.
        array = np.asarray(value).astype(dtype.numpy)
    except NotImplementedError as error:
        raise ValueError(f"setting an array element with a sequence. {error}") from None
    if dtype is dtypes.string:
        items = [item if type(item) is bytes else _as_bytes(item) for item in array.reshape(-1).tolist()]
        array = np.array(items, object).reshape(array.shape)
    dims = tensor.dims
    if dims is not None and dims != array.shape:
        fits = len(dims) == array.ndim
        for wanted, size in zip(dims, array.shape):
            fits = fits and (wanted is None or wanted == size)
        if not fits:
            raise ValueError(
                f"Cannot feed value of shape {array.shape} for Tensor {tensor.name!r}, "
                f"which has shape '{tensor.shape}'"
            )
    return array


def checker(tensor: Tensor) -> Callable[[Any], np.ndarray]:
    """`fed_array` for one tensor, with a short way for an array of numbers shaped like the last one."""
    dtype = tensor.dtype.base_dtype
    if not (dtype.is_floating or dtype.is_integer or dtype.is_bool):
        return functools.partial(fed_array, tensor)
    wanted, accepted = np.dtype(dtype.numpy), None

    def check(value: Any) -> np.ndarray:
        nonlocal accepted
        # The static shape is part of it, since `set_shape` may narrow that between runs.
        if type(value) is np.ndarray and (tensor.dims, value.shape) == accepted:
            if value.dtype is wanted:
                return value
            if value.dtype.kind in "biuf":
                return np.asarray(value, wanted)
        array = fed_array(tensor, value)
        accepted = tensor.dims, array.shape
        return array

    return check

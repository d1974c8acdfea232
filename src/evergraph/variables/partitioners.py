"""Partitioners, which say into how many parts each axis of a variable is cut."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from evergraph.graph import DType, TensorShape, dtypes
from evergraph.variables.request import Function, Request


def _along(axis: int, count: int, shape: TensorShape) -> list[int]:
    partitions = [1] * len(shape)
    partitions[axis] = count
    return partitions


def _bytes(shape: TensorShape, dtype: DType, bytes_per_string_element: int) -> int:
    if not isinstance(shape, TensorShape) or not shape.is_fully_defined():
        raise ValueError(f"A partitioner needs a fully defined TensorShape, not {shape!r}.")
    if not isinstance(dtype, DType):
        raise ValueError(f"A partitioner needs a DType, not {dtype!r}.")
    return math.prod(map(int, shape)) * (
        bytes_per_string_element if dtype.base_dtype == dtypes.string else dtype.size
    )


def fixed_size_partitioner(num_shards: int, axis: int = 0) -> Function:
    """Cut `axis` into `num_shards` parts, or fewer if it is shorter than that."""

    def partitioner(shape: TensorShape, **unused: Any) -> list[int]:
        return _along(axis, min(num_shards, int(shape[axis])), shape)

    return partitioner


def variable_axis_size_partitioner(
    max_shard_bytes: int, axis: int = 0, bytes_per_string_element: int = 16, max_shards: int | None = None
) -> Function:
    """Cut `axis` into the fewest parts of at most `max_shard_bytes`, and at most `max_shards` of them."""
    if max_shard_bytes < 1 or bytes_per_string_element < 1:
        raise ValueError(
            "Both max_shard_bytes and bytes_per_string_element must be positive: "
            f"got {max_shard_bytes} and {bytes_per_string_element}."
        )
    if max_shards and max_shards < 1:
        raise ValueError(f"max_shards must be positive, not {max_shards}.")

    def partitioner(shape: TensorShape, dtype: DType) -> list[int]:
        total = _bytes(shape, dtype, bytes_per_string_element)
        length = int(shape[axis])
        count = math.ceil(length / max(1, max_shard_bytes * length // total))
        return _along(axis, min(count, max_shards or count), shape)

    return partitioner


def min_max_variable_partitioner(
    max_partitions: int = 1,
    axis: int = 0,
    min_slice_size: int = 256 << 10,
    bytes_per_string_element: int = 16,
) -> Function:
    """Cut `axis` into parts of about `min_slice_size` bytes, and at most `max_partitions` of them."""

    def partitioner(shape: TensorShape, dtype: DType) -> list[int]:
        if axis >= len(shape):
            raise ValueError(f"Can not partition variable along axis {axis} when shape is only {shape}.")
        wanted = math.ceil(_bytes(shape, dtype, bytes_per_string_element) / min_slice_size)
        return _along(axis, max(1, min(int(shape[axis]), max_partitions, wanted)), shape)

    return partitioner


def ask_partitioner(request: Request) -> Sequence[int]:
    """The checked answer of a request's partitioner."""
    name, shape = request.name, request.shape
    if not callable(request.partitioner):
        raise ValueError(f"Partitioner must be callable, but variable {name} got {request.partitioner!r}.")
    if not shape.is_fully_defined():
        raise ValueError(
            f"Shape of a new partitioned variable must be fully defined, but {name} has {shape}."
        )
    if shape.ndims < 1:
        raise ValueError(f"A partitioned Variable must have rank at least 1, but {name} is a scalar.")
    partitions = request.partitioner(shape=shape, dtype=request.dtype)
    if not isinstance(partitions, Sequence):
        raise ValueError(f"Partitioner must return a sequence, but for {name} it gave {partitions!r}.")
    if len(partitions) != shape.ndims or not all(
        1 <= count <= size for count, size in zip(partitions, shape.as_list())
    ):
        raise ValueError(
            f"Partitioner returned {partitions} for variable {name} of shape {shape}. "
            "It must give one count for each axis, from 1 up to the size of that axis."
        )
    if sum(count > 1 for count in partitions) > 1:
        raise ValueError(f"Can only slice a variable along one dimension, but {name} got {partitions}.")
    return partitions


def cut(shape: list[int], partitions: Sequence[int]) -> list[tuple[list[int], list[int]]]:
    """The offset and shape of each part. Early parts take the remainder."""
    count = max(partitions)
    axis = partitions.index(count)
    size, remainder = divmod(shape[axis], count)
    pieces = []
    for index in range(count):
        offset, part = [0] * len(shape), list(shape)
        offset[axis], part[axis] = index * size + min(index, remainder), size + (index < remainder)
        pieces.append((offset, part))
    return pieces

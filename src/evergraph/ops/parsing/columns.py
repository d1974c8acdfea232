"""Turning one feature of many records into a dense or a sparse array.

Each feature comes as the bytes of a Feature message, which are empty if a record lacks it.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from evergraph import errors
from evergraph.graph import DType, dtypes
from evergraph.ops.core import require
from evergraph.ops.strings.mapping import Sparse, row_indices

_FIELDS = {dtypes.string: "bytes_list", dtypes.float32: "float_list", dtypes.int64: "int64_list"}
_SEPARATORS: dict[DType, Any] = {
    dtypes.string: b"\xfe\xb5\x9d",
    dtypes.float32: np.float32(-7.6543217e-29),
    dtypes.int64: 0x6A09E667F3BCC908,
}
# From this length on, floats are read quicker from their packed bytes than one by one.
_LONG_LIST = 24
# Features are parsed together if there are this many, of up to this many bytes on average.
_MANY, _SHORT = 8, 2048


@functools.cache
def _feature_type() -> Any:
    from evergraph.formats.protos import example_pb2

    return example_pb2.Feature


def _values(feature: Any, dtype: DType) -> np.ndarray:
    values = getattr(feature, _FIELDS[dtype]).value
    if dtype is dtypes.float32 and len(values) >= _LONG_LIST:
        feature.DiscardUnknownFields()
        return np.frombuffer(bytearray(feature.SerializeToString()[-4 * len(values) :]), "<f4")
    return np.array(values[:], dtype.numpy)


def _parsed(serialized: bytes, key: str, dtype: DType) -> np.ndarray:
    feature = _feature_type().FromString(serialized)
    kind = feature.WhichOneof("kind")
    message = "Key: {}.  Data types don't match. Expected type: {}, but it holds a {}."
    require(kind in (None, _FIELDS[dtype]), message, key, dtype.name, kind)
    return _values(feature, dtype)


@functools.cache
def _separator(dtype: DType) -> bytes:
    return _feature_type()(**{_FIELDS[dtype]: {"value": [_SEPARATORS[dtype]]}}).SerializeToString()


def _column(features: Sequence[bytes], key: str, dtype: DType) -> tuple[np.ndarray, list[int]]:
    """All the values in a vector, and how many each feature has."""
    if len(features) >= _MANY and sum(map(len, features)) <= _SHORT * len(features):
        # Joined messages merge their lists. A list of another kind would drop the separators before it.
        values = _values(_feature_type().FromString(_separator(dtype).join([b"", *features, b""])), dtype)
        is_value = values != _SEPARATORS[dtype]
        (separators,) = (~is_value).nonzero()
        if len(separators) == len(features) + 1:
            return values[is_value], (separators[1:] - separators[:-1] - 1).tolist()
    rows = [_parsed(feature, key, dtype) for feature in features]
    joined = rows[0] if len(rows) == 1 else np.concatenate([np.empty(0, dtype.numpy), *rows])
    return joined, list(map(len, rows))


def sparse_column(features: Sequence[bytes], key: str, dtype: DType) -> Sparse:
    values, lengths = _column(features, key, dtype)
    return row_indices(lengths), values, np.array([len(lengths), max(lengths, default=0)], np.int64)


def padded(values: np.ndarray, lengths: Sequence[int], filler: Any) -> np.ndarray:
    """Cut `values` into runs of these lengths, and fill each up to the longest."""
    shape = len(lengths), max(lengths, default=0), *values.shape[1:]
    if len(values) == shape[0] * shape[1]:
        return values.reshape(shape)
    result = np.empty(shape, values.dtype)
    result.fill(filler)
    result[np.arange(result.shape[1]) < np.array(lengths, np.int64)[:, None]] = values
    return result


def dense_column(
    features: Sequence[bytes], key: str, dtype: DType, dims: Any, default: np.ndarray | None = None
) -> np.ndarray:
    """One row for each feature. With an unknown first size, rows are padded with the default."""
    values, lengths = _column(features, key, dtype)
    if dims and dims[0] is None and default is not None:
        step = math.prod(dims[1:])
        require(default.size == 1, "The padding for {} must be one value, not {}", key, default.size)
        message = "Key: {}.  Number of values is not a multiple of stride length {}"
        require(step and not any(length % step for length in lengths), message, key, step)
        return padded(values.reshape(-1, *dims[1:]), [length // step for length in lengths], default.item())
    size = math.prod(dims)
    if lengths.count(size) == len(lengths):
        return values.reshape(len(lengths), *dims)
    filler = np.empty(0, values.dtype) if default is None else default.reshape(-1)
    for index, (feature, length) in enumerate(zip(features, lengths)):
        if not length and not (feature and _feature_type().FromString(feature).WhichOneof("kind")):
            if size and not filler.size:
                raise errors.InvalidArgumentError.of(
                    f"Feature: {key} (data type: {dtype.name}) is required but could not be found. "
                    f"It is missing at index {index}, and has no default_value."
                )
            length = filler.size
        if length != size:
            raise errors.InvalidArgumentError.of(
                f"Key: {key}.  Can't parse serialized Example. At index {index}, number of values != "
                f"expected. Values size: {length} but output shape: {list(dims)}"
            )
    result = np.tile(filler, (len(lengths), 1))
    result[np.array(lengths, bool)] = values.reshape(-1, size)
    return result.reshape(len(lengths), *dims)

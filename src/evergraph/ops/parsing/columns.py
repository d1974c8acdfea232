"""Turning one feature of many records into a dense or a sparse array."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from evergraph import errors
from evergraph.graph import DType, dtypes
from evergraph.ops.core import require
from evergraph.ops.strings.mapping import Sparse, joined, sparse_rows

_FIELDS = {dtypes.string: "bytes_list", dtypes.float32: "float_list", dtypes.int64: "int64_list"}
# From this length on, floats are read quicker from their packed bytes than one by one.
_LONG_LIST = 24


def _check_kind(feature: Any, key: str, dtype: DType) -> bool:
    """Whether a Feature message has the right kind, as opposed to none."""
    kind = feature.WhichOneof("kind")
    message = "Key: {}.  Data types don't match. Expected type: {}, but it holds a {}."
    require(kind in (None, _FIELDS[dtype]), message, key, dtype.name, kind)
    return kind is not None


def _packed_floats(feature: Any, count: int) -> np.ndarray:
    feature.DiscardUnknownFields()
    return np.frombuffer(feature.SerializeToString()[-4 * count :], "<f4")


def _values(features: Sequence[Any], key: str, dtype: DType) -> list[Any]:
    """The values of each Feature message, or None where it is absent or has no kind."""
    read, is_float = operator.attrgetter(_FIELDS[dtype] + ".value"), dtype is dtypes.float32
    rows: list[Any] = []
    for feature in features:
        values = () if feature is None else read(feature)
        # A list of another kind reads as empty, so only empty ones need a look at the kind.
        if not (count := len(values)):
            rows.append(() if feature is not None and _check_kind(feature, key, dtype) else None)
        else:
            rows.append(_packed_floats(feature, count) if is_float and count >= _LONG_LIST else values[:])
    return rows


def _rows(features: Sequence[Any], key: str, dtype: DType) -> list[Any]:
    return [() if row is None else row for row in _values(features, key, dtype)]


def sparse_column(features: Sequence[Any], key: str, dtype: DType) -> Sparse:
    return sparse_rows(_rows(features, key, dtype), dtype)


def padded(values: np.ndarray, lengths: Sequence[int], filler: Any) -> np.ndarray:
    """Cut `values` into runs of these lengths, and fill each up to the longest."""
    result = np.empty((len(lengths), max(lengths, default=0), *values.shape[1:]), values.dtype)
    result.fill(filler)
    result[np.arange(result.shape[1]) < np.array(lengths, np.int64)[:, None]] = values
    return result


def dense_column(
    features: Sequence[Any], key: str, dtype: DType, dims: Any, default: np.ndarray | None = None
) -> np.ndarray:
    """One row for each feature. With an unknown first size, rows are padded with the default."""
    if dims and dims[0] is None and default is not None:
        rows, step = _rows(features, key, dtype), math.prod(dims[1:])
        require(default.size == 1, "The padding for {} must be one value, not {}", key, default.size)
        message = "Key: {}.  Number of values is not a multiple of stride length {}"
        require(step and not any(len(row) % step for row in rows), message, key, step)
        steps = joined(rows, dtype).reshape(-1, *dims[1:])
        return padded(steps, [len(row) // step for row in rows], default.item())
    size, rows = math.prod(dims), _values(features, key, dtype)
    for index, row in enumerate(rows):
        if row is None:
            if size and (default is None or not default.size):
                raise errors.InvalidArgumentError.of(
                    f"Feature: {key} (data type: {dtype.name}) is required but could not be found. "
                    f"It is missing at index {index}, and has no default_value."
                )
            row = rows[index] = () if default is None else default.reshape(-1)
        if len(row) != size:
            raise errors.InvalidArgumentError.of(
                f"Key: {key}.  Can't parse serialized Example. At index {index}, number of values != "
                f"expected. Values size: {len(row)} but output shape: {list(dims)}"
            )
    return joined(rows, dtype).reshape(len(rows), *dims)

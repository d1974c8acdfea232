"""Descriptions of the features in a record, and the op arguments that they stand for."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from evergraph import ops
from evergraph.graph import DType, SparseTensor, Tensor, as_dims, convert_to_tensor, dtypes, is_tensor


class VarLenFeature(NamedTuple):
    """A list of any length, parsed into a SparseTensor."""

    dtype: Any


class FixedLenFeature(NamedTuple):
    """Values that fill `shape`. Without a default, every record must have them."""

    shape: Any
    dtype: Any
    default_value: Any = None


class FixedLenSequenceFeature(NamedTuple):
    """Any number of steps that each fill `shape`. In a batch, `default_value` pads the shorter records."""

    shape: Any
    dtype: Any
    allow_missing: bool = False
    default_value: Any = None


class SparseFeature(NamedTuple):
    """A SparseTensor that is stored as one feature of values, and one of indices for each axis."""

    index_key: Any
    value_key: Any
    dtype: Any
    size: Any
    already_sorted: bool = False


def _index_keys(feature: SparseFeature) -> list[str]:
    return list(feature.index_key) if isinstance(feature.index_key, (list, tuple)) else [feature.index_key]


class Layout:
    """Features sorted by key into sparse and dense ones. A `Layout` admits only the given kinds."""

    def __init__(self, features: Mapping[str, Any] | None, *kinds: type) -> None:
        self.features = dict(sorted((features or {}).items()))
        self.sparse: dict[str, DType] = {}
        self.dense: dict[str, Any] = {}
        for key, feature in self.features.items():
            if not isinstance(feature, kinds):
                allowed = ", ".join(kind.__name__ for kind in kinds)
                raise ValueError(f"Unsupported feature {key}: {feature!r}. Here it can be: {allowed}.")
            self._add(key, feature)
        if shared := self.sparse.keys() & self.dense.keys():
            raise ValueError(f"Dense and sparse keys must not intersect; both have {sorted(shared)}")
        self.sparse_types = list(self.sparse.values())
        self.dense_types = [dtypes.as_dtype(feature.dtype) for feature in self.dense.values()]
        self.step_shapes: list[Any] = [as_dims(feature.shape) for feature in self.dense.values()]

    def _add(self, key: str, feature: Any) -> None:
        for field in ("dtype", "shape", "index_key", "value_key", "size"):
            if getattr(feature, field, True) is None:
                raise ValueError(f"Missing {field.replace('dtype', 'type')} for feature {key}.")
        if isinstance(feature, VarLenFeature):
            self._add_sparse(key, feature.dtype)
        elif isinstance(feature, SparseFeature):
            for index_key in sorted(_index_keys(feature)):
                self._add_sparse(index_key, dtypes.int64)
            self._add_sparse(feature.value_key, feature.dtype)
        elif (dims := as_dims(feature.shape)) is None or None in dims:
            raise ValueError(
                f"All dimensions of shape for feature {key} need to be known but received {feature.shape}. "
                "For a varying length, use FixedLenSequenceFeature or VarLenFeature."
            )
        else:
            self.dense[key] = feature

    def _add_sparse(self, key: str, dtype: Any) -> None:
        if self.sparse.setdefault(key, dtypes.as_dtype(dtype)) != dtype:
            raise ValueError(f"Conflicting type {dtype} vs {self.sparse[key]} for feature {key}.")

    def example_shapes(self) -> list[Any]:
        """The dense shapes within one Example, where a sequence is a leading axis of unknown size."""
        shapes = []
        for (key, feature), dims in zip(self.dense.items(), self.step_shapes):
            is_sequence = isinstance(feature, FixedLenSequenceFeature)
            if is_sequence and not feature.allow_missing:
                raise ValueError(f"Unsupported: FixedLenSequenceFeature {key} requires allow_missing=True.")
            shapes.append((None, *dims) if is_sequence else dims)
        return shapes

    def defaults(self, reshaped: bool = True) -> list[Tensor]:
        """One tensor for each dense feature. An empty one means that the feature is required."""
        tensors = []
        for (key, feature), dtype, dims in zip(self.dense.items(), self.dense_types, self.step_shapes):
            value, name = feature.default_value, re.sub(r"[^A-Za-z0-9_.\-/]", "_", key)
            if isinstance(feature, FixedLenSequenceFeature):
                if value is None:
                    value = ops.constant("" if dtype is dtypes.string else 0, dtype)
                else:
                    value = ops.reshape(convert_to_tensor(value, dtype, "padding_" + name), [])
            elif value is None:
                value = ops.constant([], dtype)
            elif not is_tensor(value):
                value = convert_to_tensor(value, dtype, "key_" + name)
                value = ops.reshape(value, list(dims)) if reshaped else value
            tensors.append(value)
        return tensors

    def results(self, outputs: Sequence[Any]) -> dict[str, Any]:
        """The parsed features by key, from an op's sparse indices, values, shapes and dense values."""
        sparse = dict(zip(self.sparse, map(SparseTensor, *outputs[:3])))
        parsed = {**sparse, **dict(zip(self.dense, outputs[3]))}
        for key, feature in self.features.items():
            if isinstance(feature, SparseFeature):
                indices = [sparse[index_key] for index_key in _index_keys(feature)]
                parsed[key] = ops.sparse.merge(
                    indices if isinstance(feature.index_key, (list, tuple)) else indices[0],
                    sparse[feature.value_key],
                    feature.size,
                    already_sorted=feature.already_sorted,
                )
        return {key: value for key, value in parsed.items() if key in self.features}

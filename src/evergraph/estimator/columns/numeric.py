"""Columns of numbers, as they are or cut into buckets."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from evergraph import ops
from evergraph.estimator.columns.base import (
    CategoricalColumn,
    DenseColumn,
    Features,
    IdWeightPair,
    check_key,
)
from evergraph.estimator.columns.state import StateManager
from evergraph.graph import DType, SparseTensor, Tensor, TensorShape, dtypes
from evergraph.ops.math.bincount import bucketize
from evergraph.ops.parsing import FixedLenFeature, VarLenFeature


@dataclass(frozen=True)
class _Numbers(DenseColumn):
    key: str
    shape: tuple[int, ...]
    default_value: Any
    dtype: DType
    normalizer_fn: Callable[[Any], Any] | None

    name = property(lambda self: self.key)
    variable_shape = property(lambda self: TensorShape(self.shape))

    def _normalized(self, value: Any) -> Any:
        return value if self.normalizer_fn is None else self.normalizer_fn(value)


class NumericColumn(_Numbers):
    @property
    def parse_example_spec(self) -> dict[str, Any]:
        return {self.key: FixedLenFeature(self.shape, self.dtype, self.default_value)}

    def transform_feature(self, transformation_cache: Features, state_manager: StateManager | None) -> Tensor:
        value = transformation_cache.get(self.key, state_manager)
        if isinstance(value, SparseTensor):
            raise ValueError(f"A numerical column must be a Tensor, and '{self.key}' is a SparseTensor.")
        return ops.cast(self._normalized(value), dtypes.float32)


class SequenceNumericColumn(_Numbers):
    _is_sequence = True

    @property
    def parse_example_spec(self) -> dict[str, Any]:
        return {self.key: VarLenFeature(self.dtype)}

    def transform_feature(
        self, transformation_cache: Features, state_manager: StateManager | None
    ) -> SparseTensor:
        return self._normalized(transformation_cache.get(self.key, state_manager))

    def get_dense_tensor(self, transformation_cache: Features, state_manager: StateManager | None) -> Tensor:
        padded = ops.sparse.to_dense(transformation_cache.get(self, state_manager), self.default_value)
        return ops.reshape(padded, [ops.shape(padded)[0], -1, *self.shape])


@dataclass(frozen=True)
class BucketizedColumn(DenseColumn, CategoricalColumn):
    source_column: NumericColumn
    boundaries: tuple[float, ...]

    name = property(lambda self: f"{self.source_column.name}_bucketized")
    parse_example_spec = property(lambda self: self.source_column.parse_example_spec)
    variable_shape = property(lambda self: TensorShape([*self.source_column.shape, len(self.boundaries) + 1]))
    num_buckets = property(lambda self: self.variable_shape.num_elements())

    def transform_feature(self, transformation_cache: Features, state_manager: StateManager | None) -> Tensor:
        return bucketize(transformation_cache.get(self.source_column, state_manager), self.boundaries)

    def get_dense_tensor(self, transformation_cache: Features, state_manager: StateManager | None) -> Tensor:
        return ops.one_hot(
            ops.cast(transformation_cache.get(self, state_manager), dtypes.int64),
            len(self.boundaries) + 1,
            1.0,
            0.0,
        )

    def get_sparse_tensors(
        self, transformation_cache: Features, state_manager: StateManager | None
    ) -> IdWeightPair:
        """Each of the source's numbers has a range of ids of its own."""
        buckets, width = transformation_cache.get(self, state_manager), self.source_column.shape[0]
        count = ops.shape(buckets)[0]
        rows = ops.reshape(ops.tile(ops.expand_dims(ops.range(0, count), 1), [1, width]), [-1])
        places = ops.tile(ops.range(0, width), [count])
        ids = ops.reshape(buckets, [-1]) + (len(self.boundaries) + 1) * places
        indices = ops.cast(ops.transpose(ops.stack([rows, places])), dtypes.int64)
        return IdWeightPair(SparseTensor(indices, ids, ops.cast(ops.stack([count, width]), dtypes.int64)))


def _checked_shape(key: str, shape: Any, dtype: DType, normalizer_fn: Any) -> tuple[int, ...]:
    """Check what both kinds of numeric column take, and return the shape as a tuple."""
    check_key(key)
    sizes = tuple(shape) if np.iterable(shape) else (shape,)
    if not all(isinstance(size, int) for size in sizes):
        raise TypeError(f"shape dimensions must be integer. shape: {shape}, key: {key}")
    if any(size < 1 for size in sizes):
        raise ValueError(f"shape dimensions must be greater than 0. shape: {shape}, key: {key}")
    if not (dtype.is_integer or dtype.is_floating):
        raise ValueError(f"dtype must be convertible to float. dtype: {dtype!r}, key: {key}")
    if normalizer_fn is not None and not callable(normalizer_fn):
        raise TypeError(f"normalizer_fn must be a callable. Given: {normalizer_fn!r}")
    return sizes


def _nested_tuples(value: Any) -> Any:
    return tuple(map(_nested_tuples, value)) if isinstance(value, list) else value


def _checked_default(key: str, default: Any, shape: tuple[int, ...], dtype: DType) -> Any:
    """The default as nested tuples of the column's shape, which can be hashed."""
    values = np.asarray(default)
    if values.ndim and values.shape != shape:
        raise ValueError(f"The shape of default_value must be equal to {shape}. Got {default}, key: {key}")
    if values.dtype.kind not in ("iuf" if dtype.is_floating else "iu"):
        raise TypeError(f"default_value must be compatible with dtype {dtype!r}. Got {default!r}, key: {key}")
    return _nested_tuples(np.broadcast_to(values, shape).tolist())


def numeric_column(
    key: str,
    shape: Any = (1,),
    default_value: Any = None,
    dtype: DType = dtypes.float32,
    normalizer_fn: Callable[[Tensor], Tensor] | None = None,
) -> NumericColumn:
    """Numbers, which reach the model as float32. `default_value` applies when examples are parsed."""
    shape = _checked_shape(key, shape, dtype, normalizer_fn)
    default = None if default_value is None else _checked_default(key, default_value, shape, dtype)
    return NumericColumn(key, shape, default, dtype, normalizer_fn)


def sequence_numeric_column(
    key: str,
    shape: Any = (1,),
    default_value: Any = 0.0,
    dtype: DType = dtypes.float32,
    normalizer_fn: Callable[[Any], Any] | None = None,
) -> SequenceNumericColumn:
    """A SparseTensor with a sequence of numbers for each example, which `default_value` pads."""
    shape = _checked_shape(key, shape, dtype, normalizer_fn)
    return SequenceNumericColumn(key, shape, default_value, dtype, normalizer_fn)


def bucketized_column(source_column: NumericColumn, boundaries: Sequence[float]) -> BucketizedColumn:
    """The bucket that each number falls in. A bucket includes its lower boundary."""
    if not isinstance(source_column, NumericColumn):
        raise ValueError(f"source_column must be a column generated with numeric_column(): {source_column!r}")
    if len(source_column.shape) > 1:
        raise ValueError(f"source_column must be one-dimensional column. Given: {source_column}")
    if not isinstance(boundaries, list | tuple) or not boundaries:
        raise ValueError(f"boundaries must be a sorted list that is not empty. Given: {boundaries!r}")
    if any(low >= high for low, high in itertools.pairwise(boundaries)):
        raise ValueError(f"boundaries must be a sorted list, with no repeats. Given: {boundaries}")
    return BucketizedColumn(source_column, tuple(boundaries))

"""Dense columns over categorical ones: counts of ids, and embeddings."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from evergraph import ops
from evergraph.estimator.columns.base import (
    CategoricalColumn,
    DenseColumn,
    Embeddings,
    Features,
    IdWeightPair,
)
from evergraph.graph import Tensor, TensorShape
from evergraph.variables.initializers import TruncatedNormal


@dataclass(frozen=True)
class _Encoding(DenseColumn):
    categorical_column: CategoricalColumn

    is_sequence = property(lambda self: self.categorical_column.is_sequence)
    parse_example_spec = property(lambda self: self.categorical_column.parse_example_spec)


class IndicatorColumn(_Encoding):
    name = property(lambda self: f"{self.categorical_column.name}_indicator")
    variable_shape = property(lambda self: TensorShape([1, self.categorical_column.num_buckets]))

    def transform(self, features: Features) -> Tensor:
        ids, weights = self.categorical_column.sparse(features)
        depth = self.categorical_column.num_buckets
        if weights is None:
            return ops.reduce_sum(ops.one_hot(ops.sparse.to_dense(ids, -1), depth, 1.0, 0.0), axis=[-2])
        merged = ops.sparse.merge(ids, weights, depth)
        # The slice drops the id -1, and the scatter adds up the weights of a repeated id.
        known = ops.sparse.slice(merged, [0, 0], merged.dense_shape)
        return ops.scatter_nd(known.indices, known.values, known.dense_shape)


@dataclass(frozen=True)
class EmbeddingColumn(_Encoding):
    dimension: int
    combiner: str
    initializer: Any
    ckpt_to_load_from: str | None
    tensor_name_in_ckpt: str | None
    max_norm: float | None
    trainable: bool

    name = property(lambda self: f"{self.categorical_column.name}_embedding")
    variable_shape = property(lambda self: TensorShape([self.dimension]))
    embedding_shape = property(lambda self: (self.categorical_column.num_buckets, self.dimension))

    def transform(self, features: Features) -> IdWeightPair:
        return self.categorical_column.sparse(features)

    def dense(self, features: Features, embeddings: Embeddings) -> Tensor:
        ids, weights = features[self]
        return ops.safe_embedding_lookup_sparse(
            embeddings(self), ids, weights, self.combiner, name=f"{self.name}_weights", max_norm=self.max_norm
        )


@dataclass(frozen=True)
class SharedEmbeddingColumn(EmbeddingColumn):
    """Its matrix is the one member of a graph collection, where the first column to be used puts it."""

    shared_embedding_collection_name: str

    name = property(lambda self: f"{self.categorical_column.name}_shared_embedding")
    scope_name = property(lambda self: self.shared_embedding_collection_name)


def indicator_column(categorical_column: CategoricalColumn) -> IndicatorColumn:
    """For each id, how often it occurs in the example, or the sum of its weights."""
    if not isinstance(categorical_column, CategoricalColumn):
        raise ValueError(f"Unsupported input type. Input must be a CategoricalColumn: {categorical_column!r}")
    return IndicatorColumn(categorical_column)


def embedding_column(
    categorical_column: CategoricalColumn,
    dimension: int,
    combiner: str = "mean",
    initializer: Any = None,
    ckpt_to_load_from: str | None = None,
    tensor_name_in_ckpt: str | None = None,
    max_norm: float | None = None,
    trainable: bool = True,
) -> EmbeddingColumn:
    """A learned vector for each id. Those of one example are combined by "mean", "sum" or "sqrtn"."""
    if dimension is None or dimension < 1:
        raise ValueError(f"Invalid dimension {dimension}. It must be at least 1.")
    if (ckpt_to_load_from is None) != (tensor_name_in_ckpt is None):
        raise ValueError("Must specify both `ckpt_to_load_from` and `tensor_name_in_ckpt` or none of them.")
    if initializer is None:
        initializer = TruncatedNormal(0.0, 1 / math.sqrt(dimension))
    elif not callable(initializer):
        raise ValueError(f"initializer must be callable. Embedding of column_name: {categorical_column.name}")
    stored = ckpt_to_load_from, tensor_name_in_ckpt
    return EmbeddingColumn(categorical_column, dimension, combiner, initializer, *stored, max_norm, trainable)


def _innermost(column: Any) -> Any:
    return _innermost(column.categorical_column) if hasattr(column, "categorical_column") else column


def shared_embedding_columns(
    categorical_columns: Iterable[CategoricalColumn],
    dimension: int,
    combiner: str = "mean",
    initializer: Any = None,
    shared_embedding_collection_name: str | None = None,
    ckpt_to_load_from: str | None = None,
    tensor_name_in_ckpt: str | None = None,
    max_norm: float | None = None,
    trainable: bool = True,
) -> list[SharedEmbeddingColumn]:
    """An embedding column for each of several with the same ids, all with one matrix."""
    columns = list(categorical_columns)
    if not columns or not all(isinstance(column, CategoricalColumn) for column in columns):
        raise ValueError(
            f"All categorical_columns must be subclasses of _CategoricalColumn. Given: {columns}"
        )
    if len({(type(_innermost(column)), column.num_buckets) for column in columns}) > 1:
        raise ValueError(
            "To use shared_embedding_column, all categorical_columns must have the same type and the same "
            f"number of buckets. Given: {columns}"
        )
    names = sorted(column.name for column in columns)
    key = shared_embedding_collection_name or "_".join([*names, "shared_embedding"])
    stored = ckpt_to_load_from, tensor_name_in_ckpt
    first = embedding_column(columns[0], dimension, combiner, initializer, *stored, max_norm, trainable)
    settings: dict[str, Any] = vars(first) | {"shared_embedding_collection_name": key}
    each: list[dict[str, Any]] = [settings | {"categorical_column": column} for column in columns]
    return [SharedEmbeddingColumn(**fields) for fields in each]

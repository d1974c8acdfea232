"""Dense columns over categorical ones: counts of ids, and embeddings."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from evergraph import ops
from evergraph.estimator.columns.base import (
    CategoricalColumn,
    DenseColumn,
    Features,
    IdWeightPair,
    _CategoricalColumn,
)
from evergraph.estimator.columns.state import StateManager, VariablesOnDemand
from evergraph.graph import GraphKeys, Tensor, TensorShape, add_to_collection, dtypes, get_collection
from evergraph.saving.init_from_checkpoint import init_from_checkpoint
from evergraph.variables import PartitionedVariable, Variable, get_variable
from evergraph.variables.initializers import TruncatedNormal


@dataclass(frozen=True)
class _Encoding(DenseColumn):
    categorical_column: CategoricalColumn

    _is_sequence = property(lambda self: self.categorical_column._is_sequence)
    parse_example_spec = property(lambda self: self.categorical_column._parse_example_spec)


class IndicatorColumn(_Encoding):
    name = property(lambda self: f"{self.categorical_column.name}_indicator")
    variable_shape = property(lambda self: TensorShape([1, self.categorical_column._num_buckets]))

    def transform_feature(self, transformation_cache: Features, state_manager: StateManager | None) -> Tensor:
        ids, weights = self.categorical_column.get_sparse_tensors(transformation_cache, state_manager)
        depth = self.categorical_column._num_buckets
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
    embedding_shape = property(lambda self: (self.categorical_column._num_buckets, self.dimension))

    def transform_feature(
        self, transformation_cache: Features, state_manager: StateManager | None
    ) -> IdWeightPair:
        return self.categorical_column.get_sparse_tensors(transformation_cache, state_manager)

    def get_dense_tensor(self, transformation_cache: Features, state_manager: StateManager) -> Tensor:  # type: ignore[override]
        ids, weights = transformation_cache.get(self, state_manager)
        return ops.safe_embedding_lookup_sparse(
            state_manager.get_variable(self, "embedding_weights"),
            ids,
            weights,
            self.combiner,
            name=f"{self.name}_weights",
            max_norm=self.max_norm,
        )

    def _get_dense_tensor(
        self, inputs: Features, weight_collections: Sequence[str] | None = None, trainable: bool | None = None
    ) -> Tensor:
        state = VariablesOnDemand(lambda _: self.matrix_in_scope(weight_collections, bool(trainable)))
        return self.get_dense_tensor(inputs, state)

    def matrix_in_scope(self, collections: Sequence[str] | None, trainable: bool) -> Variable:
        """The column's matrix, from `get_variable`."""
        collections = list(dict.fromkeys([*(collections or ()), GraphKeys.GLOBAL_VARIABLES]))
        return new_embedding(self, get_variable, trainable, name="embedding_weights", collections=collections)


@dataclass(frozen=True)
class SharedEmbeddingColumn(EmbeddingColumn):
    """Its matrix is the one member of a graph collection, where the first column to be used puts it."""

    shared_embedding_collection_name: str

    name = property(lambda self: f"{self.categorical_column.name}_shared_embedding")
    _var_scope_name = property(lambda self: self.shared_embedding_collection_name)
    _is_v2_column = False

    def matrix_in_scope(self, collections: Sequence[str] | None, trainable: bool) -> Variable:
        if not get_collection(self._var_scope_name):
            add_to_collection(self._var_scope_name, super().matrix_in_scope(collections, trainable))
        matrix = get_collection(self._var_scope_name)[0]
        if matrix.shape != self.embedding_shape:
            raise ValueError(
                f"Shared embedding collection {self._var_scope_name} contains a variable of unexpected "
                f"shape {matrix.shape}, not {self.embedding_shape}. Choose another name for it."
            )
        return matrix


def new_embedding(column: EmbeddingColumn, make: Callable[..., Any], trainable: bool, **options: Any) -> Any:
    """The column's matrix, made by `get_variable` or by something like it."""
    matrix = make(
        shape=column.embedding_shape,
        dtype=dtypes.float32,
        initializer=column.initializer,
        trainable=trainable and column.trainable,
        **options,
    )
    if column.ckpt_to_load_from is not None:
        target = list(matrix) if isinstance(matrix, PartitionedVariable) else matrix
        init_from_checkpoint(column.ckpt_to_load_from, {str(column.tensor_name_in_ckpt): target})
    return matrix


def indicator_column(categorical_column: CategoricalColumn) -> IndicatorColumn:
    """For each id, how often it occurs in the example, or the sum of its weights."""
    if not isinstance(categorical_column, _CategoricalColumn):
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
    if not columns or not all(isinstance(column, _CategoricalColumn) for column in columns):
        raise ValueError(
            f"All categorical_columns must be subclasses of _CategoricalColumn. Given: {columns}"
        )
    if len({(type(_innermost(column)), column._num_buckets) for column in columns}) > 1:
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

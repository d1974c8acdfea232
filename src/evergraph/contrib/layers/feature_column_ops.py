"""Applying contrib's feature columns: a network's input, and a linear model."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from evergraph import ops
from evergraph.contrib.layers.feature_column import (
    IntegerizedColumn,
    OneHotColumn,
    RealValuedColumn,
    ScatteredEmbeddingColumn,
    SparseColumn,
    StoredSparseColumn,
    create_feature_spec_for_parsing,
)
from evergraph.estimator.columns import categorical, composed, encoded, models, numeric
from evergraph.estimator.columns.base import (
    CategoricalColumn,
    DenseColumn,
    FeatureColumn,
    Features,
)
from evergraph.estimator.columns.state import StateManager, VariablesOnDemand
from evergraph.graph import GraphKeys, SparseTensor, Tensor, add_to_collection, get_collection
from evergraph.ops.parsing import (
    FixedLenFeature,
    FixedLenSequenceFeature,
    parse_example,
    parse_single_sequence_example,
)
from evergraph.saving.init_from_checkpoint import init_from_checkpoint
from evergraph.variables import Variable, get_variable, variable_scope
from evergraph.variables.initializers import Zeros

Columns = Iterable[FeatureColumn] | Mapping[str, FeatureColumn]

# The order of the columns in a network's input, on which stored weights depend.
_KINDS = (
    numeric.BucketizedColumn,
    composed.CrossedColumn,
    encoded.EmbeddingColumn,
    OneHotColumn,
    numeric.NumericColumn,
    ScatteredEmbeddingColumn,
    categorical.HashedCategoricalColumn,
    IntegerizedColumn,
    categorical.VocabularyListCategoricalColumn,
    categorical.VocabularyFileCategoricalColumn,
    composed.WeightedCategoricalColumn,
    FeatureColumn,
)


def _place(column: FeatureColumn) -> tuple[Any, ...]:
    if isinstance(column, SparseColumn):
        return _place(column.ids)
    kind = next(index for index, each in enumerate(_KINDS) if isinstance(column, each))
    inner = [getattr(column, key) for key in ("categorical_column", "source_column") if hasattr(column, key)]
    return kind, [_place(each) for each in (*inner, *getattr(column, "keys", ()))], column.name


def check_feature_columns(feature_columns: Columns) -> None:
    """Raise ValueError if a column is there twice."""
    if isinstance(feature_columns, Mapping):
        raise ValueError("Expected feature_columns to be iterable, found dict.")
    seen: set[FeatureColumn] = set()
    for column in feature_columns:
        if column in seen:
            raise ValueError(f"Duplicate feature column key found for column: {column.name}.")
        seen.add(column)


def _in_order(feature_columns: Columns) -> list[FeatureColumn]:
    columns = list(feature_columns.values() if isinstance(feature_columns, Mapping) else feature_columns)
    check_feature_columns(columns)
    return sorted(columns, key=_place)


def _raw(features: Mapping[Any, Any]) -> Features:
    """Leaves out the columns' values that `parse_feature_columns_from_examples` adds."""
    return Features({key: value for key, value in features.items() if not isinstance(key, FeatureColumn)})


def _options(weight_collections: Sequence[str] | None) -> dict[str, Any]:
    usual = [GraphKeys.GLOBAL_VARIABLES, GraphKeys.MODEL_VARIABLES]
    return {"collections": list(dict.fromkeys([*(weight_collections or ()), *usual]))}


def _dense_outputs(
    apply: Callable[..., Tensor],
    columns_to_tensors: Mapping[Any, Any],
    feature_columns: Columns,
    weight_collections: Sequence[str] | None,
    trainable: bool,
) -> dict[FeatureColumn, Tensor]:
    def embedding(column: encoded.EmbeddingColumn) -> Any:
        is_shared = isinstance(column, encoded.SharedEmbeddingColumn)
        key = f"SHARED_EMBEDDING_COLLECTION_{column._var_scope_name.upper()}"
        if is_shared and (found := get_collection(key)):
            return found[0]
        name = column._var_scope_name if is_shared else "weights"
        matrix = encoded.new_embedding(
            column, get_variable, trainable, name=name, **_options(weight_collections)
        )
        if is_shared:
            add_to_collection(key, matrix)
        return matrix

    features, outputs = _raw(columns_to_tensors), dict[FeatureColumn, Tensor]()
    for column in _in_order(feature_columns):
        if not isinstance(column, DenseColumn):
            raise ValueError(f"Wrap the sparse column {column.name} in embedding_column or one_hot_column.")
        with variable_scope(None, column.name):
            outputs[column] = apply(column, features, VariablesOnDemand(embedding))
    return outputs


def _flattened(column: DenseColumn, features: Features, state: StateManager) -> Tensor:
    # contrib takes a matrix of real values as it is, whatever `dimension` the column states.
    if (
        isinstance(column, RealValuedColumn)
        and (values := models.dense_tensor(column, features, state)).rank == 2
    ):
        return values
    return models.flattened(column, features, state)


def input_from_feature_columns(
    columns_to_tensors: Mapping[Any, Any],
    feature_columns: Columns,
    weight_collections: Sequence[str] | None = None,
    trainable: bool = True,
    scope: Any = None,
    cols_to_outs: dict[FeatureColumn, Tensor] | None = None,
) -> Tensor:
    """The dense columns' values side by side, by their kind and then their name."""

    with variable_scope(scope, "input_from_feature_columns"):
        outputs = _dense_outputs(
            _flattened, columns_to_tensors, feature_columns, weight_collections, trainable
        )
        if cols_to_outs is not None:
            cols_to_outs.update(outputs)
        return models.side_by_side(outputs)


def sequence_input_from_feature_columns(
    columns_to_tensors: Mapping[Any, Any],
    feature_columns: Columns,
    weight_collections: Sequence[str] | None = None,
    trainable: bool = True,
    scope: Any = None,
) -> Tensor:
    """`input_from_feature_columns` for features of the shape (example, step, ...)."""

    def steps(column: DenseColumn, features: Features, state: StateManager) -> Tensor:
        if isinstance(column, numeric.BucketizedColumn | ScatteredEmbeddingColumn):
            raise ValueError(
                f"Bucketized and scattered columns are not supported for sequences: {column.name}"
            )
        values = column.get_dense_tensor(features, state)
        sizes = ops.shape(values)
        return ops.reshape(values, [sizes[0], sizes[1], column._variable_shape.num_elements()])

    with variable_scope(scope, "sequence_input_from_feature_columns"):
        return models.side_by_side(
            _dense_outputs(steps, columns_to_tensors, feature_columns, weight_collections, trainable)
        )


def _combiner(column: FeatureColumn) -> str:
    is_weighted = isinstance(column, composed.WeightedCategoricalColumn)
    return getattr(
        getattr(column, "categorical_column", column) if is_weighted else column, "combiner", "sum"
    )


def _zero_weights(collections: Sequence[str] | None, trainable: bool) -> Callable[[str, list[int]], Variable]:
    return functools.partial(get_variable, initializer=Zeros(), trainable=trainable, **_options(collections))


def weighted_sum_from_feature_columns(
    columns_to_tensors: Mapping[Any, Any],
    feature_columns: Columns,
    num_outputs: int,
    weight_collections: Sequence[str] | None = None,
    trainable: bool = True,
    scope: Any = None,
) -> tuple[Tensor, dict[FeatureColumn, list[Any]], Any]:
    """A linear model that starts at zero: its output, each column's weights, and its bias."""

    def no_embedding(column: FeatureColumn) -> Variable:
        raise ValueError(f"Error creating weighted sum for column: {column.name}. Use its sparse column.")

    zeros = _zero_weights(weight_collections, trainable)
    state = VariablesOnDemand(no_embedding)
    features, sums, weights = _raw(columns_to_tensors), {}, {}
    with variable_scope(scope, "weighted_sum_from_feature_columns"):
        for column in _in_order(feature_columns):
            with variable_scope(None, column.name):
                name = "weights" if isinstance(column, CategoricalColumn) else "weight"
                matrix = zeros(name, [models.weight_rows(column), num_outputs])
                weights[column] = models.parts_of(matrix)
                if isinstance(column, StoredSparseColumn):
                    init_from_checkpoint(
                        column.ckpt_to_load_from, {column.tensor_name_in_ckpt: weights[column]}
                    )
                sums[column] = models.weighted_sum(column, features, matrix, _combiner(column), state)
        bias = zeros("bias_weight", [num_outputs])
        return ops.bias_add(models.total(sums), bias), weights, bias


def joint_weighted_sum_from_feature_columns(
    columns_to_tensors: Mapping[Any, Any],
    feature_columns: Columns,
    num_outputs: int,
    weight_collections: Sequence[str] | None = None,
    trainable: bool = True,
    scope: Any = None,
) -> tuple[Tensor, list[Variable], Variable]:
    """`weighted_sum_from_feature_columns` for columns of plain ids, with all their weights in one matrix."""
    zeros, features = _zero_weights(weight_collections, trainable), _raw(columns_to_tensors)
    shifted, rows = list[SparseTensor](), 0
    with variable_scope(scope, "joint_weighted_sum_from_feature_columns"):
        for column in _in_order(feature_columns):
            advice = f"{column.name}. Use weighted_sum_from_feature_columns."
            if not isinstance(column, CategoricalColumn):
                raise NotImplementedError(f"Real-valued columns are not supported: {advice}")
            ids, weights = column.get_sparse_tensors(features, None)
            if weights is not None or _combiner(column) != "sum":
                raise AssertionError(f"Joint sums take no weights, and no combiner other than sum: {advice}")
            shifted.append(SparseTensor(ids.indices, ids.values + rows, ids.dense_shape))
            rows += column._num_buckets
        if not shifted:
            raise AssertionError("At least one column must be in the model.")
        with variable_scope(None, "linear_weights"):
            parts = models.parts_of(zeros("weights", [rows, num_outputs]))
            total = ops.safe_embedding_lookup_sparse(parts, ops.sparse.concat(1, shifted), combiner="sum")
        bias = zeros("bias_weight", [num_outputs])
        return ops.bias_add(total, bias), parts, bias


def transform_features(features: Mapping[Any, Any], feature_columns: Columns) -> dict[FeatureColumn, Any]:
    """Each column's numbers or ids, before any weights apply."""
    cache = _raw(features)
    return {
        column: cache.get(column.categorical_column if isinstance(column, encoded._Encoding) else column)
        for column in _in_order(feature_columns)
    }


def parse_feature_columns_from_examples(
    serialized: Tensor, feature_columns: Columns, name: str | None = None, example_names: Tensor | None = None
) -> dict[Any, Any]:
    """The parsed features by their names, and the columns' values by column."""
    columns = _in_order(feature_columns)
    parsed = parse_example(serialized, create_feature_spec_for_parsing(columns), name, example_names)
    return parsed | transform_features(parsed, columns)


def parse_feature_columns_from_sequence_examples(
    serialized: Tensor,
    context_feature_columns: Columns | None,
    sequence_feature_columns: Columns | None,
    name: str | None = None,
    example_name: Tensor | None = None,
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The context's features and the sequence's, from one SequenceExample."""
    context, steps = (
        create_feature_spec_for_parsing(each or ())
        for each in (context_feature_columns, sequence_feature_columns)
    )
    for key, spec in steps.items():
        if isinstance(spec, FixedLenFeature):
            steps[key] = FixedLenSequenceFeature(
                spec.shape, spec.dtype, allow_missing=spec.default_value is not None
            )
    return parse_single_sequence_example(ops.reshape(serialized, []), context, steps, example_name, name)

"""The functions that apply columns: a network's input, and a linear model. They make the variables."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from evergraph import ops
from evergraph.estimator.columns.base import (
    DenseColumn,
    FeatureColumn,
    Features,
    IdWeightPair,
    _CategoricalColumn,
    _DenseColumn,
    checked_columns,
    sequence_lengths,
)
from evergraph.estimator.columns.numeric import SequenceNumericColumn
from evergraph.estimator.columns.state import StateManager
from evergraph.graph import GraphKeys, Tensor, control_dependencies, get_collection
from evergraph.variables import PartitionedVariable, get_variable, get_variable_scope, variable_scope
from evergraph.variables.initializers import Zeros


def parts_of(variable: Any) -> list[Any]:
    return list(variable) if isinstance(variable, PartitionedVariable) else [variable]


class Weights:
    """Makes the variables of one call, in the current variable scope, and notes whose they are.

    With it columns are applied through the older protocol, and with a `StateManager` through the newer.
    """

    def __init__(self, collections: Sequence[str] | None, trainable: bool, owners: Any = None) -> None:
        usual = [GraphKeys.GLOBAL_VARIABLES, GraphKeys.MODEL_VARIABLES]
        self.collections = list(dict.fromkeys([*(collections or ()), *usual]))
        self.trainable = trainable
        self.owners: dict[Any, list[Any]] = {} if owners is None else owners

    def note_scope(self, column: FeatureColumn) -> None:
        """The column owns the variables of the current scope, whoever made them."""
        scope = re.escape(f"{get_variable_scope().name}/")
        self.owners[column] = get_collection(GraphKeys.GLOBAL_VARIABLES, scope)

    def zeros(self, owner: Any, name: str, shape: Sequence[int]) -> Any:
        options: Any = {"trainable": self.trainable, "collections": self.collections, "use_resource": True}
        variable = get_variable(name, shape, initializer=Zeros(), **options)
        self.owners.setdefault(owner, []).extend(parts_of(variable))
        return variable


State = Weights | StateManager


def dense_tensor(column: Any, features: Features, state: State) -> Tensor:
    if isinstance(state, Weights):
        return column._get_dense_tensor(features, state.collections, state.trainable)
    return column.get_dense_tensor(features, state)


def sparse_tensors(column: Any, features: Features, state: State) -> IdWeightPair:
    if isinstance(state, Weights):
        return column._get_sparse_tensors(features)
    return column.get_sparse_tensors(features, state)


def flattened(column: DenseColumn, features: Features, state: State) -> Tensor:
    """The column's values as (example, number)."""
    if column._is_sequence:
        raise ValueError(
            f"Column {column.name} is a sequence, and must not be of type SequenceCategoricalColumn here. "
            "Use sequence_input_layer or SequenceFeatures."
        )
    values = dense_tensor(column, features, state)
    return ops.reshape(values, (ops.shape(values)[0], column._variable_shape.num_elements()))


def flattened_steps(column: Any, features: Features, state: State) -> tuple[Tensor, Tensor]:
    """The column's values as (example, step, number), and the examples' lengths."""
    if not column._is_sequence:
        raise ValueError(f"Column {column.name} must be of type SequenceCategoricalColumn, or numeric steps.")
    values, width = dense_tensor(column, features, state), column._variable_shape.num_elements()
    if isinstance(column, SequenceNumericColumn):
        entries = features.get(column)
        lengths = sequence_lengths(entries, width if entries.shape.ndims in (2, None) else 1)
    else:
        lengths = sequence_lengths(features.get(column.categorical_column))
    sizes = ops.shape(values)
    return ops.reshape(values, [sizes[0], sizes[1], width]), lengths


def _check_batch_sizes(outputs: Mapping[Any, Tensor]) -> None:
    sizes = {column.name: out.dims[0] for column, out in outputs.items() if out.dims and out.dims[0]}
    if len(set(sizes.values())) > 1:
        raise ValueError(f"Batch size (first dimension) of each feature must be same. They are {sizes}.")


def side_by_side(outputs: Mapping[Any, Tensor]) -> Tensor:
    _check_batch_sizes(outputs)
    return ops.concat(list(outputs.values()), -1)


def steps_side_by_side(outputs: Mapping[Any, tuple[Tensor, Tensor]]) -> tuple[Tensor, Tensor]:
    first, *others = (lengths for _, lengths in outputs.values())
    checks = [ops.assert_equal(first, other, message="Sequence lengths differ.") for other in others]
    with control_dependencies(checks):
        lengths = ops.identity(first)
    return side_by_side({column: values for column, (values, _) in outputs.items()}), lengths


def _each_in_its_scope(apply: Any, features: Any, columns: Any, weights: Weights) -> dict[Any, Any]:
    cache, outputs = Features(features), {}
    for column in checked_columns(columns, _DenseColumn):
        with variable_scope(None, column._var_scope_name):
            outputs[column] = apply(column, cache, weights)
            weights.note_scope(column)
    return outputs


def input_layer(
    features: Mapping[Any, Any],
    feature_columns: Any,
    weight_collections: Sequence[str] | None = None,
    trainable: bool = True,
    cols_to_vars: dict[Any, Any] | None = None,
    cols_to_output_tensors: dict[Any, Tensor] | None = None,
) -> Tensor:
    """The dense columns' values side by side, in the order of their names."""
    with variable_scope(None, "input_layer"):
        weights = Weights(weight_collections, trainable, cols_to_vars)
        outputs = _each_in_its_scope(flattened, features, feature_columns, weights)
        if cols_to_output_tensors is not None:
            cols_to_output_tensors.update(outputs)
        return side_by_side(outputs)


def sequence_input_layer(
    features: Mapping[Any, Any],
    feature_columns: Any,
    weight_collections: Sequence[str] | None = None,
    trainable: bool = True,
) -> tuple[Tensor, Tensor]:
    """`input_layer` for sequence columns: (example, step, number) padded, and the examples' lengths."""
    with variable_scope(None, "sequence_input_layer"):
        weights = Weights(weight_collections, trainable)
        return steps_side_by_side(_each_in_its_scope(flattened_steps, features, feature_columns, weights))


def weight_rows(column: Any) -> int:
    """The number of weights that the column has for each unit of a linear model."""
    is_categorical = isinstance(column, _CategoricalColumn)
    return int(column._num_buckets if is_categorical else column._variable_shape.num_elements())


def weighted_sum(column: Any, features: Features, matrix: Any, combiner: str, state: State) -> Tensor:
    """The column's share of a linear model's output."""
    if not isinstance(column, _CategoricalColumn):
        return ops.matmul(flattened(column, features, state), matrix, name="weighted_sum")
    ids, weights = (
        part if part is None else ops.sparse.reshape(part, [ops.shape(part)[0], -1])
        for part in sparse_tensors(column, features, state)
    )
    assert ids is not None
    return ops.safe_embedding_lookup_sparse(matrix, ids, weights, combiner, name="weighted_sum")


def total(sums: Mapping[Any, Tensor]) -> Tensor:
    _check_batch_sizes(sums)
    return ops.add_n(list(sums.values()), name="weighted_sum_no_bias")


def _unused_scope_name(default: str) -> str:
    outer = get_variable_scope().name
    with variable_scope(None, default) as scope:
        return str(scope.name.removeprefix(f"{outer}/"))


def linear_model(
    features: Mapping[Any, Any],
    feature_columns: Any,
    units: int = 1,
    sparse_combiner: str = "sum",
    weight_collections: Sequence[str] | None = None,
    trainable: bool = True,
    cols_to_vars: dict[Any, Any] | None = None,
) -> Tensor:
    """A weighted sum of the columns, plus a bias. The weights start at zero."""
    model_name = _unused_scope_name("linear_model")
    # As in 1.15 these are unique in the enclosing scope, so a second model has `linear_model_1/age_1`.
    names = {
        column: _unused_scope_name(column._var_scope_name) for column in checked_columns(feature_columns)
    }
    cache, sums, weights = Features(features), {}, Weights(weight_collections, trainable)
    with variable_scope(model_name):
        for column, name in names.items():
            with variable_scope(name):
                matrix = weights.zeros(column, "weights", [weight_rows(column), units])
                sums[column] = weighted_sum(column, cache, matrix, sparse_combiner, weights)
                weights.note_scope(column)
        output = ops.bias_add(
            total(sums), weights.zeros("bias", "bias_weights", [units]), name="weighted_sum"
        )
    if cols_to_vars is not None:
        cols_to_vars.update(weights.owners)
    return output

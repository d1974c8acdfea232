"""The bodies of the ready-made estimators, from features to logits, with 1.15's variables and summaries."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from evergraph import ops
from evergraph.estimator.columns import models
from evergraph.estimator.columns.base import Features, checked_columns
from evergraph.estimator.columns.encoded import EmbeddingColumn
from evergraph.estimator.columns.layers import DenseFeatures
from evergraph.estimator.columns.state import StateManager
from evergraph.estimator.spec import ModeKeys
from evergraph.graph import GraphKeys, Tensor, dtypes, is_tensor, name_scope
from evergraph.layers.core import Dense, Dropout
from evergraph.layers.normalization import BatchNormalization
from evergraph.ops.summaries import histogram, scalar
from evergraph.platform.arguments import call_with_named
from evergraph.variables import get_variable, get_variable_scope, variable_scope
from evergraph.variables.initializers import GlorotUniform, Zeros


def _has_older_column(columns: Sequence[Any]) -> bool:
    """Such models make each variable at its first use in 1.15, and others all of them first. Seeds differ."""
    return not all(column._is_v2_column for column in columns)


def summarize_layer(values: Tensor, tag: str) -> None:
    scalar(f"{tag}/fraction_of_zero_values", ops.zero_fraction(values))
    histogram(f"{tag}/activation", values)


def _check_units(units: Any) -> None:
    if not isinstance(units, int):
        raise ValueError(f"units must be an int. Given type: {type(units)}")


def dnn_logit_fn_builder(
    units: int,
    hidden_units: Sequence[int],
    feature_columns: Any,
    activation_fn: Callable[[Tensor], Tensor] | None,
    dropout: float | None,
    input_layer_partitioner: Any,
    batch_norm: bool,
) -> Callable[..., Tensor]:
    """A function from `features` and `mode` to the logits of a fully connected network."""
    _check_units(units)
    columns = checked_columns(feature_columns)

    def dense(inputs: Tensor, name: str, width: int, activation: Any) -> Tensor:
        with variable_scope(name, use_resource=True) as scope:
            return Dense(width, activation, kernel_initializer=GlorotUniform(), name=scope, _scope=scope)(
                inputs
            )

    def dnn_logit_fn(features: Any, mode: str) -> Tensor:
        training, outer = mode == ModeKeys.TRAIN, get_variable_scope().name
        prefix = f"{outer}/" if outer else ""
        with variable_scope("input_from_feature_columns", partitioner=input_layer_partitioner):
            if _has_older_column(columns):
                net = models.input_layer(features, columns)
            else:
                net = DenseFeatures(columns, name="input_layer")(features)
        for index, width in enumerate(hidden_units):
            name = f"hiddenlayer_{index}"
            net = dense(net, name, width, activation_fn)
            if dropout is not None and training:
                net = Dropout(dropout)(net, training=True)
            if batch_norm:
                with variable_scope(name, use_resource=True, auxiliary_name_scope=False):
                    net = BatchNormalization(momentum=0.999, name=f"batchnorm_{index}")(
                        net, training=training
                    )
            summarize_layer(net, prefix + name)
        logits = dense(net, "logits", units, None)
        summarize_layer(logits, f"{prefix}logits")
        return logits

    return dnn_logit_fn


def _linear_model(features: Any, columns: Sequence[Any], units: int, combiner: str, owners: Any) -> Tensor:
    """`linear_model` with all the variables made first, as resources."""
    weights, state, matrices = models.Weights(None, True, owners), StateManager(None, True), {}
    with variable_scope("linear_model", use_resource=True):
        for column in columns:
            with variable_scope(column.name):
                if isinstance(column, EmbeddingColumn):
                    matrix = column.matrix_in_scope([GraphKeys.MODEL_VARIABLES], True)
                    state.add_variable(column, "embedding_weights", matrix)
                else:
                    column.create_state(state)
                matrices[column] = weights.zeros(column, "weights", [models.weight_rows(column), units])
                weights.note_scope(column)
        bias = weights.zeros("bias", "bias_weights", [units])
        cache, sums = Features(features), {}
        for column, matrix in matrices.items():
            with name_scope(column.name):
                sums[column] = models.weighted_sum(column, cache, matrix, combiner, state)
        return ops.bias_add(models.total(sums), bias, name="weighted_sum")


def linear_logit_fn_builder(
    units: int, feature_columns: Any, sparse_combiner: str = "sum"
) -> Callable[..., Tensor]:
    """A function from `features` to the logits of a linear model."""
    _check_units(units)
    columns = checked_columns(feature_columns)

    def linear_logit_fn(features: Any) -> Tensor:
        owners: dict[Any, list[Any]] = {}
        if _has_older_column(columns):
            logits = models.linear_model(features, columns, units, sparse_combiner, cols_to_vars=owners)
        else:
            logits = _linear_model(features, columns, units, sparse_combiner, owners)
        bias = ops.concat(owners.pop("bias"), 0)
        if units > 1:
            histogram("bias", bias)
        else:
            scalar("bias", bias[0])
        parts = [part for owned in owners.values() for part in owned]
        nonzero = ops.add_n([ops.count_nonzero(part, dtype=dtypes.float32) for part in parts])
        scalar("fraction_of_zero_weights", 1 - nonzero / sum(part.shape.num_elements() for part in parts))
        return logits

    return linear_logit_fn


def baseline_logits(features: Any, units: int) -> Tensor:
    """The same learned logits for every example."""
    first = next(iter(features.values()))
    with variable_scope("baseline"):
        return get_variable("bias", [units], initializer=Zeros()) * ops.ones([ops.shape(first)[0], units])


def call_logit_fn(logit_fn: Callable[..., Any], features: Any, mode: str, params: Any, config: Any) -> Any:
    """Call `logit_fn` with the arguments that it names. It must give a tensor, or a dict of them."""
    logits = call_with_named(logit_fn, features=features, mode=mode, params=params, config=config)
    if not all(map(is_tensor, logits.values() if isinstance(logits, dict) else [logits])):
        raise ValueError(f"logit_fn should return a Tensor or a dictionary of Tensors, not {logits!r}.")
    return logits

"""The model functions of the ready-made estimators, with 1.15's variables, rates and summaries."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from evergraph import ops
from evergraph.autodiff import gradients
from evergraph.contrib.layers import feature_column_ops
from evergraph.contrib.layers.dense import fully_connected
from evergraph.contrib.layers.dropout_flatten import dropout
from evergraph.contrib.layers.feature_column import is_contrib_column
from evergraph.contrib.layers.optimizers import OPTIMIZER_CLS_NAMES, optimize_loss
from evergraph.contrib.learn.head import SingleHead
from evergraph.contrib.learn.keys import ModeKeys
from evergraph.contrib.learn.model_fn import ModelFnOps, Tensors
from evergraph.estimator.columns import models
from evergraph.estimator.columns.base import FeatureColumn
from evergraph.estimator.run_config import RunConfig
from evergraph.graph import Operation, Tensor, control_dependencies, get_collection
from evergraph.ops.summaries import histogram, scalar
from evergraph.training.optimizers.base import Optimizer
from evergraph.variables import Variable, get_global_step, get_variable_scope, variable_scope
from evergraph.variables.partitioners import min_max_variable_partitioner

# A name of `OPTIMIZER_CLS_NAMES`, an optimizer, or a function that makes one.
OptimizerChoice = str | Optimizer | Callable[[], Optimizer] | None
Activation = Callable[[Tensor], Tensor] | str | None
ModelFn = Callable[[Tensors, Tensors, str, RunConfig], ModelFnOps]

_LARGE_SLICE = 64 << 20
_ACTIVATIONS = {"relu": ops.relu, "sigmoid": ops.sigmoid, "tanh": ops.tanh}


def _by_name(features: Tensors) -> Tensors:
    return features if isinstance(features, dict) else {"": features}


def _summarize(values: Tensor, prefix: str) -> None:
    scalar(f"{prefix}fraction_of_zero_values", ops.zero_fraction(values))
    histogram(f"{prefix}activation", values)


@dataclass(frozen=True)
class Deep:
    """A fully connected network. Its variables are in the scope and the collection "dnn"."""

    columns: Sequence[FeatureColumn]
    hidden_units: Sequence[int]
    optimizer: OptimizerChoice
    activation: Activation
    dropout: float | None
    embedding_rates: Mapping[FeatureColumn, float] | None
    min_slice_size: int | None

    name, default_optimizer, rate = "dnn", "Adagrad", 0.05

    def scope(self, config: RunConfig) -> variable_scope:
        return variable_scope(self.name, partitioner=min_max_variable_partitioner(config.num_ps_replicas))

    def logits(self, features: Tensors, units: int, mode: str, config: RunConfig, separator: str) -> Tensor:
        activation = self.activation
        if isinstance(activation, str):
            if activation not in _ACTIVATIONS:
                raise ValueError(f"Unknown activation {activation!r}. There are {list(_ACTIVATIONS)}.")
            activation = _ACTIVATIONS[activation]
        partitioner = min_max_variable_partitioner(
            config.num_ps_replicas, 0, self.min_slice_size or _LARGE_SLICE
        )
        with variable_scope("input_from_feature_columns", partitioner=partitioner) as scope:
            if all(map(is_contrib_column, self.columns)):
                net = feature_column_ops.input_from_feature_columns(
                    features, self.columns, [self.name], scope=scope
                )
            else:
                net = models.input_layer(features, self.columns, [self.name])
        for index, width in enumerate([*self.hidden_units, units]):
            is_hidden = index < len(self.hidden_units)
            with variable_scope(f"hiddenlayer_{index}" if is_hidden else "logits") as scope:
                net = fully_connected(
                    net,
                    width,
                    activation if is_hidden else None,
                    variables_collections=[self.name],
                    scope=scope,
                )
                if is_hidden and self.dropout is not None and mode == ModeKeys.TRAIN:
                    net = dropout(net, 1.0 - self.dropout)
            _summarize(net, scope.name + separator)
        return net

    def multipliers(self) -> dict[Variable, float]:
        found = dict[Variable, float]()
        for column, factor in (self.embedding_rates or {}).items():
            parts = get_collection(self.name, f"dnn/input_from_feature_columns/{column.name}")
            if not parts:
                raise ValueError(
                    f"embedding_lr_multipliers has {column.name}, which is no embedding of the model."
                )
            found |= dict.fromkeys(parts, factor)
        return found


@dataclass(frozen=True)
class Wide:
    """A linear model. Its variables are in the scope and the collection "linear"."""

    columns: Sequence[FeatureColumn]
    optimizer: OptimizerChoice
    is_joint: bool

    name, default_optimizer = "linear", "Ftrl"

    @property
    def rate(self) -> float:
        return min(0.2, 1 / math.sqrt(len(self.columns)))

    def scope(self, config: RunConfig) -> variable_scope:
        partitioner = min_max_variable_partitioner(config.num_ps_replicas, 0, _LARGE_SLICE)
        return variable_scope(self.name, partitioner=partitioner)

    def logits(self, features: Tensors, units: int) -> Tensor:
        if not all(map(is_contrib_column, self.columns)):
            return models.linear_model(features, self.columns, units, weight_collections=[self.name])
        weighted_sum = (
            feature_column_ops.joint_weighted_sum_from_feature_columns
            if self.is_joint
            else feature_column_ops.weighted_sum_from_feature_columns
        )
        return weighted_sum(features, self.columns, units, [self.name], scope=get_variable_scope())[0]


def _step(part: Deep | Wide, loss: Tensor, clip_norm: float | None, is_alone: bool, counts: bool) -> Tensor:
    choice = part.optimizer or part.default_optimizer
    return optimize_loss(
        loss,
        get_global_step(),
        part.rate,
        choice() if callable(choice) else choice,
        gradient_multipliers=part.multipliers() if isinstance(part, Deep) else None,
        clip_gradients=clip_norm,
        variables=None if is_alone else get_collection(part.name),
        name=part.name,
        summaries=[],
        increment_global_step=counts,
    )


def dnn_model_fn(head: SingleHead, deep: Deep, clip_norm: float | None) -> ModelFn:
    def model_fn(features: Tensors, labels: Tensors, mode: str, config: RunConfig) -> ModelFnOps:
        features = _by_name(features)
        with deep.scope(config):
            logits = deep.logits(features, head.logits_dimension, mode, config, "_")
            return head.create_model_fn_ops(
                features, mode, labels, lambda loss: _step(deep, loss, clip_norm, True, True), logits
            )

    return model_fn


def linear_model_fn(head: SingleHead, wide: Wide, clip_norm: float | None) -> ModelFn:
    if not wide.columns:
        raise ValueError("A linear model needs at least one feature column.")

    def step(loss: Tensor) -> Operation:
        choice, variables = wide.optimizer, get_collection(wide.name)
        if isinstance(choice, str | None):
            # Only the default optimizer's rate falls with the number of columns.
            choice = OPTIMIZER_CLS_NAMES[choice or wide.default_optimizer](0.2 if choice else wide.rate)
        slopes = gradients(loss, variables)
        if clip_norm:
            slopes = ops.clip_by_global_norm(slopes, clip_norm)[0]
        optimizer = choice() if callable(choice) else choice
        return optimizer.apply_gradients(list(zip(slopes, variables)), get_global_step())

    def model_fn(features: Tensors, labels: Tensors, mode: str, config: RunConfig) -> ModelFnOps:
        features = _by_name(features)
        with wide.scope(config):
            logits = wide.logits(features, head.logits_dimension)
            return head.create_model_fn_ops(features, mode, labels, step, logits)

    return model_fn


def combined_model_fn(
    head: SingleHead, deep: Deep, wide: Wide, clip_norm: float | None, counts_once: bool
) -> ModelFn:
    """Unless it `counts_once`, each part's optimizer advances the global step, as in 1.15."""
    parts: list[Deep | Wide] = [part for part in (deep, wide) if part.columns]
    if not parts:
        raise ValueError("Some columns must be defined, for the linear model or for the network.")
    if deep.columns and not deep.hidden_units:
        raise ValueError("The network has columns and no layers. Give their sizes as dnn_hidden_units.")

    def step(loss: Tensor) -> Operation:
        updates = ops.group(*(_step(part, loss, clip_norm, False, not counts_once) for part in parts))
        with control_dependencies([updates]):
            return get_global_step().assign_add(1).op if counts_once else updates

    def model_fn(features: Tensors, labels: Tensors, mode: str, config: RunConfig) -> ModelFnOps:
        features, terms = _by_name(features), []
        if deep.columns:
            with deep.scope(config):
                terms.append(deep.logits(features, head.logits_dimension, mode, config, "/"))
        if wide.columns:
            with wide.scope(config):
                terms.append(wide.logits(features, head.logits_dimension))
                _summarize(terms[-1], "linear/")
        return head.create_model_fn_ops(features, mode, labels, step, ops.add_n(terms))

    return model_fn

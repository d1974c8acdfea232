"""The model functions of the ready-made estimators: a body, a head and an optimizer."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from evergraph import ops
from evergraph.estimator.canned import logits as bodies
from evergraph.estimator.canned.head import Head
from evergraph.estimator.columns.base import checked_columns
from evergraph.estimator.estimator import ModelFn
from evergraph.estimator.run_config import RunConfig
from evergraph.estimator.spec import EstimatorSpec
from evergraph.graph import Tensor, control_dependencies
from evergraph.platform.arguments import call_with_named
from evergraph.training.optimizers.adam import AdamOptimizer
from evergraph.training.optimizers.adaptive import AdagradOptimizer, FtrlOptimizer, RMSPropOptimizer
from evergraph.training.optimizers.base import Optimizer
from evergraph.training.optimizers.gradient_descent import GradientDescentOptimizer
from evergraph.variables import (
    get_global_step,
    min_max_variable_partitioner,
    trainable_variables,
    variable_scope,
)

_OPTIMIZERS: dict[str, Callable[[float], Optimizer]] = {
    "Adagrad": AdagradOptimizer,
    "Adam": AdamOptimizer,
    "Ftrl": FtrlOptimizer,
    "RMSProp": RMSPropOptimizer,
    "SGD": GradientDescentOptimizer,
}
_LARGE_SLICE = 64 << 20


def get_optimizer_instance(opt: Any, learning_rate: float | None = None) -> Optimizer:
    """From a name, which gets `learning_rate`, from a function that makes one, or as it is."""
    if isinstance(opt, str):
        if opt not in _OPTIMIZERS:
            raise ValueError(f"Unsupported optimizer name: {opt}. Supported names are: {list(_OPTIMIZERS)}")
        if not learning_rate:
            raise ValueError("learning_rate must be specified when opt is string.")
        return _OPTIMIZERS[opt](learning_rate)
    optimizer = opt() if callable(opt) else opt
    if not isinstance(optimizer, Optimizer):
        raise ValueError(f"The given object is not an Optimizer instance. Given: {optimizer!r}")
    return optimizer


def _check_features(features: Any) -> None:
    if not isinstance(features, Mapping):
        raise ValueError(f"features should be a dictionary of `Tensor`s. Given type: {type(features)}")


@dataclass(frozen=True)
class Body:
    """A part of a model that gives logits, in a variable scope and with an optimizer of its own."""

    scope: str
    logit_fn_for: Callable[[RunConfig], Callable[..., Tensor]]
    partitioner_for: Callable[[RunConfig], Any]
    optimizer: Any
    rate_alone: float
    rate_combined: float

    def entered(self, config: RunConfig) -> variable_scope:
        return variable_scope(self.scope, partitioner=self.partitioner_for(config))

    def logits(self, features: Any, mode: str, config: RunConfig) -> Tensor:
        return call_with_named(self.logit_fn_for(config), features=features, mode=mode)


def _over_servers(config: RunConfig, given: Any = None, **options: int) -> Any:
    return given or min_max_variable_partitioner(config.num_ps_replicas, **options)


def linear_body(head: Head, columns: Any, optimizer: Any, partitioner: Any, combiner: str) -> Body:
    columns = checked_columns(columns)
    logit_fn = bodies.linear_logit_fn_builder(head.logits_dimension, columns, combiner)
    limit = 1 / math.sqrt(len(columns))
    return Body(
        "linear",
        lambda config: logit_fn,
        lambda config: _over_servers(config, partitioner, min_slice_size=_LARGE_SLICE),
        optimizer,
        rate_alone=min(0.2, limit),
        rate_combined=min(0.005, limit),
    )


def dnn_body(
    head: Head,
    hidden_units: Any,
    columns: Any,
    optimizer: Any,
    activation_fn: Any,
    dropout: float | None,
    partitioner: Any,
    batch_norm: bool,
) -> Body:
    columns = checked_columns(columns)

    def logit_fn_for(config: RunConfig) -> Callable[..., Tensor]:
        for_inputs = _over_servers(config, partitioner, min_slice_size=_LARGE_SLICE)
        return bodies.dnn_logit_fn_builder(
            head.logits_dimension, hidden_units, columns, activation_fn, dropout, for_inputs, batch_norm
        )

    return Body("dnn", logit_fn_for, _over_servers, optimizer, rate_alone=0.05, rate_combined=0.001)


def _minimizing(optimizer: Any, learning_rate: float) -> Callable[[Tensor], Any]:
    return lambda loss: get_optimizer_instance(optimizer, learning_rate).minimize(loss, get_global_step())


def single_model_fn(head: Head, body: Body) -> ModelFn:
    def model_fn(features: Any, labels: Any, mode: str, config: RunConfig) -> EstimatorSpec:
        _check_features(features)
        # The optimizer runs inside the scope too, which shows in the stored names of its slots.
        with body.entered(config):
            logits, train = body.logits(features, mode, config), _minimizing(body.optimizer, body.rate_alone)
            return head.create_estimator_spec(features, mode, logits, labels, train_op_fn=train)

    return model_fn


def combined_model_fn(head: Head, parts: list[Body]) -> ModelFn:
    def train(loss: Tensor) -> Any:
        steps = [
            get_optimizer_instance(body.optimizer, body.rate_combined).minimize(
                loss, None, trainable_variables(body.scope)
            )
            for body in parts
        ]
        with control_dependencies(steps):
            return ops.assign_add(get_global_step(), 1).op

    def model_fn(features: Any, labels: Any, mode: str, config: RunConfig) -> EstimatorSpec:
        _check_features(features)
        logits = []
        for body in parts:
            with body.entered(config):
                logits.append(body.logits(features, mode, config))
                if body.scope == "linear":
                    bodies.summarize_layer(logits[-1], "linear")
        return head.create_estimator_spec(features, mode, ops.add_n(logits), labels, train_op_fn=train)

    return model_fn


def baseline_model_fn(head: Head, optimizer: Any) -> ModelFn:
    def model_fn(features: Any, labels: Any, mode: str) -> EstimatorSpec:
        _check_features(features)
        logits = bodies.baseline_logits(features, head.logits_dimension)
        return head.create_estimator_spec(
            features, mode, logits, labels, train_op_fn=_minimizing(optimizer, 0.3)
        )

    return model_fn

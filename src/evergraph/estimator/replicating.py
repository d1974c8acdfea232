"""Building a model once for each replica of a distribution strategy, and joining the copies."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from evergraph.data.datasets.dataset import Dataset
from evergraph.distribute.cluster import replica_device_setter
from evergraph.distribute.context import get_loss_reduction
from evergraph.estimator.feeding import InitializeIterator, features_and_labels
from evergraph.estimator.run_config import RunConfig
from evergraph.estimator.spec import EstimatorSpec, ModeKeys
from evergraph.graph import device
from evergraph.graph.replicas import loss_convention
from evergraph.layers.metrics.means import mean
from evergraph.training.hooks.base import SessionRunHook


def strategy_for(config: RunConfig, mode: str) -> Any:
    return {ModeKeys.TRAIN: config.train_distribute, ModeKeys.EVAL: config.eval_distribute}.get(mode)


@contextlib.contextmanager
def placement(config: RunConfig, mode: str) -> Iterator[None]:
    """The scope of the mode's strategy, or else for training the config's rule for devices."""
    if (strategy := strategy_for(config, mode)) is not None:
        loss_convention().in_estimator = True
        scope = strategy.scope()
    elif mode == ModeKeys.TRAIN and (config.device_fn or config.num_ps_replicas):
        here = f"/job:{config.task_type}/task:{config.task_id}"
        scope = device(
            config.device_fn or replica_device_setter(worker_device=here, cluster=config.cluster_spec)
        )
    else:
        scope = contextlib.nullcontext()
    with scope:
        yield


def _require_dataset(source: Any) -> Dataset:
    if not isinstance(source, Dataset):
        raise ValueError(f"input_fn must return a tf.data.Dataset under a strategy, not {source!r}.")
    return source


def replicated_model(
    strategy: Any, make_input: Callable[[Any], Any], build: Callable[[Any, Any], EstimatorSpec]
) -> tuple[EstimatorSpec, list[SessionRunHook]]:
    """One spec that runs all replicas, and the hooks of its input. Each replica takes a whole batch."""
    iterator = strategy.make_input_fn_iterator(lambda context: _require_dataset(make_input(context)))
    specs: list[EstimatorSpec] = []

    def replica(batch: Any) -> Any:
        specs.append(build(*features_and_labels(batch)))
        return specs[-1].loss

    losses = strategy.extended.call_for_each_replica(replica, (iterator.get_next(),))
    first = specs[0]
    # A metric's value already covers all replicas, but each has its own update.
    metrics = {
        key: (strategy.unwrap(value)[0], strategy.group([spec.eval_metric_ops[key][1] for spec in specs]))
        for key, (value, _) in first.eval_metric_ops.items()
    }
    joined = first._replace(
        loss=strategy.reduce(get_loss_reduction(), losses),
        train_op=strategy.group([spec.train_op for spec in specs]) if first.mode == ModeKeys.TRAIN else None,
        eval_metric_ops=metrics,
    )
    return joined, [InitializeIterator(iterator.initializer)]


def mean_loss(strategy: Any, loss: Any) -> tuple[Any, Any]:
    """The metric that averages the batches' losses. Metrics are made in replicas, which all see this loss."""
    if strategy is None:
        return mean(loss)
    value, update = strategy.extended.call_for_each_replica(mean, (loss,))
    return strategy.unwrap(value)[0], strategy.group(update)

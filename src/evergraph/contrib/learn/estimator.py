"""`contrib.learn.Estimator`, which trains and exports through the parts of `tf.estimator`."""

from __future__ import annotations

import contextlib
import copy
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np

from evergraph import ops
from evergraph.contrib.layers.feature_column import RealValuedColumn, infer_real_valued_columns
from evergraph.contrib.learn import export
from evergraph.contrib.learn.data_feeder import Data, FeedFn, InputFn, input_and_feed
from evergraph.contrib.learn.keys import MetricKey, ModeKeys
from evergraph.contrib.learn.metric_spec import Metrics, metric_ops
from evergraph.contrib.learn.model_fn import ModelFnOps, Tensors
from evergraph.contrib.learn.monitors import Monitors, replace_monitors_with_hooks
from evergraph.contrib.learn.run_config import RunConfig
from evergraph.estimator import run_config
from evergraph.estimator.estimator import completed_config
from evergraph.estimator.feeding import features_and_labels
from evergraph.estimator.replicating import placement
from evergraph.estimator.results import write_results
from evergraph.estimator.training_loop import run_training
from evergraph.graph import Graph, GraphKeys, SparseTensor, Tensor
from evergraph.layers.metrics.means import mean
from evergraph.platform import logging
from evergraph.platform.arguments import fn_args
from evergraph.platform.files import PathLike
from evergraph.platform.overrides import ChecksOverrides
from evergraph.saving.checkpoint_reader import list_variables, load_variable
from evergraph.saving.checkpoint_state import latest_checkpoint
from evergraph.training.evaluation import StopAfterNEvalsHook, evaluate_once
from evergraph.training.hooks.base import SessionRunHook
from evergraph.training.hooks.control import FeedFnHook, StopAtStepHook
from evergraph.training.hooks.timing import global_step_read
from evergraph.training.sessions.monitored_session import MonitoredSession
from evergraph.training.sessions.scaffold import ChiefSessionCreator, Scaffold
from evergraph.variables import create_global_step, get_global_step

FeatureEngineeringFn = Callable[[Tensors, Tensors], tuple[Tensors, Tensors]]
Results = dict[str, Any]
# An array, a dict of arrays, or an iterator over either.
Predictions = Any


class NotFittedError(ValueError, AttributeError):
    """The estimator has no checkpoint yet."""


def _outline(tensors: Tensors) -> Any:
    """For each tensor its dtype, whether it is sparse, and the shape of a batch of any size."""
    if isinstance(tensors, dict):
        return {key: _outline(each) for key, each in tensors.items()}
    if not isinstance(tensors, Tensor | SparseTensor):
        return None
    shape = None if tensors.shape.ndims is None else [None, *tensors.shape.as_list()[1:]]
    return tensors.dtype.base_dtype, isinstance(tensors, SparseTensor), shape


def _placeholders(outline: Any) -> Tensors:
    if isinstance(outline, dict):
        return {key: _placeholders(each) for key, each in outline.items()}
    if outline is None:
        return None
    dtype, is_sparse, shape = outline
    return ops.sparse.placeholder(dtype) if is_sparse else ops.placeholder(dtype, shape)


def _examples(batch: Predictions) -> Iterator[Predictions]:
    if not isinstance(batch, dict):
        return iter(batch)
    count = len(next(iter(batch.values())))
    return ({key: values[row] for key, values in batch.items()} for row in range(count))


def _joined(batches: Iterable[Predictions]) -> Predictions:
    parts = list(batches)
    if isinstance(parts[0], dict):
        return {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
    return np.concatenate(parts)


def _feeding(feed_fn: FeedFn | None) -> list[SessionRunHook]:
    return [FeedFnHook(feed_fn)] if feed_fn else []


class Estimator(ChecksOverrides):
    """Fits, evaluates, runs and exports the model that `model_fn` builds. Its state is in `model_dir`.

    A model function gets features and labels by position, and those of `mode`, `params`, `config` and
    `model_dir` that it names. It returns `ModelFnOps`, or predictions, loss and training op.
    """

    def __init__(
        self,
        model_fn: Callable[..., ModelFnOps | Sequence[Tensors]] | None = None,
        model_dir: PathLike | None = None,
        config: run_config.RunConfig | None = None,
        params: object = None,
        feature_engineering_fn: FeatureEngineeringFn | None = None,
    ) -> None:
        if model_fn is None:
            raise ValueError("An Estimator needs a model_fn.")
        if params is not None and "params" not in fn_args(model_fn):
            raise ValueError(f"The params {params} would be lost: give {model_fn} a params argument.")
        self._config = completed_config(config or RunConfig(), model_dir or None)
        self._model_dir: str = self._config.model_dir
        self._model_fn, self._feature_engineering_fn = model_fn, feature_engineering_fn
        self._labels_outline: Any = None
        self.params = params

    @property
    def model_dir(self) -> str:
        return self._model_dir

    @property
    def config(self) -> run_config.RunConfig:
        return copy.copy(self._config)

    @property
    def model_fn(self) -> Callable[..., ModelFnOps]:
        """The model function with the params bound."""
        return lambda features, labels, mode, config: self._call_model_fn(
            features, labels, mode, None, config
        )

    def get_params(self, deep: bool = True) -> dict[str, object]:
        return {"params": self.params}

    def get_variable_names(self) -> list[str]:
        return [name for name, _ in list_variables(self._checkpoint())]

    def get_variable_value(self, name: str) -> np.ndarray:
        return load_variable(self._checkpoint(), name)

    def fit(
        self,
        x: Data = None,
        y: Data = None,
        input_fn: InputFn | None = None,
        steps: int | None = None,
        batch_size: int | None = None,
        monitors: Monitors = None,
        max_steps: int | None = None,
    ) -> Self:
        """Train for `steps` more steps, or up to `max_steps`. By default all of `x` is one batch."""
        if steps is not None and max_steps is not None:
            raise ValueError(f"fit got both steps and max_steps, {steps} and {max_steps}. Leave one out.")
        input_fn, feed_fn = input_and_feed(x, y, input_fn, batch_size, is_training=True)
        saved = latest_checkpoint(self._model_dir)
        if max_steps is not None and saved and load_variable(saved, GraphKeys.GLOBAL_STEP) >= max_steps:
            logging.info("Skipping training: %s has reached max_steps.", saved)
            return self
        hooks = _feeding(feed_fn) + replace_monitors_with_hooks(monitors, self)
        if steps is not None or max_steps is not None:
            hooks.append(StopAtStepHook(steps, max_steps))
        with self._new_graph(ModeKeys.TRAIN):
            features, labels = self._labelled_batch(input_fn)
            # Here the hooks' copy of the step follows the input, and seeds count the ops before them.
            global_step_read()
            model = self._call_model_fn(features, labels, ModeKeys.TRAIN)
            spec = model._replace(eval_metric_ops={}, output_alternatives=None, predictions=None)
            loss = run_training(spec.estimator_spec(), self._config, hooks, ())
        logging.info("Loss for final step: %s.", loss)
        return self

    def partial_fit(
        self,
        x: Data = None,
        y: Data = None,
        input_fn: InputFn | None = None,
        steps: int | None = 1,
        batch_size: int | None = None,
        monitors: Monitors = None,
    ) -> Self:
        """`fit`, for one step by default."""
        return self.fit(x, y, input_fn, steps, batch_size, monitors)

    def evaluate(
        self,
        x: Data = None,
        y: Data = None,
        input_fn: InputFn | None = None,
        feed_fn: FeedFn | None = None,
        batch_size: int | None = None,
        steps: int | None = None,
        metrics: Metrics | None = None,
        name: str | None = None,
        checkpoint_path: str | None = None,
        hooks: Iterable[SessionRunHook] | None = None,
        log_progress: bool = True,
    ) -> Results:
        """The model's metrics and `metrics`, the mean of the batches' losses, and the global step."""
        if not isinstance(metrics, dict | None):
            raise ValueError(f"metrics is a dict from names to MetricSpecs, not {metrics!r}.")
        input_fn, own_feed_fn = input_and_feed(x, y, input_fn, batch_size)
        if feed_fn and own_feed_fn:
            raise ValueError("feed_fn goes with input_fn. x and y are fed without one.")
        checkpoint = checkpoint_path or self._checkpoint()
        hooks = [*(hooks or ()), *_feeding(feed_fn or own_feed_fn)]
        if steps:
            hooks.append(StopAfterNEvalsHook(steps, log_progress))
        with self._new_graph(ModeKeys.EVAL):
            model = self._call_model_fn(*self._labelled_batch(input_fn), ModeKeys.EVAL, metrics)
            measures = model.eval_metric_ops
            if MetricKey.LOSS not in measures:
                measures[MetricKey.LOSS] = mean(model.loss)
            # A metric that is a lone tensor is computed once, at the end.
            pairs = {key: m for key, m in measures.items() if isinstance(m, list | tuple) and len(m) == 2}
            values = measures | {key: value for key, (value, _) in pairs.items()}
            results: Results = evaluate_once(
                checkpoint,
                self._config.evaluation_master,
                model.scaffold,
                ops.group(*(update for _, update in pairs.values())),
                final_ops={**values, GraphKeys.GLOBAL_STEP: get_global_step()},
                hooks=hooks,
                config=self._config.session_config,
            )
            write_results(os.path.join(self._model_dir, f"eval_{name}" if name else "eval"), results, None)
        return results

    def predict(
        self,
        x: Data = None,
        input_fn: InputFn | None = None,
        batch_size: int | None = None,
        outputs: Sequence[str] | None = None,
        as_iterable: bool = True,
        iterate_batches: bool = False,
    ) -> Predictions:
        """An iterator over the examples' predictions, or with `as_iterable=False` their arrays.

        As in 1.15, an input function gives one batch only, unless it uses queue runners and `as_iterable`.
        """
        input_fn, feed_fn = input_and_feed(x, None, input_fn, batch_size)
        checkpoint = self._checkpoint()
        with self._new_graph(ModeKeys.INFER) as graph:
            given = input_fn()
            features = given[0] if isinstance(given, list | tuple) else given
            # Model functions of the time build their loss in every mode, so they need labels to build with.
            model = self._call_model_fn(features, _placeholders(self._labels_outline), ModeKeys.INFER)
            wanted = model.predictions
            if outputs:
                if not isinstance(wanted, dict):
                    raise ValueError("outputs picks from a dict, and this model predicts a single tensor.")
                wanted = {key: each for key, each in wanted.items() if key in outputs}
                if not wanted:
                    raise ValueError(
                        f"Name at least one output among {list(model.predictions)}. Got {outputs}."
                    )
        goes_on = feed_fn or (as_iterable and graph.get_collection(GraphKeys.QUEUE_RUNNERS))
        with graph.as_default():
            scaffold, config = model.scaffold or Scaffold(), self._config.session_config
            session = MonitoredSession(
                ChiefSessionCreator(scaffold, "", config, None, checkpoint), _feeding(feed_fn)
            )

        def batches() -> Iterator[Predictions]:
            with session:
                while not session.should_stop():
                    yield session.run(wanted)
                    if not goes_on:
                        break

        if not as_iterable:
            return _joined(batches()) if feed_fn else next(iter([*batches()]), None)
        return batches() if iterate_batches else (row for batch in batches() for row in _examples(batch))

    def export_savedmodel(
        self,
        export_dir_base: PathLike,
        serving_input_fn: Callable[[], export.InputFnOps],
        default_output_alternative_key: str | None = None,
        assets_extra: Mapping[str, PathLike] | None = None,
        as_text: bool = False,
        checkpoint_path: str | None = None,
        graph_rewrite_specs: None = None,
        strip_default_attrs: bool = False,
    ) -> bytes:
        """Write a SavedModel into a new folder, named after the time, and return its path."""
        if graph_rewrite_specs is not None:
            raise NotImplementedError("evergraph's export_savedmodel takes no graph_rewrite_specs.")
        if serving_input_fn is None:
            raise ValueError("An export needs a serving_input_fn.")
        return export.serving_estimator(self, default_output_alternative_key).export_savedmodel(
            export_dir_base,
            lambda: export.receiver(serving_input_fn()),
            assets_extra,
            as_text,
            checkpoint_path or self._checkpoint(),
            strip_default_attrs,
        )

    def _checkpoint(self) -> str:
        if found := latest_checkpoint(self._model_dir):
            return found
        raise NotFittedError(f"Cannot find trained model: {self._model_dir} has no checkpoint. Call fit().")

    @contextlib.contextmanager
    def _new_graph(self, mode: str) -> Iterator[Graph]:
        with Graph().as_default() as graph, placement(self._config, mode):
            graph.seed = self._config.tf_random_seed
            create_global_step(graph)
            yield graph

    def _labelled_batch(self, input_fn: InputFn) -> tuple[Tensors, Tensors]:
        features, labels = features_and_labels(input_fn())
        self._labels_outline = self._labels_outline or _outline(labels)
        return features, labels

    def _call_model_fn(
        self,
        features: Tensors,
        labels: Tensors,
        mode: str,
        metrics: Metrics | None = None,
        config: run_config.RunConfig | None = None,
    ) -> ModelFnOps:
        if self._feature_engineering_fn:
            features, labels = self._feature_engineering_fn(features, labels)
        offered = {
            "mode": mode,
            "params": self.params,
            "config": config or self.config,
            "model_dir": self._model_dir,
        }
        named = {name: offered[name] for name in fn_args(self._model_fn) if name in offered}
        model = self._model_fn(features, labels, **named)
        if not isinstance(model, ModelFnOps):
            if not isinstance(model, Sequence) or len(model) != 3:
                raise ValueError(
                    f"model_fn returned {model!r}. Return ModelFnOps, or "
                    "(predictions, loss, train_op). An EstimatorSpec is for tf.estimator.Estimator."
                )
            model = ModelFnOps(mode, *model)
        model.eval_metric_ops.update(metric_ops(metrics or {}, features, labels, model.predictions))
        return model


class SKCompat:
    """An estimator with the methods of scikit-learn, which take arrays in batches of 128."""

    def __init__(self, estimator: Estimator) -> None:
        self._estimator = estimator

    def fit(
        self,
        x: Data,
        y: Data,
        batch_size: int | None = 128,
        steps: int | None = None,
        max_steps: int | None = None,
        monitors: Monitors = None,
    ) -> Self:
        self._estimator.fit(x, y, None, steps, batch_size, monitors, max_steps)
        return self

    def score(
        self,
        x: Data,
        y: Data,
        batch_size: int | None = 128,
        steps: int | None = None,
        metrics: Metrics | None = None,
        name: str | None = None,
    ) -> Results:
        """The results of `evaluate`."""
        return self._estimator.evaluate(x, y, batch_size=batch_size, steps=steps, metrics=metrics, name=name)

    def predict(
        self, x: Data, batch_size: int | None = 128, outputs: Sequence[str] | None = None
    ) -> Predictions:
        """All of the model's predictions, even for a classifier whose own `predict` gives only classes."""
        return Estimator.predict(self._estimator, x, None, batch_size, outputs, as_iterable=False)


def infer_real_valued_columns_from_input_fn(input_fn: InputFn) -> list[RealValuedColumn]:
    """A column for each of the features that the function returns."""
    with Graph().as_default():
        return infer_real_valued_columns(features_and_labels(input_fn())[0])


def infer_real_valued_columns_from_input(x: Data) -> list[RealValuedColumn]:
    """A column for the array, or for each array of a dict."""
    return infer_real_valued_columns_from_input_fn(input_and_feed(x, None, None, 1)[0])

"""The Estimator, which builds a new graph from the user's functions for each thing that it is asked to do."""

from __future__ import annotations

import contextlib
import copy
import os
import tempfile
from collections import namedtuple
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Self

from evergraph import ops
from evergraph.estimator.export_saved_model import Model, write_saved_model
from evergraph.estimator.feeding import features_and_labels, next_batch
from evergraph.estimator.replicating import mean_loss, placement, replicated_model, strategy_for
from evergraph.estimator.results import write_results
from evergraph.estimator.run_config import RunConfig, default_session_config
from evergraph.estimator.spec import LOSS_METRIC_KEY, EstimatorSpec, ModeKeys, checked_hooks
from evergraph.estimator.training_loop import run_training
from evergraph.graph import Graph, GraphKeys, device, get_default_graph
from evergraph.platform import logging
from evergraph.platform.arguments import call_with_named, fn_args
from evergraph.platform.files import PathLike
from evergraph.saving.checkpoint_reader import list_variables, load_variable
from evergraph.saving.checkpoint_state import latest_checkpoint
from evergraph.saving.warm_starting import warm_start
from evergraph.training.evaluation import StopAfterNEvalsHook, evaluate_once
from evergraph.training.hooks.base import SessionRunHook
from evergraph.training.hooks.checkpoints import CheckpointSaverListener
from evergraph.training.hooks.control import StopAtStepHook
from evergraph.training.hooks.timing import global_step_read
from evergraph.training.sessions.monitored_session import Hooks, MonitoredSession
from evergraph.training.sessions.scaffold import ChiefSessionCreator
from evergraph.variables import create_global_step, get_global_step

InputFn = Callable[..., Any]
ModelFn = Callable[..., Any]

_MODEL_FN_ARGUMENTS = ("features", "labels", "mode", "params", "config")

_WarmStartFields = namedtuple(
    "_WarmStartFields",
    "ckpt_to_initialize_from vars_to_warm_start var_name_to_vocab_info var_name_to_prev_var_name",
)


class WarmStartSettings(_WarmStartFields):
    """The arguments of `tf.train.warm_start`, for an estimator that has no checkpoint of its own yet."""

    __slots__ = ()

    def __new__(
        cls,
        ckpt_to_initialize_from: PathLike,
        vars_to_warm_start: Any = ".*",
        var_name_to_vocab_info: Mapping[str, Any] | None = None,
        var_name_to_prev_var_name: Mapping[str, str] | None = None,
    ) -> Self:
        if not ckpt_to_initialize_from:
            raise ValueError("`ckpt_to_initialize_from` MUST be set in WarmStartSettings")
        vocabularies, old_names = var_name_to_vocab_info or {}, var_name_to_prev_var_name or {}
        return super().__new__(cls, ckpt_to_initialize_from, vars_to_warm_start, vocabularies, old_names)


def _warm_start_settings(source: Any) -> WarmStartSettings | None:
    if isinstance(source, WarmStartSettings | None):
        return source
    if not isinstance(source, str | bytes | os.PathLike):
        raise ValueError(f"warm_start_from must be a string or a WarmStartSettings, not {source!r}.")
    path = os.fsdecode(source)
    exported = os.path.join(path, "variables", "variables")
    return WarmStartSettings(exported if os.path.exists(f"{exported}.index") else path)


def _verify_model_fn_args(model_fn: ModelFn, params: Any) -> None:
    names = fn_args(model_fn)
    if "features" not in names:
        raise ValueError(f"model_fn ({model_fn}) must include features argument.")
    if params is not None and "params" not in names:
        raise ValueError(f"model_fn ({model_fn}) does not include params argument, but params are {params}.")
    if unknown := [name for name in names if name not in (*_MODEL_FN_ARGUMENTS, "self")]:
        raise ValueError(
            f"model_fn ({model_fn}) has following not expected args: {unknown}. "
            f"It may take {', '.join(_MODEL_FN_ARGUMENTS)}."
        )


def completed_config(config: RunConfig | None, model_dir: PathLike | None) -> RunConfig:
    config = RunConfig() if config is None else config
    if not isinstance(config, RunConfig):
        raise ValueError(f"config must be an instance of `RunConfig`, but provided {config!r}.")
    folder = config.model_dir if model_dir is None else os.fspath(model_dir)
    if config.model_dir not in (None, folder):
        raise ValueError(
            "`model_dir` are set both in constructor and `RunConfig`, but with different values: "
            f"{folder!r} and {config.model_dir!r}."
        )
    if not folder:
        folder = tempfile.mkdtemp()
        logging.warning("Using temporary folder as model directory: %s", folder)
    session_config = default_session_config([]) if config.session_config is None else config.session_config
    return config.replace(model_dir=folder, session_config=session_config)


def stored_global_step(checkpoint_dir: PathLike) -> int:
    """The step of a folder's latest checkpoint, or 0 if it has none."""
    checkpoint = latest_checkpoint(checkpoint_dir)
    return int(load_variable(checkpoint, GraphKeys.GLOBAL_STEP)) if checkpoint else 0


def _check_positive(**counts: int | None) -> None:
    for name, count in counts.items():
        if count is not None and count <= 0:
            raise ValueError(f"Must specify {name} > 0, given: {count}")


def _may_end(graph: Graph) -> bool:
    ending = ("IteratorGetNext", "IteratorGetNextAsOptional", "CountUpTo", "ResourceCountUpTo", "PyFunc")
    has_runners = bool(graph.get_collection(GraphKeys.QUEUE_RUNNERS))
    return has_runners or any(op.type in ending for op in graph.get_operations())


def _chosen(predictions: Any, keys: Iterable[str] | None) -> Any:
    if not keys:
        return predictions
    if not isinstance(predictions, dict):
        raise ValueError("predict_keys argument is not valid in case of non-dict predictions.")
    if chosen := {key: value for key, value in predictions.items() if key in keys}:
        return chosen
    raise ValueError(f"Expected to run at least one output from {list(predictions)}, provided {keys}.")


def _examples(batch: Any) -> Iterator[Any]:
    if not isinstance(batch, dict):
        return iter(batch)
    lengths = {key: value.shape[0] for key, value in batch.items()}
    if len(set(lengths.values())) > 1:
        raise ValueError(
            f"Batch length of predictions should be same, and they are {lengths}. "
            "For whole batches, pass yield_single_examples=False."
        )
    return (dict(zip(batch, row)) for row in zip(*batch.values()))


class Estimator:
    """Trains, evaluates, runs and exports the model that `model_fn` builds. Its state is in `model_dir`.

    A model function gets those of `features`, `labels`, `mode`, `params` and `config` that it names, and an
    input function those of `mode`, `params` and `config`.
    """

    def __init__(
        self,
        model_fn: ModelFn,
        model_dir: PathLike | None = None,
        config: RunConfig | None = None,
        params: Any = None,
        warm_start_from: Any = None,
    ) -> None:
        self._assert_members_are_not_overridden()
        self._config = completed_config(config, model_dir)
        self._model_dir: str = self._config.model_dir
        logging.info("Using config: %s", vars(self._config))
        if model_fn is None:
            raise ValueError("model_fn must be provided to Estimator.")
        _verify_model_fn_args(model_fn, params)
        self._model_fn = model_fn
        self._params = copy.deepcopy(params or {})
        self._warm_start_settings = _warm_start_settings(warm_start_from)

    def _assert_members_are_not_overridden(self) -> None:
        """Programs that want to override a method replace this one, by TensorFlow's name for it."""
        kind = type(self)
        if kind.__name__ == "TPUEstimator" or kind.__module__.startswith("evergraph."):
            return
        own = {name for name in vars(kind) if not name.startswith("_") and name != "model_fn"}
        shared = own & vars(Estimator).keys()
        if names := sorted(name for name in shared if getattr(kind, name) is not getattr(Estimator, name)):
            raise ValueError(
                f"{kind.__name__} cannot override members of Estimator: {', '.join(names)}. "
                "Put what differs in the model_fn or in a hook."
            )

    @property
    def model_dir(self) -> str:
        return self._model_dir

    @property
    def config(self) -> RunConfig:
        return copy.copy(self._config)

    @property
    def _session_config(self) -> Any:
        return self._config.session_config

    @property
    def params(self) -> Any:
        return copy.deepcopy(self._params)

    @property
    def model_fn(self) -> ModelFn:
        """The model function with the params bound: it takes features, labels, mode and config."""
        return self._call_model_fn

    def latest_checkpoint(self) -> str | None:
        return latest_checkpoint(self.model_dir)

    def get_variable_names(self) -> list[str]:
        return [name for name, _ in list_variables(self._trained_checkpoint())]

    def get_variable_value(self, name: str) -> Any:
        return load_variable(self._trained_checkpoint(), name)

    def eval_dir(self, name: str | None = None) -> str:
        """The folder with the results of the evaluations of this name."""
        return os.path.join(self.model_dir, f"eval_{name}" if name else "eval")

    def train(
        self,
        input_fn: InputFn,
        hooks: Hooks = None,
        steps: int | None = None,
        max_steps: int | None = None,
        saving_listeners: Iterable[CheckpointSaverListener] | None = None,
    ) -> Self:
        """Train for `steps` more steps, or until the global step is `max_steps`, or until the input ends."""
        if steps is not None and max_steps is not None:
            raise ValueError("Can not provide both steps and max_steps.")
        _check_positive(steps=steps, max_steps=max_steps)
        hooks, listeners = list(checked_hooks(hooks)), list(saving_listeners or ())
        if not all(isinstance(listener, CheckpointSaverListener) for listener in listeners):
            raise TypeError(f"saving_listeners must be a list of CheckpointSaverListener, given: {listeners}")
        checkpoint = self.latest_checkpoint()
        if max_steps and checkpoint and load_variable(checkpoint, GraphKeys.GLOBAL_STEP) >= max_steps:
            logging.info("Skipping training since max_steps has already saved.")
            return self
        if steps or max_steps:
            hooks.append(StopAtStepHook(steps, max_steps))
        with self._building(input_fn, ModeKeys.TRAIN) as (spec, input_hooks):
            self._maybe_warm_start(checkpoint)
            loss = run_training(spec, self._config, [*input_hooks, *hooks], listeners)
        logging.info("Loss for final step: %s.", loss)
        return self

    def evaluate(
        self,
        input_fn: InputFn,
        steps: int | None = None,
        hooks: Hooks = None,
        checkpoint_path: str | None = None,
        name: str | None = None,
    ) -> dict[str, Any]:
        """The model's metrics, the mean of its batches' losses, and the global step."""
        _check_positive(steps=steps)
        hooks = [*checked_hooks(hooks), *([StopAfterNEvalsHook(steps)] if steps else [])]
        checkpoint = checkpoint_path or self.latest_checkpoint()
        with self._building(input_fn, ModeKeys.EVAL) as (spec, input_hooks):
            self._maybe_warm_start(checkpoint)
            update, values = self._evaluation_ops(spec)
            results: dict[str, Any] = evaluate_once(
                checkpoint,
                self._config.evaluation_master,
                spec.scaffold,
                update,
                final_ops=values,
                hooks=[*input_hooks, *hooks, *spec.evaluation_hooks],
                config=self._config.session_config,
            )
            write_results(self.eval_dir(name), results, checkpoint)
        return results

    def predict(
        self,
        input_fn: InputFn,
        predict_keys: Iterable[str] | None = None,
        hooks: Hooks = None,
        checkpoint_path: str | None = None,
        yield_single_examples: bool = True,
    ) -> Iterator[Any]:
        """Yield the predictions for each example, or for each batch, until the input ends."""
        hooks = checked_hooks(hooks)
        checkpoint = checkpoint_path or self.latest_checkpoint()
        if not checkpoint:
            logging.info("No checkpoint is in %s, so predicting from initial values.", self.model_dir)
        with self._building(input_fn, ModeKeys.PREDICT) as (spec, input_hooks):
            if not _may_end(get_default_graph()):
                logging.warning(
                    "Input graph does not read a dataset or contain a QueueRunner, so predict never ends."
                )
            self._maybe_warm_start(checkpoint)
            predictions = _chosen(spec.predictions, predict_keys)
            creator = ChiefSessionCreator(
                spec.scaffold, self._config.master, self._config.session_config, None, checkpoint
            )
            session = MonitoredSession(creator, [*input_hooks, *hooks, *spec.prediction_hooks])
            graph = get_default_graph()
        # The graph is no longer the default one, so the caller can build its own between predictions.
        with session:
            while not session.should_stop():
                with graph.as_default():
                    batch = session.run(predictions)
                yield from _examples(batch) if yield_single_examples else [batch]

    def export_saved_model(
        self,
        export_dir_base: PathLike,
        serving_input_receiver_fn: InputFn,
        assets_extra: Mapping[str, PathLike] | None = None,
        as_text: bool = False,
        checkpoint_path: str | None = None,
        experimental_mode: str = ModeKeys.PREDICT,
    ) -> bytes:
        """Write a SavedModel into a new folder, named after the time, and return its path."""
        receiver_fns = {experimental_mode: serving_input_receiver_fn}
        return self._export(export_dir_base, receiver_fns, assets_extra, as_text, checkpoint_path)

    def export_savedmodel(
        self,
        export_dir_base: PathLike,
        serving_input_receiver_fn: InputFn,
        assets_extra: Mapping[str, PathLike] | None = None,
        as_text: bool = False,
        checkpoint_path: str | None = None,
        strip_default_attrs: bool = False,
    ) -> bytes:
        """The older `export_saved_model`, which keeps default attributes unless told otherwise."""
        receiver_fns = {ModeKeys.PREDICT: serving_input_receiver_fn}
        return self._export(
            export_dir_base, receiver_fns, assets_extra, as_text, checkpoint_path, strip_default_attrs
        )

    def experimental_export_all_saved_models(
        self,
        export_dir_base: PathLike,
        input_receiver_fn_map: Mapping[str, InputFn],
        assets_extra: Mapping[str, PathLike] | None = None,
        as_text: bool = False,
        checkpoint_path: str | None = None,
    ) -> bytes:
        """Write one SavedModel with a graph for each mode in the map."""
        return self._export(export_dir_base, input_receiver_fn_map, assets_extra, as_text, checkpoint_path)

    def _export(
        self,
        base: PathLike,
        receiver_fns: Mapping[str, InputFn],
        assets_extra: Mapping[str, PathLike] | None,
        as_text: bool,
        checkpoint: str | None,
        strip_default_attrs: bool = True,
    ) -> bytes:
        if not any(receiver_fns.values()):
            raise ValueError("An input_receiver_fn must be defined.")
        checkpoint = checkpoint or self.latest_checkpoint()
        if not checkpoint and self._warm_start_settings:
            source = os.fsdecode(self._warm_start_settings.ckpt_to_initialize_from)
            checkpoint = latest_checkpoint(source) if os.path.isdir(source) else source
        if not checkpoint:
            raise ValueError(f"Couldn't find trained model at {self.model_dir}. Call train() first.")
        model = Model(self._new_graph, self._call_model_fn, self.config)
        return write_saved_model(
            model, base, receiver_fns, assets_extra, as_text, checkpoint, strip_default_attrs
        )

    def _trained_checkpoint(self) -> str:
        if checkpoint := self.latest_checkpoint():
            return checkpoint
        raise ValueError(f"Could not find trained model in model_dir: {self.model_dir}. Call train() first.")

    def _maybe_warm_start(self, checkpoint: str | None) -> None:
        if self._warm_start_settings and not checkpoint:
            logging.info("Warm-starting with %s", self._warm_start_settings)
            warm_start(*self._warm_start_settings)

    @contextlib.contextmanager
    def _new_graph(self, mode: str = ModeKeys.PREDICT) -> Iterator[Graph]:
        with Graph().as_default() as graph, placement(self._config, mode):
            graph.seed = self._config.tf_random_seed
            self._create_global_step(graph)
            yield graph

    @contextlib.contextmanager
    def _building(self, input_fn: InputFn, mode: str) -> Iterator[tuple[EstimatorSpec, list[SessionRunHook]]]:
        """In a new default graph: the model, and the hooks that its input needs."""

        def make_input(context: Any = None) -> Any:
            with device("/cpu:0"):
                return self._call_input_fn(input_fn, mode, context)

        def build(features: Any, labels: Any) -> EstimatorSpec:
            return self._call_model_fn(
                features, None if mode == ModeKeys.PREDICT else labels, mode, self.config
            )

        with self._new_graph(mode):
            if mode == ModeKeys.TRAIN:
                # The hooks' copy of the step comes first in 1.15, and seeds count the ops before them.
                global_step_read()
            if (strategy := strategy_for(self._config, mode)) is not None:
                yield replicated_model(strategy, make_input, build)
            else:
                batch, hooks = next_batch(make_input())
                yield build(*features_and_labels(batch)), hooks

    def _create_global_step(self, graph: Graph) -> Any:
        return create_global_step(graph)

    def _call_input_fn(self, input_fn: InputFn, mode: str, input_context: Any = None) -> Any:
        offered = {"mode": mode, "params": self._input_params(mode), "config": self.config}
        if input_context is not None:
            offered["input_context"] = input_context
        return call_with_named(input_fn, **offered)

    def _input_params(self, mode: str) -> Any:
        return self.params

    def _model_params(self, mode: str) -> Any:
        return self.params

    def _call_model_fn(self, features: Any, labels: Any, mode: str, config: RunConfig) -> EstimatorSpec:
        if labels is not None and "labels" not in fn_args(self._model_fn):
            raise ValueError("model_fn does not take labels, but input_fn returns labels.")
        logging.info("Calling model_fn.")
        params = self._model_params(mode)
        spec = call_with_named(
            self._model_fn, features=features, labels=labels, mode=mode, params=params, config=config
        )
        logging.info("Done calling model_fn.")
        return self._as_spec(spec)

    def _as_spec(self, result: Any) -> EstimatorSpec:
        if not isinstance(result, EstimatorSpec):
            raise ValueError(f"model_fn should return an EstimatorSpec, not {result!r}.")
        return result

    def _evaluation_ops(self, spec: EstimatorSpec) -> tuple[Any, dict[str, Any]]:
        """One op that updates all the metrics, and their values by name."""
        for reserved in spec.eval_metric_ops.keys() & {LOSS_METRIC_KEY, GraphKeys.GLOBAL_STEP}:
            raise ValueError(f"Metric with name `{reserved}` is not allowed, because Estimator reports it.")
        loss = mean_loss(self._config.eval_distribute, spec.loss)
        metrics = dict(sorted({**spec.eval_metric_ops, LOSS_METRIC_KEY: loss}.items()))
        values = {key: value for key, (value, _) in metrics.items()}
        update = ops.group(*(update for _, update in metrics.values()))
        return update, {**values, GraphKeys.GLOBAL_STEP: get_global_step()}

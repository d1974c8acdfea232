"""`tf.keras.estimator.model_to_estimator`."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

from evergraph import ops
from evergraph.estimator.estimator import Estimator, WarmStartSettings
from evergraph.estimator.export.outputs import PredictOutput
from evergraph.estimator.run_config import RunConfig
from evergraph.estimator.spec import EstimatorSpec, ModeKeys
from evergraph.formats.checkpoint import open_checkpoint
from evergraph.graph import Graph, SaveableObject, SaveSpec, Tensor, constant, convert_to_tensor, is_tensor
from evergraph.keras import optimizers
from evergraph.keras.backend import settings
from evergraph.keras.engine.model import Model
from evergraph.keras.engine.training.objective import for_each_output
from evergraph.keras.saving.cloning import clone_and_build_model
from evergraph.keras.saving.save import load_model
from evergraph.keras.saving.saved_model_experimental import metric_ops
from evergraph.platform.files import PathLike
from evergraph.saving import object_graph
from evergraph.saving.load_status import saveables_of
from evergraph.saving.saved_model.signature_constants import DEFAULT_SERVING_SIGNATURE_DEF_KEY
from evergraph.saving.saver import Saver
from evergraph.session import Session
from evergraph.training.sessions.scaffold import Scaffold
from evergraph.variables import get_or_create_global_step, global_variables_initializer


def _in_order(given: Any, names: Sequence[str] | None, what: str) -> Any:
    """Tensors in the order of `names`. A model that declares none takes them as they come."""
    if isinstance(given, Mapping) and names is None:
        return dict(given)
    if isinstance(given, Mapping) and names is not None:
        if given.keys() != set(names):
            raise KeyError(
                f"The dictionary passed into {what} has the keys {sorted(given)}; expected {names}."
            )
        given = [given[name] for name in names]
    listed = given if isinstance(given, list | tuple) else [given]
    return None if given is None else [x if is_tensor(x) else convert_to_tensor(x) for x in listed]


class _Description(SaveableObject):
    def restore(self, restored_tensors: Sequence[Tensor], restored_shapes: object) -> Any:
        return ops.no_op()


def _object_saver(model: Model) -> Saver:
    """For checkpoints that a Keras model's `load_weights` reads."""
    step, key = get_or_create_global_step(), object_graph.GRAPH_KEY
    model._track_trackable(step, "estimator_global_step")
    snapshot = object_graph.snapshot(model)
    text = constant(snapshot.proto.SerializeToString())
    return Saver({**saveables_of(snapshot.values), key: _Description(text, [SaveSpec(text, "", key)], key)})


class _ModelFunction:
    """Builds a copy of the model in each graph."""

    def __init__(self, model: Model, custom_objects: Mapping[str, Any] | None, saves_objects: bool) -> None:
        self._model, self._custom_objects, self._saves_objects = model, custom_objects, saves_objects
        has_config = not isinstance(model.optimizer, optimizers.TFOptimizer)
        self._optimizer_config = model.optimizer.get_config() if has_config else None
        # Weights that never had a value are drawn anew, under the estimator's seed.
        waiting = set(settings.graph_state().uninitialized)
        self._weights = None if waiting.issuperset(map(id, model.weights)) else model.get_weights()

    def _clone(self, mode: str, inputs: Any = None, targets: Any = None) -> Model:
        settings.set_learning_phase(int(mode == ModeKeys.TRAIN))
        compiles = mode != ModeKeys.PREDICT
        step = get_or_create_global_step() if compiles else None
        return clone_and_build_model(
            self._model, inputs, targets, self._custom_objects, compiles, True, step, self._optimizer_config
        )

    def _set_weights(self, clone: Model, opened: Session) -> None:
        for weight, value in zip(clone.weights, self._weights or ()):
            weight.load(value, opened)

    def first_checkpoint(self, config: RunConfig) -> WarmStartSettings:
        """With it, the estimator predicts and exports before it has trained."""
        with Graph().as_default() as graph, Session(config=config.session_config) as opened:
            graph.seed = config.tf_random_seed
            clone = self._clone(ModeKeys.TRAIN)
            clone._make_train_function()
            opened.run(global_variables_initializer())
            self._set_weights(clone, opened)
            os.makedirs(folder := os.path.join(config.model_dir, "keras"), exist_ok=True)
            saver = _object_saver(clone) if self._saves_objects else Saver()
            saver.save(opened, path := os.path.join(folder, "keras_model.ckpt"))
        # 1.15.5 takes only the trainable weights, and so loses frozen layers and moving averages.
        patterns = [re.escape(weight.name) for weight in clone.weights]
        keys = object_graph.keys_by_variable_name(open_checkpoint(path))
        old_names = {x._shared_name: keys[x._shared_name] for x in clone.weights if x._shared_name in keys}
        return WarmStartSettings(path, patterns or None, None, old_names)

    def model_fn(self, features: Any, labels: Any, mode: str) -> EstimatorSpec:
        model, weights = self._model, None
        if isinstance(features, Mapping) and features.keys() == {"features", "sample_weights"}:
            features, weights = features["features"], features["sample_weights"]
        input_names = output_names = None
        if model._is_graph_network:
            input_names, output_names = model.input_names, model.output_names
        elif isinstance(features, Mapping) and set(features) == set(
            numbered := [f"input_{n + 1}" for n in range(len(features))]
        ):
            input_names = numbered
        clone = self._clone(
            mode, _in_order(features, input_names, "features"), _in_order(labels, output_names, "labels")
        )
        predictions = dict(zip(clone.output_names, clone.outputs))
        parts: dict[str, Any] = {}
        if mode != ModeKeys.PREDICT:
            if weights is not None:
                given = for_each_output(weights, clone.output_names, "sample_weights")
                loss = clone._in_graph()
                loss.add_loss(True, [given[each.position] for each in loss._objective.outputs])
            parts = {"loss": clone.total_loss, "eval_metric_ops": metric_ops(clone)}
        if mode == ModeKeys.TRAIN:
            clone._make_train_function()
            parts["train_op"] = clone.train_function.updates_op
        scaffold = Scaffold(
            init_fn=None if model._is_graph_network else lambda _, opened: self._set_weights(clone, opened),
            saver=_object_saver(clone) if self._saves_objects else None,
        )
        exported = {DEFAULT_SERVING_SIGNATURE_DEF_KEY: PredictOutput(predictions)}
        return EstimatorSpec(mode, predictions, export_outputs=exported, scaffold=scaffold, **parts)


def model_to_estimator(
    keras_model: Model | None = None,
    keras_model_path: PathLike | None = None,
    custom_objects: Mapping[str, Any] | None = None,
    model_dir: PathLike | None = None,
    config: RunConfig | None = None,
    checkpoint_format: str | None = "saver",
) -> Estimator:
    """An estimator that starts from a compiled model's weights.

    Its input functions give features and labels in the order of the model's inputs and outputs, or by their
    names. With `checkpoint_format="checkpoint"`, a model's `load_weights` reads what it saves.
    """
    if (keras_model is None) == (keras_model_path is None):
        raise ValueError("Either `keras_model` or `keras_model_path` needs to be provided, but not both.")
    if checkpoint_format not in (None, "checkpoint", "saver"):
        raise ValueError(f'Checkpoint format must be one of "checkpoint" or "saver". Got {checkpoint_format}')
    model = load_model(keras_model_path, custom_objects) if keras_model is None else keras_model
    if not model.optimizer:
        raise ValueError("The given keras model has not been compiled yet. Call its `compile` first.")
    function = _ModelFunction(model, custom_objects, checkpoint_format != "saver")
    config = Estimator(function.model_fn, model_dir, config).config  # which has settled the folder
    start = function.first_checkpoint(config) if model._is_graph_network else None
    return Estimator(function.model_fn, config=config, warm_start_from=start)


def model_to_estimator_v2(
    keras_model: Model | None = None,
    keras_model_path: PathLike | None = None,
    custom_objects: Mapping[str, Any] | None = None,
    model_dir: PathLike | None = None,
    config: RunConfig | None = None,
    checkpoint_format: str | None = "checkpoint",
) -> Estimator:
    """`model_to_estimator`, with object-based checkpoints by default."""
    return model_to_estimator(
        keras_model, keras_model_path, custom_objects, model_dir, config, checkpoint_format
    )

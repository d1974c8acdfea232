"""A whole model in an HDF5 file: its config, its weights, how it was compiled and its optimizer's state."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from evergraph.formats.hdf5 import writing
from evergraph.formats.hdf5.library import h5py
from evergraph.formats.hdf5.reading import KerasFile, Place, open_keras_file
from evergraph.keras import optimizers
from evergraph.keras.engine.model import Model
from evergraph.keras.saving import hdf5_weights
from evergraph.keras.saving.metadata import compile_args_from_training_config, model_metadata
from evergraph.keras.saving.methods import should_overwrite
from evergraph.keras.saving.model_config import get_json_type, model_from_config
from evergraph.keras.utils.catalog import custom_object_scope
from evergraph.platform import logging


def save_optimizer_weights_to_hdf5_group(hdf5_group: h5py.Group, optimizer: optimizers.Optimizer) -> None:
    if optimizer.weights:
        hdf5_weights.write_weights(hdf5_group.create_group("optimizer_weights"), optimizer.weights)


def load_optimizer_weights_from_hdf5_group(hdf5_group: h5py.Group) -> list[np.ndarray]:
    with open_keras_file(hdf5_group) as file:
        return [each.read() for each in file.optimizer_weights()]


def save_model_to_hdf5(
    model: Model, filepath: Place, overwrite: bool = True, include_optimizer: bool = True
) -> None:
    """The file that was there stays whole until the new one is."""
    if not should_overwrite(filepath, overwrite):
        return
    metadata = model_metadata(model, include_optimizer)
    names = [name for name in ("model_config", "training_config") if name in metadata]
    texts = {name: json.dumps(metadata[name], default=get_json_type) for name in names}
    with writing.creating(filepath) as root:
        hdf5_weights.write_versions(root)
        for name, text in texts.items():
            writing.write_text(root, name, text)
        hdf5_weights.write_model_weights(root.create_group("model_weights"), model)
        if "training_config" in texts:
            save_optimizer_weights_to_hdf5_group(root, model.optimizer)


def _restore_optimizer(model: Model, file: KerasFile) -> None:
    if not (values := [each.read() for each in file.optimizer_weights()]):
        return
    if model._is_compiled:
        model._make_train_function()
    if model.train_function is None and isinstance(model.optimizer, optimizers.Optimizer):
        inner = vars(model.optimizer).get("_optimizer", model.optimizer)  # of a LossScaleOptimizer
        _ = inner.iterations
        inner._create_hypers()
        inner._create_slots(model._unique_trainable_weights)
    try:
        model.optimizer.set_weights(values)
    except ValueError as error:
        logging.warning(
            "The optimizer starts afresh, since its state in %s does not fit: %s", file.path, error
        )


def _model(file: KerasFile) -> Model:
    if (config := file.config("model_config")) is None:
        content = (
            "only weights. Build the model, and call its load_weights"
            if file.has_layers()
            else "no Keras model"
        )
        raise ValueError(f"No model found in config file: {file.path} holds {content}.")
    try:
        return model_from_config(config | {"keras_version": file.keras_version})
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        if file.keras_version == "1":
            raise ValueError(
                f"{file.path} is a model of Keras 1, whose layers tf.keras does not have ({error}). Load it "
                "with standalone Keras, or build the model and call its load_weights."
            ) from error
        error.add_note(f"The model's config is in {file.path}, from Keras {file.keras_version}.")
        raise


def load_model_from_hdf5(
    filepath: Place, custom_objects: Mapping[str, Any] | None = None, compile: bool = True
) -> Model:
    """A new model. With `compile`, it goes on training where the saved one stopped."""
    with open_keras_file(filepath) as file, custom_object_scope(custom_objects or {}):
        model = _model(file)
        hdf5_weights.read_weights(file, model.layers, False, hdf5_weights.own_weights(model))
        if compile and (training := file.config("training_config")):
            try:
                model.compile(**compile_args_from_training_config(training))
            except (ValueError, TypeError) as error:
                error.add_note(
                    f"This is in the training config of {file.path}, which compile=False leaves out."
                )
                raise
            _restore_optimizer(model, file)
        elif compile:
            logging.warning("No training configuration found in %s: the model was *not* compiled.", file.path)
    return model
